#pragma once

#include <atomic>
#include <chrono>
#include <exception>
#include <mutex>
#include <optional>
#include <tenure/core/error.hpp>

#include "core/shared_work.hpp"
#include "io/background.hpp"
#include "log/extent_pool.hpp"

namespace tenure::detail {

/// Makes commits durable and says so in the header, in rounds: sync the log, replace one copy of the header and then
/// the other, free what neither leads to any more. After a failed write or sync it refuses all work.
///
/// One copy of the header is open for writing, while the other is whole on the disk. They change places at the first
/// sync after the open one was written, so no power cut can tear both.
class syncer {
public:
    /// Unless it `may_delay_commits`, only a round during which there was none shrinks the file.
    syncer(disk_file& disk, extent_pool& pool, const found_header& head, const commit_end& committed,
           bool may_delay_commits);
    /// A round that is running uses `job_`, so it must end before that begins to.
    ~syncer() {
        if (job_) job_->cancel();
    }

    /// From now on a round runs in the background whenever one is requested, and within `interval` of each commit.
    void start_background(std::chrono::milliseconds interval);
    /// In place of that: does its next step. False if there is none.
    bool background_step() noexcept;

    void note_commit(const log_cursor& end) noexcept {
        if (is_encrypted_) [[unlikely]] {
            const std::lock_guard lock(tag_mutex_);
            tagged_commit_ = end.as_commit_end();
        }
        committed_.store(end.position, std::memory_order_release);
        if (is_resting_.load(std::memory_order_relaxed)) [[unlikely]] {
            end_rest();
        }
    }
    [[nodiscard]] std::uint64_t committed_position() const noexcept {
        return committed_.load(std::memory_order_acquire);
    }
    /// The same with its tag, or a later one.
    [[nodiscard]] commit_end last_commit() const noexcept;
    /// A round may cut the file down to this.
    void keep_file_bytes(std::uint64_t bytes) noexcept { keep_bytes_.store(bytes, std::memory_order_relaxed); }

    /// Asks for a round, and returns at once.
    void request() noexcept;
    /// Waits for the round that is under way, or else runs one.
    void await_round();
    /// Runs a whole round on this thread. Unless `to_free_space`, headers that are up to date are left alone.
    void run_round(bool to_free_space);
    /// Runs one unless `settled_position` has reached the last commit, and nothing is to be freed.
    void settle();
    /// Says in both headers that the log may name segments, unless they do.
    void announce_segments();
    /// Puts the file's key, wrapped anew, into both headers. If that throws, they may yet get it.
    void replace_file_key(const wrapped_key& wrapped);
    /// Both headers are past it. It is 0 until a round has ended.
    [[nodiscard]] std::uint64_t settled_position() const noexcept { return settled_position_; }
    /// Makes what was written durable, and leaves the headers to the next round.
    void sync_log();
    /// Makes a commit durable, notes it, and says so in one header, which the next sync takes along.
    /// It throws only if the commit may not be durable.
    void sync_commit(const log_cursor& end);
    /// As `run_round(false)`, and as `sync_commit` for a commit that is noted already. Calls that wait together share
    /// their syncs.
    void share_round();
    void share_sync(std::uint64_t end_position);

    /// Call while handling the exception of a failed write or sync.
    void note_failure() noexcept;
    void require_sound() const {
        if (failed_.load(std::memory_order_acquire)) [[unlikely]] {
            throw_failure();
        }
    }
    [[nodiscard]] std::uint64_t written_bytes() const noexcept { return written_bytes_; }

private:
    enum class phase { begin, sync_log, write_first, sync_first, write_second, sync_second, release };

    [[noreturn]] void throw_failure() const;
    [[nodiscard]] bool outdated() const noexcept;
    template <class Amend>
    void amend_headers(Amend amend);
    void finish_round();
    void step();
    void do_phase();
    void run_in_background() noexcept;
    void end_rest() noexcept;

    // These need `sync_mutex_`.
    void sync_and_vouch(const commit_end& end);
    void sync_file();
    void rewrite_found_copy();
    void replace_open_copy(extent_start start, const commit_end& synced);
    void write_open_copy();

    disk_file& disk_;
    extent_pool& pool_;
    const bool may_delay_commits_;
    const bool is_encrypted_;
    std::atomic<std::uint64_t> committed_;
    mutable std::mutex tag_mutex_;
    commit_end tagged_commit_;
    std::atomic<std::uint64_t> keep_bytes_{max_position};
    std::atomic<std::uint64_t> written_bytes_{0};
    std::atomic<bool> failed_{false};

    std::mutex round_mutex_;
    phase phase_ = phase::begin;
    extent_start round_start_;  ///< What the latest round puts into both headers.
    commit_end round_end_;      ///< Likewise.
    bool copies_agree_;
    bool has_announced_segments_;
    std::atomic<std::uint64_t> settled_position_{0};

    /// The system reports a lost write to one sync only, so two must never overlap.
    std::mutex sync_mutex_;
    bool name_synced_ = false;
    header newest_;
    std::size_t open_copy_;  ///< At first the one that opening went by.
    bool open_copy_written_ = false;
    bool found_copy_rewritten_ = false;

    shared_work shared_rounds_, shared_syncs_;
    std::atomic<std::uint64_t> round_calls_{0}, rounds_ended_{0};

    mutable std::mutex failure_mutex_;
    std::exception_ptr failure_;
    const error unexplained_failure_{errc::io, disk_.name(), "a write or sync failed; nothing more can be written"};

    // Whole words, since on RISC-V, GCC 12 needs a library to exchange a byte.
    std::atomic<unsigned> requested_{false};
    std::atomic<unsigned> is_resting_{false};  ///< Whether the next commit must schedule the job.
    std::chrono::milliseconds interval_{};
    std::optional<background_job> job_;
};

}  // namespace tenure::detail
