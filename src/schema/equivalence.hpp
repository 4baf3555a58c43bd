#pragma once

#include <tenure/schema.hpp>

namespace tenure::detail {

/// Whether a file stores these types of two schemas alike. Linear in the types that they reach.
bool is_same_type(const schema& left_types, type_id left, const schema& right_types, type_id right);

}  // namespace tenure::detail
