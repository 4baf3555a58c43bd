#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <tenure/core/hold.hpp>

#include "edit/folder.hpp"
#include "edit/history.hpp"
#include "engine/anchor.hpp"
#include "engine/following.hpp"
#include "engine/locks.hpp"
#include "engine/observers.hpp"
#include "engine/own_types.hpp"
#include "engine/store.hpp"

namespace tenure::detail {

/// What opening has to write, as for `store::start`.
struct first_commit {
    std::vector<allocation_id> rewritten{}, obsolete{};
    std::uint64_t leaks = 0;  ///< For `recovery`.
    bool is_deferred = false, needs_backup = false;

    // For an engine that follows.
    std::optional<image> unowned{};  ///< What loading left, if the heap has the file's own allocations.
    std::vector<expired_slot> expired{};
    std::function<image(image)> convert{};
};

/// One open file, under guards and cursors alike. It decides when a transaction may begin, and takes each commit from
/// the editor to the store, the history and the observers. Once it is closed, calls throw `errc::closed`.
class engine {
public:
    /// Marks a call during which the heap may be half changed. A signal handler that calls `exit` runs a global
    /// file's destructor in the middle of such a call.
    class call {
    public:
        explicit call(engine& file) noexcept
            : calls_(file.calls_), before_(calls_.load(std::memory_order_relaxed)), quarantined_(file.heap_.sink()) {
            calls_.store(before_ + 1, std::memory_order_relaxed);
            std::atomic_signal_fence(std::memory_order_seq_cst);
        }
        ~call() {
            std::atomic_signal_fence(std::memory_order_seq_cst);
            calls_.store(before_, std::memory_order_relaxed);
        }

    private:
        std::atomic<unsigned>& calls_;
        unsigned before_;
        sink_scope quarantined_;
    };

    /// The only way to the editor: a savepoint, or a transaction if none is open. It rolls back unless it is committed.
    class scope {
    public:
        explicit scope(engine& file) : call_(file), file_(file), depth_(file.open_savepoint(false)) {}
        ~scope() {
            if (open_) file_.roll_back_to(depth_);
        }

        editor* operator->() const noexcept { return &file_.editor_; }
        void commit() {
            open_ = false;
            file_.commit_savepoint();
        }

    private:
        call call_;
        engine& file_;
        std::size_t depth_;
        bool open_ = true;
    };

    /// While it lives, a commit also writes a deferred upgrade; or, given a `destination`, goes to a new file there,
    /// which then is this engine's.
    class saving {
    public:
        saving(engine& file, const std::filesystem::path* destination);
        ~saving() { file_.store_.end_saving(); }

    private:
        engine& file_;
    };

    /// `log` is null for a scratch file. `types` also keeps alive whatever tables the values need.
    engine(std::unique_ptr<journal> log, const options& settings, std::shared_ptr<const schema> types,
           const std::function<first_commit(heap&)>& fill);
    /// Without `close`, the file is left as after a crash.
    ~engine();

    /// Rolls back, frees detached values in the file, and syncs. The file is closed even if this throws.
    /// It does nothing if it interrupts another call.
    void close();
    [[nodiscard]] bool is_busy() const noexcept;
    /// Whether its owner's destructor must leave it as it is, since the program is exiting from within a call.
    [[nodiscard]] bool is_in_use() const noexcept;
    [[nodiscard]] bool is_open() const noexcept { return anchor_ != nullptr && !process_.inherited(); }
    void require_open() const {
        if (!is_open()) refuse_closed();
    }

    [[nodiscard]] const std::string& name() const noexcept { return heap_.name(); }
    [[nodiscard]] const heap& values() const noexcept { return heap_; }
    [[nodiscard]] const store& stored() const noexcept { return store_; }
    [[nodiscard]] const slot_type& own(const slot_type& given) const noexcept { return own_types_[given]; }

    [[nodiscard]] place place_of(allocation_id id, std::uint32_t index) const noexcept {
        return {anchor_, heap_.stamp_of(heap_.allocations()[id], index, 0), id, index, 0, 0, 0};
    }
    /// Null if the place is stale.
    [[nodiscard]] const entry* find(const place& where) const noexcept {
        const entry* host = heap_.allocations().find_live(where.id);
        return host != nullptr && heap_.stamp_of(*host, where.index, where.payload) == where.stamp
                   ? host
                   : find_renumbered(where);
    }
    /// Of a valid place.
    [[nodiscard]] site site_at(const place& where) const noexcept {
        site at = site_of(where);
        if (following_ && following_->copy.has_renumbered()) at.id = find(where)->elements->id;
        return at;
    }
    /// Throws `errc::stale_guard` or `errc::closed`.
    std::byte* resolve(const place& where) const {
        const entry* host = find(where);
        if (host == nullptr || process_.inherited()) [[unlikely]] {
            refuse_stale();
        }
        return heap_.allocations().element(*host, where.index) + where.native_offset;
    }

    /// `runs_function` if it is that of `transact`.
    [[nodiscard]] savepoint_id begin(bool runs_function = false, const step& described = {});
    void commit(std::uint64_t savepoint);
    void roll_back(std::uint64_t savepoint) noexcept;
    [[nodiscard]] bool in_transaction() const noexcept { return !editor_.savepoints().empty(); }

    /// Throws what an edit would.
    void require_editable() const;
    /// Around the function of a `modify`.
    void forbid_edits();
    void allow_edits() noexcept { forbids_edits_ = false; }

