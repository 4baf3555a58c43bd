#include "log/log_writer.hpp"

#include <algorithm>
#include <tenure/core/bytes.hpp>
#include <tenure/core/error.hpp>

#include "core/text_bytes.hpp"

namespace tenure::detail {
namespace {

found_header establish_header(disk_file& disk, const recovered_log& log, const environment& setting) {
    if (log.head && log.head->newest.generation != 0) return *log.head;
    found_header head =
        log.head ? *log.head
                 : found_header{{.alignment_bytes = setting.alignment_bytes, .salt = setting.files->random()}};
    if (!log.head && log.keys) log.keys->encrypt_new(head.newest);
    // A file of exactly this size with a torn header still counts as empty.
    disk.reserve(0, head.newest.size_bytes());
    write_header(disk, 0, head.newest);
    // Without this, a power cut could leave a grown file that has no header.
    disk.sync();
    return head;
}

}  // namespace

log_writer::log_writer(disk_file& disk, const recovered_log& log, segment_register& segments,
                       const environment& setting, durability level)
    : disk_(disk),
      environment_(setting),
      durability_(level),
      keys_(log.keys),
      head_(establish_header(disk, log, setting)),
      pool_(disk, log, header_.alignment_bytes, header_.has_segments ? segments.known_from() : 0),
      segments_(disk, pool_, segments, log.end.position),
      syncer_(disk, pool_, head_, log.end.as_commit_end(), setting.waits_for_disk),
      staging_(std::make_unique_for_overwrite<std::byte[]>(max_staged_frame_bytes)),
      sealer_(header_.is_encrypted ? std::make_unique<frame_sealer>(*header_.cipher) : nullptr),
      run_salt_(setting.files->random()) {
    segments.use_cipher(header_.cipher);
    now_.cursor = log.end;
    if (!log.extents.empty()) {
        now_.extent_offset = log.extents.back().offset;
        now_.extent_number = log.oldest_extent + log.extents.size() - 1;
    }
    committed_ = now_;
    extent_end_ = pool_.align(now_.cursor.offset + extent_closing_bytes);
    window_ = {now_.extent_offset, extent_end_ - now_.extent_offset};

    if (log.file_bytes < pool_.file_bytes()) disk.reserve(log.file_bytes, pool_.file_bytes() - log.file_bytes);
    if (log.file_bytes > pool_.file_bytes()) disk.truncate(pool_.file_bytes());
    rewrite_unsynced(log);
    if (log.discarded_bytes != 0) {
        erase_head_at_end();
        // Without this, a retry of the torn commit could supply just the sector it lacked, and revive the rest.
        syncer_.sync_log();
    }
}

log_writer::~log_writer() { unmap_window(); }

/// After a failed sync the cache shows pages that the disk lacks, and no later sync writes them unless we do.
void log_writer::rewrite_unsynced(const recovered_log& log) {
    frame_reader frames(disk_, header_, header_.start);
    if (log.synced.position != 0) frames.move_to(log.synced);
    file_range pending;
    const auto flush = [&] {
        output_.write(pending.offset, {staging_.get(), static_cast<std::size_t>(pending.bytes)});
    };
    for (frame found; frames.cursor().position < log.end.position;) {
        if (!frames.next(found)) report_change(disk_);
        if (frames.cursor().position > header_.synced_position) rewrite_segments(found);
        if (found.offset != pending.end() || pending.bytes + found.bytes.size() > max_staged_frame_bytes) {
            flush();
            pending = {found.offset, 0};
        }
        std::ranges::copy(found.bytes, staging_.get() + pending.bytes);
        pending.bytes += found.bytes.size();
    }
    flush();
}

void log_writer::rewrite_segments(const frame& found) {
    std::string room;
    const bool are_there = found.all_segments([&](const segment_place& place) {
        if (!read_segment(disk_, place, room)) return false;
        // Without this, a segment that a failed sync left in the cache alone would never reach the disk.
        output_.write(place.offset, bytes_in(room));
        return true;
    });
    if (!are_there) report_change(disk_);
}

void log_writer::erase_head_at_end() { output_.write(now_.cursor.offset, std::array<std::byte, salt_frame_bytes>{}); }

void log_writer::add_salt() {
    space_.fill_holes();
    if (position() == 0) append_numbers(frame_kind::extent, {header_.salt, 0, 0});
    // Were our first frames the same as some that a crash lost, those that followed them would come back to life.
    append_numbers(frame_kind::salt, {++run_salt_});
    salted_ = true;
}

void log_writer::start_writing_behind() {
    if (!environment_.background_turn) behind_ = write_behind::start(output_);
    if (behind_) stage_ = behind_->room();
}

void log_writer::stop_writing_behind() noexcept {
    behind_.reset();
    stage_ = staging_.get();
}

void log_writer::write_staged(std::uint64_t offset, std::size_t frame_bytes, frame_kind kind) {
    if (!behind_) return output_.write_frames(offset, {frame_, frame_bytes});
    behind_->add(offset, frame_bytes, kind == frame_kind::link);
    stage_ = behind_->room();
    if (kind != frame_kind::commit) return;
    // Without this, a commit would return before the file has it.
    behind_->drain();
    stop_writing_behind();
}

[[gnu::always_inline]] inline std::size_t log_writer::finish_frame(frame_kind kind) noexcept {
    const auto payload_bytes = static_cast<std::size_t>(payload_end_ - frame_) - frame_head_bytes;
    // These zeros let recovery tell the clean end of the log from a torn frame, whatever the space held before.
    store_little(payload_end_ + frame_checksum_bytes, std::uint32_t{0});
    now_.cursor.finish(frame_, kind, payload_bytes, header_.salt);
    return payload_bytes + frame_overhead_bytes;
}

[[gnu::always_inline]] inline void log_writer::close_frame(frame_kind kind) {
    if (sealer_) [[unlikely]] {
        return close_encrypted_frame(kind);
    }
    const std::uint64_t offset = now_.cursor.offset;
    const std::size_t frame_bytes = finish_frame(kind);
    if (frame_ == stage_) return write_staged(offset, frame_bytes, kind);
    output_.written_bytes += frame_bytes;
}

void log_writer::close_encrypted_frame(frame_kind kind) {
    log_cursor& at = now_.cursor;
    std::byte* const payload = frame_ + frame_head_bytes;
    if (kind == frame_kind::extent) payload_end_ = std::ranges::copy(at.tag, payload_end_).out;
    if (kind == frame_kind::part || kind == frame_kind::commit) {
        const sealed_payload sealed =
            sealer_->seal({static_cast<std::uint8_t>(kind), at.position, at.tag}, {payload, payload_end_});
        sealer_->clear();
        at.tag = sealed.tag();
        payload_end_ = payload + sealed.bytes.size();
    }
    const std::uint64_t offset = at.offset;
    const std::size_t frame_bytes = finish_frame(kind);
    if (!is_written_in_place()) return write_staged(offset, frame_bytes, kind);
    std::copy_n(frame_, frame_bytes + frame_head_bytes, mapped_ + (offset - window_.offset));
    output_.written_bytes += frame_bytes;
}

void log_writer::add_in_clear(std::span<const std::byte> record) {
    std::byte* const next = room(record.size()).data();
    if (!sealer_) return advance_to(std::ranges::copy(record, next).out);
    sealer_->add_in_clear(record);
    payload_limit_ -= record.size();
}

void log_writer::append_numbers(frame_kind kind, std::initializer_list<std::uint64_t> numbers) {
    open_frame();
    for (const std::uint64_t number : numbers) {
        store_little(payload_end_, number);
        payload_end_ += sizeof number;
    }
    close_frame(kind);
    offer_background_turn();
}

void log_writer::list_segments(std::span<const segment_place> written) {
    for (const segment_place& place : written) {
        if (payload_limit_ - payload_end_ < std::ptrdiff_t{segment_place::stride})
            next_frame(segment_place::stride, frame_kind::segments);
        place.encode(std::exchange(payload_end_, payload_end_ + segment_place::stride));
    }
    if (!written.empty()) next_frame(0, frame_kind::segments);
}

void log_writer::next_frame(std::size_t min_bytes, frame_kind closed_as) {
    if (payload_end_ != frame_ + frame_head_bytes || (sealer_ && sealer_->has_clear_records())) close_frame(closed_as);
    offer_background_turn();
    if (now_.cursor.offset + min_bytes + frame_costs_bytes_ > extent_end_) next_extent();
    open_frame();
}

void log_writer::next_extent() {
    const std::uint64_t end = std::min(pool_.align(now_.cursor.offset + extent_closing_bytes), extent_end_);
    const bool stays = end < window_.end();
    if (behind_ && !stays) {
        behind_->drain();
        stage_ = behind_->room();
    }
    const file_range window = stays ? window_ : space_.claim_window();
    offer_background_turn();
    const std::uint64_t offset = stays ? end : window.offset;
    const std::uint64_t closed_bytes = end - now_.extent_offset;
    try {
        append_numbers(frame_kind::link, {offset});
        space_.add_extent(closed_bytes, {offset, position(), now_.cursor.tag});
    } catch (...) {
        if (!stays) pool_.give_back(window);
        throw;
    }
    if (!stays) enter_window(window);
    now_.cursor.offset = now_.extent_offset = offset;
    ++now_.extent_number;
    extent_end_ = std::min(window_.end(), offset + space_.extent_bytes());
    append_numbers(frame_kind::extent, {header_.salt, position(), now_.cursor.checksum});
}

void log_writer::enter_window(file_range window) noexcept {
    unmap_window();
    window_ = window;
    // A sync per commit is several times slower through a mapping.
    if (durability_ == durability::process) mapped_ = disk_.map(window.offset, static_cast<std::size_t>(window.bytes));
}

void log_writer::unmap_window() noexcept {
    if (mapped_ != nullptr) disk_.unmap(std::exchange(mapped_, nullptr), static_cast<std::size_t>(window_.bytes));
}

void log_writer::cut_window() noexcept {
    unmap_window();
    extent_end_ = pool_.align(now_.cursor.offset + extent_closing_bytes);
    pool_.give_back({extent_end_, window_.end() - extent_end_});
    window_.bytes = extent_end_ - window_.offset;
}

void log_writer::commit(bool synced) {
    close_frame(frame_kind::commit);
    // Without this, `durability::power` would lose to a power cut a commit that had returned.
    if (synced) syncer_.sync_commit(now_.cursor);
    committed_ = now_;
    syncer_.note_commit(now_.cursor);
    offer_background_turn();
}

void log_writer::abandon() noexcept {
    stop_writing_behind();
    if (sealer_) sealer_->clear();
    if (position() == committed_.cursor.position) return;
    const bool may_count = output_.partly_written;
    if (now_.extent_number != committed_.extent_number) {
        file_range newest{now_.extent_offset, window_.end() - now_.extent_offset};
        for (; now_.extent_number != committed_.extent_number; --now_.extent_number) {
            pool_.give_back(newest);
            newest = space_.remove_newest();
        }
        unmap_window();
        window_ = newest;
        extent_end_ = window_.end();
    }
    now_ = committed_;
    salted_ = false;
    try {
        syncer_.require_sound();
        erase_head_at_end();
        // A failed write may have left out only the zeros after the last frame. Without this, a power cut could then
        // bring back a commit that was refused.
        if (may_count) syncer_.sync_log();
    } catch (...) {
        if (may_count) syncer_.note_failure();
    }
}

void log_writer::end_extent(const space_plan& plan) {
    // If the disk has room again, growing spares the cleaning that is about to begin.
    space_.allow_growth();
    try {
        begin(plan);
        next_extent();
        open_frame();
        commit(false);
    } catch (...) {
        abandon();
        throw;
    }
}

header log_writer::committed_header() const noexcept {
    header fields = header_;
    // In this order, so that the commits which restated what lay before the start are included.
    fields.start = pool_.start();
    fields.set_synced(syncer_.last_commit());
    return fields;
}

recovered_log log_writer::synced_log() const {
    recovered_log log{.keys = keys_,
                      .head = found_header{committed_header()},
                      .extents = pool_.live_extents(),
                      .synced = committed_.cursor,
                      .end = committed_.cursor,
                      .file_bytes = pool_.file_bytes()};
    log.oldest_extent = committed_.extent_number + 1 - log.extents.size();
    return log;
}

}  // namespace tenure::detail
