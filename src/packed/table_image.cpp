#include "packed/table_image.hpp"

#include "packed/packed_value.hpp"
#include "schema/layout.hpp"

namespace tenure::detail {
namespace {

constexpr std::uint32_t leaves_at = stored<disk_table>::offset_of<1>,
                        entry_stride = stored<leaf_entries::entry>::stride;
constexpr std::uint32_t segment_at_byte = tag_stride + string_stride;
constexpr std::uint32_t changes_at = segment_at_byte + stored<disk_leaf>::offset_of<1>;
constexpr std::uint32_t count_at = segment_at_byte + stored<disk_leaf>::offset_of<2>;
constexpr std::uint32_t is_single_at = segment_at_byte + stored<disk_leaf>::offset_of<3>;

}  // namespace

segment_ref segment_at(const image& state, const std::byte* slot) {
    const segment_ref* found = state.segments.find(load_little<allocation_id>(slot));
    return found == nullptr ? nullptr : *found;
}

disk_table table_at(const image& state, const std::byte* slot) {
    const image_source source(state);
    const auto target = [&](const std::byte* pointer) { return source.bytes(load_little<allocation_id>(pointer)); };
    const std::span<const std::byte> head = target(slot);
    if (head.size() != stored<disk_table>::stride) return {};
    disk_table table{load_little<std::uint64_t>(head.data())};
    std::span<const std::byte> entries = target(&head[leaves_at]);
    table.leaves.reserve(entries.size() / entry_stride);
    for (; entries.size() >= entry_stride; entries = entries.subspan(entry_stride)) {
        if (entries[0] != live_entry) continue;
        table.leaves.try_emplace(
            text_in(&entries[tag_stride], source),
            disk_leaf{handle_to(segment_at(state, &entries[segment_at_byte])),
                      changes_of(text_of_bytes(target(&entries[changes_at]))),
                      load_little<std::uint32_t>(&entries[count_at]), entries[is_single_at] != std::byte{0}});
    }
    return table;
}

void add_segment(segment_ref content, std::byte* slot, image_edit& into) {
    const allocation_id id = content ? into.reserve() : allocation_id::none;
    if (content) into.put_segment(id, std::move(content));
    store_little(slot, id);
}

void add_table(const disk_table& table, std::byte* slot, image_edit& into) {
    if (table.leaves.empty()) return store_little(slot, allocation_id::none);
    unique_bytes entries = zero_bytes(table.leaves.size() * entry_stride);
    std::byte* entry = bytes_of(entries.get());
    for (const auto& [fence, leaf] : table.leaves) {
        *entry = live_entry;
        stored<string>::encode(fence, entry + tag_stride);
        if (fence.size() > max_inline_text) store_little(entry + 2 * tag_stride, into.add(copy_of(bytes_in(fence))));
        add_segment(leaf.segment(), entry + segment_at_byte, into);
        if (!leaf.changes.empty()) store_little(entry + changes_at, into.add(copy_of(bytes_in(leaf.change_bytes()))));
        store_little(entry + count_at, leaf.count);
        entry[is_single_at] = static_cast<std::byte>(leaf.is_single);
        entry += entry_stride;
    }
    unique_bytes head = zero_bytes(stored<disk_table>::stride);
    store_little(bytes_of(head.get()), table.size);
    store_little(bytes_of(head.get()) + leaves_at, into.add(std::move(entries)));
    store_little(slot, into.add(std::move(head)));
}

}  // namespace tenure::detail
