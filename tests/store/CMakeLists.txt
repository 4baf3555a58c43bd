tenure_test(journal_test damage_test.cpp journal_test.cpp space_test.cpp traps_test.cpp)
target_link_libraries(journal_test PRIVATE simulator)
tenure_use_headers(journal_test XXHASH xxhash.h libxxhash-dev)
