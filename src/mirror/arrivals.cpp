#include "mirror/arrivals.hpp"

#include <cstring>
#include <tenure/core/error.hpp>

#include "heap/ownership.hpp"
#include "schema/slots.hpp"

namespace tenure::detail {

// Values that a failure kept out of the heap may own each other.
arrivals::~arrivals() {
    cells_.clear();
    promised_.clear();
    cycle_breaker cycles;
    for (const auto& [id, made] : targets_) {
        table_.find(made.elements) != nullptr ? drop_reference(made.elements, *made.type->memory)
                                              : cycles.take(made.elements, *made.type);
    }
    cycles.release_all();
}

cell& arrivals::elements(const block_type& type, std::span<const std::byte> slots) {
    if (type.decode == nullptr) return values(*type.element, slots);
    const std::size_t count = slots.size() / type.element->stride;
    cell& made = *cells_.emplace_back(*type.element, count);
    const auto end = [&type](block* room) { destroy_block(room, *type.memory); };
    const std::unique_ptr<block, decltype(end)> room(allocate_block(*type.memory, count), end);
    type.decode(room.get(), slots.data(), count, *this, type);
    fill_pending();
    relocate(type.memory->element, made.values(), element_at(room.get(), *type.memory, 0),
             std::exchange(room->count, 0));
    made.filled = true;
    return made;
}

cell& arrivals::values(const slot_type& type, std::span<const std::byte> slots, const void* old) {
    cell& made = *cells_.emplace_back(type, slots.size() / type.stride);
    if (type.encode == nullptr) {
        std::memcpy(made.values(), slots.data(), slots.size());
        made.filled = true;
        return made;
    }
    if (type.decode == nullptr) refuse(slots.data());
    type.decode(made.values(), made.filled, old, slots.data(), *this, type.native.context);
    fill_pending();
    return made;
}

void arrivals::refuse(const std::byte* /*slot*/, const char* problem) {
    throw error(errc::schema_mismatch, file_name_, std::string("in a new commit: ") + problem);
}

// Each shared library may have its own copy of a type's tables.
void arrivals::require_type(const block_type& found, const block_type& expected) {
    const std::uint64_t identity = expected.element->identity;
    if (&found == &expected || (identity != 0 && found.element->identity == identity && found.role == expected.role &&
                                found.name(found) == expected.name(expected))) {
        return;
    }
    refuse(nullptr, "a target is shared with a place that has another C++ type in the program; give both one type");
}

block* arrivals::start_unowned(allocation_id id, const block_type& type) {
    unique_bytes slots = unowned_.take(id);
    const std::uint32_t stride = type.element->stride;
    if (!slots || slots->count % stride != 0 || (holds_one(type.role) && slots->count != stride)) refuse(nullptr);
    segment_ref content = unowned_.segment_of(id);
    if ((content != nullptr) != (type.part == disk_part::segment)) refuse(nullptr);
    block* made = content ? start(std::move(content)) : start(std::move(slots), type, id);
    made->id = id;
    return made;
}

// A text is checked and hashed as it is decoded, so its stand-in has the same bytes.
block* arrivals::stand_in_for(const entry& lent, const block_type& type) {
    require_type(table_.type_of(lent), type);
    block* made = type.role == block_role::text ? copy_of({bytes_of(lent.elements), lent.elements->count}).release()
                                                : allocate_block(*type.memory, 0);
    made->id = lent.elements->id;
    return made;
}

arrivals::new_target* arrivals::new_target_for(const std::byte* pointer, const block_type& type) {
    const auto id = load_little<allocation_id>(pointer);
    if (id <= allocation_id::root) refuse(pointer);
    if (const auto found = targets_.find(id); found != targets_.end()) {
        require_type(*found->second.type, type);
        return &found->second;
    }
    if (const entry* known = table_.find(id); known != nullptr && known->state != life::free) {
        require_type(table_.type_of(*known), type);
        return nullptr;
    }
    const auto end = [&type](block* unused) { destroy_block(unused, *type.memory); };
    std::unique_ptr<block, decltype(end)> room(allocate_block(*type.memory, 1), end);
    room->id = id;
    new_target& made = targets_.try_emplace(id, new_target{room.get(), &type}).first->second;
    add_reference(room.release());
    return &made;
}

block* arrivals::claim(const std::byte* pointer, const block_type& type) {
    const auto id = load_little<allocation_id>(pointer);
    if (type.role != block_role::shared) {
        const entry* known = table_.find(id);
        if (id <= allocation_id::root || targets_.contains(id)) refuse(pointer);
        if (known == nullptr || known->state == life::free) return start_unowned(id, type);
        if (!known->is_live()) refuse(pointer);
        return stand_in_for(*known, type);
    }
    new_target* made = new_target_for(pointer, type);
    // The value of a target that is only named is gone, and its block cannot safely be filled again.
    if (made == nullptr && !table_[id].is_live()) refuse(pointer);
    if (made != nullptr && !std::exchange(made->is_claimed, true)) {
        promised_[id] = {made->elements, &type};
        start_unowned(id, type);
    }
    block* target = made != nullptr ? made->elements : table_[id].elements;
    add_reference(target);
    return target;
}

// A target that nothing claims stays empty, and keeps its id from reuse as it does in the writer.
block* arrivals::claim_weak(const std::byte* pointer, const block_type& type) {
    const new_target* made = new_target_for(pointer, type);
    block* target = made != nullptr ? made->elements : table_[load_little<allocation_id>(pointer)].elements;
    add_weak_reference(target);
    return target;
}

}  // namespace tenure::detail
