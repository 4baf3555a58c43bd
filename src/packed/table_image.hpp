#pragma once

#include "packed/disk_table.hpp"
#include "schema/image_edit.hpp"

/// Tables and segments in an image, for those who have no heap.
namespace tenure::detail {

/// What the `on_disk` or the `disk_map` with this slot holds. Whatever is missing or misshapen is left out.
[[nodiscard]] segment_ref segment_at(const image& state, const std::byte* slot);
[[nodiscard]] disk_table table_at(const image& state, const std::byte* slot);

/// These add it to the image, and point the slot there.
void add_segment(segment_ref content, std::byte* slot, image_edit& into);
void add_table(const disk_table& table, std::byte* slot, image_edit& into);

}  // namespace tenure::detail
