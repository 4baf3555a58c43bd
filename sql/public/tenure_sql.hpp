#pragma once

#include <string_view>

struct sqlite3;
struct sqlite3_api_routines;

/// The extension's entry point, under the name that SQLite derives from "tenure_sql".
extern "C" [[gnu::visibility("default")]] int sqlite3_tenuresql_init(sqlite3* connection, char** message,
                                                                     const sqlite3_api_routines* functions);

/// The declared types by which the columns of a result can be told, where SQLite has none of its own for them.
namespace tenure::sql {

inline constexpr std::string_view boolean_column = "BOOLEAN";
/// An array or an object, as JSON text.
inline constexpr std::string_view nested_column = "JSON TEXT";
/// Any JSON text.
inline constexpr std::string_view dynamic_column = "ANY JSON TEXT";

}  // namespace tenure::sql
