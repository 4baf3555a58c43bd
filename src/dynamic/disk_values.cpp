#include "dynamic/disk_values.hpp"

#include "engine/engine.hpp"
#include "heap/unpacker.hpp"
#include "packed/packed_key.hpp"

namespace tenure::detail {
namespace {

template <class Layout>
view load(const runtime_type& type, packed_view packed, const Layout& layout) {
    if (packed.file_name.empty()) packed.file_name = type.types->file->name();
    auto copy = std::make_shared<loaded_value>(type, packed, layout);
    const std::byte* value = copy->value.get();
    return dynamic_access::make_view(type, value, std::move(copy));
}

slot_buffer slot_of(const view& value) {
    const slot_type& type = *dynamic_access::type_of(value).slot;
    slot_buffer slot(type.stride);
    encode_slots(type, dynamic_access::value_of(value), 1, slot.get().data());
    return slot;
}

}  // namespace

template <class Layout>
loaded_value::loaded_value(const runtime_type& type, packed_view packed, const Layout& layout)
    : types(type.types->shared_from_this()),
      bytes(packed.bytes),
      allocations({bytes, packed.file_name}, layout),
      value(type) {
    unpacker source(allocations, packed.file_name);
    type.decode(value.get(), allocations.slot(), source);
    source.fill_pending();
}

view_source::view_source(const view& of) noexcept
    : types_(*dynamic_access::type_of(of).types), loaded_(dynamic_access::copy_of(of)) {}

unique_bytes view_source::copy(allocation_id id) const {
    return loaded_ != nullptr ? copy_of(bytes(id)) : types_.file->values().allocations().encoded(id);
}

std::span<const std::byte> view_source::bytes(allocation_id id) const {
    if (loaded_ != nullptr) return loaded_->allocations.bytes(id);
    last_ = copy(id);
    return {bytes_of(last_.get()), last_->count};
}

const runtime_type& held_type(const view& on_disk, bool is_key) {
    const std::vector<member>& members = on_disk.descriptor().members;
    return (*dynamic_access::type_of(on_disk).types)[(is_key ? members.front() : members.back()).type];
}

view load_value(const view& on_disk, packed_view value) {
    const runtime_type& type = held_type(on_disk, false);
    return load(type, value, type.slot->stride);
}

view load_key(const view& map, packed_view key) {
    return load(held_type(map, true), key, dynamic_access::type_of(map).keys);
}

std::string packed_value(const view& on_disk, const view& value) {
    require_type(value, held_type(on_disk, false));
    return pack_slot(value.schema(), value.type(), slot_of(value).get().data(), view_source(value));
}

std::string packed_key(const view& map, const view& key) {
    require_kind(map, {kind::disk_map}, "a disk_map");
    require_type(key, held_type(map, true));
    return pack_key_slot(dynamic_access::type_of(map).keys, slot_of(key).get().data(), view_source(key));
}

std::string packed_key(const view& map, std::string_view key) {
    require_kind(map, {kind::disk_map}, "a disk_map");
    if (held_type(map, true).kind != kind::string) refuse_kind(map, "a map with string keys");
    return std::string(key);
}

}  // namespace tenure::detail
