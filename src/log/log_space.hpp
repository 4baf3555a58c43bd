#pragma once

#include "io/environment.hpp"
#include "log/log_output.hpp"
#include "log/segment_space.hpp"

namespace tenure::detail {

/// How much of the reserve a commit may use when the file cannot grow.
enum class reserve_access {
    none,
    half,      ///< Leaves room for cleaning, which can then win the rest back.
    all,       ///< For a small commit that erases.
    cleaning,  ///< All of it too, without trying to grow the file first: what it takes is about to be freed.
};

/// What a commit is about to need.
struct space_plan {
    std::uint64_t payload_bytes = 0;  ///< No fewer than it will append.
    std::uint64_t live_bytes = 0;     ///< What the log will hold once cleaned, which sizes its extents.
    std::uint64_t reserve_bytes = 0;  ///< What to keep in hand afterwards, beyond two extents.
    reserve_access access = reserve_access::none;
};

/// About the size of a file without garbage or gaps.
std::uint64_t ideal_file_bytes(const space_plan& plan, std::uint64_t segment_bytes,
                               const environment& setting) noexcept;

/// Where a log ends.
struct log_end {
    log_cursor cursor;
    std::uint64_t extent_offset = first_extent_offset;
    std::uint64_t extent_number = 0;
};

/// Decides where a log and its segments go in the file: the size of extents and windows, the reserve, growing and
/// shrinking.
class log_space {
public:
    /// All five outlive it, and `end` moves as the log is written.
    log_space(extent_pool& pool, segment_space& segments, log_output& output, const log_end& end,
              const environment& setting, durability level, bool is_encrypted);

    /// Grows the file for a commit, or throws `errc::disk_full` if the commit may not use the reserve.
    void admit(const space_plan& plan) {
        // One by one: a wider copy of what was just written stalls the processor.
        plan_.payload_bytes = plan.payload_bytes;
        plan_.access = plan.access;
        plan_.live_bytes = plan.live_bytes;
        plan_.reserve_bytes = plan.reserve_bytes;
        // Mostly the file has room for the largest reserve that there can be.
        const std::uint64_t most_bytes = used_bytes() + segments_.taken_bytes() + most_reserved_bytes_ +
                                         2 * (largest_extent_bytes_ + plan.payload_bytes + plan.reserve_bytes);
        if (most_bytes > pool_.file_bytes() && needed_file_bytes() > pool_.file_bytes()) secure_space();
    }
    /// Reserves what a sparse copy of the file lacks, which would otherwise be missing when the disk fills.
    void fill_holes();
    /// Has the next `admit` try to grow the file, even if that has just failed.
    void allow_growth() noexcept { next_growth_position_ = 0; }
    /// A reserved range for the next extents. It may wait for a sync.
    file_range claim_window();
    /// The offset of room for a segment, at or above `floor`. It may wait for a sync.
    std::uint64_t claim_segment(std::uint32_t size_bytes, std::uint64_t floor = 0);
    [[nodiscard]] segment_space& segments() noexcept { return segments_; }
    /// Frees what a round that has ended since the last call allows.
    void reclaim_segments() {
        if (syncer_.settled_position() != reclaimed_position_) reclaim_segments_now();
    }
    /// Syncs, and frees all segments that nobody can read.
    void settle_segments();
    [[nodiscard]] std::uint64_t first_free_offset() const noexcept { return pool_.first_free_offset(); }
    [[nodiscard]] std::uint64_t extent_bytes() const noexcept;
    /// The most payload in one frame. Damage costs whole frames, so restating a little data keeps them small.
    [[nodiscard]] std::uint64_t frame_bytes() const noexcept {
        if (plan_.access != reserve_access::cleaning) return max_payload_bytes;
        return std::min<std::uint64_t>(std::max<std::uint64_t>({plan_.live_bytes / 64, pool_.align(1) / 4, 1024}),
                                       max_payload_bytes);
    }
    [[nodiscard]] std::uint64_t planned_bytes() const noexcept { return plan_.payload_bytes; }

    /// As those of `extent_pool`.
    void add_extent(std::uint64_t previous_bytes, extent_start next);
    file_range remove_newest() noexcept;
    void retire_oldest() noexcept { closed_extent_bytes_ -= pool_.retire_oldest(); }
    /// Calls `visit(bytes)` for what each extent but the newest takes up, oldest first.
    template <class Visit>
    void for_each_closed_extent(Visit&& visit) const {
        pool_.for_each_closed([&](file_range extent) { visit(extent.bytes); });
    }

