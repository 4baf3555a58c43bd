#pragma once

#include <memory>
#include <optional>
#include <tenure/core/compiler.hpp>
#include <tenure/cursor.hpp>

namespace tenure {

namespace detail {
struct track;
}

/// Follows one value of a `dynamic_file` wherever it goes, as a reference in a scripting language does: through shifts,
/// transfers, rollbacks, undo and refresh. Derive from it to hear when the value leaves the file, and when it is back.
/// Making, using and destroying one count as edits where threads are concerned. It may outlive the file.
class TENURE_API tracker {
public:
    /// Chooses among the trackers of one value.
    using filter = bool (*)(const tracker& candidate);

    explicit tracker(const cursor& value);
    /// Of the target of a shared or weak that has one.
    explicit tracker(const view& pointer);
    tracker(const tracker&) = delete;
    tracker& operator=(const tracker&) = delete;
    virtual ~tracker();

    /// None while the value is outside the file. Throws `errc::closed`.
    [[nodiscard]] std::optional<cursor> place() const;
    /// Whether the value may yet come back, or has not left.
    [[nodiscard]] bool is_traceable() const noexcept;
    /// Whether the value is the target of a shared, or was when it left.
    [[nodiscard]] bool is_shared_target() const noexcept;

    /// One that follows this value and `suits`, or null.
    [[nodiscard]] static tracker* find(const cursor& value, filter suits);
    /// The same for the target of a shared or weak, or within `on_leave` for any value that leaves.
    [[nodiscard]] static tracker* find(const view& value, filter suits);

protected:
    // These two run in the middle of a call that changes the file. They may make trackers, but must destroy none, and
    // an edit throws `errc::in_transaction`.

    /// The value was erased or replaced, alone or as part of another. `last` can be read until this returns, and there
    /// a weak still gives a target that leaves with it. `by_refresh` if another writer did it.
    virtual void on_leave(const view& last, bool by_refresh) noexcept;
    /// A rollback, an undo or a redo has put it back. After a refresh, what is there may be another value: compare.
    virtual void on_return() noexcept;

private:
    friend class cursor;
    void start(const detail::place& where);

    const detail::runtime_type* type_;
    detail::place origin_;  ///< Any place in its file.
    std::unique_ptr<detail::track> track_;
};

}  // namespace tenure
