#pragma once

#include <array>
#include <atomic>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <vector>

#include "log/log_reader.hpp"

namespace tenure::detail {

struct file_range {
    std::uint64_t offset = 0;
    std::uint64_t bytes = 0;
    [[nodiscard]] std::uint64_t end() const noexcept { return offset + bytes; }
};

/// Where something may start: from `floor` to before `ceiling`.
struct offset_bounds {
    std::uint64_t floor = 0, ceiling = max_position;
};

/// Which parts of the file are in use. The log's extents are live; cleaned ones are retired, and become free once
/// no header and no reader leads to them. The writer and the syncer share it.
class extent_pool {
public:
    /// What it finds unused is held while another has a mark before `unknown_before`.
    extent_pool(disk_file& disk, const recovered_log& log, std::uint32_t alignment_bytes, std::uint64_t unknown_before);

    [[nodiscard]] std::uint64_t align(std::uint64_t bytes) const noexcept {
        return (bytes + alignment_bytes_ - 1) & ~(alignment_bytes_ - 1);
    }
    [[nodiscard]] std::uint64_t file_bytes() const noexcept { return file_bytes_.load(std::memory_order_relaxed); }

    /// The lowest free range of at least `least_bytes`, cut to `wanted_bytes`.
    std::optional<file_range> take(std::uint64_t wanted_bytes, offset_bounds within, std::uint64_t least_bytes = 1);
    /// At opening, for a segment. False unless all of it is in the file, and unused.
    [[nodiscard]] bool claim(file_range range) noexcept;
    /// Whether what was unused at opening still may not be reused.
    [[nodiscard]] bool is_holding() const noexcept { return is_holding_; }
    /// Of the lowest free range, or the file's size.
    [[nodiscard]] std::uint64_t first_free_offset() const noexcept;
    [[nodiscard]] bool has_free(std::uint64_t bytes) const noexcept;
    /// For what was taken, and holds no committed frame.
    void give_back(file_range unused) noexcept;
    /// Adds free space at the end, or throws and leaves the size alone.
    void grow(std::uint64_t bytes);
    /// Cuts off free space at the end, but not below `keep_bytes`.
    void trim(std::uint64_t keep_bytes);

    /// Ends the newest extent, which took up `previous_bytes`, and begins another.
    void add_extent(std::uint64_t previous_bytes, extent_start next);
    /// Undoes that. The newest extent must have been given back; returns the range of the one before.
    file_range remove_newest() noexcept;
    /// Moves the log's start to its second extent. Returns the bytes that the first took up.
    std::uint64_t retire_oldest() noexcept;
    /// Frees the retired extents before `position`, as far as readers allow.
    void release_before(std::uint64_t position) noexcept;

    [[nodiscard]] extent_start start() const noexcept;
    [[nodiscard]] std::vector<extent_start> live_extents() const;
    /// What the next sync would free: nothing while a reader needs the oldest of it.
    [[nodiscard]] std::uint64_t releasable_bytes() const noexcept;

    /// Calls `visit(range)` for the live extents but the newest, oldest first.
    template <class Visit>
    void for_each_closed(Visit&& visit) const {
        const std::lock_guard lock(mutex_);
        const auto newest = std::prev(extents_.end());
        for (auto at = extents_.begin() + static_cast<std::ptrdiff_t>(retired_count_); at != newest; ++at) {
            visit(file_range{at->start.offset, at->bytes});
        }
    }

    /// Calls `visit(range)` for the free space, and for what follows the last frame of each extent but the newest.
    /// The file keeps its size meanwhile. Only the writer may call it.
    void for_each_unused(const std::function<void(file_range)>& visit);

    /// Of the live extents but the newest.
    struct totals {
        std::uint64_t bytes = 0;
        std::uint64_t largest_bytes = 0;
        std::uint64_t highest_end = 0;
    };
    [[nodiscard]] totals measure_closed() const noexcept;

private:
    /// What was in no extent at opening is `held`: an older header or a reader may still lead there.
    enum class use : char { free, taken, held };
    struct extent {
        extent_start start;
        std::uint64_t bytes = 0;
    };

    void mark(file_range range, use state) noexcept;
    [[nodiscard]] std::size_t next_free(std::size_t unit) const noexcept;
    [[nodiscard]] bool may_end_holding(std::uint64_t position) const noexcept;

    disk_file& disk_;
    const std::uint64_t alignment_bytes_;
    std::atomic<std::uint64_t> file_bytes_;
    std::mutex resizing_;  ///< Held across the system call, which `mutex_` never is.

    mutable std::mutex mutex_;
    std::vector<use> units_;                   ///< One for each `alignment_bytes_` of the file.
    std::array<std::size_t, 5> first_runs_{};  ///< For each n: no run of 2^n free units starts before this one.
    std::deque<extent> extents_;               ///< The retired, then the live.
    std::size_t retired_count_ = 0;
    std::uint64_t retired_bytes_ = 0;
    std::uint64_t held_bytes_ = 0;
    std::atomic<bool> is_holding_ = true;
    std::uint64_t opening_position_;
    const std::uint64_t unknown_before_;
};

}  // namespace tenure::detail
