# Always shared, and with all of Tenure inside unless that is shared too. Its soname outlasts the C++ library's.
add_library(tenure_c SHARED boundary.cpp edits.cpp files.cpp history.cpp iteration.cpp keys.cpp reads.cpp)
add_library(tenure::c ALIAS tenure_c)
target_include_directories(tenure_c PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(tenure_c PRIVATE tenure::crypto tenure::json)
target_compile_definitions(tenure_c PRIVATE TENURE_VERSION="${PROJECT_VERSION}")
target_compile_options(tenure_c PRIVATE -fno-fast-math)
target_link_options(tenure_c PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/symbols.map)
# The library keeps a little memory for good, which each unloading would lose.
target_link_options(tenure_c PRIVATE LINKER:-z,nodelete)
tenure_warnings(tenure_c)
set_target_properties(tenure_c PROPERTIES EXPORT_NAME c VERSION ${PROJECT_VERSION} SOVERSION 1 UNITY_BUILD ON
                      UNITY_BUILD_BATCH_SIZE 0 LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/symbols.map)
