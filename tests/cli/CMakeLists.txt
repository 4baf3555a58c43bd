if(NOT TARGET tenure_cli OR NOT TARGET tenure_sql OR CMAKE_CROSSCOMPILING)
  return()
endif()

find_package(SQLite3 REQUIRED)
set(TENURE_TEST_DATA ${PROJECT_SOURCE_DIR}/../shared/data CACHE PATH "Public data to try the command on, if it is there")

tenure_test(cli_test commands_test.cpp convert_test.cpp disk_test.cpp encryption_test.cpp manners_test.cpp process.cpp
            public_data_test.cpp queries_test.cpp sharing_test.cpp tables_test.cpp typed_files_test.cpp)
add_dependencies(cli_test tenure_cli tenure_sql)
target_link_libraries(cli_test PRIVATE tenure::json SQLite::SQLite3)
target_compile_definitions(cli_test PRIVATE TENURE_COMMAND="$<TARGET_FILE:tenure_cli>"
                                            TENURE_EXTENSION="$<TARGET_FILE:tenure_sql>"
                                            TENURE_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                            TENURE_TEST_DATA="${TENURE_TEST_DATA}")
