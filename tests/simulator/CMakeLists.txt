# The simulated disk, for any test to link.
add_library(simulator STATIC disk.cpp)
tenure_test_settings(simulator)

add_library(park STATIC park.cpp)
tenure_test_settings(park)

add_library(archive STATIC archive.cpp)
tenure_test_settings(archive)

# Objects rather than an archive, so that the failing operator new is always linked.
add_library(trials OBJECT archive_workload.cpp cursor_workload.cpp journal_workload.cpp memory.cpp
                          sharing_trial.cpp trial.cpp twin_edits.cpp typed_workload.cpp)
tenure_test_settings(trials)
target_link_libraries(trials PUBLIC archive simulator park)

tenure_test(simulator_test archive_test.cpp following_test.cpp simulator_test.cpp twins_test.cpp)
target_link_libraries(simulator_test PRIVATE trials test_samples)

tenure_test(segment_rules_test segment_rules_test.cpp)
target_link_libraries(segment_rules_test PRIVATE simulator)

if(TARGET tenure_crypto)
  add_library(secrecy STATIC secrecy.cpp)
  tenure_test_settings(secrecy)
  target_link_libraries(secrecy PUBLIC tenure::crypto simulator)

  target_sources(simulator_test PRIVATE encrypted_test.cpp)
  target_link_libraries(simulator_test PRIVATE secrecy)

  add_executable(soak EXCLUDE_FROM_ALL soak.cpp)
  tenure_test_settings(soak)
  target_link_libraries(soak PRIVATE trials secrecy test_samples)
endif()
