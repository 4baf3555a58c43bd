if(NOT TARGET tenure_python OR NOT TARGET tenure_cli)
  return()
endif()

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter)
# Development mode checks the interpreter's memory, and that its lock is held.
add_test(NAME python_tests COMMAND ${Python_EXECUTABLE} -B -X dev -m pytest -q ${CMAKE_CURRENT_SOURCE_DIR})
set(environment PYTHONPATH=${PROJECT_BINARY_DIR}/python TENURE_COMMAND=$<TARGET_FILE:tenure_cli>
                TENURE_GOLDEN=$<TARGET_FILE:golden> ${TENURE_PYTHON_ENVIRONMENT})
set_tests_properties(python_tests PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 900)
