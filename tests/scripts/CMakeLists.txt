add_test(NAME scripts.check_layers
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_layers_test.sh
                 ${PROJECT_SOURCE_DIR}/scripts/check-layers)
