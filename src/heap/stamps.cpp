#include "heap/stamps.hpp"

#include <algorithm>
#include <new>

namespace tenure::detail {
namespace {

constexpr std::uint32_t chunk_size = 512;

std::uint64_t alternative_key(std::uint32_t index, std::uint32_t payload) noexcept {
    return std::uint64_t{index} << 32 | payload;
}

}  // namespace

std::uint64_t stamps::marked(const entry& known, std::uint32_t index, std::uint32_t payload) const noexcept {
    const marks& found = marks_[known.marks - 1];
    std::uint64_t stamp = known.stamp;
    const auto later = std::ranges::upper_bound(found.shifts, index, {}, &shift::first_index);
    if (later != found.shifts.begin()) stamp = std::max(stamp, std::prev(later)->stamp);
    if (index / chunk_size < found.elements.size() && index % chunk_size < found.elements[index / chunk_size].size()) {
        stamp = std::max(stamp, found.elements[index / chunk_size][index % chunk_size]);
    }
    if (payload != 0) {
        const auto changed = found.alternatives.find(alternative_key(index, payload));
        if (changed != found.alternatives.end()) stamp = std::max(stamp, changed->second);
    }
    return stamp;
}

std::vector<std::uint64_t> stamps::all_of(const entry& known) const {
    std::vector<std::uint64_t> all{known.stamp};
    if (known.marks == 0) return all;
    const marks& found = marks_[known.marks - 1];
    for (const shift& one : found.shifts) all.push_back(one.stamp);
    for (const auto& chunk : found.elements) all.insert(all.end(), chunk.begin(), chunk.end());
    for (const auto& [where, stamp] : found.alternatives) all.push_back(stamp);
    std::erase_if(all, [&](std::uint64_t stamp) { return stamp < known.stamp; });
    return all;
}

stamps::marks& stamps::marks_of(allocation_id id) {
    entry& known = table_[id];
    if (known.marks == 0 && first_free_ != 0) {
        known.marks = std::exchange(first_free_, marks_[first_free_ - 1].next_free);
    } else if (known.marks == 0) {
        marks_.emplace_back();
        known.marks = static_cast<std::uint32_t>(marks_.size());
    }
    return marks_[known.marks - 1];
}

void stamps::mark_reborn(allocation_id id) {
    entry& known = table_[id];
    log_.push_back({change::of::birth, id, 0, 0, known.stamp});
    known.stamp = fresh();
}

void stamps::add_shift(allocation_id id, shift added) {
    std::vector<shift>& shifts = marks_of(id).shifts;
    while (!shifts.empty() && shifts.back().first_index >= added.first_index) {
        log_.push_back({change::of::shift_covered, id, shifts.back().first_index, 0, shifts.back().stamp});
        shifts.pop_back();
    }
    log_.push_back({change::of::shift_added, id, added.first_index, 0, 0});
    shifts.push_back(added);
}

void stamps::mark_shifted(allocation_id id, std::uint32_t first_index) { add_shift(id, {first_index, fresh()}); }

// Between the runs, the stamps that were there are stated again.
void stamps::mark_displaced(allocation_id id, std::span<const run> runs) {
    const std::vector<shift> before = marks_of(id).shifts;
    for (std::size_t at = 0; at < runs.size(); ++at) {
        mark_shifted(id, runs[at].first);
        const std::uint32_t end = runs[at].first + runs[at].count;
        const std::uint32_t next_run = at + 1 < runs.size() ? runs[at + 1].first : UINT32_MAX;
        if (end == next_run) continue;
        auto later = std::ranges::upper_bound(before, end, {}, &shift::first_index);
        add_shift(id, {end, later == before.begin() ? 0 : std::prev(later)->stamp});
        for (; later != before.end() && later->first_index < next_run; ++later) add_shift(id, *later);
    }
}

void stamps::mark_element(allocation_id id, std::uint32_t index) {
    std::vector<std::vector<std::uint64_t>>& chunks = marks_of(id).elements;
    if (index / chunk_size >= chunks.size()) chunks.resize(index / chunk_size + 1);
    std::vector<std::uint64_t>& chunk = chunks[index / chunk_size];
    if (index % chunk_size >= chunk.size()) chunk.resize(index % chunk_size + 1);
    log_.push_back({change::of::element, id, index, 0, chunk[index % chunk_size]});
    chunk[index % chunk_size] = fresh();
}

void stamps::mark_alternative(allocation_id id, std::uint32_t index, std::uint32_t payload) {
    std::uint64_t& stamp = marks_of(id).alternatives[alternative_key(index, payload)];
    log_.push_back({change::of::alternative, id, index, payload, stamp});
    stamp = fresh();
}

void stamps::note_appended(allocation_id id, std::uint32_t first_index, std::size_t floor) {
    if (log_.size() > floor && log_.back().what == change::of::append && log_.back().id == id) return;
    log_.push_back({change::of::append, id, first_index, 0, 0});
}

// The appended elements had no stamp of their own, so whatever takes their place must get a new one.
void stamps::roll_back_append(const change& undone) noexcept {
    try {
        std::vector<shift>& shifts = marks_of(undone.id).shifts;
        while (!shifts.empty() && shifts.back().first_index >= undone.index) shifts.pop_back();
        shifts.push_back({undone.index, fresh()});
    } catch (const std::bad_alloc&) {
        // Too many stale guards are safe; too few are not.
        table_[undone.id].stamp = fresh();
    }
}

void stamps::roll_back(std::size_t position) noexcept {
    for (; log_.size() > position; log_.pop_back()) {
        const change& undone = log_.back();
        entry& known = table_[undone.id];
        if (undone.what == change::of::birth) {
            known.stamp = undone.before;
            continue;
        }
        if (undone.what == change::of::append) {
            roll_back_append(undone);
            continue;
        }
        marks& found = marks_[known.marks - 1];
        if (undone.what == change::of::element) {
            found.elements[undone.index / chunk_size][undone.index % chunk_size] = undone.before;
        } else if (undone.what == change::of::alternative) {
            found.alternatives.find(alternative_key(undone.index, undone.payload))->second = undone.before;
        } else {
            while (!found.shifts.empty() && found.shifts.back().first_index >= undone.index) found.shifts.pop_back();
            // Rolled-back appends may have taken the room that this shift once had.
            if (undone.what == change::of::shift_added) continue;
            try {
                found.shifts.push_back({undone.index, undone.before});
            } catch (const std::bad_alloc&) {
                known.stamp = fresh();
            }
        }
    }
}

void stamps::forget(entry& known) noexcept {
    if (known.marks == 0) return;
    marks_[known.marks - 1] = marks{.next_free = first_free_};
    first_free_ = std::exchange(known.marks, 0);
}

void stamps::clear() noexcept {
    marks_.clear();
    first_free_ = 0;
}

}  // namespace tenure::detail
