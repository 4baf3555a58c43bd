#pragma once

#include "journal/piece_table.hpp"
#include "log/log_reader.hpp"
#include "log/segment_register.hpp"
#include "memory/image.hpp"

namespace tenure::detail {

/// How many ids a file of this size may have in dense tables.
constexpr std::uint64_t trusted_ids(std::uint64_t file_bytes) noexcept { return 1024 + file_bytes / 4; }

/// Reads all of a log into a piece table whose extents count from `oldest_extent`, and into `state` unless that is
/// null. Throws `errc::corrupt` unless the records make whole allocations.
piece_table replay(log_reader& log, image* state, by_segment_id<segment_place>& places,
                   std::uint64_t oldest_extent = 0);

/// The same from the start, for an open file. `segments` moves to the state that it finds, and gives those of `state`.
piece_table replay(log_reader& log, image* state, segment_register& segments);

}  // namespace tenure::detail
