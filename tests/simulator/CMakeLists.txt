# The simulated disk, for any test to link.
add_library(simulator STATIC disk.cpp)
tenure_test_settings(simulator)
