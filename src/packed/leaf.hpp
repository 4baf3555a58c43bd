#pragma once

#include "packed/disk_table.hpp"
#include "packed/packed_value.hpp"

/// The bytes of a leaf's segment and of its changes. See docs/format-values.md. What reads them checks their bounds,
/// and throws `errc::corrupt`.
namespace tenure::detail {

/// One change of a leaf.
struct packed_change {
    static constexpr std::size_t overhead_bytes = 7;

    std::string_view key;
    std::optional<std::string_view> value;  ///< None if it erases.
    bool is_greatest = false;               ///< Whether the leaf has had no key as great, since it was folded.

    [[nodiscard]] std::size_t size_bytes() const noexcept {
        return key.size() + value.value_or("").size() + overhead_bytes;
    }
    void append_to(std::string& changes) const;
    /// Takes the newest off some that are not empty.
    static packed_change take_last(std::string_view& changes, std::string_view file_name);
};

/// What a leaf knows of one key.
struct leaf_finding {
    std::optional<std::string_view> value{};
    bool is_greatest = false;  ///< Whether it is greater than all that the leaf has had.
    /// The key before it, if that was the leaf's last change and was then the greatest too.
    std::optional<std::string_view> follows{};
};
/// Unless it `wants_value`, the bytes of that may be left out.
[[nodiscard]] leaf_finding find_in_leaf(std::string_view fence, const disk_leaf& leaf, std::string_view key,
                                        std::string& room, bool wants_value);

/// A copy of the entries of one leaf, ascending.
struct loaded_leaf {
    /// `later` are more changes.
    explicit loaded_leaf(const disk_leaf& leaf, std::string_view later = {});
    loaded_leaf(const loaded_leaf&) = delete;
    loaded_leaf& operator=(const loaded_leaf&) = delete;

    /// The index of the first entry from `key` on, or with `is_after` beyond it.
    [[nodiscard]] std::size_t bound(std::string_view key, bool is_after) const noexcept;

    [[nodiscard]] bool is_copy_of(const disk_leaf& leaf) const noexcept {
        return content_ == leaf.segment() && changes_ == leaf.change_bytes();
    }

    std::vector<packed_entry> entries;
    std::vector<std::string_view> erased_keys;  ///< Those whose last change erases them.
    std::string_view file_name;

private:
    segment_ref content_;
    std::string room_, changes_;
};

/// The bytes of a segment that has these entries.
[[nodiscard]] std::string leaf_bytes_of(std::span<const packed_entry> entries);
/// About what one entry adds to those.
[[nodiscard]] std::size_t bytes_in_leaf(const packed_entry& entry) noexcept;

/// The shortest prefix of `key` that is not below `floor`, which `key` is not. With `is_above`, that lies above it.
[[nodiscard]] std::string_view fence_for(std::string_view key, std::string_view floor, bool is_above) noexcept;

struct fenced_leaf {
    std::string fence;
    disk_leaf leaf;
};
/// Leaves of `leaf_bytes`, or up to half more, with these ascending entries. The first fence is as for `fence_for`.
[[nodiscard]] std::vector<fenced_leaf> split_into_leaves(std::span<const packed_entry> entries, std::string_view floor,
                                                         bool is_above, std::size_t leaf_bytes);

}  // namespace tenure::detail
