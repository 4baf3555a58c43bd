if(NOT TENURE_BUILD_EXAMPLES)
  return()
endif()

tenure_test(examples_test disk_usage_test.cpp outliner_test.cpp)
target_include_directories(examples_test PRIVATE ${PROJECT_SOURCE_DIR}/examples)
target_link_libraries(examples_test PRIVATE disk_usage_logic outliner_logic)

add_test(NAME scene_example COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/scene-test $<TARGET_FILE:scene>)
add_test(NAME word_index_example
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/word-index-test $<TARGET_FILE:word_index> ${PROJECT_SOURCE_DIR}/src/log)
add_test(NAME job_queue_example COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/job-queue-test $<TARGET_FILE:job_queue>)
set_tests_properties(job_queue_example PROPERTIES TIMEOUT 120)
if(TARGET settings)
  add_test(NAME settings_example COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/settings-test $<TARGET_FILE:settings>)
endif()
