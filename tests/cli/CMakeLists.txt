if(NOT TARGET tenure_cli)
  return()
endif()

find_package(SQLite3 REQUIRED)
set(TENURE_TEST_DATA ${PROJECT_SOURCE_DIR}/../shared/data CACHE PATH "Public data to try the command on, if it is there")

tenure_test(cli_test commands_test.cpp convert_test.cpp disk_test.cpp encryption_test.cpp manners_test.cpp process.cpp
            sharing_test.cpp tables_test.cpp typed_files_test.cpp)
add_dependencies(cli_test tenure_cli)
target_link_libraries(cli_test PRIVATE tenure::json SQLite::SQLite3)
target_compile_definitions(cli_test PRIVATE TENURE_COMMAND="$<TARGET_FILE:tenure_cli>"
                                            TENURE_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                            TENURE_TEST_DATA="${TENURE_TEST_DATA}")
if(WIN32)
  target_sources(cli_test PRIVATE spawn_windows.cpp)
  set_source_files_properties(spawn_windows.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
else()
  target_sources(cli_test PRIVATE posix_test.cpp public_data_test.cpp spawn_posix.cpp)
endif()

# These load the extension into this machine's SQLite.
if(TARGET tenure_sql AND NOT CMAKE_CROSSCOMPILING)
  target_sources(cli_test PRIVATE queries_test.cpp)
  add_dependencies(cli_test tenure_sql)
  target_compile_definitions(cli_test PRIVATE TENURE_EXTENSION="$<TARGET_FILE:tenure_sql>")
endif()
