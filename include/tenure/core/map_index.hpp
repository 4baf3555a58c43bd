#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <tenure/core/bit_tree.hpp>
#include <tenure/core/compiler.hpp>
#include <tenure/core/hash_table.hpp>
#include <tenure/core/layout.hpp>
#include <vector>

/// A map is an array of entries, live or dead, and an index that exists only in memory: a hash table, or for a sorted
/// map a treap. A hash map of a few entries has none.
namespace tenure::detail {

struct index_type;

/// Those of an `indexed_map`; see secondary_index.hpp. A copy starts out dropped.
struct TENURE_API secondary_indexes {
    struct state;

    explicit secondary_indexes(std::size_t count = 0);
    secondary_indexes(const secondary_indexes& other);
    secondary_indexes& operator=(const secondary_indexes&) = delete;
    ~secondary_indexes();

    state* held;
};

struct map_index {
    struct node {
        std::uint32_t children[2] = {no_entry, no_entry};
        std::uint32_t parent = no_entry;
    };

    std::uint64_t seed = 0;
    hash_table hashed;
    /// A large table's successor is filled a few entries at a time. It has those below `copied`.
    hash_table successor;
    std::uint32_t copied = 0;
    std::vector<node> nodes;  ///< By entry.
    std::uint32_t root = no_entry;
    std::uint32_t last = no_entry;  ///< Of a sorted map, so that keys which come in order need no search.
    bit_tree live;
    bit_tree dead;         ///< It may also have entries that were trimmed from the end.
    std::size_t room = 0;  ///< How many entries `nodes`, `live` and `dead` are ready for.
    secondary_indexes secondary;
};

struct map_block : block {
    map_index* index;
    std::uint32_t live;
};

/// The entries of one map type. A sorted map has no `hash`.
struct map_type {
    const layout* memory;
    bool (*is_live)(const void* entry, const void* context) noexcept;
    std::uint64_t (*hash)(const void* entry, std::uint64_t seed, const void* context) noexcept;
    int (*compare)(const void* left, const void* right, const void* context) noexcept;
    const index_type* secondary = nullptr;
    std::size_t secondary_count = 0;

    [[nodiscard]] bool holds_key(const void* entry) const noexcept { return is_live(entry, memory->element.context); }
};

/// After this, attaching needs no memory while the map has at most so many entries.
TENURE_API void reserve_entries(const map_type& type, block* map, std::size_t entries);
/// The entry, live or dead, has just appeared; it is about to go.
TENURE_API void attach_entry(const map_type& type, block* map, std::uint32_t entry) noexcept;
TENURE_API void detach_entry(const map_type& type, block* map, std::uint32_t entry) noexcept;
/// Gives `to`, which has copies of the entries of `from`, a copy of its index.
TENURE_API void copy_index(block* to, const block* from);
/// A map's `layout::finish`.
TENURE_API void destroy_index(block* map) noexcept;

/// The live entry after or before `entry` in the order of iteration. `no_entry` lies beyond both ends.
TENURE_API std::uint32_t neighbour(const map_type& type, const block* map, std::uint32_t entry, bool after) noexcept;
/// Whether the entry is live, and another has its key.
[[nodiscard]] TENURE_API bool has_repeated_key(const map_type& type, const block* map, std::uint32_t entry) noexcept;
/// Where the next key goes: the first dead entry, or the end.
TENURE_API std::uint32_t vacant_entry(const map_type& type, const block* map) noexcept;
/// The start of the dead entries at the end, if `erased` were dead too. It looks at `most` entries.
TENURE_API std::uint32_t dead_tail(const map_type& type, const block* map, std::uint32_t erased = no_entry,
                                   std::uint32_t most = no_entry) noexcept;

/// Of a sorted map: the first entry for which `order(entry)`, its key's against the one sought, is `least` or more.
template <class Order>
std::uint32_t bound_entry(const block* map, Order order, int least) noexcept {
    std::uint32_t found = no_entry;
    if (map == nullptr || static_cast<const map_block*>(map)->live == 0) return found;
    const map_index& index = *static_cast<const map_block*>(map)->index;
    for (std::uint32_t node = index.root; node != no_entry;) {
        const bool is_before = order(node) < least;
        if (!is_before) found = node;
        node = index.nodes[node].children[is_before ? 1 : 0];
    }
    return found;
}

/// The entry that has the key sought, of which `hash(seed)` is the hash.
template <class Order, class Hash>
std::uint32_t find_entry(const map_type& type, const block* map, Order order, Hash hash) noexcept {
    if (map == nullptr) return no_entry;
    if (type.hash == nullptr) {
        const std::uint32_t found = bound_entry(map, order, 0);
        return found != no_entry && order(found) == 0 ? found : no_entry;
    }
    const map_index* index = static_cast<const map_block*>(map)->index;
    if (index == nullptr) {
        for (std::uint32_t one = 0; one < map->count; ++one) {
            if (type.holds_key(element_at(const_cast<block*>(map), *type.memory, one)) && order(one) == 0) return one;
        }
        return no_entry;
    }
    return index->hashed.find(hash(index->seed), [&](std::uint32_t entry) { return order(entry) == 0; });
}

TENURE_API std::uint64_t hash_text(std::string_view text, std::uint64_t seed) noexcept;
inline std::uint64_t hash_word(std::uint64_t word, std::uint64_t seed) noexcept {
    word = (word ^ seed) * 0x9E37'79B9'7F4A'7C15;
    word = (word ^ word >> 32) * 0xD6E8'FEB8'6659'FD93;
    return word ^ word >> 32;
}

}  // namespace tenure::detail
