// How a journal that takes turns goes from following to writing, and back.
#include "journal/journal_parts.hpp"

namespace tenure::detail {

std::chrono::steady_clock::time_point deadline_after(std::chrono::nanoseconds timeout) noexcept {
    return std::chrono::steady_clock::now() +
           std::clamp<std::chrono::nanoseconds>(timeout, {}, std::chrono::years(100));
}

std::chrono::steady_clock::time_point lock_deadline(const options& settings) noexcept {
    using std::chrono::milliseconds;
    if (settings.take_turns && settings.lock_timeout == milliseconds(0)) return deadline_after(std::chrono::seconds(5));
    return deadline_after(std::clamp<milliseconds>(settings.lock_timeout, {}, std::chrono::years(100)));
}

follower* journal::following() const noexcept { return parts_->followed ? &*parts_->followed : nullptr; }

bool journal::has_turn() const noexcept { return parts_->disk != nullptr; }

bool journal::is_turn_wanted() const noexcept {
    const entered using_disk(parts_->in_use);
    return parts_->disk && parts_->disk->is_lock_wanted();
}

std::shared_ptr<disk_file> journal::await_lock(std::chrono::steady_clock::time_point deadline) {
    require_open();
    if (const entered reading(parts_->in_use); parts_->turn_failure) std::rethrow_exception(parts_->turn_failure);
    std::shared_ptr<disk_file> disk = parts_->followed->disk();
    disk->lock({deadline, true});
    return disk;
}

bool journal::begin_turn(const std::shared_ptr<disk_file>& locked) {
    parts& self = *parts_;
    if (self.followed->disk() != locked) return false;
    std::optional<follower::handover> state = self.followed->hand_over();
    if (!state) return false;
    const shut changing(self.in_use);
    self.disk = locked;
    self.segments = self.followed->segments();
    self.recovered = std::move(state->log);
    self.pieces = std::move(state->pieces);
    return true;
}

void journal::end_turn(bool matters) noexcept {
    parts& self = *parts_;
    const shut changing(self.in_use);
    std::optional<follower::handover> state;
    try {
        try {
            if (self.writer) {
                self.last_stats = self.stats();
                piece_table pieces = self.writer->hand_over();
                state = {self.writer->log().synced_log(), std::move(pieces)};
            }
        } catch (const std::exception&) {
            // Without this, a later `sync()` would vouch for commits that a full disk kept the round from syncing.
            self.writer->log().syncing().sync_log();
        }
    } catch (const std::exception&) {
        if (matters) self.turn_failure = std::current_exception();
    }
    try {
        if (self.writer) self.segments->move_to(self.writer->log().syncing().committed_position());
        // Without this, the next writer could reuse segments that we still read.
        self.segments->mark(true);
    } catch (const std::exception&) {
        // Their checksums then keep us from reading anything else in their place, and the next refresh tries again.
    }
    // Before unlocking, or a `read` could take it that nobody else has written.
    state ? self.followed->take_back(std::move(*state)) : self.followed->lose_track();
    stop_writing();
}

}  // namespace tenure::detail
