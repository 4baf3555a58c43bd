#include "heap/loans.hpp"

namespace tenure::detail {

bool loans::lend(block*& handle, allocation_id parent, std::uint32_t index) {
    const entry& lent = table_[handle->id];
    const loan made{{nullptr, lent.parent, lent.position}, {&handle, parent, index}, handle};
    if (!all_.try_emplace(handle->id, made).second) return false;
    handle = lent.elements;
    return true;
}

bool loans::hand_over(block*& handle) noexcept {
    const auto found = all_.find(handle->id);
    if (found == all_.end() || found->second.before.handle != nullptr) return false;
    found->second.before.handle = &handle;
    return true;
}

void loans::set_owner(allocation_id id, const owner& to) noexcept {
    table_[id].parent = to.parent;
    table_[id].position = to.position;
}

bool loans::complete() {
    for (const auto& [id, one] : all_) {
        if (one.before.handle == nullptr) return false;
        set_owner(id, one.after);
    }
    // Each walk up marks its way, and stops where an earlier one went.
    std::unordered_map<allocation_id, allocation_id> first_walk;
    for (const auto& [id, one] : all_) {
        if (one.after.parent == one.before.parent || table_.type_of(id).element->each_owned == nullptr) continue;
        for (allocation_id above = id; above != allocation_id::none; above = table_[above].parent) {
            const auto [mark, is_new] = first_walk.try_emplace(above, id);
            if (is_new) continue;
            if (mark->second == id) return false;
            break;
        }
    }
    return true;
}

// A long text cannot be null, and the program may still hold a shared target that had this handle.
void loans::disown(allocation_id id, const loan& ended, block*& handle) noexcept {
    const block_type& type = table_.type_of(id);
    handle = type.role == block_role::text ? ended.stand_in : nullptr;
    if (handle == nullptr) destroy_block(ended.stand_in, *type.memory);
}

void loans::settle() noexcept {
    for (const auto& [id, one] : all_) disown(id, one, *one.before.handle);
    all_ = decltype(all_)();
}

void loans::recall() noexcept {
    for (const auto& [id, one] : all_) {
        set_owner(id, one.before);
        disown(id, one, *one.after.handle);
    }
    all_ = decltype(all_)();
}

}  // namespace tenure::detail
