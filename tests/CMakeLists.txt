if(CMAKE_CROSSCOMPILING)
  # The installed GoogleTest is this machine's, so it is built from the sources that Debian ships with it.
  add_library(gtest STATIC /usr/src/googletest/googletest/src/gtest-all.cc)
  add_library(GTest::gtest ALIAS gtest)
  target_include_directories(gtest SYSTEM PRIVATE /usr/src/googletest/googletest)
  add_library(gtest_main STATIC /usr/src/googletest/googletest/src/gtest_main.cc)
  add_library(GTest::gtest_main ALIAS gtest_main)
  target_link_libraries(gtest_main PUBLIC gtest)
  # Where scripts/systems has built the other libraries, this machine's headers are out of sight.
  if(CMAKE_FIND_ROOT_PATH)
    target_include_directories(gtest SYSTEM PUBLIC /usr/src/googletest/googletest/include)
    find_package(rapidcheck QUIET)
  endif()
else()
  find_package(GTest REQUIRED)
  find_package(rapidcheck REQUIRED)
endif()

option(TENURE_OPTIMIZE_TESTS "Optimise the tests' own code as the build type says, and not only the library" ON)
if(NOT TENURE_OPTIMIZE_TESTS)
  add_compile_options(-O0)
endif()

# libc++ 19 has std::jthread only with this.
add_compile_definitions($<$<CXX_COMPILER_ID:Clang>:_LIBCPP_ENABLE_EXPERIMENTAL>)
if(WIN32 AND CMAKE_CROSSCOMPILING)
  add_compile_definitions(TENURE_UNDER_WINE)
endif()

# What every test program is compiled with. Tests see the private headers in src/ and the helpers in support/.
function(tenure_test_settings target)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/tests)
  target_compile_definitions(${target} PRIVATE _FILE_OFFSET_BITS=64)
  target_link_libraries(${target} PRIVATE tenure::tenure GTest::gtest)
  tenure_warnings(${target})
endfunction()

add_library(test_children STATIC support/$<IF:$<BOOL:${WIN32}>,windows,posix>.cpp)
tenure_test_settings(test_children)
target_link_libraries(test_children PRIVATE $<$<BOOL:${WIN32}>:ntdll>)

# The tests' main(), and the headers that are parsed once for all of them.
add_library(test_main OBJECT main.cpp)
tenure_test_settings(test_main)
set_target_properties(test_main PROPERTIES OPTIMIZE_DEPENDENCIES ON)
target_precompile_headers(test_main PRIVATE <gtest/gtest.h> <algorithm> <chrono> <filesystem> <fstream> <functional>
                                            <random> <ranges> <thread> <unordered_map> <variant>)

# One test program from some sources. They are compiled as one unit, so their private names must differ.
function(tenure_test name)
  add_executable(${name} ${ARGN} $<TARGET_OBJECTS:test_main>)
  tenure_test_settings(${name})
  target_link_libraries(${name} PRIVATE test_children)
  target_precompile_headers(${name} REUSE_FROM test_main)
  if(ARGC GREATER 2)
    set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  endif()
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "RC_PARAMS=seed=20261225" TIMEOUT 600)
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite ${suites})
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
