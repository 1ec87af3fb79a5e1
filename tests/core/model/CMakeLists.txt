add_library(faro_test_model STATIC pipeline.cpp positions.cpp rows.cpp)
target_link_libraries(faro_test_model PUBLIC faro::core faro_test_support)