    /// Quick ways without a savepoint. The first two open one if they must; the others return false instead.
    void overwrite_scalar(const place& where, const void* value, std::uint32_t size_bytes);
    void splice_text(block*& handle, std::uint32_t offset_bytes, std::uint32_t removed_bytes,
                     std::span<const std::byte> inserted);
    bool replace_inline(const place& where, const slot_type& type, std::byte* old, const void* value);
    bool replace_text(block*& handle, block*& text);
    bool continue_append(block* elements, void* value) {
        const call appending(*this);
        return in_transaction() && !forbids_edits_ && editor_.continue_append(elements, value);
    }

    /// After an edit of a `disk_map` has been made: its commit is to be followed by a share of folding.
    void owe_folds(std::uint32_t count) noexcept { owed_folds_ += count; }

    /// The `detached` that held this cell is gone, so its value is freed: now, or when the running call ends.
    void drop(cell& value) noexcept;
    /// Frees a detached value now, unless a rollback or an undo may need it. Returns whether it did.
    bool give_up(cell& value) noexcept;

    void keep_history(const history_limits& limits, boundary within);
    void clear_history();
    [[nodiscard]] bool keeps_history() const noexcept { return history_.is_on(); }
    /// Throws `errc::closed`.
    [[nodiscard]] const history& steps() const;
    /// Whether a detached value of this file can go to this place without being cloned.
    [[nodiscard]] bool is_on_side_of(const cell& value, const place& where) const noexcept {
        return editor_.scope().is_whole_file() ||
               value.is_outside == (find(where) != nullptr && editor_.is_outside(site_at(where)));
    }
    bool take_step(history::direction way);
    void subscribe(std::shared_ptr<observer> added) { observers_.add(std::move(added)); }

    /// Null until a value is tracked.
    [[nodiscard]] tracks* tracked() const noexcept { return editor_.tracked(); }
    /// The first call says how to tell a track's client.
    tracks& start_tracking(void (*tell)(track& known, bool is_leaving, bool by_refresh));

    /// The caller is alone.
    bool refresh();
    /// Whether the observers are hearing of another writer's commits.
    [[nodiscard]] bool is_refreshing() const noexcept { return following_ && following_->is_refreshing; }
    /// Gives up the turn if another has asked for it and no `write` is running. The background does this.
    void offer_turn() noexcept;

    // These three are safe from any thread.
    [[nodiscard]] bool wait(std::chrono::nanoseconds timeout);
    void sync();
    void backup(const std::filesystem::path& target);

    void compact();
    void change_key(const key& new_key);
    [[nodiscard]] tenure::recovery recovery() const noexcept { return {leaks_, store_.discarded_bytes()}; }

private:
    friend class hold;

    engine(std::unique_ptr<journal>& log, const options& settings, std::shared_ptr<const schema>& types);

    /// Returns how many are around it.
    std::size_t open_savepoint(bool runs_function, const step& described = {});
    void commit_savepoint() { editor_.savepoints().size() == 1 ? commit_transaction({}) : editor_.close_savepoint(); }
    void commit_transaction(std::optional<history::direction> taken);
    void roll_back_to(std::size_t depth) noexcept;
    /// Opens a transaction, and does the edits of an undo or redo.
    void begin_step(history::direction way);
    void free_dropped() noexcept;
    [[nodiscard]] bool is_read_here() const noexcept;
    /// The journal, if an edit of this allocation would be a commit of its own of which nothing else needs to learn.
    [[nodiscard]] journal* direct_way(allocation_id id) noexcept;

    void notify(std::uint64_t first_stamp, std::span<const operation> done) noexcept;

    // In disk_maps.cpp.
    void fold_owed() noexcept;
    /// Leaves no `disk_map` with a change that is not folded.
    void repack_tables();
    template <class Fold>
    void commit_folds(Fold fold);

    // In following.cpp.
    void start_following(first_commit& first);
    void require_to_follow() const;
    [[nodiscard]] const entry* find_renumbered(const place& where) const noexcept;
    /// Runs an update of the mirror as a transaction. These two return whether any value changed.
    bool mirror_commits(const std::function<bool()>& update);
    bool reload();

    // In taking_turns.cpp.
    void start_watching_turns(const options& settings);
    void refresh_if_behind();
    void lock_with_turn();
    /// The caller is alone. False, with the lock given up, if the file has been replaced.
    bool begin_turn(const std::shared_ptr<disk_file>& locked);
    void note_turn() noexcept;
    void end_turn_if_wanted() noexcept;
    void end_turn_if_replaced() noexcept;

    void stop_watching_turns() noexcept;
    void release_memory() noexcept;
    void require_idle(std::string_view action) const;
    [[noreturn]] void refuse_closed() const;
    [[noreturn]] void refuse_stale() const;

    std::shared_ptr<const schema> types_;
    process_mark process_;
    anchor* anchor_ = nullptr;
    heap heap_;
    editor editor_;
    folder folder_;
    history history_{editor_, heap_.allocations()};
    store store_;
    observers observers_;
    own_types own_types_;
    std::uint64_t leaks_ = 0;
    std::atomic<unsigned> calls_ = 0;
    bool freeing_dropped_ = false;
    bool forbids_edits_ = false;
    std::uint64_t owed_folds_ = 0;

    std::unique_ptr<following> following_;
    options turn_settings_;
    bool is_in_turn_ = false;  ///< Whether the thread that is alone may edit a file that takes turns.
    parents_own<file_locks> locks_;
};

}  // namespace tenure::detail
