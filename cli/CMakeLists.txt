find_package(Threads REQUIRED)
find_package(SQLite3 3.31 REQUIRED)

add_executable(tenure_cli main.cpp csv.cpp database.cpp findings.cpp input.cpp keys.cpp lines.cpp progress.cpp
                          results.cpp row_sources.cpp terminal.cpp
                          commands/backup.cpp commands/check.cpp commands/compact.cpp commands/convert.cpp
                          commands/du.cpp commands/dump.cpp commands/load.cpp commands/rekey.cpp commands/sql.cpp
                          commands/gc.cpp commands/import.cpp commands/patch.cpp commands/rm.cpp commands/salvage.cpp
                          commands/schema.cpp commands/set.cpp commands/stat.cpp commands/watch.cpp files.cpp
                          commands/diff.cpp commands/generations.cpp commands/replicate.cpp commands/restore.cpp stores.cpp)
if(WIN32)
  enable_language(RC)
  target_sources(tenure_cli PRIVATE system/windows.cpp system/windows.rc)
  # The macros of <windows.h> stay out of the other sources.
  set_source_files_properties(system/windows.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
else()
  target_sources(tenure_cli PRIVATE system/posix.cpp)
endif()
set_target_properties(tenure_cli PROPERTIES OUTPUT_NAME tenure UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_include_directories(tenure_cli PRIVATE .)
target_compile_definitions(tenure_cli PRIVATE FMT_HEADER_ONLY _FILE_OFFSET_BITS=64 TENURE_VERSION="${PROJECT_VERSION}")
tenure_use_library(tenure_cli CSV csv.h csv libcsv-dev)
tenure_use_library(tenure_cli SODIUM sodium.h sodium libsodium-dev)
target_link_libraries(tenure_cli PRIVATE tenure_sql_tables tenure::crypto tenure::json tenure::replication
                                         SQLite::SQLite3 Threads::Threads)
tenure_use_headers(tenure_cli CLI11 CLI/CLI.hpp libcli11-dev)
tenure_use_headers(tenure_cli FAST_FLOAT fast_float/fast_float.h libfast-float-dev)
tenure_use_headers(tenure_cli FMT fmt/format.h libfmt-dev)
tenure_warnings(tenure_cli)
