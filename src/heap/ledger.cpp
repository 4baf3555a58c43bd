#include "heap/ledger.hpp"

#include <fmt/format.h>

#include <tenure/core/error.hpp>

#include "core/block_memory.hpp"

namespace tenure::detail {

entry& ledger::enter(allocation_id id, block* elements, const block_type& type, allocation_id parent) {
    auto* target = type.role == block_role::shared ? static_cast<shared_block*>(elements) : nullptr;
    if (target != nullptr) {
        require_unfreed(target, "use after free");
        const void* nobody = nullptr;
        if (!target->holder.compare_exchange_strong(nobody, this, std::memory_order_acq_rel)) {
            throw error(errc::foreign_value, file_name_,
                        fmt::format("another open file holds this {}; store a tenure::clone of it", type.name(type)));
        }
    }
    entry* added = nullptr;
    try {
        added = table_.add(id, elements, type);
        if (added == nullptr) throw error(errc::limit, file_name_, "more allocations than one file can number");
    } catch (...) {
        if (target != nullptr) target->holder.store(nullptr, std::memory_order_release);
        throw;
    }
    // The table's own reference keeps a dormant target in memory.
    if (target != nullptr) add_reference(target);
    added->shared = target != nullptr;
    added->parent = parent;
    added->stamp = stamps_.fresh();
    table_.set_live(*added, true);
    return *added;
}

entry& ledger::install(allocation_id id, block* elements, const block_type& type, allocation_id parent) {
    entry& added = enter(id, elements, type, parent);
    added.in_file = true;
    return added;
}

allocation_id ledger::create(block* elements, const block_type& type, allocation_id parent, allocation_id id) {
    require_storable_size(type, elements->count, file_name_);
    events_.make_room();
    enter(id, elements, type, parent);
    events_.add(elements->id, event::created);
    return elements->id;
}

void ledger::revive(allocation_id id) {
    events_.make_room();
    stamps_.mark_reborn(id);
    events_.add(id, event::revived);
    table_.set_live(table_[id], true);
}

void ledger::end(allocation_id id) {
    entry& known = table_[id];
    if (!known.live) stop_program("double free", table_.type_name(known).c_str());
    events_.add(id, event::ended);
    table_.set_live(known, false);
}

void ledger::share(allocation_id target) {
    events_.add(target, event::shared);
    ++table_[target].shares;
}

bool ledger::unshare(allocation_id target) {
    entry& known = table_[target];
    if (known.shares == 0) stop_program("double free", table_.type_name(known).c_str());
    events_.add(target, event::unshared);
    return --known.shares == 0;
}

void ledger::restore_liveness(std::size_t position) noexcept {
    events_.for_each_since(position, [this](allocation_id id, event what) {
        entry& known = table_[id];
        switch (what) {
            case event::created:
            case event::revived: table_.set_live(known, false); break;
            case event::ended: table_.set_live(known, true); break;
            case event::shared: --known.shares; break;
            case event::unshared: ++known.shares; break;
        }
    });
}

void ledger::discard_created(std::size_t position) noexcept {
    events_.for_each_since(position, [this](allocation_id id, event what) {
        if (what != event::created) return;
        // It may have come as part of a cycle.
        table_[id].swept = true;
        dispose(id);
    });
    events_.truncate(position);
    cycles_.release_unreachable();
    if (position == 0) forget_events();
}

bool ledger::prepare() {
    for (const allocation_id id : spared_) {
        // It may have been rolled back or stored again since.
        const entry* target = table_.find_live(id);
        if (target != nullptr && target->shared && target->shares == 0) sweep(id);
    }
    bool came_and_went = false;
    created_.reserve(events_.size());
    freed_.reserve(events_.size());
    events_.for_each([&](allocation_id id, event what) {
        entry& known = table_[id];
        came_and_went = came_and_went || (what <= event::revived && !known.live);
        if (known.live == known.in_file) return;
        (known.live ? created_ : freed_).push_back(id);
        known.in_file = known.live;
    });
    return came_and_went;
}

void ledger::abandon() noexcept {
    for (const allocation_id id : created_) table_[id].in_file = false;
    for (const allocation_id id : freed_) table_[id].in_file = true;
    created_.clear();
    freed_.clear();
}

void ledger::finish() noexcept {
    if (events_.size() == 0) return;
    events_.for_each([this](allocation_id id, event what) {
        if (what == event::ended && !table_[id].live && table_[id].elements != nullptr) dispose(id);
    });
    cycles_.release_unreachable();
    forget_events();
}

void ledger::finish_burying(std::uint64_t serial) noexcept {
    if (events_.size() == 0) return;
    events_.for_each([&](allocation_id id, event what) {
        entry& known = table_[id];
        if (what != event::ended || known.live) return;
        known.stamp = serial;
        known.buried_again = known.buried;
        if (!known.buried) bury(id);
    });
    forget_events();
}

void ledger::bury(allocation_id id) noexcept {
    table_[id].buried = true;
    table_[id].next = allocation_id::none;
    (first_buried_ == allocation_id::none ? first_buried_ : table_[last_buried_].next) = id;
    last_buried_ = id;
}

void ledger::expire_before(std::uint64_t serial) noexcept {
    while (first_buried_ != allocation_id::none) {
        const allocation_id id = first_buried_;
        entry& known = table_[id];
        const bool needed = !known.live && known.stamp >= serial;
        if (needed && !known.buried_again) break;
        first_buried_ = known.next;
        known.buried = known.buried_again = false;
        if (needed) {
            bury(id);
        } else if (!known.live) {
            dispose(id);
        }
    }
    cycles_.release_unreachable();
}

// A block that a handle owns is not touched: it may be gone already.
void ledger::dispose(allocation_id id) noexcept {
    entry& known = table_[id];
    const block_type& type = table_.type_of(known);
    stamps_.forget(known);
    if (type.role == block_role::raw) {
        free_block(known.elements, *type.memory);
    } else if (type.role == block_role::shared) {
        static_cast<shared_block*>(known.elements)->holder.store(nullptr, std::memory_order_release);
        if (known.swept) {
            cycles_.take(known.elements, type);
        } else {
            drop_reference(known.elements, *type.memory);
        }
    }
    table_.remove(id);
}

void ledger::forget_events() noexcept {
    events_.clear();
    reset(created_);
    reset(freed_);
    reset(pending_);
    spared_.clear();
}

void ledger::clear() noexcept {
    const entry* root = table_.find(allocation_id::root);
    if (root != nullptr && root->elements != nullptr && table_.type_of(*root).role != block_role::raw) {
        destroy_block(root->elements, *table_.type_of(*root).memory);
    }
    table_.for_each([this](allocation_id id, entry& known) {
        known.swept = true;
        if (known.shared || table_.type_of(known).role == block_role::raw) dispose(id);
    });
    cycles_.release_all();
    first_buried_ = allocation_id::none;
    forget_events();
}

}  // namespace tenure::detail
