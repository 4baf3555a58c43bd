#pragma once

#include <memory>
#include <optional>
#include <tenure/dynamic_file.hpp>

#include "scratch.hpp"
#include "thread_lock.hpp"
#include "types.hpp"

namespace tenure::python {

struct proxy;

inline imported task_id("tenure._sections", "task_id");

/// One open file, as all of its proxies share it.
struct store {
    /// A transaction of the file, and for a value from the disk one of the scratch file too.
    struct open_transaction {
        std::uint64_t serial;
        std::size_t task;  ///< The `id` of the asyncio task that it belongs to, or 0.
        transaction in_file;
        std::optional<transaction> in_scratch{};
    };

    explicit store(std::unique_ptr<dynamic_file> opened, const options& settings) noexcept;
    store(const store&) = delete;
    store& operator=(const store&) = delete;
    ~store();

    [[nodiscard]] const type_table& types() const;
    [[nodiscard]] dynamic_file& scratch_file() { return scratch.file(types().types); }
    /// Destroys what needs the file's lock for that: now if it can, or else once the running call ends.
    void bury(std::shared_ptr<void> remains) noexcept;
    /// Within a `catch`, in a call back from the library. An interrupt is raised again once that call has returned.
    void note_failure() noexcept;

    template <class Visit>
    void each_reference(Visit visit) const {
        visit(table);
        visit(listener);
    }
    void break_cycles() noexcept { listener = {}; }

    std::unique_ptr<dynamic_file> file;
    const bool takes_turns, is_read_only, syncs_each_commit;
    ref table;  ///< A `type_table`, once it is bound.
    scratch_space scratch;

    thread_lock lock;
    // Python code can run in the middle of a call: a finalizer, a signal's handler or a callback.
    bool is_editing = false;  ///< The library is changing values, so nothing may be read.
    unsigned readers = 0;     ///< Views are in use, so nothing may be changed.

    std::unique_ptr<write_lock> turn;  ///< During the outermost transaction, if that needs one.
    std::vector<open_transaction> transactions;
    std::uint64_t last_serial = 0;
    /// The transactions from this serial on are rolled back as soon as no call is in the way.
    std::uint64_t abandoned = UINT64_MAX;

    ref listener;
    subscription listening;
    const changes* commit = nullptr;  ///< While the listener runs.

    proxy* newest = nullptr;  ///< If it has no seat yet.
    std::uint64_t outside_edits = 0;
    std::vector<ref> unsettled;  ///< Proxies outside the file whose value may be in it again.
    std::vector<std::shared_ptr<void>> graveyard;
    ref interruption;
};

/// One call's use of a store, under its lock. Two threads that copy between two files may each wait for the other. Then
/// one of them reads without the lock, whose owner stands still.
class access {
public:
    explicit access(store& of);
    access(const access&) = delete;
    access& operator=(const access&) = delete;
    ~access() { unlock(); }

    /// Runs `function`, which may hold views while Python code runs.
    template <class Function>
    auto read(Function function) const {
        const counted reading(file_.readers);
        return function();
    }

    /// Runs `function`, which may change values but runs no Python code, and then settles the proxies.
    template <class Function>
    void change(Function function, bool rolls_back = false) {
        begin_change();
        try {
            function();
        } catch (...) {
            end_change(true);
            raise_interruption();
            throw;
        }
        end_change(rolls_back);
        raise_interruption();
    }
    /// The same for a call that may take long, while other threads run.
    template <class Function>
    void change_at_length(Function function) {
        change([&] {
            const without_gil waiting;
            function();
        });
    }

    /// Says that the changes go through this proxy, so that they cannot move its own value.
    void edit_through(const proxy& target) noexcept { target_ = &target; }
    /// Throws unless the call has the lock.
    void require_lock() const;
    /// The `id` of the asyncio task that is running, or 0. It runs Python code.
    [[nodiscard]] std::size_t running_task() const;
    /// Throws if another task has a transaction open. Returns the task of the open one, or 0.
    std::size_t require_task() const;
    /// Throws unless the caller may edit. Under `durability::power` and outside a transaction, leaves the sync to
    /// `finish`.
    void prepare_edit();
    void take_over(std::unique_ptr<write_lock> turn) noexcept { turn_ = std::move(turn); }
    /// Lets go of the lock, so that the commits of other threads share the sync which it then waits for.
    void finish();

private:
    struct counted {
        explicit counted(unsigned& count) noexcept : count_(++count) {}
        ~counted() { --count_; }
        unsigned& count_;
    };

    void begin_change() const;
    void end_change(bool after_rollback) const;
    void raise_interruption() const;
    void roll_back_abandoned() const noexcept;
    void unlock() noexcept;

    store& file_;
    bool has_lock_;
    const proxy* target_ = nullptr;
    std::unique_ptr<write_lock> turn_;
};

/// Most proxies are gone before anything could move their value, so the newest gets its seat only when it needs one.
void seat_newest(store& file);
/// Puts back into the file each proxy whose value is there again.
void settle(store& file, bool after_rollback);

}  // namespace tenure::python
