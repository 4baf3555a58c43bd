#pragma once

#include "edit/editor.hpp"
#include "edit/thinned_maps.hpp"
#include "mirror/arrivals.hpp"
#include "mirror/revision.hpp"
#include "mirror/table_differ.hpp"

namespace tenure::detail {

/// Makes the ordinary edits that give live allocations the bytes which a file now has, and touches only the parts that
/// differ. It releases nothing until `release_old_values`, since what one edit takes out, another may put in.
/// Offsets and positions are those in the file.
class reviser final : public revision::subject {
public:
    reviser(editor& edits, const table& allocations, thinned_maps& file_view, arrivals& fresh,
            const std::string& file_name) noexcept
        : editor_(edits), table_(allocations), view_(file_view), arrivals_(fresh), file_name_(file_name) {}

    enum class purpose {
        edit,   ///< The allocation has room for what will be inserted, and `finish` follows.
        count,  ///< Nothing is changed, and `added_entries` follows.
    };
    /// Elements before the offset `shifts_from` stay in place.
    void begin(allocation_id id, std::uint32_t shifts_from, purpose why);
    /// They ascend.
    void replace(const replacement& part) override;
    void read_old(std::uint32_t offset, std::span<std::byte> out) const noexcept override {
        view_.read(id_, offset, out);
    }
    void prefetch(std::uint32_t offset) const noexcept override;
    /// Returns the first index at which a sequence has lost elements or gained some before others, or `UINT32_MAX`.
    std::uint32_t finish();
    /// After that, for a map: removes the entries that the file lacks.
    void remove_holes();
    /// At most how many entries a map needs room for, beyond those that it has.
    [[nodiscard]] std::uint32_t added_entries() const noexcept;

    /// Whether anything has changed that a program can see. Once, before `release_old_values`. `lists_keys` is as for
    /// `table_differ`.
    [[nodiscard]] bool has_changed_values(bool lists_keys);
    void release_old_values();

private:
    /// Elements that go from an old position on, or that come before it.
    struct length_change {
        std::uint32_t position, removed, inserted;
    };
    /// Old and new bytes of the same length.
    struct window {
        std::uint32_t offset;
        std::span<const std::byte> old, fresh;

        [[nodiscard]] std::uint32_t end() const noexcept { return offset + static_cast<std::uint32_t>(old.size()); }
        /// The first byte from `from` on that differs, or the end.
        [[nodiscard]] std::uint32_t next_change(std::uint32_t from) const noexcept;
        /// How many whole slots in a row differ, from `start` on.
        [[nodiscard]] std::uint32_t changed_in_a_row(std::uint32_t start, std::uint32_t stride,
                                                     std::uint32_t most) const noexcept;
    };

    [[nodiscard]] std::span<const std::byte> old_bytes(std::uint32_t offset, std::size_t bytes);
    void align(const replacement& part);
    void change_length(std::uint32_t position, std::uint32_t removed, std::span<const std::byte> inserted);

    void update(const window& both);
    /// These return the offset at which the replaced slots end.
    std::uint32_t update_part_at(const window& both, std::uint32_t changed_byte);
    std::uint32_t update_leaf(const window& both, const site& at, const slot_type& type, std::uint32_t start);
    [[nodiscard]] std::uint32_t long_row(const window& both, const slot_type& type, std::uint32_t start,
                                         std::uint32_t most) noexcept;
    [[nodiscard]] std::span<const std::byte> slots_in(const window& both, std::uint32_t start,
                                                      std::uint32_t bytes) const;
    void overwrite(const site& at, cell& values);
    void remove(std::span<const run> runs);

    // In reviser_maps.cpp.
    void overwrite_entry(std::uint32_t entry, std::span<const std::byte> slot);
    /// The holes before the entry at this position, or before the end.
    [[nodiscard]] run holes_before(std::uint32_t position) const noexcept;
    void change_map_length();
    [[nodiscard]] bool is_live_entry(std::uint32_t entry) const noexcept;
    void require_distinct_keys() const;

    editor& editor_;
    const table& table_;
    thinned_maps& view_;
    arrivals& arrivals_;
    const std::string& file_name_;

    std::vector<cell_ref> old_values_;
    bool has_changed_values_ = false;
    bool had_changed_values_ = false;  ///< Before the allocation at hand.
    table_differ tables_{table_};
    std::vector<const block*> new_weak_targets_;  ///< Of slots that gave nothing before.

    // Of the allocation at hand.
    allocation_id id_{};
    purpose purpose_{};
    const block_type* type_ = nullptr;
    std::uint32_t stride_ = 1, shifts_from_ = 0, old_size_bytes_ = 0;
    std::uint32_t short_row_end_ = 0;  ///< No long row of changes begins before this offset.
    std::vector<std::byte> old_, inserted_;
    std::vector<length_change> length_changes_;
    std::vector<std::uint32_t> new_entries_;
};

}  // namespace tenure::detail
