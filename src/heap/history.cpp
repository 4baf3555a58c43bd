#include "heap/history.hpp"

#include <algorithm>
#include <new>

namespace tenure::detail {
namespace {

void empty(history::stack& stack) noexcept {
    stack.steps.clear();
    stack.operations.clear();
}

}  // namespace

void history::set_limit(std::size_t steps) noexcept {
    limit_ = steps;
    if (undo_.steps.size() + redo_.steps.size() > limit_) empty(redo_);
    trim();
}

void history::clear() noexcept {
    empty(undo_);
    empty(redo_);
}

void history::trim() noexcept {
    for (; undo_.steps.size() > limit_; undo_.steps.pop_front()) {
        for (std::size_t left = undo_.steps.front().operations; left > 0; --left) undo_.operations.pop_front();
    }
}

std::uint64_t history::oldest_serial() const noexcept {
    if (!undo_.steps.empty()) return undo_.steps.front().serial;
    return redo_.steps.empty() ? latest_serial_ + 1 : redo_.steps.back().serial;
}

const history::stack* history::push(stack& onto, step added, std::vector<operation>& done) noexcept {
    std::size_t moved = 0;
    try {
        onto.steps.push_back(std::move(added));
        for (; moved < done.size(); ++moved) onto.operations.push_back(std::move(done[moved]));
        return &onto;
    } catch (const std::bad_alloc&) {
        for (; moved > 0; onto.operations.pop_back()) done[--moved] = std::move(onto.operations.back());
        clear();
        return nullptr;
    }
}

const history::stack* history::add_edit(std::vector<operation>& done, std::vector<allocation_id> born_shared) noexcept {
    if (!redo_.steps.empty()) empty(redo_);
    const stack* holder = push(undo_, {++latest_serial_, done.size(), std::move(born_shared)}, done);
    trim();
    return holder;
}

const history::stack* history::add_inverse(direction taken, std::vector<operation>& done,
                                           std::vector<allocation_id> born_shared) noexcept {
    stack& from = taken == direction::undo ? undo_ : redo_;
    const std::uint64_t serial = from.steps.back().serial;
    for (std::size_t left = from.steps.back().operations; left > 0; --left) from.operations.pop_back();
    from.steps.pop_back();
    return push(taken == direction::undo ? redo_ : undo_, {serial, done.size(), std::move(born_shared)}, done);
}

}  // namespace tenure::detail
