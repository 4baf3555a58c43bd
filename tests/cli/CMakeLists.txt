if(NOT TARGET tenure_cli OR CMAKE_CROSSCOMPILING)
  return()
endif()

set(TENURE_TEST_DATA ${PROJECT_SOURCE_DIR}/../shared/data CACHE PATH "Public data to try the command on, if it is there")

tenure_test(cli_test commands_test.cpp convert_test.cpp manners_test.cpp process.cpp public_data_test.cpp
            sharing_test.cpp typed_files_test.cpp)
add_dependencies(cli_test tenure_cli)
target_link_libraries(cli_test PRIVATE tenure::json)
target_compile_definitions(cli_test PRIVATE TENURE_COMMAND="$<TARGET_FILE:tenure_cli>"
                                            TENURE_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                            TENURE_TEST_DATA="${TENURE_TEST_DATA}")
