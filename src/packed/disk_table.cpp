#include "packed/disk_table.hpp"

namespace tenure::detail {
namespace {

std::string name_for_index(const block_type& /*type*/) { return "disk_map"; }

template <class T>
block* copy_single(const block* original) {
    return make_single<T>(*elements_in<T>(original));
}

/// Its slot is its place. No loader decodes that: each is given the segment itself.
constexpr slot_type segment_slot{
    .native = native_type_of<segment_ref>,
    .stride = segment_place::stride,
    .encode = [](const void* value, std::size_t /*count*/, std::byte* slot, const void* /*context*/) noexcept {
        (*static_cast<const segment_ref*>(value))->place.encode(slot);
    }};

}  // namespace

const block_type& segment_blocks() noexcept {
    static constinit const block_type type{block_role::single,
                                           &layout_of<segment_ref>,
                                           &segment_slot,
                                           nullptr,
                                           nullptr,
                                           [](const block_type&) { return std::string("segment"); },
                                           &copy_single<segment_ref>,
                                           disk_part::segment};
    return type;
}

const block_type& table_blocks() noexcept {
    static constinit const block_type type{block_role::single,
                                           &layout_of<disk_table>,
                                           &slot_type_of<disk_table>,
                                           nullptr,
                                           &hooks<disk_table>::decode<block>,
                                           &name_for_index,
                                           &copy_single<disk_table>,
                                           disk_part::table};
    return type;
}

constinit const block_type leaves_blocks{block_role::sequence,
                                         leaf_entries::type.memory,
                                         &slot_type_of<leaf_entries::entry>,
                                         &leaf_entries::type,
                                         &leaf_entries::decode,
                                         &name_for_index,
                                         nullptr,
                                         disk_part::leaves};

constinit const block_type changes_blocks{
    block_role::sequence, &layout_of<change_byte>, &byte_slot, nullptr, nullptr, &name_for_index, nullptr,
    disk_part::changes};

const segment_ref& segment_in(const block* handle) noexcept {
    static constinit const segment_ref none;
    return handle == nullptr ? none : *elements_in<segment_ref>(handle);
}

segment_handle handle_to(segment_ref content) {
    return segment_handle(content ? make_single<segment_ref>(std::move(content)) : nullptr);
}

const disk_table& table_in(const block* handle) noexcept {
    static const disk_table none;
    return handle == nullptr ? none : *elements_in<disk_table>(handle);
}

table_handle handle_to(disk_table table) { return table_handle(make_single<disk_table>(std::move(table))); }

leaf_map::const_iterator disk_table::leaf_for(std::string_view key) const noexcept {
    if (leaves.empty()) return leaves.end();
    const leaf_map::const_iterator last = std::prev(leaves.end());
    return last->first <= key ? last : std::prev(leaves.upper_bound(key));
}

}  // namespace tenure::detail
