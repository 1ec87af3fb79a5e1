add_test(NAME system.scripts.check_layers
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_layers_test.sh
                 ${PROJECT_SOURCE_DIR}/scripts/check-layers)

foreach(manager IN ITEMS slurm spark)
  add_test(NAME system.scripts.with_cluster_${manager}
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/with_cluster_test.sh
                   ${PROJECT_SOURCE_DIR}/scripts/with-cluster ${manager})
  set_tests_properties(system.scripts.with_cluster_${manager} PROPERTIES LABELS interop
                       SKIP_RETURN_CODE 77 TIMEOUT 600)
endforeach()

add_test(NAME system.scripts.tidy
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/tidy_test.sh ${PROJECT_SOURCE_DIR})
set_tests_properties(system.scripts.tidy PROPERTIES LABELS interop SKIP_RETURN_CODE 77)
