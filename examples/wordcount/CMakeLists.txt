# A project of its own, which builds against an installed faro.
cmake_minimum_required(VERSION 3.25)
project(wordcount LANGUAGES CXX)

find_package(faro 1.0 REQUIRED)

add_executable(wordcount wordcount.cpp)
target_link_libraries(wordcount PRIVATE faro::core)
