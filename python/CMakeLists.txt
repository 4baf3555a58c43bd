find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)

# It uses the stable ABI, so one build serves every later Python.
add_library(tenure_python MODULE)
file(GLOB sources CONFIGURE_DEPENDS native/*.cpp)
target_sources(tenure_python PRIVATE ${sources})
target_link_libraries(tenure_python PRIVATE tenure::crypto Python::Module)
target_compile_definitions(tenure_python PRIVATE Py_LIMITED_API=0x030B0000 TENURE_VERSION="${PROJECT_VERSION}")
tenure_export_only(tenure_python PyInit__native)
tenure_strict(tenure_python)
set_target_properties(tenure_python PROPERTIES OUTPUT_NAME _native PREFIX "" SUFFIX .abi3.so CXX_VISIBILITY_PRESET hidden
                      LIBRARY_OUTPUT_DIRECTORY tenure UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

if(SKBUILD)
  install(TARGETS tenure_python LIBRARY DESTINATION tenure)
  return()
endif()

# With this folder on PYTHONPATH, the package can be imported where it was built.
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} tenure/*.py)
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/tenure)
foreach(module ${modules})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${module} ${CMAKE_CURRENT_BINARY_DIR}/${module} SYMBOLIC)
endforeach()
