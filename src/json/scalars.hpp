#pragma once

#include <string>
#include <tenure/cursor.hpp>
#include <tenure/value.hpp>

namespace tenure::detail::json {

/// Sets a place whose type has no parts in JSON, and says whether `content` suits that type.
bool set_scalar(const cursor& place, const value& content);

/// Why `content` does not suit the type of `stored`: "expected uint8 (a whole number from 0 to 255), found 256".
std::string misfit(const view& stored, const value& content);

}  // namespace tenure::detail::json
