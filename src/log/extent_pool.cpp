#include "log/extent_pool.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace tenure::detail {

extent_pool::extent_pool(disk_file& disk, const recovered_log& log, std::uint32_t alignment_bytes,
                         std::uint64_t unknown_before)
    : disk_(disk), alignment_bytes_(alignment_bytes), unknown_before_(unknown_before) {
    for (const extent_start& start : log.extents) {
        if (!extents_.empty()) extents_.back().bytes = align(start.position - extents_.back().start.position);
        extents_.push_back({start});
    }
    if (extents_.empty()) extents_.emplace_back();
    opening_position_ = extents_.front().start.position;

    const std::uint64_t newest_end = align(log.end.offset + extent_closing_bytes);
    // A growth that was cut short may have left part of a unit, and no room on the disk for the rest of it.
    const std::uint64_t whole_units_bytes = log.file_bytes - log.file_bytes % alignment_bytes_;
    file_bytes_ = std::max({whole_units_bytes, newest_end, measure_closed().highest_end});
    units_.assign(static_cast<std::size_t>(file_bytes() / alignment_bytes_), use::held);
    mark({0, first_extent_offset}, use::taken);
    for (const extent& live : extents_) mark({live.start.offset, live.bytes}, use::taken);
    mark({extents_.back().start.offset, newest_end - extents_.back().start.offset}, use::taken);
    held_bytes_ = static_cast<std::uint64_t>(std::ranges::count(units_, use::held)) * alignment_bytes_;
}

void extent_pool::mark(file_range range, use state) noexcept {
    const auto first = static_cast<std::size_t>(range.offset / alignment_bytes_);
    std::fill_n(units_.data() + first, range.bytes / alignment_bytes_, state);
    for (std::size_t order = 0; state == use::free && order < first_runs_.size(); ++order) {
        const std::size_t shorter_run = (std::size_t{1} << order) - 1;
        first_runs_[order] = std::min(first_runs_[order], first - std::min(first, shorter_run));
    }
}

std::size_t extent_pool::next_free(std::size_t unit) const noexcept {
    if (unit >= units_.size()) return units_.size();
    const void* found = std::memchr(&units_[unit], static_cast<int>(use::free), units_.size() - unit);
    return found == nullptr ? units_.size() : static_cast<std::size_t>(static_cast<const use*>(found) - units_.data());
}

std::uint64_t extent_pool::first_free_offset() const noexcept {
    const std::lock_guard lock(mutex_);
    return next_free(first_runs_[0]) * alignment_bytes_;
}

bool extent_pool::has_free(std::uint64_t bytes) const noexcept {
    const std::lock_guard lock(mutex_);
    std::uint64_t found_bytes = 0;
    for (std::size_t unit = next_free(first_runs_[0]); unit != units_.size() && found_bytes < bytes;
         unit = next_free(unit + 1))
        found_bytes += alignment_bytes_;
    return found_bytes >= bytes;
}

std::optional<file_range> extent_pool::take(std::uint64_t wanted_bytes, offset_bounds within,
                                            std::uint64_t least_bytes) {
    const std::lock_guard lock(mutex_);
    const std::uint64_t least_units = align(least_bytes) / alignment_bytes_;
    const std::size_t order = std::min<std::size_t>(std::bit_width(least_units), first_runs_.size()) - 1;
    const auto lowest = static_cast<std::size_t>(align(within.floor) / alignment_bytes_);
    bool moves_hint = lowest <= first_runs_[order];
    for (std::size_t first = std::max(first_runs_[order], lowest), end = 0;; first = end) {
        first = next_free(first);
        if (moves_hint) first_runs_[order] = first;
        file_range range{first * alignment_bytes_, 0};
        if (first == units_.size() || range.offset >= within.ceiling) return std::nullopt;
        for (end = first; end != units_.size() && units_[end] == use::free; ++end) {
            if (range.bytes >= least_bytes && (range.bytes >= wanted_bytes || range.end() >= within.ceiling)) break;
            range.bytes += alignment_bytes_;
        }
        if (range.bytes >= least_bytes) {
            mark(range, use::taken);
            return range;
        }
        moves_hint = moves_hint && end - first < std::size_t{1} << order;
    }
}

bool extent_pool::claim(file_range range) noexcept {
    if (range.offset > file_bytes() || range.end() > file_bytes()) return false;
    const auto units = std::span(units_).subspan(static_cast<std::size_t>(range.offset / alignment_bytes_),
                                                 static_cast<std::size_t>(range.bytes / alignment_bytes_));
    if (std::ranges::count(units, use::held) != std::ssize(units)) return false;
    mark(range, use::taken);
    held_bytes_ -= range.bytes;
    return true;
}

bool extent_pool::may_end_holding(std::uint64_t position) const noexcept {
    if (!is_holding_ || position < opening_position_) return false;
    try {
        // Without this, a reader that opened the file before us could lose its segments.
        const auto marks = unknown_before_ == 0 ? std::vector<position_range>() : disk_.marks_of_others();
        return marks.empty() || marks.front().first >= unknown_before_;
    } catch (const std::exception&) {
        return false;
    }
}

