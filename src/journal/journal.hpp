#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <tenure/core/cipher.hpp>
#include <tenure/core/options.hpp>
#include <tenure/core/reports.hpp>

#include "core/gate.hpp"
#include "io/disk.hpp"
#include "io/fork.hpp"
#include "journal/change_set.hpp"
#include "journal/follower.hpp"
#include "memory/image.hpp"

namespace tenure::detail {

class syncer;

/// Keeps a journal's writer from ending, so that a thread can wait for a sync without holding anything else.
class sync_ticket {
public:
    sync_ticket() = default;
    sync_ticket(gate& writer_in_use, syncer& syncing) noexcept;
    sync_ticket(const sync_ticket&) = delete;
    sync_ticket& operator=(const sync_ticket&) = delete;
    ~sync_ticket();

    /// Returns once all that was committed before the ticket is on the disk. Throws `errc::io`.
    void await() const;

private:
    gate* writer_in_use_ = nullptr;
    syncer* syncer_ = nullptr;
    std::uint64_t position_ = 0;
};

/// A file as numbered allocations of bytes that change in atomic commits. It knows nothing of types.
/// One thread calls it at a time, except where a function says otherwise.
class journal {
public:
    /// Takes the writer's lock (unless `read_only`) and replays the log into `state`. It changes no byte of an
    /// existing file, so the caller may still refuse what it finds. A read-only journal keeps nothing open, unless it
    /// has segments or `follows`. One that takes turns follows too, and has no lock yet.
    static std::unique_ptr<journal> open(const std::filesystem::path& path, const options& settings, image& state,
                                         bool follows = false);
    static std::unique_ptr<journal> in_memory(const options& settings);

    /// Without `close`, this writes nothing more: the file is left as after a crash.
    ~journal();
    journal(const journal&) = delete;
    journal& operator=(const journal&) = delete;

    /// Accepts the file and readies it for commits. `source` outlives the journal, and from the end of the first
    /// commit on it holds exactly the file's allocations. Nothing is cleaned before then. Twice is harmless.
    void start_writing(const contents& source);

    /// All or nothing. A share of cleaning follows, which never fails the commit.
    void commit(const change_set& changes) {
        commit_ahead(changes);
        clean();
    }
    /// Its two halves. Until `clean`, the source may lack the edits of the commit.
    void commit_ahead(const change_set& changes);
    void clean() noexcept;
    /// A hint that a commit will soon resize or free this allocation.
    void prefetch(allocation_id id) const noexcept;
    /// Safe from any thread, also against `close`.
    void sync();
    /// While this is set, a commit under `durability::power` leaves its sync to a `ticket`. Returns how it was.
    bool defer_syncs(bool defers) noexcept { return std::exchange(defers_syncs_, defers); }
    /// One that waits for nothing, unless this is a writer under `durability::power`.
    [[nodiscard]] sync_ticket ticket();
    /// Takes each segment that a commit or `compact` copies into the file or within it, at once. `source` is to name
    /// that copy from then on.
    void on_placed(std::function<void(named_segment&)> take) noexcept { take_placed_ = std::move(take); }
    /// Whether the disk is full, and commits have drawn on the reserve.
    [[nodiscard]] bool is_short_of_space() const noexcept;
    /// Only while `source` holds nothing uncommitted.
    void compact();
    /// Wraps the file's key anew. Throws `errc::wrong_key` for a file in the clear.
    void change_key(const key& new_key);
    /// Writes the committed state to a new file that replaces `target` atomically. It reads the log and never
    /// `source`, so it is safe from any thread and holds none up.
    void backup(const std::filesystem::path& target);
    /// The same from memory, for a read-only journal, which no longer has its file.
    void backup(const std::filesystem::path& target, std::span<const allocation_id> ids, const contents& source) const;
    /// Writes a backup as the second form does, and returns its journal, which has not yet started writing. It has
    /// this one's key, whatever `settings` say.
    [[nodiscard]] std::unique_ptr<journal> continue_in(const std::filesystem::path& target, const options& settings,
                                                       std::span<const allocation_id> ids,
                                                       const contents& source) const;
    /// Of a read-only journal. Throws `errc::corrupt` if a segment shares bytes with another, or with the log.
    void require_separate_segments() const;
    /// Whether the path leads to this file.
    [[nodiscard]] bool is_at(const std::filesystem::path& path) const;

    /// Whether `source` holds exactly the file's allocations.
    enum class source_is : bool { exact, ahead };
    /// Syncs and unlocks, and with an exact source gives space back if much is garbage. The file is let go of even if
    /// this throws.
    void close(source_is state = source_is::exact);

    /// Null unless it follows or takes turns.
    [[nodiscard]] follower* following() const noexcept;

    // A turn runs from `begin_turn` and `start_writing` to `end_turn`.
    /// Waits for the writer's lock, and returns the file on which it has it. Safe beside all but another such call.
    [[nodiscard]] std::shared_ptr<disk_file> await_lock(std::chrono::steady_clock::time_point deadline);
    /// Once all of the log is read. False if the follower is lost, or follows another file than `locked`.
    [[nodiscard]] bool begin_turn(const std::shared_ptr<disk_file>& locked);
    /// Syncs and unlocks. If a sync that `matters` fails, there is no further turn. It never reads `source`.
    void end_turn(bool matters = true) noexcept;
    [[nodiscard]] bool has_turn() const noexcept;
    /// During a turn. Safe from any thread.
    [[nodiscard]] bool is_turn_wanted() const noexcept;

    /// Throws `errc::read_only`, `errc::closed` or, after a failed write or sync, `errc::io`.
    void require_writable() const;
    /// Whether this process is a fork of the one that opened the file. Cheap enough for every use of a guard.
    [[nodiscard]] bool inherited() const noexcept { return process_.inherited(); }

    /// The file's name for messages.
    [[nodiscard]] const std::string& name() const noexcept;
    [[nodiscard]] tenure::stats stats() const;
    [[nodiscard]] std::uint64_t discarded_bytes() const noexcept;

private:
    struct parts;
    journal(const options& settings, std::shared_ptr<const key_source> key);
    /// Replays a file that is open.
    void read(std::unique_ptr<disk_file> disk, image* state);
    void require_open() const;
    void stop_writing() noexcept;
    void hand_on_placed() noexcept;

    process_mark process_;
    bool defers_syncs_ = false;
    std::function<void(named_segment&)> take_placed_;
    std::unique_ptr<parts> parts_;
};

/// When a wait of so long ends. It takes any duration.
std::chrono::steady_clock::time_point deadline_after(std::chrono::nanoseconds timeout) noexcept;
/// When a writer with these options, that asks now, stops waiting for the lock.
std::chrono::steady_clock::time_point lock_deadline(const options& settings) noexcept;

/// Writes these allocations as a new, compact, closed file that replaces `target` atomically.
/// Throws `errc::locked` if `target` has a writer, or is the `original` that they come from.
void write_file(const std::filesystem::path& target, const options& settings, std::span<const allocation_id> ids,
                const contents& source, const file_identity& original = {});

}  // namespace tenure::detail
