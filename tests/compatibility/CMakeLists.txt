if(CMAKE_CROSSCOMPILING)
  return()
endif()

# The working tree's side of scripts/compatibility, which compiles the same sources against each release.
add_executable(compatibility main.cpp $<TARGET_OBJECTS:golden_specimen>)
tenure_test_settings(compatibility)
