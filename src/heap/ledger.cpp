#include "heap/ledger.hpp"

#include <tenure/core/error.hpp>

#include "memory/block_memory.hpp"

namespace tenure::detail {
namespace {

[[noreturn, gnu::noinline]] void refuse_more_ids(std::string_view file_name) {
    throw error(errc::limit, file_name, "more allocations, or types of them, than one file can number");
}

}  // namespace

entry& ledger::add_entry(allocation_id id, block* elements, const block_type& type, life state) {
    entry* added = table_.add(id, elements, type, state);
    if (added == nullptr) refuse_more_ids(file_name_);
    return *added;
}

entry& ledger::add_shared_entry(allocation_id id, shared_block* target, const block_type& type, life state) {
    require_unfreed(target, "use after free");
    const void* nobody = nullptr;
    if (!target->keeper.compare_exchange_strong(nobody, this, std::memory_order_acq_rel)) {
        refuse_foreign(type, file_name_);
    }
    try {
        entry& added = add_entry(id, target, type, state);
        // The table's own reference keeps a dormant target in memory.
        add_reference(target);
        return added;
    } catch (...) {
        target->keeper.store(nullptr, std::memory_order_release);
        throw;
    }
}

inline entry& ledger::enter(allocation_id id, block* elements, const block_type& type, allocation_id parent,
                            life state) {
    entry& added = type.role == block_role::shared
                       ? add_shared_entry(id, static_cast<shared_block*>(elements), type, state)
                       : add_entry(id, elements, type, state);
    added.parent = parent;
    added.stamp = stamps_.fresh();
    return added;
}

entry& ledger::install(allocation_id id, block* elements, const block_type& type, allocation_id parent) {
    return enter(id, elements, type, parent, life::stored);
}

allocation_id ledger::create(block* elements, const block_type& type, const destination& to) {
    require_storable_size(type, elements->count, file_name_);
    events_.make_room();
    entry& added = enter(is_mirroring_ ? elements->id : allocation_id::none, elements, type, to.parent, life::fresh);
    if (to.is_outside) added.is_outside = true;
    if (type.role != block_role::shared) added.position = to.index;
    events_.add(elements->id, event::created);
    return elements->id;
}

void ledger::revive(allocation_id id) {
    events_.make_room();
    stamps_.mark_reborn(id);
    events_.add(id, event::revived);
    set_live(id, table_[id], true);
}

void ledger::end(allocation_id id) {
    entry& known = table_[id];
    if (!known.is_live()) stop_program("double free", table_.type_name(known).c_str());
    events_.add(id, event::ended);
    set_live(id, known, false);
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

void ledger::put_on_side(allocation_id id, bool is_outside) {
    if (table_[id].is_outside == is_outside) return;
    events_.add(id, event::crossed);
    table_[id].is_outside = is_outside;
}

void ledger::watch(block*& handle, const block_type& type) {
    if (!keeps(handle)) {
        if (shared_header(handle).keeper.load(std::memory_order_acquire) != nullptr || is_expired(handle)) {
            return drop_weak_reference(std::exchange(handle, nullptr), *type.memory);
        }
        // It needs an id now, as its first owner may be stored later. No step has to keep it.
        end(create(handle, type, {.is_outside = true}));
    }
    events_.add(handle->id, event::watched);
    ++shared_header(handle).weak_slots;
}

void ledger::unwatch(block* target) {
    if (!keeps(target)) return;
    events_.add(target->id, event::unwatched);
    --shared_header(target).weak_slots;
}

void ledger::restore_liveness(std::size_t position) noexcept {
    events_.for_each_since(position, [this](allocation_id id, event what) {
        entry& known = table_[id];
        switch (what) {
            case event::created:
            case event::revived: set_live(id, known, false); break;
            case event::ended: set_live(id, known, true); break;
            case event::shared: --known.shares; break;
            case event::unshared: ++known.shares; break;
            case event::watched: --shared_header(known.elements).weak_slots; break;
            case event::unwatched: ++shared_header(known.elements).weak_slots; break;
            case event::crossed: known.is_outside = !known.is_outside; break;
            case event::rekept: break;
        }
    });
}

void ledger::discard_created(std::size_t position) noexcept {
    events_.for_each_since(position, [this](allocation_id id, event what) {
        if (what != event::created && what != event::rekept) return;
        table_[id].may_be_in_cycle = true;
        what == event::created ? dispose(id) : keep_only_name(table_[id]);
    });
    events_.truncate(position);
    cycles_.release_unreachable();
}

bool ledger::prepare() {
    for (const allocation_id id : postponed_) {
        // It may have been rolled back or stored again since.
        const entry* target = table_.find_live(id);
        if (target != nullptr && table_.is_shared(*target) && target->shares == 0) end_dead(id);
    }
    if (events_.size() == 0) return false;
    bool came_and_went = false;
    created_.reserve(events_.size());
    freed_.reserve(events_.size());
    events_.for_each([&](allocation_id id, event what) {
        entry& known = table_[id];
        came_and_went = came_and_went || (what <= event::revived && !known.is_live());
        if (known.is_live() == known.is_in_file()) return;
        (known.is_live() ? created_ : freed_).push_back(id);
        known.set_in_file(known.is_live());
    });
    return came_and_went;
}

void ledger::abandon() noexcept {
    for (const allocation_id id : created_) table_[id].set_in_file(false);
    for (const allocation_id id : freed_) table_[id].set_in_file(true);
    created_.clear();
    freed_.clear();
}

void ledger::drop_own_reference(const entry& target) noexcept {
    if (target.may_be_in_cycle) return cycles_.take(target.elements, table_.type_of(target));
    drop_reference(target.elements, *table_.type_of(target).memory);
}

void ledger::drop_foreign_reference(block* target, const block_type& type) noexcept {
    const bool has_own_reference = keeps(target) && !is_only_named(table_[target->id]);
    has_own_reference ? drop_reference(target, *type.memory) : cycles_.take(target, type);
}

void ledger::keep_only_name(entry& target) noexcept {
    if (is_only_named(target)) return;
    target.is_outside = true;
    add_weak_reference(target.elements);
    shared_header(target.elements).standing.store(standing::named, std::memory_order_release);
    drop_own_reference(target);
}

void ledger::let_go_of_target(const entry& known) noexcept {
    shared_block& target = shared_header(known.elements);
    const bool was_only_named = is_only_named(known);
    target.weak_slots = 0;
    target.standing.store(standing::plain, std::memory_order_release);
    target.keeper.store(nullptr, std::memory_order_release);
    was_only_named ? drop_weak_reference(&target, *table_.type_of(known).memory) : drop_own_reference(known);
}

// A block that a handle owns is not touched: it may be gone already.
void ledger::dispose(allocation_id id) noexcept {
    entry& known = table_[id];
    stamps_.forget(known);
    if (listener_ != nullptr) listener_->on_disposal(id);
    if (table_.is_shared(known)) {
        if (shared_header(known.elements).weak_slots != 0) return keep_only_name(known);
        let_go_of_target(known);
    }
    table_.remove(id);
}

void ledger::finish() noexcept {
    cycles_.release_unreachable();
    events_.clear();
    reset(created_);
    reset(freed_);
    reset(pending_);
    postponed_.clear();
    is_mirroring_ = false;
}

void ledger::clear() noexcept {
    if (const entry* root = table_.find_live(allocation_id::root)) {
        destroy_block(root->elements, *table_.type_of(*root).memory);
    }
    table_.for_each([this](allocation_id id, const entry& known) {
        table_[id].may_be_in_cycle = true;
        if (table_.is_shared(known)) let_go_of_target(known);
    });
    cycles_.release_all();
}

}  // namespace tenure::detail
