#pragma once

#include "journal/change_set.hpp"
#include "journal/piece_table.hpp"
#include "journal/segment_commit.hpp"

namespace tenure::detail {

/// Commits to a log, and keeps it short by cleaning its oldest extent: what is still live there is stated again.
class journal_writer {
public:
    /// `pieces` is what replaying `log` gave. `disk`, `segments`, `setting` and `source` outlive it.
    journal_writer(disk_file& disk, const recovered_log& log, piece_table pieces, segment_register& segments,
                   const environment& setting, durability level, const contents& source);

    /// All or nothing. Under `durability::power` it syncs, unless the caller will.
    void commit(const change_set& changes, bool leaves_sync = false);
    /// In proportion to the last commit. It keeps a failure to itself.
    void clean() noexcept;
    /// The segments that commits have copied into the file, or within it. The source is to name these from now on.
    [[nodiscard]] std::vector<named_segment>& placed() noexcept { return placed_; }
    /// Shrinks the file, and leaves nothing in it that was erased, unless a reader needs that. It calls `on_placed`
    /// whenever it has moved segments.
    void compact(const std::function<void()>& on_placed);
    /// Syncs, and if it `may_restate` from the source, leaves a file of at most about twice the live bytes.
    void finish(bool may_restate = true);
    /// Syncs, and gives up its piece table, for a follower to go on with. It never reads the source.
    [[nodiscard]] piece_table hand_over();

    [[nodiscard]] log_writer& log() noexcept { return log_; }
    [[nodiscard]] const piece_table& pieces() const noexcept { return pieces_; }
    [[nodiscard]] bool names_segment(allocation_id id) const noexcept { return segments_.named().find(id) != nullptr; }
    [[nodiscard]] std::uint64_t journal_bytes() const noexcept { return journal_bytes_; }

private:
    [[nodiscard]] space_plan plan(std::uint64_t payload_bytes, reserve_access access) const noexcept;
    [[nodiscard]] space_plan plan_for(const change_set& changes, std::uint64_t added,
                                      std::uint64_t removed) const noexcept;
    void commit_with_segments(const change_set& changes, bool synced);
    template <class Fill>
    void append(segment_commit& segments, space_plan needs, bool synced, Fill&& fill);
    template <class Fill>
    void append(const space_plan& needs, bool synced, Fill&& fill);
    void repair_pieces();

    void pay_for(std::uint64_t commit_bytes, std::uint64_t garbage_bytes);
    void forecast() noexcept;
    void retire_dead_extents() noexcept;
    void prefetch_cleaning() const noexcept;
    /// One commit that restates pieces of the oldest extent. Returns the effort spent, which is about `effort_bytes`.
    std::uint64_t clean_step(std::uint64_t effort_bytes);
    /// Cleans whole extents, at most those that are closed now, until `done()`.
    template <class Done>
    void clean_until(Done&& done);
    void pack();
    /// Restates everything without gaps at the start of the file, and cuts off the rest.
    void shrink();
    /// Moves segments down into the gaps between them, and if that leaves many, all of them up and down again.
    void pack_segments(const std::function<void()>& on_placed);
    /// Those at or above `floor`: up past the file's end, or else down as far as each will go.
    void move_segments(std::uint64_t floor, bool upwards, const std::function<void()>& on_placed);

    disk_file& disk_;
    const environment& environment_;
    const contents& source_;
    segment_register& segments_;
    const durability durability_;
    log_writer log_;
    log_space& space_ = log_.space();
    piece_table pieces_;
    std::vector<named_segment> placed_;
    bool pieces_sound_ = true;  ///< False once it has been told of records whose commit then failed.

    std::uint64_t journal_bytes_ = 0;
    std::uint64_t last_commit_bytes_ = 0, last_garbage_bytes_ = 0;
    std::int64_t credit_bytes_ = 0;  ///< Cleaning that garbage has earned, and that is not done yet.
    std::uint64_t garbage_since_forecast_ = 0;
    std::uint64_t garbage_since_rescue_ = 0;

    // What the last forecast found.
    std::uint64_t forecast_extent_ = 0;
    bool cleaning_due_ = false;
    std::uint64_t cleaning_overdraft_bytes_ = 0;  ///< The most that cleaning would add to the log before it gains.
};

}  // namespace tenure::detail
