#pragma once

#include "edit/cell.hpp"

namespace tenure::detail {

/// Keeps track of the cells of one file's detached values. A value is *dropped* once no `detached` refers to it, and
/// then waits to be freed in the file. A cell in either list has one reference for that.
class custody {
public:
    /// A `detached` now refers to the cell.
    void hold(cell& value, anchor* file) noexcept {
        value.file = file;
        value.held = true;
        keep(value, held_);
    }
    /// Its `detached` is gone.
    void let_go(cell& value) noexcept {
        value.held = false;
        is_dropped(value) ? keep(value, dropped_) : forget(value);
    }
    /// After a rollback or an undo, which may have refilled a cell that nobody holds.
    void reconsider(cell& value) noexcept {
        if (is_dropped(value)) keep(value, dropped_);
    }

    /// Makes each `detached` count as empty. Its value is still to be freed.
    void end_held() noexcept {
        for (ring* link = held_.next; link != &held_; link = link->next) static_cast<cell&>(*link).has_ended = true;
    }

    [[nodiscard]] bool has_dropped() const noexcept { return !dropped_.alone(); }
    /// `free(cell)` must keep a reference to the cell.
    template <class Free>
    void free_dropped(Free free) {
        while (has_dropped()) {
            cell& value = first(dropped_);
            if (is_dropped(value)) free(value);
            forget(value);
        }
    }
    /// Each value that is allocated in the file although the root does not reach it.
    template <class Visit>
    void each_live(Visit visit) {
        for (ring* list : {&held_, &dropped_}) {
            for (ring* link = list->next; link != list; link = link->next) {
                cell& value = static_cast<cell&>(*link);
                if (value.filled && value.live) visit(value);
            }
        }
    }

    /// The file is closing. A held cell is left to its `detached`: empty if its type's tables end with the file.
    void clear() noexcept {
        while (!held_.alone()) {
            cell& value = first(held_);
            if (value.type().native.context != nullptr) value.destroy_values();
            value.file = nullptr;
            value.unlink();
        }
        while (has_dropped()) forget(first(dropped_));
    }

private:
    static cell& first(ring& list) noexcept { return static_cast<cell&>(*list.next); }
    static bool is_dropped(const cell& value) noexcept { return value.filled && value.live && !value.held; }
    static void keep(cell& value, ring& list) noexcept {
        if (value.alone()) value.retain();
        value.move_to_end_of(list);
    }
    static void forget(cell& value) noexcept {
        value.unlink();
        value.release();
    }

    ring held_, dropped_;
};

}  // namespace tenure::detail
