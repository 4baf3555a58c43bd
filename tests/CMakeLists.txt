find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

# One test program from some sources. Tests see the private headers in src/ and the helpers in support/.
function(tenure_test name)
  add_executable(${name} ${ARGN})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/tests)
  target_compile_definitions(${name} PRIVATE _FILE_OFFSET_BITS=64)
  target_link_libraries(${name} PRIVATE tenure::tenure GTest::gtest_main)
  tenure_warnings(${name})
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "RC_PARAMS=seed=20261225")
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite ${suites})
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
