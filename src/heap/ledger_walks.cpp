// The two walks over what native values own. Both follow `slot_type::each_owned`, and neither recurses.

#include <tenure/core/error.hpp>
#include <unordered_set>

#include "core/formatted.hpp"
#include "heap/ledger.hpp"
#include "memory/block_memory.hpp"

namespace tenure::detail {

void refuse_size(const block_type& type, std::uint64_t count, std::string_view file_name) {
    throw error(errc::limit, file_name,
                formatted("a {} of {} elements is past the limit of {} bytes in one allocation", type.name(type), count,
                          max_allocation_bytes));
}

void refuse_commits(std::string_view file_name) {
    throw error(errc::corrupt, file_name, "the new commits do not fit the state before them");
}

void refuse_foreign(const block_type& type, std::string_view file_name) {
    throw error(errc::foreign_value, file_name,
                formatted("another open file holds this {}; store a tenure::clone of it", type.name(type)));
}

void refuse_both_sides(const block_type& type, std::string_view file_name) {
    throw error(errc::foreign_value, file_name,
                formatted("one {} would be both outside the history's scope and in it or in its steps; refer to it "
                          "by a tenure::weak from outside, or store a tenure::clone of it",
                          type.name(type)));
}

void ledger::retain(const value_span& values, const destination& to) {
    destination into = to;
    const auto retain_one = [&](block*& handle, const block_type& type, std::uint32_t index) {
        into.index = index;
        retain_child(handle, type, into);
    };
    const auto watch_one = [this](block*& handle, const block_type& type) { watch(handle, type); };
    const auto retain_children = [&](const value_span& owners, allocation_id host, std::uint32_t first) {
        owners.normalize();
        into.parent = host;
        push_in_order(pending_, [&] { each_indexed_child(owners, first, retain_one, watch_one); });
    };
    pending_.clear();
    retain_children(values, to.parent, to.index);
    while (!pending_.empty()) {
        const allocation_id id = pending_.back();
        pending_.pop_back();
        retain_children(elements_of(table_[id].elements, table_.type_of(table_[id])), id, 0);
    }
}

void ledger::retain_child(block*& handle, const block_type& type, const destination& to) {
    if (type.role == block_role::shared) return retain_shared(handle, type, to);
    const entry* known = handle->id == allocation_id::none ? nullptr : table_.find(handle);
    // Each shared library may have its own copy of a type's tables.
    if (known != nullptr && (&table_.type_of(*known) == &type || table_.type_name(*known) == type.name(type))) {
        if (known->is_live()) stop_program("second owner", table_.type_name(*known).c_str());
        revive(handle->id);
        put_on_side(handle->id, to.is_outside);
        table_[handle->id].parent = to.parent;
        known->position = to.index;
    } else if (is_mirroring_ && table_.find_live(handle->id) != nullptr) {
        if (!loans_.lend(handle, to.parent, to.index)) refuse_commits(file_name_);
        return;
    } else if (handle->count != 0) {
        create(handle, type, to);
    } else {
        require_unfreed(handle, "use after free");
        return destroy_block(std::exchange(handle, nullptr), *type.memory);
    }
    if (type.element->each_owned != nullptr || type.element->normalize != nullptr) pending_.push_back(handle->id);
}

// A target that has lost its last owner may enter the history's scope. It may not leave it while a step has it.
void ledger::retain_shared(block* target, const block_type& type, const destination& to) {
    if (!keeps(target)) {
        pending_.push_back(create(target, type, {.is_outside = to.is_outside}));
        return share(target->id);
    }
    const entry& known = table_[target->id];
    if (known.is_outside != to.is_outside && (known.is_live() || to.is_outside) && !to.mixes_sides) {
        refuse_both_sides(type, file_name_);
    }
    if (!known.is_live()) {
        if (is_only_named(known)) {
            events_.add(target->id, event::rekept);
            add_reference(target);
            shared_header(target).standing.store(standing::kept, std::memory_order_release);
            drop_weak_reference(target, *type.memory);
        }
        revive(target->id);
        put_on_side(target->id, to.is_outside);
        pending_.push_back(target->id);
    }
    share(target->id);
}

// Looking first for a cycle through `host` would cost every edit its depth. So if the walk does reach `host`, it is
// undone and tried again, with one more share of the target that `host` hangs from.
void ledger::release(const value_span& values, allocation_id host) {
    const std::size_t start = position();
    pending_.clear();
    release_children(values);
    while (!pending_.empty() && pending_.back() != host) {
        const entry& known = table_[pending_.back()];
        pending_.pop_back();
        release_children(elements_of(known.elements, table_.type_of(known)));
    }
    if (pending_.empty()) return;
    restore_liveness(start);
    events_.truncate(start);
    const allocation_id top = postponed_.emplace_back(table_.top_of(host));
    share(top);
    release(values);
    unshare(top);
}

void ledger::suspect_cycles(const value_span& values) {
    std::unordered_set<const block*> seen;
    each_descendant(values, [&](const block* child, const block_type& type) {
        if (type.role != block_role::shared) return true;
        const entry* target = table_.find(child);
        if (target == nullptr || target->is_live()) return false;
        table_[child->id].may_be_in_cycle = true;
        return seen.insert(child).second;
    });
}

void ledger::end_dead(allocation_id target) {
    entry& known = table_[target];
    known.may_be_in_cycle = true;
    if (!known.is_live()) return;
    end(target);
    release(elements_of(known.elements, table_.type_of(known)));
}

void ledger::release_children(const value_span& values) {
    const auto release_one = [this](block*& child, const block_type& type) {
        require_unfreed(child, "double free");
        const allocation_id id = child->id;
        if (type.role == block_role::shared && !(unshare(id) && table_[id].is_live())) return;
        if (!loans_.empty() && loans_.hand_over(child)) return;
        end(id);
        if (type.element->each_owned != nullptr) pending_.push_back(id);
    };
    const auto unwatch_one = [this](block* target, const block_type& /*type*/) { unwatch(target); };
    push_in_order(pending_, [&] { each_child(values, release_one, unwatch_one); });
}

void ledger::reparent(const value_span& values, allocation_id parent, std::uint32_t first_index) noexcept {
    each_indexed_child(values, first_index, [&](block* child, const block_type& type, std::uint32_t index) {
        if (type.role == block_role::shared) return;
        table_[child->id].parent = parent;
        table_[child->id].position = index;
    });
}

}  // namespace tenure::detail
