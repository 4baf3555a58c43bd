cmake_minimum_required(VERSION 3.21)
project(tenure VERSION 1.0.0 DESCRIPTION "Durable data structures in one crash-safe file" LANGUAGES CXX)

include(cmake/settings.cmake)
add_subdirectory(src)

if(PROJECT_IS_TOP_LEVEL)
  option(BUILD_TESTING "Build the tests" ON)
  if(BUILD_TESTING)
    enable_testing()
    add_subdirectory(tests)
  endif()
endif()
