#pragma once

#include <span>
#include <tenure/migration.hpp>

#include "core/image.hpp"
#include "heap/heap.hpp"
#include "values/description.hpp"

namespace tenure::detail {

/// Fills and starts a heap from the image of a file that has other types, in one commit.
void upgrade(heap& file, image state, std::span<const std::byte> stored_schema, const root_type& root,
             const described& expected, std::span<const migration_step* const> steps);

/// The ids in an image, but for the schema's.
std::vector<allocation_id> ids_in(const image& state);

}  // namespace tenure::detail
