#pragma once

#include <tenure/core/alignment.hpp>

namespace tenure::detail {

/// Aligns the slots of a map's entries by their keys, each of which is `key_bytes` after the tag. It moves nothing, and
/// leaves `changed` empty. Erasing costs a map nothing, since the entry can stay as a dead one, but inserting shifts
/// all that follow. So it inserts only at the end, if that `is_at_end` of the map, unless more keeps far more keys.
[[nodiscard]] alignment align_entries(const flat_pair& both, std::size_t key_bytes, bool is_at_end);

}  // namespace tenure::detail
