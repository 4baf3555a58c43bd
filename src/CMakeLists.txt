find_package(Threads REQUIRED)

tenure_library(tenure tenure)
tenure_use_headers(tenure BOOST boost/multiprecision/cpp_int.hpp libboost-dev)
tenure_use_headers(tenure FMT fmt/format.h libfmt-dev)
tenure_use_headers(tenure XXHASH xxhash.h libxxhash-dev)
target_link_libraries(tenure PRIVATE Threads::Threads)

# Each layer uses only those before it. It is compiled as one unit, which takes a third of the time and lets its files
# inline each other's functions, so names that are private to a file must be unique in its folder.
set_target_properties(tenure PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
foreach(layer core io memory align log journal schema values packed survey evolution heap edit mirror engine typed document dynamic)
  add_subdirectory(${layer})
  get_target_property(sources tenure SOURCES)
  list(FILTER sources INCLUDE REGEX "/src/${layer}/[^/]*$")
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${layer})
endforeach()

if(TENURE_BUILD_JSON)
  find_package(simdjson REQUIRED)
  tenure_library(tenure_json json)
  tenure_use_headers(tenure_json FMT fmt/format.h libfmt-dev)
  target_link_libraries(tenure_json PUBLIC tenure::tenure PRIVATE simdjson::simdjson)
  set_target_properties(tenure_json PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  add_subdirectory(json)
endif()

if(TENURE_BUILD_CRYPTO OR TENURE_BUILD_CLI OR TENURE_BUILD_C OR TENURE_BUILD_PYTHON)
  tenure_library(tenure_crypto crypto)
  tenure_use_library(tenure_crypto SODIUM sodium.h sodium libsodium-dev)
  target_link_libraries(tenure_crypto PUBLIC tenure::tenure)
  set_target_properties(tenure_crypto PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  add_subdirectory(crypto)
endif()
