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
                               segment_register& segments, const environment& setting, durability level,
                               const contents& source)
    : disk_(disk),
      environment_(setting),
      source_(source),
      segments_(segments),
      durability_(level),
      log_(disk, log, segments, setting, level),
      pieces_(std::move(pieces)) {
    forecast();
}

space_plan journal_writer::plan(std::uint64_t payload_bytes, reserve_access access) const noexcept {
    return {payload_bytes, pieces_.live_bytes(), pieces_.freeing_bytes() + cleaning_overdraft_bytes_, access};
}

/// `added` and `removed` start with what it does to segments.
[[gnu::always_inline]] inline space_plan journal_writer::plan_for(const change_set& changes, std::uint64_t added,
                                                                  std::uint64_t removed) const noexcept {
    space_plan needs =
        plan(changes.inserted.size() + changes.edits.size() * max_record_head_bytes, reserve_access::none);
    const std::uint64_t added_segment_bytes = added;
    std::uint64_t freeing = 0;
    added += changes.inserted.size();
    removed += changes.forsaken_bytes;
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
        needs.live_bytes += added - std::min(added, removed + added_segment_bytes);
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
[[gnu::always_inline]] inline void journal_writer::append(const space_plan& needs, bool synced, Fill&& fill) {
    recorder records(log_, pieces_, source_, segments_.named(), environment_.piece_bytes);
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

template <class Fill>
void journal_writer::append(segment_commit& segments, space_plan needs, bool synced, Fill&& fill) {
    const std::uint64_t position = log_.position();
    needs.payload_bytes += segments.written().size() * (segment_place::stride + frame_overhead_bytes);
    placed_.reserve(placed_.size() + segments.written().size());
    append(needs, synced, [&](recorder& records) {
        log_.list_segments(segments.written());
        fill(records);
    });
    segments.finish(position, placed_);
}

void journal_writer::commit_with_segments(const change_set& changes, bool synced) {
    segment_commit segments(log_, segments_);
    segments.add(changes, source_);
    append(segments, plan_for(changes, segments.added_bytes(), segments.removed_bytes()), synced,
           [&](recorder& records) { records.add(changes, segments.named()); });
    journal_bytes_ += segments.added_bytes();
}

/// A full disk usually refuses a commit before its first record, so this is rare, and spares each an undo log.
void journal_writer::repair_pieces() {
    if (pieces_sound_) return;
    const std::uint64_t oldest = pieces_.oldest_extent();
    pieces_ = piece_table(oldest);
    try {
        log_reader committed(disk_, log_.committed_header());
        by_segment_id<segment_place> places;
        pieces_ = replay(committed, nullptr, places, oldest);
    } catch (const error&) {
        // A log that cannot be read back is not one to add to.
        log_.syncing().note_failure();
        log_.syncing().require_sound();
    }
    pieces_sound_ = true;
}

void journal_writer::commit(const change_set& changes, bool leaves_sync) {
    if (!pieces_sound_) repair_pieces();
    const std::uint64_t position = log_.position(), live_bytes = pieces_.live_bytes();
    const bool synced = durability_ == durability::power && !leaves_sync;
    if ((!changes.created.empty() || !changes.freed.empty()) &&
        (segments_.has_named() || source_.may_have_segments())) {
        commit_with_segments(changes, synced);
    } else {
        append(plan_for(changes, 0, 0), synced, [&](recorder& records) { records.add(changes); });
    }
    last_commit_bytes_ = log_.position() - position;
    last_garbage_bytes_ = std::max(last_commit_bytes_ + live_bytes, pieces_.live_bytes()) - pieces_.live_bytes();
    journal_bytes_ += last_commit_bytes_;
}

void journal_writer::clean() noexcept {
    try {
        if (!segments_.departed().empty()) space_.reclaim_segments();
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
    space_.begin_packing(ideal_file_bytes(needs(), space_.segments().taken_bytes(), environment_));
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

void journal_writer::move_segments(std::uint64_t floor, bool upwards, const std::function<void()>& on_placed) {
    std::vector<std::pair<std::uint64_t, allocation_id>> by_offset;
    segments_.named().for_each([&](allocation_id id, const segment_ref& content) {
        if (content->place.offset >= floor) by_offset.emplace_back(content->place.offset, id);
    });
    std::ranges::sort(by_offset, std::greater());
    const offset_bounds past_end{.floor = space_.file_bytes()};
    for (auto next = by_offset.begin(); next != by_offset.end();) {
        segment_commit moves(log_, segments_);
        for (; next != by_offset.end() && moves.added_bytes() < environment_.copy_window_bytes; ++next) {
            if (!upwards && next->first < space_.first_free_offset() && !space_.segments().has_shared_units()) continue;
            moves.move(next->second, upwards ? past_end : offset_bounds{.ceiling = next->first}, upwards);
        }
        moves.flush();
        if (moves.named().empty()) continue;
        // It may take the reserve, which the old places make whole again.
        const auto access = upwards ? reserve_access::none : reserve_access::cleaning;
        append(moves, plan(moves.named().size() * 2 * max_record_head_bytes, access), false, [&](recorder& records) {
            for (const auto& [id, content] : moves.named()) records.name(id, content->place);
        });
        on_placed();
    }
    space_.settle_segments();
}

void journal_writer::pack_segments(const std::function<void()>& on_placed) {
    // Nothing that moves could be reused.
    if (space_.has_readers() || !disk_.marks_of_others().empty()) return;
    shrink();
    move_segments(0, false, on_placed);
    const std::uint64_t packed = space_.packed_file_bytes(plan(0, reserve_access::none));
    if (space_.segments().highest_end() <= packed + packed / 16) return;
    const std::uint64_t floor = space_.first_free_offset();
    try {
        move_segments(floor, true, on_placed);
    } catch (const error& failure) {
        if (failure.code() != errc::disk_full) throw;
        repair_pieces();
    }
    shrink();
    move_segments(floor, false, on_placed);
}

void journal_writer::compact(const std::function<void()>& on_placed) {
    repair_pieces();
    if (space_.segments().taken_bytes() != 0) space_.settle_segments();
    if (segments_.has_named()) pack_segments(on_placed);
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
        // Segments stay where they are, so the log is worth moving only if it lies well above them.
        const std::uint64_t allowed = space_.segments().highest_end() + 2 * pieces_.live_bytes() + closed_slack_bytes;
        if (may_restate && best > allowed && !space_.has_readers()) return shrink();
        log_.cut_window();
        return space_.shrink_file(plan(0, reserve_access::none));
    } catch (const std::exception&) {
        // Giving space back is a courtesy. If a write failed, the round below says so.
    }
    log_.syncing().run_round(false);
}

}  // namespace tenure::detail
