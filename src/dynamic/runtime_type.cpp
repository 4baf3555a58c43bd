// What `stored<T>` does for a C++ type, done by walking a `runtime_type`.
#include "dynamic/runtime_type.hpp"

#include <tenure/value.hpp>

#include "heap/ownership.hpp"
#include "heap/table.hpp"

namespace tenure::detail {
namespace {

using part = runtime_type::part;

const runtime_type& type_in(const void* context) noexcept { return *static_cast<const runtime_type*>(context); }
const std::byte* as_bytes(const void* value) noexcept { return static_cast<const std::byte*>(value); }

/// The one statement of what a value holds: calls `visit(part)` for each part that it has now. Of an array, it visits
/// only those in the slot's bytes from `first` to `end`.
template <class Visit>
void each_part(const runtime_type& type, const std::byte* value, Visit visit, std::size_t first = 0,
               std::size_t end = UINT32_MAX) {
    switch (shape_of(type.kind)) {
        case shape::sequence:
            for (const part& field : type.parts) visit(field);
            break;
        case shape::repeated: {
            const std::size_t stride = type.parts[0].type->slot->stride;
            for (std::size_t at = first / stride; at < type.length && at * stride < end; ++at) visit(type.part_at(at));
            break;
        }
        case shape::tagged:
            if (const part* held = type.held(value)) visit(*held);
            break;
        case shape::scalar:
        case shape::tiered:
        case shape::pointer: break;
    }
}

void each_owned(void* values, std::size_t count, owned_visitor& visitor, const void* context) {
    const runtime_type& type = type_in(context);
    for (auto* value = static_cast<std::byte*>(values); count-- > 0; value += type.slot->native.size_bytes) {
        if (type.element != nullptr && handle_in(value) != nullptr) {
            type.kind == kind::weak ? visitor.visit_weak(handle_in(value), type.pointee())
                                    : visitor.visit(handle_in(value), type.target);
        }
        each_part(type, value, [&](const part& one) {
            value_span{*one.type->slot, value + one.native_offset, 1}.each_owned(visitor);
        });
    }
}

// A value that was moved from has null handles, even in a long string. It is only ever destroyed.
void move_values(void* to, void* from, std::size_t count, const void* context) noexcept {
    const slot_type& type = *type_in(context).slot;
    std::memcpy(to, from, count * type.native.size_bytes);
    const auto forget = [](block*& handle, const block_type&) { handle = nullptr; };
    each_child({type, from, count}, forget, forget);
}

void destroy_values(void* values, std::size_t count, const void* context) noexcept {
    const auto destroy_child = [](block* child, const block_type& type) {
        if (child == nullptr) return;
        type.role == block_role::shared ? drop_reference(child, *type.memory) : destroy_block(child, *type.memory);
    };
    each_child({*type_in(context).slot, values, count}, destroy_child,
               [](block* target, const block_type& type) { drop_weak_reference(target, *type.memory); });
}

/// Over zeros, writes the bytes of the slot from `offset` on.
void encode_range(const runtime_type& type, const std::byte* value, std::size_t offset,
                  std::span<std::byte> out) noexcept {
    const slot_type& slot = *type.slot;
    if (slot.encode == nullptr) {
        std::memcpy(out.data(), value + offset, out.size());
    } else if (type.compiled != nullptr || type.element != nullptr) {
        std::array<std::byte, stored<tenure::value>::stride> leaf{};
        if (type.compiled != nullptr) {
            encode_slots(slot, value, 1, leaf.data());
        } else if (handle_in(value) != nullptr) {
            store_little(leaf.data(), handle_in(value)->id);
        }
        std::memcpy(out.data(), &leaf[offset], out.size());
    } else {
        if (offset == 0 && shape_of(type.kind) == shape::tagged) out[0] = value[type.tag_offset];
        const auto encode_overlap = [&](const part& one) {
            const std::size_t first = std::max<std::size_t>(offset, one.slot_offset);
            const std::size_t end =
                std::min<std::size_t>(offset + out.size(), one.slot_offset + one.type->slot->stride);
            if (first >= end) return;
            encode_range(*one.type, value + one.native_offset, first - one.slot_offset,
                         out.subspan(first - offset, end - first));
        };
        each_part(type, value, encode_overlap, offset, offset + out.size());
    }
}

void encode_part(const void* value, std::uint32_t offset, std::span<std::byte> out, const void* context) noexcept {
    std::memset(out.data(), 0, out.size());
    encode_range(type_in(context), as_bytes(value), offset, out);
}

void encode_values(const void* values, std::size_t count, std::byte* slots, const void* context) noexcept {
    const slot_type& type = *type_in(context).slot;
    for (std::size_t at = 0; at < count; ++at) {
        encode_part(as_bytes(values) + at * type.native.size_bytes, 0, {slots + at * type.stride, type.stride},
                    context);
    }
}

void* address_of_part(void* value, std::size_t index, const void* context) noexcept {
    const runtime_type& type = type_in(context);
    auto* const start = static_cast<std::byte*>(value);
    if (shape_of(type.kind) != shape::tagged) return start + type.part_at(index).native_offset;
    return type.held(start) == &type.parts[index] ? start : nullptr;
}

void decode_one(void* room, bool& is_made, const void* /*other*/, const std::byte* slot, loader& source,
                const void* context) {
    type_in(context).construct(static_cast<std::byte*>(room));
    is_made = true;
    type_in(context).decode(static_cast<std::byte*>(room), slot, source);
}

// A key is the first part of its entry.
const runtime_type& key_of(const void* entry_context) noexcept {
    return *type_in(entry_context).parts[0].type->parts[0].type;
}

void decode_elements(block* to, const std::byte* slots, std::size_t count, loader& source, const runtime_type& handle) {
    const runtime_type& type = *handle.element;
    const map_type* index = handle.target.index;
    const std::size_t end = to->count + count;
    if (index != nullptr) reserve_entries(*index, to, end);
    for (std::uint32_t at = to->count; at < end; ++at, slots += type.slot->stride) {
        std::byte* value = element_at(to, handle.memory, at);
        type.construct(value);
        ++to->count;
        type.decode(value, slots, source);
        if (index == nullptr) continue;
        // A small map is searched from its start, so there the entry may find itself.
        if (index->holds_key(value) && handle.find(to, value) < at) source.refuse(slots);
        attach_entry(*index, to, at);
    }
}

}  // namespace

const part* runtime_type::held(const std::byte* value) const noexcept {
    if (kind == kind::value) return &parts[value_reach::tag(*reinterpret_cast<const tenure::value*>(value))];
    const auto tag = static_cast<std::size_t>(value[tag_offset]);
    return kind == kind::variant ? &parts[tag] : tag == 0 ? nullptr : parts.data();
}

part runtime_type::part_at(std::size_t position) const noexcept {
    if (kind != kind::array) return parts[position];
    const auto at = static_cast<std::uint32_t>(position);
    return {parts[0].type, at * parts[0].type->slot->native.size_bytes, at * parts[0].type->slot->stride};
}

void runtime_type::construct(std::byte* value) const noexcept {
    if (compiled != nullptr) return compiled->construct(value);
    std::memset(value, 0, slot->native.size_bytes);
    if (slot->each_owned == nullptr) return;
    each_part(*this, value, [&](const part& one) { one.type->construct(value + one.native_offset); });
}

void runtime_type::decode(std::byte* value, const std::byte* from, loader& source) const {
    if (compiled != nullptr) return compiled->decode(value, from, source);
    if (slot->encode == nullptr) return static_cast<void>(std::memcpy(value, from, slot->stride));
    if (element != nullptr) {
        if (load_little<allocation_id>(from) == allocation_id::none) return;
        handle_in(value) = kind == kind::weak ? source.claim_weak(from, pointee()) : source.claim(from, target);
        return;
    }
    std::uint32_t used_bytes = 0;
    if (shape_of(kind) == shape::tagged && *from != std::byte{0}) {
        if (static_cast<std::size_t>(*from) >= (kind == kind::optional ? 2 : parts.size())) source.refuse(from);
        value[tag_offset] = *from;
        held(value)->type->construct(value);
    }
    each_part(*this, value, [&](const part& one) {
        one.type->decode(value + one.native_offset, from + one.slot_offset, source);
        used_bytes = one.slot_offset + one.type->slot->stride;
    });
    source.require_zeros(from + used_bytes, from + slot->stride);
}

int runtime_type::compare(const std::byte* left, const std::byte* right) const noexcept {
    if (compiled != nullptr) return compiled->compare(left, right);
    int order = 0;
    each_part(*this, left, [&](const part& one) {
        if (order == 0) order = one.type->compare(left + one.native_offset, right + one.native_offset);
    });
    return order;
}

std::uint64_t runtime_type::hash(const std::byte* value, std::uint64_t seed) const noexcept {
    if (compiled != nullptr) return compiled->hash(value, seed);
    each_part(*this, value, [&](const part& one) { seed = one.type->hash(value + one.native_offset, seed); });
    return seed;
}

void runtime_type::set_slot_hooks() noexcept {
    const auto any_part = [this](auto test) {
        return (kind != kind::array || length != 0) && std::ranges::any_of(part_slots, test);
    };
    const bool is_tagged = shape_of(kind) == shape::tagged, is_handle = shape_of(kind) == shape::pointer;
    if (is_tagged) own_slot.tags = kind == kind::optional ? tags::optional : tags::variant;
    if (!is_tagged && any_part([](auto* one) { return one->tags != tags::none; })) own_slot.tags = tags::in_parts;

    const bool is_plain = !is_tagged && own_slot.native.size_bytes == own_slot.stride &&
                          any_part([](auto*) { return true; }) &&
                          !any_part([](auto* one) { return one->encode != nullptr; });
    own_slot.encode = is_plain ? nullptr : &encode_values;
    own_slot.encode_part = &encode_part;
    if (!is_handle && (kind != kind::array || length != 0)) own_slot.part = &address_of_part;
    if (is_handle || is_tagged) own_slot.decode = &decode_one;
    if (!is_handle && !any_part([](auto* one) { return one->each_owned != nullptr; })) return;
    own_slot.each_owned = &each_owned;
    own_slot.move = &move_values;
    own_slot.native.destroy = &destroy_values;
    if (is_handle)
        own_slot.target = [](const void* self) noexcept -> const block_type& { return type_in(self).pointee(); };
}

void runtime_type::set_entry_hooks() noexcept {
    own_slot.tags = tags::none;
    own_slot.parts = parts[0].type->part_slots;
    own_slot.decode = nullptr;
    own_slot.part = [](void* entry, std::size_t which, const void* context) noexcept -> void* {
        const part* item = type_in(context).held(as_bytes(entry));
        return item == nullptr ? nullptr : address_of_part(entry, which, item->type);
    };
}

void runtime_type::set_target_hooks() noexcept {
    index = {&memory, [](const void* entry, const void* context) noexcept {
                 return type_in(context).held(as_bytes(entry)) != nullptr;
             }};
    index.compare = [](const void* left, const void* right, const void* context) noexcept {
        return key_of(context).compare(as_bytes(left), as_bytes(right));
    };
    if (kind != kind::sorted_map) {
        index.hash = [](const void* entry, std::uint64_t seed, const void* context) noexcept {
            return key_of(context).hash(as_bytes(entry), seed);
        };
    }
    target.owner = this;
    target.memory = &memory;
    target.element = element->slot;
    target.index = is_map(kind) ? &index : nullptr;
    target.name = [](const block_type& self) {
        const runtime_type& owner = *static_cast<const target_type&>(self).owner;
        return owner.types->described.name_of(owner.id);
    };
    if (element->slot->encode == nullptr && !may_share(kind)) return;
    target.decode = [](block* to, const std::byte* slots, std::size_t count, loader& source, const block_type& self) {
        decode_elements(to, slots, count, source, *static_cast<const target_type&>(self).owner);
    };
}

}  // namespace tenure::detail
