#include "journal/writer.hpp"

#include <algorithm>
#include <array>
#include <tenure/core/error.hpp>

#include "journal/recorder.hpp"
#include "journal/replay.hpp"

namespace tenure::detail {
namespace {

/// At two bytes of cleaning for each of garbage, the log stays at one and a half times the live bytes.
constexpr std::int64_t cleaning_rate = 2;
constexpr std::int64_t steady_bytes(std::int64_t live_bytes) { return live_bytes + live_bytes / cleaning_rate; }

/// Besides its `free` records, a commit that erases is rarely larger.
constexpr std::uint64_t small_commit_bytes = 512;
/// The effort of finding that an allocation has left an extent, in bytes of restating.
constexpr std::uint64_t lookup_effort_bytes = 8;
constexpr std::size_t cleaning_batch = 32;
/// What a closed file may take beyond twice its live bytes.
constexpr std::uint64_t closed_slack_bytes = 60 << 10;

}  // namespace

journal_writer::journal_writer(disk_file& disk, const recovered_log& log, piece_table pieces,
                               const environment& setting, durability level, const contents& source)
    : disk_(disk),
      environment_(setting),
      source_(source),
      durability_(level),
      log_(disk, log, setting, level),
      pieces_(std::move(pieces)) {
    forecast();
}

space_plan journal_writer::plan(std::uint64_t payload_bytes, reserve_access access) const noexcept {
    return {payload_bytes, pieces_.live_bytes(), pieces_.freeing_bytes() + cleaning_overdraft_bytes_, access};
}

inline space_plan journal_writer::plan_for(const change_set& changes) const noexcept {
    space_plan needs =
        plan(changes.inserted.size() + changes.edits.size() * max_record_head_bytes, reserve_access::none);
    std::uint64_t added = changes.inserted.size(), removed = 0, freeing = 0;
    for (const allocation_id id : changes.created) {
        const std::uint32_t size = source_.size_bytes(id);
        added += size;
        removed += pieces_.size_bytes(id);
        needs.payload_bytes += whole_record_bytes(id, size);
        needs.reserve_bytes += free_record_bytes(id);
    }
    for (const edit& change : changes.edits) removed += change.removed_bytes;
    for (const allocation_id id : changes.freed) {
        removed += pieces_.size_bytes(id);
        freeing += free_record_bytes(id);
    }
    if (added > removed) {
        needs.live_bytes += added - removed;
    } else {
        // Erasing from a map or resetting an optional may only overwrite, so that must be let in too.
        const bool erases = added < removed && needs.payload_bytes <= small_commit_bytes;
        needs.access = erases ? reserve_access::all : reserve_access::half;
    }
    needs.payload_bytes += freeing;
    needs.reserve_bytes -= std::min(freeing, needs.reserve_bytes);
    return needs;
}

template <class Fill>
void journal_writer::append(const space_plan& needs, bool synced, Fill&& fill) {
    recorder records(log_, pieces_, source_, environment_.piece_bytes);
    try {
        log_.begin(needs);
        fill(records);
        log_.commit(synced);
    } catch (...) {
        pieces_sound_ = !records.noted_any();
        log_.abandon();
        // If the log could not be taken back, the commit may yet show, which only `errc::io` allows for.
        log_.syncing().require_sound();
        throw;
    }
}

/// A full disk usually refuses a commit before its first record, so this is rare, and spares each an undo log.
void journal_writer::repair_pieces() {
    if (pieces_sound_) return;
    const std::uint64_t oldest = pieces_.oldest_extent();
    pieces_ = piece_table(oldest);
    try {
        log_reader committed(disk_, log_.committed_header());
        pieces_ = replay(committed, nullptr, oldest);
    } catch (const error&) {
        // A log that cannot be read back is not one to add to.
        log_.syncing().note_failure();
        log_.syncing().require_sound();
    }
    pieces_sound_ = true;
}

void journal_writer::commit(const change_set& changes, bool leaves_sync) {
    repair_pieces();
    const std::uint64_t position = log_.position(), live_bytes = pieces_.live_bytes();
    append(plan_for(changes), durability_ == durability::power && !leaves_sync,
           [&](recorder& records) { records.add(changes); });
    last_commit_bytes_ = log_.position() - position;
    last_garbage_bytes_ = std::max(last_commit_bytes_ + live_bytes, pieces_.live_bytes()) - pieces_.live_bytes();
    journal_bytes_ += last_commit_bytes_;
}

void journal_writer::clean() noexcept {
    try {
        pay_for(last_commit_bytes_, last_garbage_bytes_);
    } catch (const std::exception&) {
        // The commit stands. A failed write is reported by the next one; a lack of space or memory may pass.
        credit_bytes_ = -static_cast<std::int64_t>(environment_.idle_garbage_bytes / 8);
    }
}

void journal_writer::pay_for(std::uint64_t commit_bytes, std::uint64_t garbage_bytes) {
    garbage_since_forecast_ += garbage_bytes;
    if (log_.extent_number() != forecast_extent_ || garbage_since_forecast_ > environment_.idle_garbage_bytes / 2) {
        retire_dead_extents();
        forecast();
    }
    if (cleaning_due_) {
        credit_bytes_ += cleaning_rate * static_cast<std::int64_t>(garbage_bytes);
        // However much a commit frees, its pause stays in proportion to what it wrote.
        const std::uint64_t step = environment_.cleaning_step_bytes, allowed = step + 2 * cleaning_rate * commit_bytes;
        for (std::uint64_t spent = 0; credit_bytes_ >= static_cast<std::int64_t>(step) && spent + step <= allowed;) {
            if (pieces_.oldest_extent() == log_.extent_number()) break;
            spent += clean_step(std::min(static_cast<std::uint64_t>(credit_bytes_), allowed - spent));
        }
    }
    // On a full disk, the garbage of the commits that drew on the reserve is all the space there is.
    garbage_since_rescue_ += garbage_bytes;
    if (space_.reserve_low() && garbage_since_rescue_ >= environment_.alignment_bytes / 2) [[unlikely]] {
        garbage_since_rescue_ = 0;
        log_.end_extent(plan(0, reserve_access::all));
        clean_until([this] { return space_.reserve_whole(plan(0, reserve_access::all)); });
    }
}

/// Cleaning is due when starting any later would let the log outgrow its steady size, since old extents that are
/// still dense must be passed before the garbage behind them is reached.
void journal_writer::forecast() noexcept {
    std::int64_t growth = 0, peak_growth = 0, overdraft = 0, peak_overdraft = 0;
    std::uint64_t extent = pieces_.oldest_extent();
    space_.for_each_closed_extent([&](std::uint64_t bytes) {
        const auto live = static_cast<std::int64_t>(pieces_.live_bytes_in(extent++));
        growth += steady_bytes(live) - static_cast<std::int64_t>(bytes);
        overdraft += live - static_cast<std::int64_t>(bytes);
        peak_growth = std::max(peak_growth, growth);
        peak_overdraft = std::max(peak_overdraft, overdraft);
    });
    cleaning_due_ = static_cast<std::int64_t>(space_.used_bytes()) + peak_growth >
                    steady_bytes(static_cast<std::int64_t>(pieces_.live_bytes())) + environment_.idle_garbage_bytes;
    if (!cleaning_due_) credit_bytes_ = 0;
    cleaning_overdraft_bytes_ = static_cast<std::uint64_t>(peak_overdraft);
    forecast_extent_ = log_.extent_number();
    garbage_since_forecast_ = 0;
}

void journal_writer::retire_dead_extents() noexcept {
    while (pieces_.oldest_extent() != log_.extent_number() && pieces_.live_bytes_in(pieces_.oldest_extent()) == 0) {
        pieces_.drop_oldest_extent();
        space_.retire_oldest();
    }
}

/// What an extent holds lies all over memory. Fetched together, a batch takes little longer than one would.
void journal_writer::prefetch_cleaning() const noexcept {
    std::array<allocation_id, cleaning_batch> batch;
    source_.prefetch(pieces_.soon_to_clean(batch));
}

std::uint64_t journal_writer::clean_step(std::uint64_t effort_bytes) {
    const std::uint64_t oldest = pieces_.oldest_extent(), position = log_.position();
    std::uint64_t spent = 0;
    if (const std::uint64_t live = pieces_.live_bytes_in(oldest); live > 0) {
        const std::uint64_t most = std::min(live, effort_bytes + environment_.piece_bytes);
        append(plan(most, reserve_access::cleaning), false, [&](recorder& records) {
            for (std::size_t turn = 0; spent < effort_bytes && pieces_.live_bytes_in(oldest) > 0; ++turn) {
                if (turn % cleaning_batch == 0) prefetch_cleaning();
                if (piece_table::piece piece{}; pieces_.next_to_clean(piece)) {
                    piece.bytes = std::min(piece.bytes, environment_.piece_bytes);
                    records.restate(piece);
                    spent += piece.bytes;
                } else {
                    spent += lookup_effort_bytes;
                }
            }
        });
        credit_bytes_ -= static_cast<std::int64_t>(log_.position() - position);
    }
    if (pieces_.live_bytes_in(oldest) == 0) {
        retire_dead_extents();
        garbage_since_forecast_ = environment_.idle_garbage_bytes;
    }
    return spent;
}

template <class Done>
void journal_writer::clean_until(Done&& done) {
    const std::uint64_t newest = log_.extent_number();
    while (pieces_.oldest_extent() < newest && !done()) clean_step(environment_.max_extent_bytes);
    credit_bytes_ = 0;
    forecast();
}

/// The first pass leaves no garbage, but must go above the ceiling while the space below is still in use. The next
/// brings that down.
void journal_writer::pack() {
    const auto needs = [this] { return plan(0, reserve_access::cleaning); };
    log_.cut_window();
    space_.begin_packing(ideal_file_bytes(needs(), environment_));
    log_.end_extent(needs());
    clean_until([] { return false; });
    for (int pass = 0; pass < 3 && !space_.has_readers(); ++pass) {
        const std::uint64_t ceiling = space_.packed_file_bytes(needs());
        if (space_.highest_offset() <= ceiling) break;
        log_.cut_window();
        space_.begin_packing(ceiling);
        log_.end_extent(needs());
        clean_until([&] { return space_.highest_offset() <= ceiling; });
    }
}

void journal_writer::shrink() {
    try {
        if (log_.position() != 0) pack();
    } catch (...) {
        space_.end_packing();
        throw;
    }
    space_.end_packing();
    log_.cut_window();
    space_.shrink_file(plan(0, reserve_access::none));
}

void journal_writer::compact() {
    repair_pieces();
    shrink();
    space_.wipe_unused();
}

piece_table journal_writer::hand_over() {
    repair_pieces();
    retire_dead_extents();
    log_.syncing().run_round(false);
    return std::move(pieces_);
}

void journal_writer::finish(bool may_restate) {
    try {
        repair_pieces();
        retire_dead_extents();
        forecast();
        const std::uint64_t best =
            std::max(space_.highest_offset(), space_.packed_file_bytes(plan(0, reserve_access::none)));
        if (may_restate && best > 2 * pieces_.live_bytes() + closed_slack_bytes && !space_.has_readers())
            return shrink();
        log_.cut_window();
        return space_.shrink_file(plan(0, reserve_access::none));
    } catch (const std::exception&) {
        // Giving space back is a courtesy. If a write failed, the round below says so.
    }
    log_.syncing().run_round(false);
}

}  // namespace tenure::detail
