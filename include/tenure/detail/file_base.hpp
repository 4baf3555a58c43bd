#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <tenure/changes.hpp>
#include <tenure/core/compiler.hpp>
#include <tenure/core/error.hpp>
#include <tenure/core/hold.hpp>
#include <tenure/core/options.hpp>
#include <tenure/core/reports.hpp>
#include <tenure/core/step.hpp>
#include <tenure/migration.hpp>
#include <tenure/transaction.hpp>

namespace tenure::detail {

/// What a function returns, as a value that refers to nothing.
template <class Function, class Argument>
using result_by_value = std::decay_t<std::invoke_result_t<Function&, Argument>>;

/// What `file<T>` and `dynamic_file` have in common. Once it is closed or moved from, its members throw
/// `errc::closed`, except that a closed file still has its `stats` and `recovery`.
class TENURE_API file_base {
public:
    file_base(file_base&& other) noexcept;
    file_base& operator=(file_base&& other) noexcept;
    /// Closes, and never throws: call `close` to learn of a failure.
    ~file_base();

    /// Runs `function` as one transaction, or as a savepoint inside another, and returns what it returns.
    /// An exception rolls back memory and file, then propagates.
    template <class Function>
    decltype(auto) transact(Function&& function) {
        return run_in(begin_function({}), function);
    }
    template <class Function>
    decltype(auto) transact(const step& described, Function&& function) {
        return run_in(begin_function(described), function);
    }
    transaction begin();
    transaction begin(const step& described);

    /// Moves a follower, or a file that takes turns, to the newest commit. If any value changed, it calls `on_change`
    /// once and returns true. If it throws, the values are as they were. The only writer has nothing to move to.
    bool refresh();
    /// Returns whether the log has moved since the last refresh, as soon as it has. It takes no lock.
    template <class Count, class Period>
    bool wait(std::chrono::duration<Count, Period> timeout) const {
        return wait_seconds(std::chrono::duration<double>(timeout).count());
    }

    /// Makes all commits so far survive a power cut. Safe from any thread.
    void sync();
    /// Gives the space of what was overwritten or freed back to the file system. Refused inside a transaction.
    void compact();
    /// Frees the cycles of `shared` values that neither the root nor a `detached` reaches. Linear in the file.
    void collect();
    /// Writes the committed state to a new file, which replaces `target` atomically. Safe from any thread.
    void backup(const std::filesystem::path& target);
    /// From now on only `new_key` opens this encrypted file. If it throws `errc::io` or `errc::disk_full`, the old key
    /// or the new one does. The data keeps its encryption, so this revokes nothing: `rekey` does. Refused in a
    /// transaction.
    void change_key(const key& new_key);
    /// Rolls back an open transaction, syncs and unlocks. The file is closed even if this throws; twice is harmless.
    void close();

    [[nodiscard]] tenure::census census() const;
    [[nodiscard]] tenure::recovery recovery() const;
    [[nodiscard]] tenure::stats stats() const;

    /// Keeps up to so many transactions in memory for `undo`; none at first. These, `undo` and `redo` are refused in
    /// a transaction.
    void keep_history(std::size_t steps);
    void keep_history(const history_limits& limits);
    void clear_history();
    /// Each is a commit of its own, and returns whether there was a step to take.
    bool undo();
    bool redo();
    [[nodiscard]] bool can_undo() const;
    [[nodiscard]] bool can_redo() const;
    /// Empty without a step. They last until the history next changes.
    [[nodiscard]] std::string_view undo_label() const;
    [[nodiscard]] std::string_view redo_label() const;
    /// Names the committed state of the history's scope while the file is open. It is equal again after an undo or
    /// redo back to that state, and otherwise never.
    [[nodiscard]] std::uint64_t revision() const;
    /// The memory that the steps hold, as `history_limits::bytes` counts it.
    [[nodiscard]] std::size_t history_bytes() const;

    /// `callback` runs once after each commit, undo and redo that edited something. It may read the file, but an edit
    /// throws `errc::in_transaction`, and it must not destroy the file.
    subscription on_change(std::function<void(const changes&)> callback);

protected:
    explicit file_base(std::unique_ptr<engine> file) noexcept;

    /// Throws `errc::closed` if this was moved from.
    [[nodiscard]] engine& opened() const;
    [[nodiscard]] const void* root() const {
        if (root_ == nullptr) refuse_closed();
        return root_;
    }
    [[nodiscard]] place root_place();
    /// `write`, for a function without arguments that returns a value or nothing.
    template <class Function>
    std::invoke_result_t<Function&> write_by(const step& described, Function function) {
        hold alone(opened(), hold::of::writing);
        if constexpr (std::is_void_v<std::invoke_result_t<Function&>>) {
            run_in(begin_function(described), function);
            alone.finish();
        } else {
            auto result = run_in(begin_function(described), function);
            alone.finish();
            return result;
        }
    }
    /// Throws `errc::not_found` unless this shared target has an owner in the file.
    [[nodiscard]] place target_place(const block* target);
    void keep_history(const history_limits& limits, const place& scope, const slot_type& type);

private:
    friend struct opener;

    transaction begin_function(const step& described);
    bool wait_seconds(double timeout) const;
    [[noreturn]] void refuse_closed() const;

    std::unique_ptr<engine> engine_;
    const void* root_;
};

struct TENURE_API opener {
    /// Without a `path`, the file is in memory.
    static file_base open(const std::filesystem::path* path, const options& settings, const root_type& root,
                          std::span<const migration> migrations);
    static file_base follow(const std::filesystem::path& path, const options& settings, const root_type& root);
    static const migration_step& step_of(const migration& given) noexcept { return given.step_; }
};

}  // namespace tenure::detail

namespace tenure {

/// Who writes the file at this moment. It reads none of the file. Throws `errc::io` if that cannot be opened.
[[nodiscard]] TENURE_API writer_kind writer_of(const std::filesystem::path& path);

}  // namespace tenure
