#pragma once

#include <tenure/detail/stored_on_disk.hpp>
#include <tenure/map.hpp>
#include <tenure/vector.hpp>

#include "memory/segment.hpp"

/// What a `disk_map` keeps in memory. These are ordinary stored types, so the heap, the log and a follower treat them
/// as they do any others. They agree with the schema's `inner_type`s.
namespace tenure::detail {

extern const block_type leaves_blocks, changes_blocks;

enum class change_byte : char {};
using change_list = vector<change_byte>;
template <>
struct stored<change_list> : stored_handle<change_list, kind::vector, change_byte> {
    static const block_type& target() noexcept { return changes_blocks; }
};

/// Null for a null handle.
[[nodiscard]] const segment_ref& segment_in(const block* handle) noexcept;
[[nodiscard]] segment_handle handle_to(segment_ref content);

/// The entries from one *fence* to the next: those of a segment, as some recent changes have left them.
struct disk_leaf {
    segment_handle content{};
    change_list changes{};
    std::uint32_t count = 0;  ///< Of entries. In a table, never 0.
    bool is_single = false;   ///< Whether the segment is one large entry, whose key is the fence.

    [[nodiscard]] const segment_ref& segment() const noexcept { return segment_in(access::block_of(content)); }
    [[nodiscard]] std::uint32_t segment_bytes() const noexcept { return segment() ? segment()->content_bytes() : 0; }
    [[nodiscard]] std::string_view change_bytes() const noexcept {
        return {reinterpret_cast<const char*>(changes.data()), changes.size()};
    }
    [[nodiscard]] std::string_view file_name() const noexcept { return segment() ? segment()->source->name() : ""; }
    /// Whether the two have the same segment, as far as its checksum tells.
    [[nodiscard]] bool has_segment_of(const disk_leaf& other) const noexcept {
        return segment() && other.segment() ? segment()->matches(*other.segment()).value_or(false)
                                            : segment() == other.segment();
    }
};
template <>
struct stored<disk_leaf>
    : stored_product<disk_leaf,
                     member_reach<&disk_leaf::content, &disk_leaf::changes, &disk_leaf::count, &disk_leaf::is_single>,
                     segment_handle, change_list, std::uint32_t, bool> {};

[[nodiscard]] inline change_list changes_of(std::string_view bytes) {
    const auto* first = reinterpret_cast<const change_byte*>(bytes.data());
    return {first, first + bytes.size()};
}

/// By fence, which is a prefix of a packed key. No key lies before the first.
using leaf_map = sorted_map<string, disk_leaf>;
using leaf_entries = map_entries<string, disk_leaf, true>;
template <>
struct stored<leaf_map> : stored_handle<leaf_map, kind::sorted_map, string, disk_leaf> {
    static const block_type& target() noexcept { return leaves_blocks; }
};

struct disk_table {
    std::uint64_t size = 0;
    leaf_map leaves{};

    /// The leaf whose range has this key, or the end if it lies before them all.
    [[nodiscard]] leaf_map::const_iterator leaf_for(std::string_view key) const noexcept;
};
template <>
struct stored<disk_table>
    : stored_product<disk_table, member_reach<&disk_table::size, &disk_table::leaves>, std::uint64_t, leaf_map> {};

/// An empty one for a null handle.
[[nodiscard]] const disk_table& table_in(const block* handle) noexcept;
[[nodiscard]] table_handle handle_to(disk_table table);

}  // namespace tenure::detail
