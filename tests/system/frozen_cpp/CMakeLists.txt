add_executable(frozen_v1_program v1.cpp)
target_link_libraries(frozen_v1_program PRIVATE faro::core)
add_dependencies(frozen_v1_program faro_plugins)

add_test(NAME system.frozen_cpp.v1.threads COMMAND frozen_v1_program --master "local[2]")
add_test(NAME system.frozen_cpp.v1.processes
         COMMAND frozen_v1_program --master "local-cluster[2,1,256]")
