#pragma once

#include <compare>
#include <string>
#include <string_view>
#include <tenure/view.hpp>
#include <variant>

#include "sqlite.hpp"

/// Stored values as SQL has them. See docs/tables.md.
namespace tenure::sql {

/// A text is a view of the file, or was made for the cell.
using cell = std::variant<std::monostate, std::int64_t, double, std::string_view, std::string>;

[[nodiscard]] cell cell_of(const view& stored);
/// Empty where any affinity would change some value.
[[nodiscard]] std::string_view declared_type(const schema& types, type_id type);

/// As SQLite orders them under the BINARY collation.
[[nodiscard]] std::partial_ordering compare(const cell& left, const cell& right);

void give(sqlite3_context* result, const cell& content);

}  // namespace tenure::sql
