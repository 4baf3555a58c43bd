if(NOT TARGET tenure::json)
  return()
endif()

tenure_test(json_test mapping_test.cpp patch_test.cpp paths_test.cpp round_trip_test.cpp schema_test.cpp text_test.cpp
            times_test.cpp watcher_test.cpp)
target_link_libraries(json_test PRIVATE tenure::json archive park simulator test_samples)
