# Compiled once, as an extension, which reaches SQLite only through the table of functions that it is given. The command
# links the same objects.
add_library(tenure_sql_tables OBJECT cells.cpp extension.cpp files.cpp row_walk.cpp table_places.cpp tables.cpp)
set_target_properties(tenure_sql_tables PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden
                                                   UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_include_directories(tenure_sql_tables PUBLIC ${PROJECT_SOURCE_DIR}/sql/public PRIVATE .)
target_compile_definitions(tenure_sql_tables PRIVATE FMT_HEADER_ONLY)
target_compile_options(tenure_sql_tables PRIVATE -fno-fast-math -Werror=switch-enum)
target_link_libraries(tenure_sql_tables PUBLIC tenure::json)
tenure_use_headers(tenure_sql_tables SQLITE sqlite3ext.h libsqlite3-dev)
tenure_use_headers(tenure_sql_tables FMT fmt/format.h libfmt-dev)
tenure_warnings(tenure_sql_tables)

if(NOT TENURE_BUILD_SQL)
  return()
endif()
add_library(tenure_sql MODULE)
set_target_properties(tenure_sql PROPERTIES PREFIX "")
target_link_libraries(tenure_sql PRIVATE tenure_sql_tables)
# A host may have a Tenure of its own, of another version.
target_link_options(tenure_sql PRIVATE LINKER:--exclude-libs,ALL)
# The library keeps a little memory for good, which each unloading would lose.
target_link_options(tenure_sql PRIVATE LINKER:-z,nodelete)
