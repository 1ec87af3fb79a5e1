cmake_minimum_required(VERSION 3.25)
project(query LANGUAGES CXX)

find_package(faro REQUIRED COMPONENTS sql)

add_executable(query query.cpp)
target_link_libraries(query PRIVATE faro::sql)
