if(NOT TARGET tenure_crypto)
  return()
endif()

tenure_test(crypto_test files_test.cpp format_test.cpp tampering_test.cpp)
target_link_libraries(crypto_test PRIVATE tenure::crypto simulator golden_specimen golden_disk_specimen)
tenure_use_library(crypto_test SODIUM sodium.h sodium libsodium-dev)
tenure_use_headers(crypto_test XXHASH xxhash.h libxxhash-dev)
target_compile_definitions(crypto_test PRIVATE TENURE_GOLDEN_DIR="${PROJECT_SOURCE_DIR}/tests/golden")

tenure_test(crypto_thread_test thread_test.cpp)
target_link_libraries(crypto_thread_test PRIVATE tenure::crypto)
