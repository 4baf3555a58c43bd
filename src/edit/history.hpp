#pragma once

#include <deque>
#include <optional>
#include <string>
#include <tenure/core/step.hpp>
#include <vector>

#include "edit/editor.hpp"
#include "edit/repeats.hpp"

namespace tenure::detail {

/// The steps that can be undone and redone. Inverting a step gives the step that inverts it again, so the two stacks
/// are alike. A step keeps its serial number as it goes between them.
///
/// A step names allocations by id, so whatever a commit frees stays dormant until every step up to then is gone.
class history {
public:
    enum class direction : std::uint8_t { undo, redo };

    history(editor& edits, const table& allocations) : editor_(edits), table_(allocations) {}

    [[nodiscard]] bool is_on() const noexcept { return limits_.steps != 0; }
    [[nodiscard]] bool has_step(direction way) const noexcept { return !stack(way).empty(); }
    [[nodiscard]] std::string_view label(direction way) const noexcept {
        return has_step(way) ? std::string_view(stack(way).back().label) : std::string_view();
    }
    [[nodiscard]] std::uint64_t revision() const noexcept { return revision_; }
    [[nodiscard]] std::size_t size_bytes() const noexcept { return size_bytes_; }

    /// Neither within a transaction.
    void set_limits(const history_limits& limits) noexcept;
    void clear() noexcept;
    /// In place of `announce`, for a commit that no step can be taken across.
    void forget_steps() noexcept;

    /// As a transaction begins.
    void describe_next(const tenure::step& next) {
        next_label_.clear();
        if (!next.label.empty()) next_label_ = next.label;
        next_merge_ = next.merge;
    }
    /// Makes the edits that take the latest step. They must be all of their transaction.
    void take_step(direction way);

    /// For an edit in the scope that is no step.
    void revise() noexcept { revision_ = ++latest_revision_; }
    /// Recording a commit has two halves, between which its observers run. Without memory, either clears the history.
    /// `edited` is whether it changed a value in the scope, and `taken` whether it was an undo or a redo.
    void announce(bool edited, std::optional<direction> taken) noexcept;
    /// Takes what it needs of the operations, and lets go of what no step needs any more. Returns whether it keeps the
    /// allocations that the commit left dormant. `editor::finish` must follow.
    bool keep(std::vector<operation>& done, const change_set& changes) noexcept;

private:
    struct step {
        std::uint64_t serial;
        std::uint64_t revision;  ///< That taking it leads to.
        std::string label{};
        std::vector<operation> operations{};
        std::vector<allocation_id> born_shared{};  ///< Inverting the step must end these, even if they form a cycle.
        std::size_t size_bytes = 0;
    };

    /// A dormant allocation, or a dropped value that has some.
    struct kept {
        std::uint64_t serial;
        allocation_id id;
        cell_ref value{};
    };

    [[nodiscard]] const std::deque<step>& stack(direction way) const noexcept {
        return way == direction::undo ? undo_ : redo_;
    }
    std::deque<step>& stack(direction way) noexcept { return way == direction::undo ? undo_ : redo_; }

    void add_step();
    void add_inverse(direction taken);
    /// These return how many bytes they add.
    std::size_t add_operations(step& to, std::vector<operation>& done, const change_set& changes);
    std::size_t keep_dormant();
    void keep_dropped(std::span<const operation> done);
    void dispose_old_value(const operation& repeat);
    void stop_joining() noexcept;
    void drop_oldest() noexcept;
    void drop_all(std::deque<step>& steps) noexcept;
    void expire() noexcept;

    editor& editor_;
    const table& table_;
    std::deque<step> undo_, redo_;
    std::deque<kept> kept_;
    id_table<std::uint64_t> kept_until_;  ///< One more than the serial of the id's last place in `kept_`, or 0.
    history_limits limits_{.steps = 0};
    std::size_t size_bytes_ = 0;
    std::uint64_t latest_serial_ = 0, revision_ = 0, latest_revision_ = 0;

    std::string next_label_;
    std::uint64_t next_merge_ = 0;
    std::uint64_t open_merge_ = 0;          ///< Of the newest step, while others may join it.
    std::optional<repeat_filter> repeats_;  ///< Has seen all of that step.
    step* announced_ = nullptr;
    bool is_inverse_ = false;
};

}  // namespace tenure::detail
