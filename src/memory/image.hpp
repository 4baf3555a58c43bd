#pragma once

#include <tenure/core/block.hpp>

#include "memory/segment.hpp"

namespace tenure::detail {

/// One committed state of a file: the bytes of each allocation, null where an id is free. Every block has
/// `front == 0`, so that a heap can adopt it without a copy. A file without a commit has no allocation at all.
struct image : id_table<unique_bytes> {
    segment_table segments;  ///< For those that name one.

    void put_segment(allocation_id id, segment_ref content) {
        unique_bytes place(allocate_bytes(segment_place::stride, segment_place::stride));
        content->place.encode(bytes_of(place.get()));
        (*this)[id] = std::move(place);
        segments[id] = std::move(content);
    }
};

}  // namespace tenure::detail
