#include "log/segment_space.hpp"

#include <algorithm>
#include <bit>
#include <tenure/core/error.hpp>

#include "core/formatted.hpp"

namespace tenure::detail {
namespace {

constexpr std::uint32_t all_granules = UINT32_MAX;
constexpr int most_shared_granules = 16;

/// The granules at which so many free ones in a row begin.
std::uint32_t run_starts(std::uint32_t free, int count) noexcept {
    for (; count > 1; --count) free &= free >> 1;
    return free;
}

int longest_run(std::uint32_t free) noexcept {
    int count = 0;
    for (; free != 0 && count < most_shared_granules; free &= free >> 1) ++count;
    return count;
}

}  // namespace

segment_space::segment_space(disk_file& disk, extent_pool& pool, segment_register& segments,
                             std::uint64_t opening_position)
    : disk_(disk), pool_(pool), segments_(segments), opening_position_(opening_position) {
    segments.named().for_each([&](allocation_id /*id*/, const segment_ref& content) {
        if (claim(content->place)) return;
        throw error(errc::corrupt, disk.name(),
                    formatted("the segment at offset {} lies beyond the file's end, or runs into something else",
                              content->place.offset));
    });
    // In another's turn, some have made way for later ones.
    std::vector<const segment_register::departure*> departed;
    for (const auto& [offset, one] : segments.departed()) departed.push_back(&one);
    std::ranges::sort(departed, std::greater(), &segment_register::departure::death_position);
    for (const segment_register::departure* one : departed) {
        if (!claim(one->content->place)) segments.departed().erase(std::uint64_t{one->content->place.offset});
    }
}

std::uint64_t segment_space::room_for(std::uint32_t size_bytes) const noexcept {
    return is_small(size_bytes) ? (size_bytes + granule_bytes_ - 1) & ~(granule_bytes_ - 1) : pool_.align(size_bytes);
}

std::uint32_t segment_space::granules_of(const segment_place& place) const noexcept {
    return ((1U << room_for(place.size_bytes) / granule_bytes_) - 1) << place.offset % unit_bytes_ / granule_bytes_;
}

segment_space::unit_map::iterator segment_space::add_unit(std::uint64_t offset, shared_unit state) {
    const auto added = units_.emplace(offset, state).first;
    try {
        by_longest_run_.emplace(longest_run(state.free), offset);
    } catch (...) {
        units_.erase(added);
        throw;
    }
    taken_bytes_ += unit_bytes_;
    return added;
}

void segment_space::set_free(unit_map::iterator unit, std::uint32_t free) noexcept {
    auto listed = by_longest_run_.extract({longest_run(std::exchange(unit->second.free, free)), unit->first});
    if (free == all_granules) {
        pool_.give_back({unit->first, unit_bytes_});
        taken_bytes_ -= unit_bytes_;
        units_.erase(unit);
        return;
    }
    listed.value().first = longest_run(free);
    by_longest_run_.insert(std::move(listed));
}

bool segment_space::claim(const segment_place& place) {
    const std::uint64_t within = place.offset % unit_bytes_, bytes = room_for(place.size_bytes);
    if (!is_small(place.size_bytes)) {
        if (within != 0 || !pool_.claim({place.offset, bytes})) return false;
        taken_bytes_ += bytes;
        return true;
    }
    if (within % granule_bytes_ != 0 || within + bytes > unit_bytes_) return false;
    auto unit = units_.find(place.offset - within);
    if (unit == units_.end()) {
        if (!pool_.claim({place.offset - within, unit_bytes_})) return false;
        unit = add_unit(place.offset - within, {.held = all_granules});
    }
    if ((~unit->second.held & granules_of(place)) != 0) return false;
    unit->second.held &= ~granules_of(place);
    return true;
}

std::optional<std::uint64_t> segment_space::take(std::uint32_t size_bytes, offset_bounds within) {
    const std::uint64_t bytes = room_for(size_bytes);
    if (!is_small(size_bytes)) {
        const std::optional<file_range> room = pool_.take(bytes, within, bytes);
        if (room) taken_bytes_ += bytes;
        return room ? std::optional(room->offset) : std::nullopt;
    }
    const auto count = static_cast<int>(bytes / granule_bytes_);
    std::uint64_t lowest = max_position;
    for (int run = count; run <= most_shared_granules; ++run) {
        const auto first = by_longest_run_.lower_bound({run, within.floor});
        if (first != by_longest_run_.end() && first->first == run) lowest = std::min(lowest, first->second);
    }
    auto unit = units_.find(lowest);
    if (lowest + unit_bytes_ > within.ceiling) {
        const std::optional<file_range> room = pool_.take(unit_bytes_, within);
        if (!room) return std::nullopt;
        try {
            unit = add_unit(room->offset, {.free = all_granules});
        } catch (...) {
            pool_.give_back(*room);
            throw;
        }
    }
    const auto first = static_cast<std::uint64_t>(std::countr_zero(run_starts(unit->second.free, count)));
    const segment_place place{.offset = unit->first + first * granule_bytes_, .size_bytes = size_bytes};
    set_free(unit, unit->second.free & ~granules_of(place));
    return place.offset;
}

void segment_space::give_back(const segment_place& place) noexcept {
    if (is_small(place.size_bytes)) {
        const auto unit = units_.find(place.offset - place.offset % unit_bytes_);
        return set_free(unit, unit->second.free | granules_of(place));
    }
    pool_.give_back({place.offset, room_for(place.size_bytes)});
    taken_bytes_ -= room_for(place.size_bytes);
}

void segment_space::reclaim(std::uint64_t settled_position) {
    if (is_holding_ && !pool_.is_holding()) {
        for (auto next = units_.begin(); next != units_.end();) {
            const auto unit = next++;
            set_free(unit, unit->second.free | std::exchange(unit->second.held, 0));
        }
        is_holding_ = false;
    }
    waiting_bytes_ = 0;
    if (segments_.departed().empty()) return;
    // In this order, since a reader sets its mark before it lets go of its pin.
    const std::uint64_t pin = disk_.lowest_pin();
    const std::vector<position_range> marks = disk_.marks_of_others();
    std::erase_if(segments_.departed(), [&](const auto& entry) {
        const segment_register::departure& one = entry.second;
        // In another's turn, its space may have been part of the log.
        const std::uint64_t unused_from = std::max(one.death_position, opening_position_);
        if (one.is_held() || one.is_marked(marks) || pin < unused_from) return false;
        // Without this, opening could find a segment overwritten, and take its commit for a torn one.
        if (settled_position < unused_from) {
            note_departure(one.content->place);
            return false;
        }
        give_back(one.content->place);
        return true;
    });
}

std::uint64_t segment_space::highest_end() const noexcept {
    std::uint64_t highest = 0;
    const auto reach = [&](const segment& one) {
        highest = std::max(highest, one.place.offset + one.place.size_bytes);
    };
    segments_.named().for_each([&](allocation_id /*id*/, const segment_ref& content) { reach(*content); });
    for (const auto& [offset, one] : segments_.departed()) reach(*one.content);
    return pool_.align(highest);
}

void segment_space::for_each_unused(const std::function<void(file_range)>& visit) const {
    for (const auto& [offset, unit] : units_) {
        for (std::uint32_t free = unit.free; free != 0;) {
            const auto first = static_cast<unsigned>(std::countr_zero(free));
            const auto count = static_cast<unsigned>(std::countr_one(free >> first));
            visit({offset + first * granule_bytes_, count * granule_bytes_});
            free &= free + (1U << first);
        }
    }
}

}  // namespace tenure::detail
