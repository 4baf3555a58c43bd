#include "log/log_space.hpp"

namespace tenure::detail {

namespace {

constexpr std::uint64_t windows_ahead = 8;

/// Room to rewrite a few leaves, so that erasing from a `disk_map` can win space back on a full disk.
std::uint64_t folding_reserve_bytes(std::uint64_t segment_bytes, const environment& setting) noexcept {
    return std::min<std::uint64_t>(2 * segment_bytes, 8 * std::uint64_t{setting.leaf_bytes});
}

/// Small next to the data, so that the reserve of two extents is too.
std::uint64_t unaligned_extent_bytes(const space_plan& plan, const environment& setting) noexcept {
    return std::clamp<std::uint64_t>(plan.live_bytes / 64, 1, setting.max_extent_bytes);
}

}  // namespace

std::uint64_t ideal_file_bytes(const space_plan& plan, std::uint64_t segment_bytes,
                               const environment& setting) noexcept {
    return first_extent_offset + plan.live_bytes + plan.reserve_bytes + 2 * unaligned_extent_bytes(plan, setting) +
           segment_bytes + folding_reserve_bytes(segment_bytes, setting);
}

log_space::log_space(extent_pool& pool, segment_space& segments, log_output& output, const log_end& end,
                     const environment& setting, durability level, bool is_encrypted)
    : pool_(pool),
      segments_(segments),
      output_(output),
      end_(end),
      environment_(setting),
      durability_(level),
      is_encrypted_(is_encrypted),
      most_reserved_bytes_(first_extent_offset + 2 * pool.align(setting.max_extent_bytes) + 2 * pool.align(1) +
                           folding_reserve_bytes(max_position, setting)) {}

std::uint64_t log_space::extent_bytes() const noexcept {
    return pool_.align(unaligned_extent_bytes(plan_, environment_));
}

/// Grows with what was written, so that a short run leaves a small file and a long one seldom maps.
std::uint64_t log_space::window_bytes() const noexcept {
    const std::uint64_t earned = std::max(output_.written_bytes / 2, plan_.payload_bytes);
    return pool_.align(std::max(extent_bytes(), std::min<std::uint64_t>(earned, environment_.max_window_bytes)));
}

std::uint64_t log_space::backlog_bytes() const noexcept {
    return environment_.backlog_bytes + plan_.live_bytes / 8 + segments_.taken_bytes() / 8;
}

/// Room for cleaning to restate any one extent, with as much again for commits that erase.
std::uint64_t log_space::extent_reserve_bytes() const noexcept {
    return 2 * std::max(extent_bytes(), largest_extent_bytes_) + 2 * pool_.align(1) +
           folding_reserve_bytes(segments_.taken_bytes(), environment_);
}

std::uint64_t log_space::needed_file_bytes() const noexcept {
    const std::uint64_t payload_bytes = plan_.payload_bytes + plan_.reserve_bytes;
    const std::uint64_t framing_bytes = payload_bytes / (is_encrypted_ ? 16 : 32);
    return first_extent_offset + used_bytes() + segments_.taken_bytes() + payload_bytes + framing_bytes +
           extent_reserve_bytes();
}

std::uint64_t log_space::kept_file_bytes() const noexcept {
    return needed_file_bytes() + backlog_bytes() + 2 * window_bytes();
}

bool log_space::grow(std::uint64_t bytes, bool required) {
    try {
        pool_.grow(bytes);
        disk_full_ = false;
        next_growth_position_ = 0;
        return true;
    } catch (const error& failure) {
        disk_full_ = failure.code() == errc::disk_full;
        next_growth_position_ = end_.cursor.position + extent_bytes();
        if (disk_full_ && !required) return false;
        if (disk_full_) throw;
        syncer_.note_failure();
        throw;
    }
}

// The file system may have to read its own records to find space, and that read waits behind the writes of a sync.
void log_space::grow_ahead() noexcept {
    const std::uint64_t window = environment_.max_window_bytes;
    if (environment_.background_turn || disk_full_ || ceiling_ != max_position || window_bytes() < window) return;
    try {
        if (!growing_) {
            growing_.emplace([&pool = pool_, window] {
                try {
                    while (!pool.has_free(windows_ahead * window)) pool.grow(window);
                } catch (const std::exception&) {
                    // The writer meets the cause once it needs the space.
                }
            });
        }
        if (!pool_.has_free(windows_ahead * window)) growing_->schedule({});
    } catch (const std::exception&) {
        // Without a thread, the writer grows the file itself.
    }
}

void log_space::fill_holes() {
    try {
        if (std::exchange(has_looked_for_holes_, true)) return;
        output_.disk.reserve(0, file_bytes());
        may_have_holes_ = false;
    } catch (const error&) {
        // Each window is reserved again before it is used, which reports the cause.
    }
}

void log_space::secure_space() {
    const std::uint64_t needed = needed_file_bytes();
    syncer_.keep_file_bytes(kept_file_bytes());
    const std::uint64_t missing = needed - std::min(needed, file_bytes());
    if (missing == 0 || plan_.access == reserve_access::cleaning) return;
    const bool affordable = plan_.access == reserve_access::all ||
                            (plan_.access == reserve_access::half && missing <= extent_reserve_bytes() / 2);
    // A refusal can take as long as a sync: ext4 commits its own journal first, in the hope that this frees blocks.
    if (affordable && end_.cursor.position < next_growth_position_) return;
    if (grow(std::max(missing, window_bytes()), false)) return;
    if (affordable || segments_.waiting_bytes() == 0) {
        grow(missing, !affordable);
        return;
    }
    settle_segments();
    secure_space();
}

void log_space::reclaim_segments_now() {
    reclaimed_position_ = syncer_.settled_position();
    segments_.reclaim(reclaimed_position_);
}

void log_space::settle_segments() {
    syncer_.settle();
    reclaim_segments_now();
}

template <class Take>
auto log_space::take_after_rounds(std::uint64_t worth_waiting_bytes, Take take) {
    reclaim_segments();
    auto found = take();
    // The first round may have begun before what we wait for was retired.
    for (int round = 0; !found && round < 2 && releasable_bytes() >= worth_waiting_bytes; ++round) {
        syncer_.await_round();
        reclaim_segments_now();
        found = take();
    }
    return found;
}

file_range log_space::claim_range() {
    const std::uint64_t wanted = window_bytes();
    const bool packing = ceiling_ != max_position;
    // The gaps between segments are many and small, and each window costs some system calls.
    const std::uint64_t least = packing || segments_.taken_bytes() == 0 ? 1 : std::min(wanted, pool_.align(1) * 16);
    const auto below = [&](std::uint64_t ceiling, std::uint64_t least_bytes) {
        return [=, this] { return pool_.take(wanted, {.ceiling = ceiling}, least_bytes); };
    };
    if (!packing && releasable_bytes() >= environment_.backlog_bytes / 3) syncer_.request();
    // Were it to use free space past the kept size, a writer that outruns its syncs would never let the file shrink.
    const auto low = packing ? take_after_rounds(1, below(ceiling_, 1))
                             : take_after_rounds(patience_bytes(), below(kept_file_bytes(), least));
    if (low) return *low;
    for (;;) {
        if (const auto range = pool_.take(packing ? extent_bytes() : wanted, {}, least)) return *range;
        if (grow(packing ? extent_bytes() : wanted, false)) continue;
        if (const auto range = take_after_rounds(1, below(ceiling_, 1))) return *range;
        if (const auto range = pool_.take(wanted, {})) return *range;
        grow(pool_.align(1), true);
    }
}

std::uint64_t log_space::claim_segment(std::uint32_t size_bytes, std::uint64_t floor) {
    const auto take = [&] { return segments_.take(size_bytes, {.floor = floor}); };
    // A round must not cut off what we are about to use.
    syncer_.keep_file_bytes(std::max(kept_file_bytes(), floor == 0 ? 0 : max_position) + size_bytes);
    if (segments_.waiting_bytes() >= backlog_bytes() / 3) syncer_.request();
    std::optional<std::uint64_t> found = take_after_rounds(floor == 0 ? patience_bytes() : max_position, take);
    for (; !found; found = take()) {
        if (grow(std::max<std::uint64_t>(size_bytes, window_bytes()), false)) continue;
        if (found = take_after_rounds(1, take); found) break;
        grow(size_bytes, true);
    }
    return *found;
}

file_range log_space::claim_window() {
    syncer_.keep_file_bytes(kept_file_bytes());
    const file_range window = claim_range();
    try {
        // A copy of the file may have holes where the original had reserved space.
        if (may_have_holes_ || !growing_) output_.disk.reserve(window.offset, window.bytes);
        // The first write to a reserved block changes the file system's own records, and so makes its sync a slow one.
        if (durability_ == durability::power && plan_.payload_bytes < window.bytes / 4) {
            const std::uint64_t first = std::clamp(zeroed_end_, window.offset, window.end());
            output_.write_zeros({first, window.end() - first});
            zeroed_end_ = std::max(zeroed_end_, window.end());
        }
    } catch (const error& failure) {
        pool_.give_back(window);
        if (failure.code() != errc::disk_full) syncer_.note_failure();
        throw;
    } catch (...) {
        pool_.give_back(window);
        throw;
    }
    if (!environment_.waits_for_disk) grow_ahead();
    return window;
}

void log_space::add_extent(std::uint64_t previous_bytes, extent_start next) {
    pool_.add_extent(previous_bytes, next);
    closed_extent_bytes_ += previous_bytes;
    largest_extent_bytes_ = std::max(largest_extent_bytes_, previous_bytes);
}

file_range log_space::remove_newest() noexcept {
    const file_range newest = pool_.remove_newest();
    closed_extent_bytes_ -= newest.bytes;
    return newest;
}

std::uint64_t log_space::packed_file_bytes(const space_plan& plan) noexcept {
    plan_ = plan;
    largest_extent_bytes_ = pool_.measure_closed().largest_bytes;
    return pool_.align(needed_file_bytes());
}

bool log_space::reserve_whole(const space_plan& plan) noexcept {
    plan_ = plan;
    return needed_file_bytes() <= file_bytes();
}

std::uint64_t log_space::highest_offset() const noexcept {
    return std::max(pool_.measure_closed().highest_end, pool_.align(end_.cursor.offset + extent_closing_bytes));
}

void log_space::shrink_file(const space_plan& plan) {
    growing_.reset();
    if (segments_.taken_bytes() != 0) settle_segments();
    const std::uint64_t keep_bytes = packed_file_bytes(plan);
    syncer_.run_round(file_bytes() > std::max(keep_bytes, highest_offset()));
    try {
        pool_.trim(keep_bytes);
    } catch (...) {
        syncer_.note_failure();
        syncer_.require_sound();
    }
    zeroed_end_ = std::min(zeroed_end_, file_bytes());
}

void log_space::wipe_unused() {
    // A reader may have held back the last round, and be gone by now.
    if (pool_.releasable_bytes() != 0) syncer_.run_round(true);
    // What reads as zeros is written too: after a failed sync, the disk may hold something else there.
    const auto wipe = [this](file_range unused) { output_.write_zeros(unused); };
    reclaim_segments_now();
    pool_.for_each_unused(wipe);
    segments_.for_each_unused(wipe);
    const std::uint64_t end = end_.cursor.offset;
    output_.write_zeros({end, pool_.align(end + extent_closing_bytes) - end});
}

}  // namespace tenure::detail