void extent_pool::give_back(file_range unused) noexcept {
    const std::lock_guard lock(mutex_);
    mark(unused, use::free);
}

void extent_pool::grow(std::uint64_t bytes) {
    const std::lock_guard resizing(resizing_);
    const file_range added{file_bytes(), align(bytes)};
    const auto unit_count = static_cast<std::size_t>(added.end() / alignment_bytes_);
    try {
        disk_.reserve(added.offset, added.bytes);
        const std::lock_guard lock(mutex_);
        units_.resize(unit_count);
        mark(added, use::free);
    } catch (...) {
        // A reservation that failed may have taken all the space that the disk had left.
        disk_.truncate(added.offset);
        throw;
    }
    file_bytes_ = added.end();
}

void extent_pool::trim(std::uint64_t keep_bytes) {
    if (keep_bytes >= file_bytes()) return;
    const std::lock_guard resizing(resizing_);
    std::uint64_t bytes = file_bytes();
    {
        const std::lock_guard lock(mutex_);
        for (; bytes - alignment_bytes_ >= keep_bytes && units_.back() == use::free; bytes -= alignment_bytes_) {
            units_.pop_back();
        }
    }
    if (file_bytes_.exchange(bytes) != bytes) disk_.truncate(bytes);
}

void extent_pool::add_extent(std::uint64_t previous_bytes, extent_start next) {
    const std::lock_guard lock(mutex_);
    extents_.back().bytes = previous_bytes;
    extents_.push_back({next});
}

file_range extent_pool::remove_newest() noexcept {
    const std::lock_guard lock(mutex_);
    extents_.pop_back();
    return {extents_.back().start.offset, extents_.back().bytes};
}

std::uint64_t extent_pool::retire_oldest() noexcept {
    const std::lock_guard lock(mutex_);
    const std::uint64_t bytes = extents_[retired_count_++].bytes;
    retired_bytes_ += bytes;
    return bytes;
}

void extent_pool::release_before(std::uint64_t position) noexcept {
    const std::uint64_t pin = disk_.lowest_pin();
    position = std::min(position, pin);
    const bool ends_holding = pin >= unknown_before_ && may_end_holding(position);
    const std::lock_guard lock(mutex_);
    if (ends_holding) {
        std::ranges::replace(units_, use::held, use::free);
        held_bytes_ = 0;
        first_runs_ = {};
        is_holding_ = false;
    }
    for (; retired_count_ > 0 && extents_.front().start.position < position; --retired_count_) {
        mark({extents_.front().start.offset, extents_.front().bytes}, use::free);
        retired_bytes_ -= extents_.front().bytes;
        extents_.pop_front();
    }
}

extent_start extent_pool::start() const noexcept {
    const std::lock_guard lock(mutex_);
    return extents_[retired_count_].start;
}

std::vector<extent_start> extent_pool::live_extents() const {
    const std::lock_guard lock(mutex_);
    std::vector<extent_start> live;
    for (std::size_t at = retired_count_; at < extents_.size(); ++at) live.push_back(extents_[at].start);
    return live;
}

std::uint64_t extent_pool::releasable_bytes() const noexcept {
    const std::uint64_t pin = disk_.lowest_pin();
    const bool ends_holding = pin >= unknown_before_ && may_end_holding(pin);
    const std::lock_guard lock(mutex_);
    return (ends_holding ? held_bytes_ : 0) + (pin > extents_.front().start.position ? retired_bytes_ : 0);
}

void extent_pool::for_each_unused(const std::function<void(file_range)>& visit) {
    const std::lock_guard resizing(resizing_);
    std::vector<file_range> unused;
    {
        const std::lock_guard lock(mutex_);
        for (std::size_t at = 0; at + 1 < extents_.size(); ++at) {
            const auto& [start, bytes] = extents_[at];
            const std::uint64_t frame_bytes = extents_[at + 1].start.position - start.position;
            unused.push_back({start.offset + frame_bytes, bytes - frame_bytes});
        }
        for (std::size_t unit = 0; unit < units_.size(); ++unit) {
            if (units_[unit] != use::free) continue;
            const std::uint64_t offset = unit * alignment_bytes_;
            if (unused.empty() || unused.back().end() != offset) unused.push_back({offset, 0});
            unused.back().bytes += alignment_bytes_;
        }
    }
    for (const file_range range : unused) visit(range);
}

extent_pool::totals extent_pool::measure_closed() const noexcept {
    totals found;
    for_each_closed([&](file_range closed) {
        found.bytes += closed.bytes;
        found.largest_bytes = std::max(found.largest_bytes, closed.bytes);
        found.highest_end = std::max(found.highest_end, closed.end());
    });
    return found;
}

}  // namespace tenure::detail
