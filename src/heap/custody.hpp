#pragma once

#include "heap/cell.hpp"

namespace tenure::detail {

/// Keeps track of the cells of one file's detached values. A cell in any of its lists has one reference for that.
class custody {
public:
    /// A `detached` now refers to the cell.
    void hold(cell& value, heap& file) noexcept {
        value.file = &file;
        value.held = true;
        keep(value, held_);
    }
    /// Its `detached` is gone.
    void let_go(cell& value) noexcept {
        value.held = false;
        if (is_orphan(value)) return value.move_to_end_of(orphans_);
        forget(value);
    }
    /// After a rollback or an undo, which may have refilled a cell that nobody holds.
    void reconsider(cell& value) noexcept {
        if (is_orphan(value)) keep(value, orphans_);
    }

    /// Values that wait to be freed in the file, since nothing else can reach them.
    [[nodiscard]] bool has_orphans() const noexcept { return !orphans_.alone(); }
    /// `free(cell)` must keep a reference to the cell.
    template <class Free>
    void free_orphans(Free free) {
        while (has_orphans()) {
            cell& value = first(orphans_);
            if (is_orphan(value)) free(value);
            forget(value);
        }
    }
    /// Each value that is allocated in the file although the root does not reach it.
    template <class Visit>
    void each_live(Visit visit) {
        for (ring* list : {&held_, &orphans_}) {
            for (ring* link = list->next; link != list; link = link->next) {
                cell& value = static_cast<cell&>(*link);
                if (value.filled && value.live) visit(value);
            }
        }
    }

    /// Keeps a dropped value in memory for the steps of history up to `serial`, which may have edited inside it.
    void bury(cell& value, std::uint64_t serial) noexcept {
        value.since = serial;
        keep(value, buried_);
    }
    void expire_before(std::uint64_t serial) noexcept {
        while (!buried_.alone() && first(buried_).since < serial) forget(first(buried_));
    }

    /// The file is closing: held cells are left to their handles.
    void clear() noexcept {
        while (!held_.alone()) {
            first(held_).file = nullptr;
            first(held_).unlink();
        }
        while (has_orphans()) forget(first(orphans_));
        expire_before(UINT64_MAX);
    }

private:
    static cell& first(ring& list) noexcept { return static_cast<cell&>(*list.next); }
    static bool is_orphan(const cell& value) noexcept { return value.filled && value.live && !value.held; }
    static void keep(cell& value, ring& list) noexcept {
        if (value.alone()) value.retain();
        value.move_to_end_of(list);
    }
    static void forget(cell& value) noexcept {
        value.unlink();
        value.release();
    }

    ring held_, orphans_, buried_;
};

}  // namespace tenure::detail
