#pragma once

#include <functional>

#include "packed/leaf.hpp"

namespace tenure::detail {

/// Throws `errc::limit` for a key or a value that no leaf can hold.
void require_storable_entry(std::string_view key, std::string_view value, std::string_view file_name);

/// Of ascending entries, in memory.
[[nodiscard]] disk_table build_table(std::span<const packed_entry> entries);

/// Calls `visit(key)`, while that returns true, for each key that has another value in the `new_leaves` than in the
/// `old_leaves`, or is in only one of them. Both ascend. Returns false if it was stopped.
bool each_differing_key(std::span<const disk_leaf* const> old_leaves, std::span<const disk_leaf* const> new_leaves,
                        const std::function<bool(std::string_view)>& visit);

/// Calls `visit(key)` for those that it has, and those that its changes erase.
void each_mentioned_key(const disk_leaf& leaf, const std::function<void(std::string_view)>& visit);

}  // namespace tenure::detail
