#pragma once

#include "edit/editor.hpp"
#include "packed/leaf.hpp"

namespace tenure::detail {

/// Of an operation on `entries`.
[[nodiscard]] disk_leaf entries_before(const operation& done);
[[nodiscard]] std::size_t noted_change_bytes(const operation& done) noexcept;

/// Changes the live table of one `disk_map`, by ordinary edits within a savepoint. A change of an entry is appended to
/// its leaf. To *fold* a leaf is to give it a new segment, in which those changes are made; that changes no entry.
class table_editor {
public:
    /// Unless it `keeps_old_values`, its operations say only which keys have changed, and cannot be undone.
    table_editor(editor& edits, allocation_id table, bool keeps_old_values = true) noexcept
        : editor_(edits), id_(table), keeps_old_values_(keeps_old_values) {}
    table_editor(const table_editor&) = delete;
    table_editor& operator=(const table_editor&) = delete;
    ~table_editor();

    /// Returns whether the key was there. Without a value, it erases.
    bool put(std::string_view key, std::optional<std::string_view> value);
    /// From `low` to before `high`. Returns how many there were.
    std::uint64_t erase_between(std::string_view low, std::string_view high);

    /// The leaf that is this entry of the table's map.
    void fold(std::uint32_t leaf) { fold(leaf, {}); }
    /// Folds the first leaves from `fence` on that have changes or room to spare, at most `most_leaves` of them, into
    /// full ones. Returns the fence to go on from, if it found any.
    std::optional<std::string> repack(std::string_view fence, std::size_t most_leaves);

private:
    using leaf_iterator = leaf_map::const_iterator;

    [[nodiscard]] block*& leaves() const noexcept { return access::block_of(table_.leaves); }
    [[nodiscard]] site site_of_leaves() const noexcept;
    /// Of a part of the leaf, which is `slot_offset` bytes into that one's slot.
    [[nodiscard]] site site_in(std::uint32_t leaf, const void* part, std::uint32_t slot_offset) const noexcept;
    [[nodiscard]] disk_leaf& leaf_at(std::uint32_t leaf) const noexcept {
        return (*leaf_entries::at(leaves(), leaf)).second;
    }

    void count_entries(std::int64_t added);
    [[nodiscard]] bool has_room(const disk_leaf& leaf, const packed_change& change) const noexcept;
    void append(std::uint32_t leaf, std::string& change, std::int64_t added);
    std::uint32_t add_leaf(std::string_view fence, disk_leaf&& leaf);
    void remove_leaf(std::uint32_t leaf);
    /// `later` are more changes.
    void fold(std::uint32_t leaf, std::string_view later);
    /// Replaces consecutive leaves by new ones with these entries.
    void replace_leaves(std::span<const std::uint32_t> old, std::span<const packed_entry> entries);

    editor& editor_;
    allocation_id id_;
    bool keeps_old_values_;
    disk_table& table_ = *elements_in<disk_table>(editor_.allocations()[id_].elements);
    editor::table_scratch& scratch_ = editor_.scratch();
};

}  // namespace tenure::detail
