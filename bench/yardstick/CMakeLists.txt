add_executable(generate generate.cpp)
