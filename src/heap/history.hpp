#pragma once

#include <deque>
#include <vector>

#include "heap/operation.hpp"

namespace tenure::detail {

/// The steps that can be undone and redone. Inverting a step gives the step that inverts it again, so the two stacks
/// are alike. A step keeps its serial number as it goes between them.
class history {
public:
    enum class direction : std::uint8_t { undo, redo };

    struct step {
        std::uint64_t serial;
        std::size_t operations;
        std::vector<allocation_id> born_shared;  ///< Inverting the step must end these, even if they form a cycle.
    };
    struct stack {
        std::deque<step> steps;
        std::deque<operation> operations;
    };

    [[nodiscard]] bool is_on() const noexcept { return limit_ != 0; }
    void set_limit(std::size_t steps) noexcept;
    void clear() noexcept;

    [[nodiscard]] const stack& operator[](direction way) const noexcept {
        return way == direction::undo ? undo_ : redo_;
    }
    [[nodiscard]] std::uint64_t latest_serial() const noexcept { return latest_serial_; }
    /// Past the latest if there is no step.
    [[nodiscard]] std::uint64_t oldest_serial() const noexcept;

    /// These move the operations of a commit onto a stack, and return that. Without memory for it, history is lost:
    /// they return null and leave the operations.
    const stack* add_edit(std::vector<operation>& done, std::vector<allocation_id> born_shared) noexcept;
    const stack* add_inverse(direction taken, std::vector<operation>& done,
                             std::vector<allocation_id> born_shared) noexcept;

private:
    const stack* push(stack& onto, step added, std::vector<operation>& done) noexcept;
    void trim() noexcept;

    stack undo_, redo_;
    std::size_t limit_ = 0;
    std::uint64_t latest_serial_ = 0;
};

}  // namespace tenure::detail
