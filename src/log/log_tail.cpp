#include "log/log_tail.hpp"

#include <algorithm>
#include <utility>

namespace tenure::detail {

log_tail::log_tail(disk_file& disk, recovered_log log) : disk_(disk), log_(std::move(log)) {
    if (log_.head) checked_ = newest_claim();
}

/// Of the frame that stands there, or 0.
std::uint64_t log_tail::checksum_at(log_cursor from) {
    frame_reader frames = frames_from(disk_, fields(), from);
    frame found;
    return frames.next(found) ? frames.cursor().checksum : 0;
}

bool log_tail::finds_commit() {
    if (ahead_ && ahead_->cursor().position != log_.end.position && checksum_at(log_.end) != ahead_first_checksum_) {
        ahead_.reset();
    }
    if (!ahead_) ahead_.emplace(disk_, fields(), log_.end);
    ahead_->drop_buffer();
    for (frame found; ahead_->next(found);) {
        if (found.offset == log_.end.offset) ahead_first_checksum_ = ahead_->cursor().checksum;
        // Without this, a follower would go on to a commit that loading found to lack a segment.
        if (found.kind != frame_kind::commit || ahead_first_checksum_ == log_.torn_checksum) continue;
        ahead_.reset();
        return true;
    }
    return false;
}

bool log_tail::read_head() {
    std::optional<found_header> head = read_header(disk_);
    if (!head || head->newest.salt != fields().salt) return false;
    if (log_.keys) log_.keys->unlock(head->newest, disk_.name());
    log_.head = head;
    return true;
}

news log_tail::look() {
    if (frame found; log_.end.position == 0) {
        return log_reader(disk_, false, log_.keys).next(found) ? news::lost : news::none;
    }
    if (finds_commit()) return news::commits;
    if (!read_head()) return news::lost;
    if (fields().synced_position > log_.end.position) return finds_commit() ? news::commits : news::lost;
    return is_still_there() ? news::none : news::lost;
}

// A log that has lost what we read looks just like an idle one.
bool log_tail::is_still_there() {
    // Without this, a file that was overwritten with an older copy of itself would go unnoticed.
    if (!is_checksum_before(disk_, log_.end)) return false;
    if (!is_on_headers_branch()) return false;
    if (fields().synced_position == log_.end.position) return true;
    // A writer takes a failed commit back by erasing its first bytes alone.
    return log_.last.first_checksum == 0 || checksum_at(log_.last.start) == log_.last.first_checksum;
}

// After a failed sync any unsynced page may vanish, and the next writer then goes on from before it. The frames behind
// that page may stay intact, at the same positions as the new ones.
bool log_tail::is_on_headers_branch() {
    // From before the start, only the header's branch leads to the extent that `drop_cleaned_extents` looks for.
    while (checked_ != newest_claim() && log_.end.position > fields().start.position && !is_chain_whole()) {
        // The writer may have reused the start while we read it.
        const std::uint64_t start = fields().start.position;
        if (!read_head() || fields().start.position <= start) return false;
    }
    checked_ = newest_claim();
    return true;
}

bool log_tail::is_chain_whole() {
    const bool is_in_log =
        log_.synced.position > fields().start.position && log_.synced.position <= fields().synced_position;
    if (!is_in_log) log_.synced = {};
    frame_reader frames = frames_from(disk_, fields(), log_.synced);
    for (frame found; frames.cursor().position < log_.end.position && frames.next(found);) {
        if (frames.cursor().position == fields().synced_position) log_.synced = frames.cursor();
    }
    return frames.cursor().position == log_.end.position && frames.cursor().checksum == log_.end.checksum;
}

bool log_tail::read_frames(commit_sink& sink) {
    log_.file_bytes = disk_.size();
    const std::uint64_t limit = log_.end.position + log_.file_bytes;
    frame_reader frames(disk_, fields(), log_.end);
    commit_mark open{log_.end};
    std::size_t extent_count = log_.extents.size();
    for (frame found; log_.end.position <= limit && frames.next(found);) {
        const log_cursor& after = frames.cursor();
        if (found.offset == open.start.offset) open.first_checksum = after.checksum;
        if (found.kind == frame_kind::extent) log_.extents.push_back(found.start());
        if (!found.has_records()) continue;
        frames.open(found);
        sink.add(found.records, log_.oldest_extent + log_.extents.size() - 1);
        if (found.kind != frame_kind::commit) continue;
        sink.end_commit();
        log_.end = after;
        if (after.position == fields().synced_position) log_.synced = after;
        log_.last = std::exchange(open, {after});
        extent_count = log_.extents.size();
    }
    log_.extents.resize(extent_count);
    return log_.end.position <= limit;
}

news log_tail::read(commit_sink& sink) {
    if (const news seen = look(); seen != news::commits) return seen;
    // Without this, we could read on through commits that a lost page has cut off.
    if (!read_head() || !is_on_headers_branch()) return news::lost;
    const std::uint64_t before = log_.end.position;
    const bool reached_break = read_frames(sink);
    if (fields().synced_position <= log_.end.position && !drop_cleaned_extents()) return news::lost;
    // Once more: a writer that overtook us in the meantime has said so there.
    if (!read_head()) return news::lost;
    if (reached_break && fields().synced_position > log_.end.position && !finds_commit()) return news::lost;
    return log_.end.position == before ? news::none : news::commits;
}

/// Only once we have read all that the header vouches for, which includes what was restated from those extents.
bool log_tail::drop_cleaned_extents() {
    const auto first = std::ranges::find(log_.extents, fields().start);
    if (first == log_.extents.end()) return false;
    log_.oldest_extent += static_cast<std::uint64_t>(first - log_.extents.begin());
    log_.extents.erase(log_.extents.begin(), first);
    return true;
}

bool log_tail::ready_for_writer() {
    checked_.reset();
    // A log without a commit is cheap to read again, and `look` keeps nothing of it.
    if (log_.end.position == 0) {
        log_reader again(disk_, false, log_.keys);
        if (frame found; again.next(found)) return false;
        log_ = std::move(again.log());
        return true;
    }
    if (look() != news::none || !drop_cleaned_extents()) return false;
    require_separate_extents(disk_.name(), log_);
    log_.file_bytes = disk_.size();
    log_.discarded_bytes = ahead_->cursor().position - log_.end.position + ahead_->claimed_bytes();
    return true;
}

}  // namespace tenure::detail
