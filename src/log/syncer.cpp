#include "log/syncer.hpp"

#include <algorithm>
#include <string>
#include <system_error>
#include <tenure/core/error.hpp>
#include <utility>

namespace tenure::detail {

syncer::syncer(disk_file& disk, extent_pool& pool, const found_header& head, const commit_end& committed,
               bool may_delay_commits)
    : disk_(disk),
      pool_(pool),
      may_delay_commits_(may_delay_commits),
      is_encrypted_(head.newest.is_encrypted),
      committed_(committed.position),
      tagged_commit_(committed),
      round_start_(head.newest.start),
      round_end_{head.newest.synced_position, head.newest.synced_tag},
      copies_agree_(head.copies_agree),
      has_announced_segments_(head.copies_agree && head.newest.has_segments),
      newest_(head.newest),
      open_copy_(head.copy) {}

void syncer::start_background(std::chrono::milliseconds interval) {
    using namespace std::chrono_literals;
    interval_ = std::clamp<decltype(interval)>(interval, 1ms, 24h);
    try {
        job_.emplace([this] { run_in_background(); }).schedule(interval_);
    } catch (const std::system_error& failure) {
        throw error(errc::io, disk_.name(), std::string("cannot start the thread that syncs: ") + failure.what());
    }
}

void syncer::end_rest() noexcept {
    is_resting_.store(false, std::memory_order_relaxed);
    job_->schedule(interval_);
}

// Waking by the clock spares each commit the system call that would wake us. Only an idle file leaves the timetable.
void syncer::run_in_background() noexcept {
    const std::lock_guard round(round_mutex_);
    if (failed_) return;
    if (!requested_.exchange(false) && phase_ == phase::begin && !outdated()) {
        // A commit that is being noted may miss this, so there is one more look.
        if (!is_resting_.exchange(true)) job_->schedule(interval_);
        return;
    }
    job_->schedule(interval_);
    try {
        step();
        finish_round();
    } catch (...) {
        // The next commit, sync or close reports the failure. A header that found no room is tried after the interval.
    }
}

bool syncer::background_step() noexcept {
    const std::lock_guard round(round_mutex_);
    if (failed_ || (phase_ == phase::begin && !(requested_.exchange(false) || outdated()))) return false;
    try {
        step();
        return true;
    } catch (...) {
        requested_ = false;
        return false;
    }
}

void syncer::request() noexcept {
    if (!requested_.exchange(true) && job_) job_->schedule({});
}

void syncer::await_round() {
    const std::uint64_t ended = rounds_ended_;
    if (const std::lock_guard round(round_mutex_); rounds_ended_ != ended) return require_sound();
    run_round(true);
}

void syncer::share_round() {
    shared_rounds_.await(
        ++round_calls_, [this] { return round_calls_.load(); }, [this](std::uint64_t /*calls*/) { run_round(false); });
}

void syncer::share_sync(std::uint64_t end_position) {
    shared_syncs_.await(
        end_position, [this] { return committed_position(); },
        [this](std::uint64_t /*covered*/) {
            const std::lock_guard lock(sync_mutex_);
            sync_and_vouch(last_commit());
        });
}

void syncer::run_round(bool to_free_space) {
    const std::lock_guard round(round_mutex_);
    finish_round();
    if (!outdated() && !(to_free_space && pool_.releasable_bytes() != 0)) return sync_log();
    step();
    finish_round();
}

void syncer::settle() {
    const std::lock_guard round(round_mutex_);
    finish_round();
    if (settled_position_ == committed_position() && !outdated() && !pool_.is_holding()) return;
    step();
    finish_round();
}

template <class Amend>
void syncer::amend_headers(Amend amend) {
    const std::lock_guard round(round_mutex_);
    finish_round();
    // This step writes the header as it was found.
    step();
    {
        const std::lock_guard lock(sync_mutex_);
        amend(newest_);
    }
    finish_round();
}

void syncer::announce_segments() {
    if (has_announced_segments_) return;
    amend_headers([](header& fields) { fields.has_segments = true; });
    has_announced_segments_ = true;
}

void syncer::replace_file_key(const wrapped_key& wrapped) {
    amend_headers([&](header& fields) { fields.file_key = wrapped; });
}

commit_end syncer::last_commit() const noexcept {
    if (!is_encrypted_) return {committed_position()};
    const std::lock_guard lock(tag_mutex_);
    return tagged_commit_;
}

bool syncer::outdated() const noexcept {
    return !copies_agree_ || round_end_.position != committed_position() || round_start_ != pool_.start();
}

void syncer::finish_round() {
    while (phase_ != phase::begin) step();
}

void syncer::step() {
    require_sound();
    try {
        do_phase();
    } catch (const error& failure) {
        // Where overwriting takes new blocks, a header may find no room. The other copy is sound, so it can be retried.
        if (failure.code() == errc::disk_full) throw;
        note_failure();
        throw_failure();
    } catch (...) {
        note_failure();
        throw_failure();
    }
    phase_ = phase_ == phase::release ? phase::begin : static_cast<phase>(static_cast<int>(phase_) + 1);
}

void syncer::do_phase() {
    std::unique_lock lock(sync_mutex_);
    switch (phase_) {
        case phase::begin:
            rewrite_found_copy();
            // In this order, so that the commits which restated what lay before the start are among the synced.
            round_start_ = pool_.start();
            round_end_ = last_commit();
            return;
        // Without this, a power cut could leave a header that vouches for frames which never arrived.
        case phase::sync_log: return sync_file();
        case phase::write_first: return replace_open_copy(round_start_, round_end_);
        // Without this, the same copy would be written again, and the other go on leading into space that is reused.
        case phase::sync_first: return sync_file();
        case phase::write_second: return write_open_copy();
        // Without this, damage to the first copy could bring back a header that leads into reused space.
        case phase::sync_second: return sync_file();
        case phase::release:
            lock.unlock();
            copies_agree_ = true;
            settled_position_ = round_end_.position;
            ++rounds_ended_;
            pool_.release_before(round_start_.position);
            // A store to a new page of the mapping waits for a truncation, and that may wait for the disk.
            if (!may_delay_commits_ && round_end_.position != committed_position()) return;
            return pool_.trim(keep_bytes_.load(std::memory_order_relaxed));
    }
}

void syncer::sync_log() {
    const std::lock_guard lock(sync_mutex_);
    sync_file();
}

void syncer::sync_commit(const log_cursor& end) {
    const std::lock_guard lock(sync_mutex_);
    sync_and_vouch(end.as_commit_end());
    note_commit(end);
}

void syncer::sync_and_vouch(const commit_end& end) {
    // The commit does not depend on a header. One that finds no room waits, and the next call reports other failures.
    const auto attempt = [this](auto&& write) {
        try {
            write();
        } catch (const error& failure) {
            if (failure.code() != errc::disk_full) note_failure();
        } catch (...) {
            note_failure();
        }
    };
    require_sound();
    attempt([this] { rewrite_found_copy(); });
    sync_file();
    // Without this, damage to the commits since the last round would pass for a torn tail.
    if (found_copy_rewritten_) attempt([&] { replace_open_copy(newest_.start, end); });
}

void syncer::sync_file() {
    require_sound();
    try {
        disk_.sync();
        // Whoever created or renamed the file may not have lived to do this.
        if (!std::exchange(name_synced_, true)) disk_.sync_name();
    } catch (...) {
        note_failure();
        throw_failure();
    }
    if (std::exchange(open_copy_written_, false)) open_copy_ = 1 - open_copy_;
}

/// An earlier writer's failed sync may have left the copy that we are about to rely on in the cache alone.
void syncer::rewrite_found_copy() {
    if (!found_copy_rewritten_) write_open_copy();
    found_copy_rewritten_ = true;
}

void syncer::replace_open_copy(extent_start start, const commit_end& synced) {
    ++newest_.generation;
    newest_.start = start;
    // A commit may have been synced since the round began.
    if (synced.position > newest_.synced_position) newest_.set_synced(synced);
    write_open_copy();
}

void syncer::write_open_copy() {
    require_sound();
    // A write that fails may leave the copy torn, and then it must stay the open one.
    open_copy_written_ = false;
    write_header(disk_, open_copy_, newest_);
    open_copy_written_ = true;
    written_bytes_ += newest_.size_bytes();
}

void syncer::note_failure() noexcept {
    const std::lock_guard lock(failure_mutex_);
    if (!failure_) failure_ = std::current_exception();
    failed_ = true;
}

void syncer::throw_failure() const {
    const std::lock_guard lock(failure_mutex_);
    // A lack of memory must not take the place of `errc::io`, since only that says that the commit may yet show.
    std::optional<error> told;
    try {
        try {
            std::rethrow_exception(failure_);
        } catch (const error& first) {
            told.emplace(errc::io, disk_.name(), std::string(first.cause()) + "; nothing more can be written");
        }
    } catch (const std::exception&) {
        told.emplace(unexplained_failure_);
    }
    throw error(*told);
}

}  // namespace tenure::detail
