find_package(Threads REQUIRED)

tenure_library(tenure tenure)
tenure_use_headers(tenure BOOST boost/multiprecision/cpp_int.hpp libboost-dev)
tenure_use_headers(tenure FMT fmt/format.h libfmt-dev)
tenure_use_headers(tenure XXHASH xxhash.h libxxhash-dev)
target_link_libraries(tenure PRIVATE Threads::Threads)

# Each layer uses only those before it.
foreach(layer core io log journal schema heap evolution values typed dynamic)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${layer}/CMakeLists.txt)
    add_subdirectory(${layer})
  endif()
endforeach()

if(TENURE_BUILD_JSON AND EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/json/CMakeLists.txt)
  find_package(simdjson REQUIRED)
  tenure_library(tenure_json json)
  tenure_use_headers(tenure_json FMT fmt/format.h libfmt-dev)
  target_link_libraries(tenure_json PUBLIC tenure::tenure PRIVATE simdjson::simdjson)
  add_subdirectory(json)
endif()
