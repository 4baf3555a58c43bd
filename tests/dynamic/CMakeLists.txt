# Values of any type, for these tests and those of evolution.
add_library(test_samples OBJECT samples.cpp)
tenure_test_settings(test_samples)

tenure_test(dynamic_test bindings_test.cpp check_test.cpp containers_test.cpp dynamic_file_test.cpp
            tracker_test.cpp)
tenure_test(shapes_test shapes_test.cpp)
tenure_test(shapes_typed_test shapes_typed_test.cpp)
tenure_test(depth_test depth_test.cpp)
tenure_test(dynamic_thread_test thread_test.cpp)
foreach(test dynamic_test shapes_test shapes_typed_test depth_test)
  target_link_libraries(${test} PRIVATE test_samples)
endforeach()
