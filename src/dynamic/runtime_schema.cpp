// Laying out a schema's values in memory.
#include <tenure/core/error.hpp>
#include <tenure/detail/stored_on_disk.hpp>
#include <tenure/value.hpp>

#include "dynamic/runtime_type.hpp"
#include "packed/packed_key.hpp"

namespace tenure::detail {
namespace {

template <class T>
constexpr runtime_type::compiled_type compiled_of{
    &slot_type_of<T>,
    [](void* value) noexcept { ::new (value) T(); },
    [](void* value, const std::byte* slot, loader& source) {
        stored<T>::decode(*static_cast<T*>(value), slot, source);
    },
    [](const void* left, const void* right) noexcept {
        return stored<T>::compare(*static_cast<const T*>(left), *static_cast<const T*>(right));
    },
    [](const void* value, std::uint64_t seed) noexcept { return stored<T>::hash(*static_cast<const T*>(value), seed); },
};

template <class... Numbers>
const runtime_type::compiled_type* compiled_number(std::uint32_t width_bytes) {
    const runtime_type::compiled_type* found = nullptr;
    ((found = sizeof(Numbers) == width_bytes ? &compiled_of<Numbers> : found), ...);
    return found;
}

/// Null for a type that is put together from its parts.
const runtime_type::compiled_type* compiled_for(const schema& types, const descriptor& type) {
    const auto has = [&](std::size_t member, kind of) { return types[type.members[member].type].kind == of; };
    switch (type.kind) {
        case kind::unit: return &compiled_of<std::monostate>;
        case kind::boolean: return &compiled_of<bool>;
        case kind::character: return &compiled_of<char>;
        case kind::signed_integer: return compiled_number<int8_t, int16_t, int32_t, int64_t>(type.stride);
        case kind::unsigned_integer: return compiled_number<uint8_t, uint16_t, uint32_t, uint64_t>(type.stride);
        case kind::floating: return compiled_number<float, double>(type.stride);
        case kind::string: return &compiled_of<string>;
        case kind::integer: return &compiled_of<integer>;
        case kind::value: return &compiled_of<value>;
        case kind::on_disk: return &compiled_of<segment_handle>;
        case kind::disk_map: return &compiled_of<table_handle>;
        case kind::vector: return has(0, kind::value) ? &compiled_of<value::array> : nullptr;
        case kind::map: return has(0, kind::string) && has(1, kind::value) ? &compiled_of<value::object> : nullptr;
        case kind::enumeration:
        case kind::duration:
        case kind::time_point:
        case kind::record:
        case kind::tuple:
        case kind::array:
        case kind::optional:
        case kind::variant:
        case kind::sorted_map:
        case kind::box:
        case kind::shared:
        case kind::weak: break;
    }
    return nullptr;
}

std::uint32_t aligned(std::uint64_t bytes, std::uint32_t alignment) {
    if (bytes > UINT32_MAX - alignment) throw error(errc::limit, "", "a type would take 4 GiB in memory");
    return static_cast<std::uint32_t>((bytes + alignment - 1) / alignment * alignment);
}

}  // namespace

runtime_schema::runtime_schema(schema types)
    : described(std::move(types)), types_(described.size()), holders_(described.size()) {
    for (std::uint32_t id = 0; id < described.size(); ++id) {
        const descriptor& from = described[type_id{id}];
        runtime_type& type = types_[id] = {this, type_id{id}, from.kind, from.length};
        type.compiled = compiled_for(described, from);
        if (from.kind == kind::disk_map) type.keys = key_format_of(described, from.members[0].type);
        if (shape_of(from.kind) == shape::pointer) continue;
        for (const member& part : from.members) type.parts.push_back({&types_[index_of(part.type)]});
    }
    for (std::uint32_t id = 0; id < described.size(); ++id) lay_out(types_[id]);
    // An element may contain its own handle, so blocks come after all slots.
    for (std::uint32_t id = 0; id < described.size(); ++id) {
        if (shape_of(types_[id].kind) != shape::pointer || stays_on_disk(types_[id].kind)) continue;
        const std::vector<member>& members = described[type_id{id}].members;
        const runtime_type* element = &(*this)[members[0].type];
        if (is_map(types_[id].kind)) {
            runtime_type& item = types_.emplace_back(runtime_type{.types = this, .kind = kind::tuple});
            item.parts = {{element}, {&(*this)[members[1].type]}};
            runtime_type& entry =
                types_.emplace_back(runtime_type{.types = this, .kind = kind::optional, .parts = {{&item}}});
            element = &lay_out(entry);
            entry.set_entry_hooks();
        }
        add_target(types_[id], *element);
    }
    std::vector<const runtime_type*> sharers(described.size());
    for (const runtime_type& type : types_) {
        if (type.kind == kind::shared) sharers[index_of(type.element->id)] = &type;
    }
    for (runtime_type& type : types_) {
        if (type.kind == kind::weak) type.sharer = sharers[index_of(type.element->id)];
    }
}

const runtime_type& runtime_schema::lay_out(runtime_type& type) {
    if (type.slot != nullptr) return type;
    const shape form = shape_of(type.kind);
    const bool is_tagged = form == shape::tagged, is_handle = form == shape::pointer;
    std::uint64_t size_bytes = is_handle ? sizeof(block*) : 0, stride = is_handle ? pointer_stride : 0;
    std::uint32_t alignment = is_handle ? alignof(block*) : 1;
    for (runtime_type::part& part : type.parts) {
        const slot_type& inner = *lay_out(const_cast<runtime_type&>(*part.type)).slot;
        const std::uint64_t count = form == shape::repeated ? type.length : 1;
        part.native_offset = is_tagged ? 0 : aligned(size_bytes, inner.native.alignment);
        part.slot_offset = is_tagged ? tag_stride : static_cast<std::uint32_t>(stride);
        size_bytes = std::max(size_bytes, part.native_offset + count * inner.native.size_bytes);
        stride = std::max(stride, part.slot_offset + count * inner.stride);
        alignment = std::max(alignment, inner.native.alignment);
        type.part_slots.push_back(&inner);
    }
    type.slot = type.compiled != nullptr ? type.compiled->slot : &type.own_slot;
    type.tag_offset = aligned(size_bytes, 1);
    size_bytes = std::max<std::uint64_t>(size_bytes + (is_tagged ? tag_stride : 0), 1);
    type.own_slot = {.native = {aligned(size_bytes, alignment), alignment, nullptr, nullptr, &type},
                     .stride = static_cast<std::uint32_t>(std::max<std::uint64_t>(stride, 1)),
                     .parts = type.part_slots};
    type.set_slot_hooks();
    return type;
}

void runtime_schema::add_target(runtime_type& handle, const runtime_type& element) {
    const bool is_indexed = is_map(handle.kind), is_shared = may_share(handle.kind);
    const std::size_t own_header_bytes = is_indexed  ? sizeof(map_block)
                                         : is_shared ? sizeof(shared_block)
                                                     : sizeof(block);
    handle.element = &element;
    handle.memory = {element.slot->native, aligned(own_header_bytes, element.slot->native.alignment),
                     is_indexed ? &destroy_index : nullptr, false, is_shared};
    handle.target.role = is_shared                ? block_role::shared
                         : holds_one(handle.kind) ? block_role::single
                                                  : block_role::sequence;
    handle.set_target_hooks();
}

const runtime_type& runtime_schema::holder_of(type_id type) {
    const runtime_type*& holder = holders_[index_of(type)];
    if (holder != nullptr) return *holder;
    runtime_type& box = types_.emplace_back(runtime_type{this, type, kind::box});
    add_target(const_cast<runtime_type&>(lay_out(box)), (*this)[type]);
    return *(holder = &box);
}

}  // namespace tenure::detail