    [[nodiscard]] std::uint64_t file_bytes() const noexcept { return pool_.file_bytes(); }
    /// What the log's extents take up.
    [[nodiscard]] std::uint64_t used_bytes() const noexcept {
        return closed_extent_bytes_ + end_.cursor.offset - end_.extent_offset;
    }
    /// Whether commits have gone so far into the reserve that cleaning will soon have no room left to work in.
    [[nodiscard]] bool reserve_low() const noexcept {
        return disk_full_ && needed_file_bytes() - plan_.payload_bytes > file_bytes() + extent_reserve_bytes() / 4;
    }
    /// Whether they have gone into it at all.
    [[nodiscard]] bool is_short() const noexcept {
        return disk_full_ && needed_file_bytes() - plan_.payload_bytes > file_bytes();
    }
    [[nodiscard]] bool reserve_whole(const space_plan& plan) noexcept;
    [[nodiscard]] bool has_readers() const noexcept { return output_.disk.lowest_pin() != disk_file::no_pin; }

    /// Until `end_packing`, a window below `ceiling` is worth waiting for a sync.
    void begin_packing(std::uint64_t ceiling) noexcept {
        growing_.reset();
        ceiling_ = pool_.align(ceiling);
    }
    void end_packing() noexcept { ceiling_ = max_position; }
    /// The size of a file that holds the log and its reserve without a gap.
    std::uint64_t packed_file_bytes(const space_plan& plan) noexcept;
    /// Where the log ends in the file.
    [[nodiscard]] std::uint64_t highest_offset() const noexcept;
    /// Syncs, and cuts off the free end of the file but for the reserve. The writer's window must be cut.
    void shrink_file(const space_plan& plan);
    /// After that, overwrites with zeros all that is neither the log nor needed by a reader. A sync must follow.
    void wipe_unused();

private:
    [[nodiscard]] std::uint64_t window_bytes() const noexcept;
    [[nodiscard]] std::uint64_t backlog_bytes() const noexcept;
    /// How much space must await a sync before waiting for that is better than growing.
    [[nodiscard]] std::uint64_t patience_bytes() const noexcept {
        return environment_.waits_for_disk ? backlog_bytes() : max_position;
    }
    [[nodiscard]] std::uint64_t extent_reserve_bytes() const noexcept;
    [[nodiscard]] std::uint64_t needed_file_bytes() const noexcept;
    [[nodiscard]] std::uint64_t kept_file_bytes() const noexcept;
    void secure_space();
    /// False if the disk is full, unless `required`, when that throws.
    bool grow(std::uint64_t bytes, bool required);
    /// For a busy writer that is not to wait: has the background keep some windows free.
    void grow_ahead() noexcept;
    file_range claim_range();
    [[nodiscard]] std::uint64_t releasable_bytes() const noexcept {
        return pool_.releasable_bytes() + segments_.waiting_bytes();
    }
    /// Tries `take` again after each of the rounds that are worth waiting for.
    template <class Take>
    auto take_after_rounds(std::uint64_t worth_waiting_bytes, Take take);
    void reclaim_segments_now();

    extent_pool& pool_;
    segment_space& segments_;
    log_output& output_;
    syncer& syncer_ = output_.syncing;
    const log_end& end_;
    const environment& environment_;
    const durability durability_;
    const bool is_encrypted_;

    space_plan plan_;
    bool has_looked_for_holes_ = false, may_have_holes_ = true;
    bool disk_full_ = false;                  ///< Whether the last attempt to grow failed.
    std::uint64_t next_growth_position_ = 0;  ///< Until here, a commit that the reserve can pay for does not try again.
    std::uint64_t ceiling_ = max_position;
    std::uint64_t closed_extent_bytes_ = pool_.measure_closed().bytes;
    std::uint64_t largest_extent_bytes_ = pool_.measure_closed().largest_bytes;
    const std::uint64_t most_reserved_bytes_;  ///< With the header, and without twice the largest extent.
    std::uint64_t zeroed_end_ = 0;
    std::uint64_t reclaimed_position_ = 0;
    std::optional<background_job> growing_;
};

}  // namespace tenure::detail
