#pragma once

#include <tenure/schema.hpp>
#include <vector>

#include "heap/table.hpp"
#include "memory/image.hpp"

namespace tenure::detail {

struct allocation_pair {
    allocation_id in_heap, in_image;
};

/// Finds the allocations that are the same part of the root in a heap and in a sound image with the same types, whatever
/// their ids: under the same field or key, or under elements that an alignment matches. Texts pair only if they are
/// equal. The first pair is the root.
[[nodiscard]] std::vector<allocation_pair> pair_allocations(const table& allocations, const image& state,
                                                            const schema& types);

}  // namespace tenure::detail
