#pragma once

#include <tenure/core/compiler.hpp>
#include <tenure/schema.hpp>
#include <tenure/value.hpp>

namespace tenure::json {

/// The types as a JSON document, from which `to_schema` gives an equal schema.
[[nodiscard]] TENURE_API value from_schema(const schema& types);
/// Throws `errc::malformed`, naming the place in `description`, or `errc::limit` for too large a type.
[[nodiscard]] TENURE_API schema to_schema(const value& description);

}  // namespace tenure::json
