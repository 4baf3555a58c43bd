if(NOT TARGET tenure_replication OR NOT TARGET tenure_crypto)
  return()
endif()

tenure_test(replication_test model_test.cpp replicas_test.cpp stores_test.cpp)
target_link_libraries(replication_test PRIVATE tenure::replication tenure::crypto archive)
target_compile_definitions(replication_test PRIVATE TENURE_GOLDEN_DIR="${PROJECT_SOURCE_DIR}/tests/golden")

if(TARGET tenure_python AND TARGET tenure_cli)
  find_package(Python 3.11 REQUIRED COMPONENTS Interpreter)
  add_test(NAME replication_commands COMMAND ${Python_EXECUTABLE} -B -m pytest -q ${CMAKE_CURRENT_SOURCE_DIR})
  set(environment PYTHONPATH=${PROJECT_BINARY_DIR}/python TENURE_COMMAND=$<TARGET_FILE:tenure_cli>
                  ${TENURE_PYTHON_ENVIRONMENT})
  set_tests_properties(replication_commands PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 600)
endif()
