#include "log/log_reader.hpp"

#include <algorithm>
#include <tenure/core/error.hpp>

#include <utility>
#include "core/formatted.hpp"
#include "log/segment_sources.hpp"

namespace tenure::detail {

frame_reader frames_from(disk_file& disk, const header& fields, log_cursor from) {
    return from.position == 0 ? frame_reader(disk, fields, fields.start) : frame_reader(disk, fields, from);
}

void report_change(const disk_file& disk) {
    throw error(errc::io, disk.name(), "the file changed while it was being opened; try again");
}

bool segments_have_arrived(disk_file& disk, const frame& found, std::uint64_t& allowance_bytes) {
    std::string room;
    return found.all_segments([&](const segment_place& place) {
        if (place.size_bytes > allowance_bytes) return false;
        allowance_bytes -= place.size_bytes;
        return read_segment(disk, place, room);
    });
}

log_reader::log_reader(disk_file& disk, bool pinned, std::shared_ptr<keyring> keys)
    : disk_(disk), log_{.keys = std::move(keys)} {
    // Pinned first: a writer that saw no pin had already replaced the header that leads to what it then reuses.
    if (pinned) pin_.emplace(disk, 0);
    log_.head = read_header(disk);
    if (!log_.head) return;
    header& fields = log_.head->newest;
    if (pinned) pin_->raise_to(fields.start.position);
    if (log_.keys) log_.keys->unlock(fields, disk.name());
    log_.file_bytes = disk.size();
    frames_.emplace(disk, fields, fields.start);
    stop_position_ = fields.synced_position;
}

log_reader::log_reader(disk_file& disk, const header& fields)
    : disk_(disk),
      log_{.head = found_header{fields}, .file_bytes = disk.size()},
      frames_(std::in_place, disk, fields, fields.start),
      stop_position_(fields.synced_position),
      stop_is_end_(true) {}

bool log_reader::next(frame& found) {
    while (frames_) {
        const std::uint64_t position = frames_->cursor().position;
        if (position >= stop_position_) [[unlikely]] {
            if (position > stop_position_ || !at_commit_end_) report_break();
            // Without this, the log of a copy that has diverged could stand behind this header.
            if (position == log_.head->newest.synced_position && frames_->cursor().tag != log_.head->newest.synced_tag)
                throw error(errc::corrupt, disk_.name(), diverged_log);
            if (stop_is_end_) {
                log_.end = frames_->cursor();
                require_separate_extents(disk_.name(), log_);
                frames_.reset();
            } else {
                find_end();
            }
            continue;
        }
        if (!frames_->next(found)) {
            // `find_end` read this frame a moment ago. The cache may since have evicted what a failed sync dropped.
            if (position >= log_.head->newest.synced_position) report_change(disk_);
            report_break();
        }
        at_commit_end_ = found.kind == frame_kind::commit;
        if (found.has_records()) {
            frames_->open(found);
            return true;
        }
        if (found.kind == frame_kind::extent) {
            // Only extents that overlap can make a log longer than its file.
            if (position - log_.head->newest.start.position > log_.file_bytes) report_break();
            log_.extents.push_back(found.start());
        }
    }
    return false;
}

/// Looks ahead through the unsynced frames, so that no part of an unfinished commit is ever yielded.
void log_reader::find_end() {
    const header& fields = log_.head->newest;
    log_.synced = frames_->cursor();
    frame_reader ahead = frames_from(disk_, fields, log_.synced);
    // What lies past the size that the file had was committed after we began. Without a limit we might never catch up.
    const std::uint64_t limit = fields.start.position + log_.file_bytes;
    commit_mark open{log_.synced};
    // No space is used twice past the synced position, so these segments are no more than the file.
    std::uint64_t allowance_bytes = 0, allowed_bytes = 0;
    for (frame found; ahead.next(found) && ahead.cursor().position <= limit;) {
        if (found.offset == open.start.offset) open.first_checksum = ahead.cursor().checksum;
        if (found.kind == frame_kind::segments) {
            const std::uint64_t file_bytes = std::max(disk_.size(), allowed_bytes);
            allowance_bytes += file_bytes - std::exchange(allowed_bytes, file_bytes);
            // Without this, a power cut could leave a commit whose frames arrived, and whose segments did not.
            if (!segments_have_arrived(disk_, found, allowance_bytes)) {
                log_.torn_checksum = open.first_checksum;
                break;
            }
        }
        if (found.kind != frame_kind::commit) continue;
        stop_position_ = ahead.cursor().position;
        log_.last = std::exchange(open, {ahead.cursor()});
    }
    log_.discarded_bytes = ahead.cursor().position - stop_position_ + ahead.claimed_bytes();
    stop_is_end_ = true;
    frames_->drop_buffer();
}

void require_separate_extents(std::string_view file_name, const recovered_log& log,
                              std::span<const segment_place> segments) {
    std::vector<std::pair<std::uint64_t, std::uint64_t>> ranges;
    ranges.reserve(log.extents.size() + segments.size());
    for (const segment_place& place : segments) ranges.emplace_back(place.offset, place.offset + place.size_bytes);
    for (std::size_t i = 0; i < log.extents.size(); ++i) {
        const extent_start& extent = log.extents[i];
        const std::uint64_t end_position =
            i + 1 < log.extents.size() ? log.extents[i + 1].position : log.end.position + extent_closing_bytes;
        ranges.emplace_back(extent.offset, extent.offset + end_position - extent.position);
    }
    std::ranges::sort(ranges);
    const auto overlap =
        std::ranges::adjacent_find(ranges, [](auto low, auto high) { return low.second > high.first; });
    if (overlap != ranges.end()) {
        throw error(errc::corrupt, file_name,
                    formatted("the extent {}at offset {} runs into another", segments.empty() ? "" : "or segment ",
                              overlap->first));
    }
}

void log_reader::report_break() const {
    const std::uint64_t offset = frames_->cursor().offset;
    const bool cut = offset + std::max(frame_overhead_bytes, frame_reader(*frames_).claimed_bytes()) >= log_.file_bytes;
    throw error(errc::corrupt, disk_.name(),
                cut ? formatted("the log is damaged or cut short at offset {}: the file has only {} bytes", offset,
                                log_.file_bytes)
                    : formatted("the log is damaged at offset {}", offset));
}

}  // namespace tenure::detail
