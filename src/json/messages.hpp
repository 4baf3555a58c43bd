#pragma once

#include <string>
#include <string_view>
#include <tenure/value.hpp>
#include <tenure/view.hpp>

/// How messages name places and values.
namespace tenure::detail::json {

/// The pointer itself, shortened if it is very long, or "the root".
std::string place_name(std::string_view pointer);

/// The start of a text, as a JSON string.
std::string in_quotes(std::string_view text);

std::string type_name(const view& stored);

/// Says that a record lacks this field, and which it has.
std::string no_such_field(const view& record, std::string_view name);

/// Says that a value is no table.
std::string no_rows(const view& stored);

/// A JSON value in a few words.
std::string summary(const value& content);

}  // namespace tenure::detail::json
