#pragma once

#include <string>
#include <string_view>
#include <tenure/core/key.hpp>

struct sqlite3;
struct sqlite3_api_routines;

/// The extension's entry point, under the name that SQLite derives from "tenure_sql".
extern "C" int sqlite3_tenuresql_init(sqlite3* connection, char** message, const sqlite3_api_routines* functions);

namespace tenure::sql {

/// For a program that links these objects, before any connection reads the file: the key for this path.
void use_key(const std::string& path, const key& opening);

// The declared types by which the columns of a result can be told, where SQLite has none of its own for them.
inline constexpr std::string_view boolean_column = "BOOLEAN";
/// An array or an object, as JSON text.
inline constexpr std::string_view nested_column = "JSON TEXT";
/// Any JSON text.
inline constexpr std::string_view dynamic_column = "ANY JSON TEXT";

}  // namespace tenure::sql
