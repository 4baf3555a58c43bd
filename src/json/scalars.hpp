#pragma once

#include <string>
#include <tenure/cursor.hpp>
#include <tenure/value.hpp>

namespace tenure::detail::json {

/// Sets a place whose type has no parts in JSON, and says whether `content` suits that type.
bool set_scalar(const cursor& place, const value& content);

/// The JSON that suits the type of `stored`, for a message: "uint8 (a whole number from 0 to 255)".
std::string expectation(const view& stored);

}  // namespace tenure::detail::json
