#pragma once

#include <tenure/integer.hpp>

#include "dynamic/store.hpp"

namespace tenure::detail {

/// Writes a number into the zero slot of an `integer` that is bound for `parent`.
void prepare_integer(dynamic_store& store, type_id type, const integer& number, std::byte* slot, allocation_id parent);

}  // namespace tenure::detail
