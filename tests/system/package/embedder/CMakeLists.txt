cmake_minimum_required(VERSION 3.25)
project(embedder LANGUAGES C)

find_package(faro REQUIRED COMPONENTS shuffle)

add_executable(two_processes ${EXAMPLES}/embed/two_processes.c)
target_link_libraries(two_processes PRIVATE faro::shuffle)
