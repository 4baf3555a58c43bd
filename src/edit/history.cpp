#include "edit/history.hpp"

#include "edit/table_editor.hpp"

#include <algorithm>
#include <new>

namespace tenure::detail {

namespace {

std::size_t bytes_held_by(const operation& one) noexcept {
    std::size_t bytes = (one.in ? one.in->size_bytes() : 0) + (one.out ? one.out->size_bytes() : 0);
    if (one.what == operation::of::entries) bytes += noted_change_bytes(one);
    if (one.more)
        bytes += sizeof *one.more + std::span(one.more->runs).size_bytes() + std::span(one.more->swaps).size_bytes();
    return bytes;
}

}  // namespace

void history::set_limits(const history_limits& limits) noexcept {
    limits_ = limits;
    const auto is_past = [this] { return undo_.size() + redo_.size() > limits_.steps || size_bytes_ > limits_.bytes; };
    if (is_past()) drop_all(redo_);
    while (is_past() && undo_.size() > (is_on() ? 1 : 0)) drop_oldest();
    expire();
    editor_.finish(true);
}

void history::clear() noexcept {
    forget_steps();
    expire();
    editor_.finish(true);
}

void history::take_step(direction way) { editor_.invert(stack(way).back().operations, stack(way).back().born_shared); }

void history::stop_joining() noexcept {
    if (repeats_ && !undo_.empty()) {
        undo_.back().size_bytes -= repeats_->size_bytes();
        size_bytes_ -= repeats_->size_bytes();
    }
    repeats_.reset();
    open_merge_ = 0;
}

void history::drop_oldest() noexcept {
    if (undo_.size() == 1) stop_joining();
    size_bytes_ -= undo_.front().size_bytes;
    undo_.pop_front();
}

void history::drop_all(std::deque<step>& steps) noexcept {
    for (; !steps.empty(); steps.pop_back()) size_bytes_ -= steps.back().size_bytes;
}

void history::forget_steps() noexcept {
    repeats_.reset();
    open_merge_ = 0;
    announced_ = nullptr;
    undo_.clear();
    redo_.clear();
    size_bytes_ = 0;
}

void history::add_step() {
    stop_joining();
    drop_all(redo_);
    std::vector<operation> room;
    if (undo_.size() == limits_.steps) {
        // The oldest step makes way, and most often its list is just the size for this one.
        if (undo_.front().operations.capacity() == 1) room.swap(undo_.front().operations);
        room.clear();
        drop_oldest();
    }
    undo_.push_back({++latest_serial_, revision_, std::move(next_label_), std::move(room)});
    open_merge_ = next_merge_;
}

void history::add_inverse(direction taken) {
    stop_joining();
    step& last = stack(taken).back();
    std::deque<step>& other = stack(taken == direction::undo ? direction::redo : direction::undo);
    other.push_back({last.serial, std::exchange(revision_, last.revision), std::move(last.label)});
    announced_ = &other.back();
    size_bytes_ -= last.size_bytes;
    stack(taken).pop_back();
}

void history::announce(bool edited, std::optional<direction> taken) noexcept {
    is_inverse_ = taken.has_value();
    try {
        if (taken) return add_inverse(*taken);
        if (!edited) return;
        if (next_merge_ == 0 || next_merge_ != open_merge_) add_step();
        announced_ = &undo_.back();
    } catch (const std::bad_alloc&) {
        forget_steps();
    }
    revise();
}

void history::dispose_old_value(const operation& repeat) {
    if (!repeat.out || !repeat.out->filled) return;
    each_descendant(repeat.out->span(), [this](const block* child, const block_type& type) {
        if (type.role != block_role::shared) editor_.dispose(child->id);
        return type.role != block_role::shared;
    });
}

std::size_t history::add_operations(step& to, std::vector<operation>& done, const change_set& changes) {
    const auto own_bytes = [&] {
        return sizeof to + to.label.size() + to.operations.capacity() * sizeof(operation) +
               to.born_shared.capacity() * sizeof(allocation_id) + (repeats_ ? repeats_->size_bytes() : 0);
    };
    const bool is_first = to.operations.empty();
    std::size_t added = is_first ? 0 : 0 - own_bytes();
    for (const allocation_id id : changes.created) {
        if (table_.is_shared(table_[id]) && !table_[id].is_outside) to.born_shared.push_back(id);
    }
    if (is_first) {
        if (!is_inverse_ && (open_merge_ != 0 || done.size() > 1)) repeats_.emplace(table_, true);
        to.operations.reserve(done.size());
    }
    for (operation& one : done) {
        if (one.is_outside || one.is_hidden || (!one.is_edit() && one.out->is_outside)) continue;
        if (repeats_ && repeats_->is_repeat(one, to.operations)) {
            dispose_old_value(one);
        } else {
            added += bytes_held_by(one);
            to.operations.push_back(std::move(one));
        }
    }
    if (is_first && to.operations.size() != done.size()) to.operations.shrink_to_fit();
    if (open_merge_ == 0) repeats_.reset();
    return added + own_bytes();
}

void history::keep_dropped(std::span<const operation> done) {
    for (const operation& one : done) {
        if (one.what != operation::of::drop || one.out->is_outside) continue;
        kept_.push_back({latest_serial_, {}, cell_ref(one.out.get())});
    }
}

std::size_t history::keep_dormant() {
    std::size_t added = 0;
    editor_.each_dormant([&](allocation_id id) {
        const entry& known = table_[id];
        if (known.is_outside) return;
        const layout& memory = *table_.type_of(known).memory;
        added += sizeof known + memory.header_bytes + std::size_t{known.elements->capacity} * memory.element.size_bytes;
        if (kept_until_[id] == latest_serial_ + 1) return;
        kept_.push_back({latest_serial_, id});
        kept_until_[id] = latest_serial_ + 1;
    });
    return added;
}

bool history::keep(std::vector<operation>& done, const change_set& changes) noexcept {
    step* const to = std::exchange(announced_, nullptr);
    bool keeps_dormant = !undo_.empty() || !redo_.empty();
    try {
        if (keeps_dormant) {
            keep_dropped(done);
            for (const operation& one : done) {
                if (one.is_hidden) dispose_old_value(one);
            }
            std::size_t added = to != nullptr ? add_operations(*to, done, changes) : 0;
            added += keep_dormant();
            (to != nullptr ? *to : !undo_.empty() ? undo_.back() : redo_.back()).size_bytes += added;
            size_bytes_ += added;
        }
    } catch (const std::bad_alloc&) {
        forget_steps();
        keeps_dormant = false;
    }
    // An undo only moves values from the file into the history, and must not cost the steps before it.
    while (to != nullptr && !is_inverse_ && size_bytes_ > limits_.bytes && undo_.size() > 1) drop_oldest();
    expire();
    return keeps_dormant;
}

void history::expire() noexcept {
    const std::uint64_t oldest = !undo_.empty()   ? undo_.front().serial
                                 : !redo_.empty() ? redo_.back().serial
                                                  : UINT64_MAX;
    for (; !kept_.empty() && kept_.front().serial < oldest; kept_.pop_front()) {
        const auto& [serial, id, value] = kept_.front();
        if (value || *kept_until_.find(id) != serial + 1) continue;
        *kept_until_.find(id) = 0;
        editor_.dispose(id);
    }
}

}  // namespace tenure::detail
