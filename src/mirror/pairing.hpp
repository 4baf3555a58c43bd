#pragma once

#include <tenure/schema.hpp>
#include <vector>

#include "heap/table.hpp"
#include "memory/image.hpp"

namespace tenure::detail {

struct allocation_pair {
    allocation_id in_heap, in_image;
};

/// Finds the allocations that are the same part of the root in a heap and in a sound image with the same types,
/// whatever their ids: under the same field or key, or under elements that an alignment matches. Texts pair only if
/// they are equal. The first pair is the root. If the image is a later state of the same log, it `keeps_ids`: elements
/// with the same ids are then taken for alike, which spares a look at all that they own.
[[nodiscard]] std::vector<allocation_pair> pair_allocations(const table& allocations, const image& state,
                                                            const schema& types, bool keeps_ids);

}  // namespace tenure::detail
