#include <tenure/guards/map.hpp>

namespace tenure::detail {
namespace {

block* entries_of(const container& map) { return *static_cast<block**>(resolve(map.handle)); }

}  // namespace

void erase_entry(const container& map, std::uint32_t entry, void* dead) {
    const block* entries = entries_of(map);
    const std::uint32_t tail = dead_tail(*map.type.index, entries, entry);
    if (tail > entry) return overwrite(element_place(map.handle, entries, entry), *map.type.element, {dead});
    const run trimmed{tail, entries->count - tail};
    erase(map, {&trimmed, 1});
}

std::uint32_t insert_entry(const container& map, void* live) {
    block* entries = entries_of(map);
    const std::uint32_t entry = vacant_entry(*map.type.index, entries);
    if (entries == nullptr || entry == entries->count) {
        insert(map, entry, {live});
    } else {
        overwrite(element_place(map.handle, entries, entry), *map.type.element, {live});
    }
    return entry;
}

}  // namespace tenure::detail
