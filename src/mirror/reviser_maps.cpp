// What a reviser does for a map, whose entries in memory stay where they are if they can.
#include <tenure/core/error.hpp>

#include "mirror/reviser.hpp"

namespace tenure::detail {

bool reviser::is_live_entry(std::uint32_t entry) const noexcept {
    return type_->index->holds_key(table_.element(table_[id_], entry));
}

void reviser::overwrite_entry(std::uint32_t entry, std::span<const std::byte> slot) {
    if (!is_live_entry(entry) && slot.front() == std::byte{0}) return;
    has_changed_values_ = true;
    overwrite({id_, entry}, arrivals_.elements(*type_, slot));
    tables_.after_adding(id_, {entry, 1});
    new_entries_.push_back(entry);
}

run reviser::holes_before(std::uint32_t position) const noexcept {
    const std::uint32_t first = position == 0 ? 0 : view_.entry_at(id_, position - 1) + 1;
    const bool is_end = position == old_size_bytes_ / stride_;
    return {first, (is_end ? table_[id_].elements->count : view_.entry_at(id_, position)) - first};
}

std::uint32_t reviser::added_entries() const noexcept {
    std::uint32_t added = 0;
    for (const length_change& change : length_changes_) {
        added += change.inserted - std::min(change.inserted, holes_before(change.position).count);
    }
    return added;
}

// No position has both a removal and an insertion, so each hole that is filled was one before.
void reviser::change_map_length() {
    const std::uint32_t count = table_[id_].elements->count, in_file = old_size_bytes_ / stride_;
    const std::vector<std::byte> dead(stride_);
    std::vector<std::uint32_t> new_holes, filled_holes;
    std::vector<run> added;  // By their indexes afterwards.
    std::vector<std::byte> added_slots;
    std::uint32_t kept_count = count, added_count = 0;
    bool shifts = false;
    std::span<const std::byte> inserted = inserted_;
    for (const length_change& change : length_changes_) {
        if (change.removed != 0 && change.position + change.removed == in_file) {
            kept_count = view_.entry_at(id_, change.position);
        } else {
            for (std::uint32_t gone = 0; gone < change.removed; ++gone) {
                new_holes.push_back(view_.entry_at(id_, change.position + gone));
                overwrite_entry(new_holes.back(), dead);
            }
        }
        const run holes = holes_before(change.position);
        const std::uint32_t next = holes.first + holes.count;
        std::uint32_t left = change.inserted;
        for (std::uint32_t hole = holes.first; left != 0 && hole < next; ++hole, --left) {
            overwrite_entry(filled_holes.emplace_back(hole), inserted.first(stride_));
            inserted = inserted.subspan(stride_);
        }
        extend(added, {next + added_count, left});
        added_count += left;
        shifts = shifts || (left != 0 && change.position != in_file);
        added_slots.insert(added_slots.end(), inserted.begin(),
                           inserted.begin() + static_cast<std::ptrdiff_t>(std::size_t{left} * stride_));
        inserted = inserted.subspan(std::size_t{left} * stride_);
    }

    for (const std::uint32_t hole : filled_holes) view_.end_hole(id_, hole);
    for (std::uint32_t entry = kept_count; entry < count; ++entry) {
        has_changed_values_ = has_changed_values_ || is_live_entry(entry);
        view_.end_hole(id_, entry);
    }
    const run tail{kept_count, count - kept_count};
    if (tail.count != 0) remove({&tail, 1});
    if (!new_holes.empty() || (shifts && view_.has(id_))) {
        std::vector<bool> is_hole;
        auto run_at = added.begin();
        auto hole = new_holes.begin();
        for (std::uint32_t entry = 0; entry < kept_count; ++entry) {
            if (run_at != added.end() && run_at->first == is_hole.size())
                is_hole.resize(is_hole.size() + run_at++->count);
            const bool is_new_hole = hole != new_holes.end() && *hole == entry;
            hole += is_new_hole ? 1 : 0;
            is_hole.push_back(is_new_hole || view_.is_hole(id_, entry));
        }
        view_.set_holes(id_, is_hole);
    }
    std::erase_if(new_entries_, [&](std::uint32_t entry) { return entry >= kept_count; });
    if (added.empty()) return;

    has_changed_values_ = true;
    editor_.insert(id_, added, {nullptr, &arrivals_.elements(*type_, added_slots), added_count});
    for (const run part : added) tables_.after_adding(id_, part);
    if (shifts) new_entries_.clear();
    for (std::uint32_t entry = shifts ? 0 : kept_count; entry < kept_count + added_count; ++entry)
        new_entries_.push_back(entry);
}

void reviser::remove_holes() {
    std::vector<run> holes;
    for (std::uint32_t entry = 0; entry < table_[id_].elements->count; ++entry) {
        if (view_.is_hole(id_, entry)) extend(holes, {entry, 1});
    }
    if (!holes.empty()) editor_.remove_dead(id_, holes);
    view_.forget(id_);
}

void reviser::require_distinct_keys() const {
    for (const std::uint32_t entry : new_entries_) {
        if (!has_repeated_key(*type_->index, table_[id_].elements, entry)) continue;
        throw error(
            errc::schema_mismatch, file_name_,
            "in a new commit: the program's type takes one key of a map for another; erase one with `tenure rm`");
    }
}

}  // namespace tenure::detail
