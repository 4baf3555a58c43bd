if(NOT TARGET tenure_c)
  return()
endif()

# It links nothing of Tenure but the C library.
add_executable(c_thread_test c_test.cpp)
target_include_directories(c_thread_test PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_compile_features(c_thread_test PRIVATE cxx_std_20)
target_compile_definitions(c_thread_test PRIVATE GOLDEN="${PROJECT_SOURCE_DIR}/tests/golden")
target_link_libraries(c_thread_test PRIVATE tenure::c GTest::gtest_main)
tenure_warnings(c_thread_test)
add_test(NAME c_thread_test COMMAND c_thread_test --gtest_brief=1)

if(CMAKE_CROSSCOMPILING)
  return()
endif()
add_test(NAME c_symbols COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/symbols-test $<TARGET_FILE:tenure_c>
                                ${PROJECT_SOURCE_DIR}/include/tenure.h)
