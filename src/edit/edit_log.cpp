#include "edit/edit_log.hpp"

#include <algorithm>

#include "core/scratch_list.hpp"
#include "edit/repeats.hpp"
#include "edit/splices.hpp"

namespace tenure::detail {
namespace {

/// Of overwrites. Neighbours stay apart, or a follower would take edits of two fields for a new record.
std::vector<splice> without_overlaps(std::vector<splice> writes) {
    std::ranges::sort(writes, {}, [](splice one) { return std::pair(one.offset, ~one.inserted); });
    std::uint64_t done = 0;
    for (splice& one : writes) {
        const std::uint64_t first = std::max(done, one.offset);
        done = std::max(done, one.offset + one.inserted);
        one = {first, done - first, done - first};
    }
    std::erase_if(writes, [](splice one) { return one.inserted == 0; });
    return writes;
}

}  // namespace

void edit_log::merge_append(const mark& floor) noexcept {
    if (edits_.size() < floor.edits + 2) return;
    const edit& last = edits_.back();
    edit& before = edits_[edits_.size() - 2];
    if (last.id == before.id && last.removed_bytes == 0 &&
        last.offset_bytes == before.offset_bytes + before.inserted_bytes) {
        before.inserted_bytes += last.inserted_bytes;
        edits_.pop_back();
    }
}

void edit_log::drop_overwritten(const mark& floor) {
    std::vector<bool> stays(edits_.size() - floor.edits, true);
    place_set later;
    const auto key_at = [this](std::size_t from_end) {
        const edit& change = edits_[edits_.size() - 1 - from_end];
        return place_set::key{change.id, 0, change.offset_bytes, change.inserted_bytes};
    };
    for (std::size_t from_end = 0; from_end != stays.size(); ++from_end) {
        const std::size_t at = stays.size() - 1 - from_end;
        const edit& change = edits_[floor.edits + at];
        if (change.removed_bytes == change.inserted_bytes) {
            stays[at] = later.add(key_at(from_end), from_end, key_at);
        } else {
            later.forget(change.id, from_end);
        }
    }
    mark end = floor;
    std::size_t from = floor.inserted_bytes;
    for (std::size_t at = 0; at != stays.size(); ++at) {
        const edit change = edits_[floor.edits + at];
        if (stays[at]) {
            std::memmove(inserted_.data() + end.inserted_bytes, inserted_.data() + from, change.inserted_bytes);
            end.inserted_bytes += change.inserted_bytes;
            edits_[end.edits++] = change;
        }
        from += change.inserted_bytes;
    }
    roll_back(end);
}

void edit_log::restate(const table& allocations) {
    std::vector<edit> made = std::exchange(edits_, {});
    inserted_.clear();
    std::ranges::stable_sort(made, {}, &edit::id);
    std::vector<splice> in_sequence;
    for (auto next = made.begin(); next != made.end();) {
        const allocation_id id = next->id;
        for (in_sequence.clear(); next != made.end() && next->id == id; ++next) {
            const bool is_repeat = !in_sequence.empty() && next->inserted_bytes == next->removed_bytes &&
                                   in_sequence.back().offset == next->offset_bytes &&
                                   in_sequence.back().inserted == next->inserted_bytes;
            if (!is_repeat) in_sequence.push_back({next->offset_bytes, next->inserted_bytes, next->removed_bytes});
        }
        if (!allocations[id].is_live()) continue;
        const bool keeps_size =
            std::ranges::all_of(in_sequence, [](splice one) { return one.inserted == one.removed; });
        for (const splice& net : keeps_size ? without_overlaps(in_sequence) : net_effect(in_sequence)) {
            const edit change{id, static_cast<std::uint32_t>(net.offset), static_cast<std::uint32_t>(net.removed),
                              static_cast<std::uint32_t>(net.inserted)};
            std::byte* bytes = add(change);
            if (net.inserted != 0) allocations.read(id, change.offset_bytes, {bytes, change.inserted_bytes});
        }
    }
}

void edit_log::roll_back(const mark& to) noexcept {
    edits_.resize(to.edits);
    inserted_.resize(to.inserted_bytes);
}

void edit_log::clear() noexcept {
    reset(edits_);
    reset(inserted_);
}

}  // namespace tenure::detail
