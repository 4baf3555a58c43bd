find_package(fmt REQUIRED)
find_package(simdjson REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(ZLIB REQUIRED)
find_library(TENURE_LMDB_LIBRARY lmdb REQUIRED)
find_library(TENURE_ROCKSDB_LIBRARY rocksdb REQUIRED)

add_executable(tenure_bench
  chart.cpp data.cpp main.cpp results.cpp tables.cpp trial.cpp
  engines/bare.cpp engines/lmdb.cpp engines/rocksdb.cpp engines/sqlite.cpp engines/standard.cpp
  engines/tenure.cpp
  workloads/compile.cpp workloads/disk.cpp workloads/editing.cpp workloads/following.cpp workloads/indexes.cpp
  workloads/plain_code.cpp workloads/records.cpp workloads/sharing.cpp workloads/structures.cpp workloads/texts.cpp
  workloads/replication.cpp workloads/sizes.cpp workloads/typing.cpp)
target_include_directories(tenure_bench PRIVATE .)
tenure_use_headers(tenure_bench CEREAL cereal/cereal.hpp libcereal-dev)
tenure_use_headers(tenure_bench XXHASH xxhash.h libxxhash-dev)
tenure_use_headers(tenure_bench CLI11 CLI/CLI.hpp libcli11-dev)
target_compile_definitions(tenure_bench PRIVATE SOURCE_FOLDER="${PROJECT_SOURCE_DIR}" COMPILER="${CMAKE_CXX_COMPILER}")
target_link_libraries(tenure_bench PRIVATE tenure::crypto tenure::json tenure::replication fmt::fmt simdjson::simdjson
                                           SQLite::SQLite3 ZLIB::ZLIB ${TENURE_LMDB_LIBRARY} ${TENURE_ROCKSDB_LIBRARY})
tenure_warnings(tenure_bench)
