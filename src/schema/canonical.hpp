#pragma once

#include <tenure/schema.hpp>
#include <vector>

namespace tenure::detail {

/// Merges the types that a file could not tell apart, recursive ones included, and numbers the rest breadth first from
/// the root, which is the first and reaches them all. Returns each type's new id. O(m log² n) for m members.
std::vector<type_id> make_canonical(std::vector<descriptor>& types);

}  // namespace tenure::detail
