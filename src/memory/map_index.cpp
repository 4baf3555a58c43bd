#include <xxhash.h>

#include <algorithm>
#include <array>
#include <memory>
#include <random>
#include <span>
#include <tenure/core/secondary_index.hpp>
#include <utility>

namespace tenure::detail {
namespace {

constexpr std::size_t max_unindexed_entries = 8;
constexpr std::size_t copied_at_once = 32;

map_block& header_of(block* map) noexcept { return *static_cast<map_block*>(map); }
const map_block& header_of(const block* map) noexcept { return *static_cast<const map_block*>(map); }

const void* entry_at(const map_type& type, const block* map, std::uint32_t entry) noexcept {
    return element_at(const_cast<block*>(map), *type.memory, entry);
}

bool is_live(const map_type& type, const block* map, std::uint32_t entry) noexcept {
    return type.holds_key(entry_at(type, map, entry));
}

// Unknown outside the process, so that no file or peer can choose keys that collide.
std::uint64_t process_seed() {
    static const std::uint64_t seed = [] {
        std::random_device source;
        return std::uint64_t{source()} << 32 | source();
    }();
    return seed;
}

std::uint64_t hash_of(const map_type& type, block* map, std::uint32_t entry) noexcept {
    return type.hash(entry_at(type, map, entry), header_of(map).index->seed, type.memory->element.context);
}

std::uint32_t sorted_neighbour(const map_index& index, std::uint32_t entry, bool after) noexcept {
    if (entry == no_entry && !after) return index.last;
    if (entry == index.last && after) return no_entry;
    const int side = after ? 1 : 0;
    std::uint32_t below = entry == no_entry ? index.root : index.nodes[entry].children[side];
    if (below != no_entry) {
        while (index.nodes[below].children[1 - side] != no_entry) below = index.nodes[below].children[1 - side];
        return below;
    }
    while (entry != no_entry) {
        const std::uint32_t parent = index.nodes[entry].parent;
        if (parent != no_entry && index.nodes[parent].children[side] != entry) return parent;
        entry = parent;
    }
    return no_entry;
}

class treap {
public:
    explicit treap(map_index& index) noexcept : index_(index), nodes_(index.nodes.data()) {}

    template <class GoesAfter>
    void insert(std::uint32_t entry, GoesAfter goes_after) noexcept {
        std::uint32_t parent = no_entry;
        std::uint32_t* link = &index_.root;
        if (index_.last == no_entry || goes_after(index_.last)) {
            parent = std::exchange(index_.last, entry);
            if (parent != no_entry) link = &nodes_[parent].children[1];
        }
        while (*link != no_entry) {
            parent = *link;
            link = &nodes_[parent].children[goes_after(parent) ? 1 : 0];
        }
        *link = entry;
        nodes_[entry] = {.parent = parent};
        while (nodes_[entry].parent != no_entry && outranks(entry, nodes_[entry].parent)) lift(entry);
    }

    void erase(std::uint32_t entry) noexcept {
        if (entry == index_.last) index_.last = sorted_neighbour(index_, entry, false);
        for (;;) {
            const auto [left, right] = nodes_[entry].children;
            if (left == no_entry && right == no_entry) break;
            lift(right == no_entry || (left != no_entry && outranks(left, right)) ? left : right);
        }
        link_to(entry) = no_entry;
    }

private:
    [[nodiscard]] bool outranks(std::uint32_t one, std::uint32_t other) const noexcept {
        return hash_word(one, index_.seed) > hash_word(other, index_.seed);
    }
    std::uint32_t& link_to(std::uint32_t entry) noexcept {
        const std::uint32_t parent = nodes_[entry].parent;
        return parent == no_entry ? index_.root : nodes_[parent].children[nodes_[parent].children[1] == entry ? 1 : 0];
    }
    void lift(std::uint32_t entry) noexcept {
        const std::uint32_t parent = nodes_[entry].parent;
        const int side = nodes_[parent].children[1] == entry ? 1 : 0;
        const std::uint32_t inner = nodes_[entry].children[1 - side];
        link_to(parent) = entry;
        nodes_[entry].parent = nodes_[parent].parent;
        nodes_[entry].children[1 - side] = parent;
        nodes_[parent].parent = entry;
        nodes_[parent].children[side] = inner;
        if (inner != no_entry) nodes_[inner].parent = parent;
    }

    map_index& index_;
    map_index::node* nodes_;
};

void index_entry(const map_type& type, block* map, std::uint32_t entry) noexcept {
    map_index& index = *header_of(map).index;
    const bool live = is_live(type, map, entry);
    index.dead.assign(entry, !live);
    if (!live) return;
    index.live.assign(entry, true);
    if (type.hash != nullptr) {
        const std::uint64_t hash = hash_of(type, map, entry);
        index.hashed.insert(hash, entry);
        if (entry < index.copied) index.successor.insert(hash, entry);
    } else {
        const void* added = entry_at(type, map, entry);
        treap(index).insert(entry, [&](std::uint32_t at) {
            return type.compare(added, entry_at(type, map, at), type.memory->element.context) > 0;
        });
    }
}

void grow(const map_type& type, map_index& index, std::size_t entries) {
    const std::size_t room = std::max(entries + entries / 8, index.room + index.room / 2);
    index.live.grow(room);
    index.dead.grow(room);
    if (type.hash == nullptr) index.nodes.resize(room);
    index.room = room;
}

/// Gives the successor the next few entries, whose cache misses overlap. It takes over once it has them all.
void copy_to_successor(const map_type& type, block* map) noexcept {
    map_index& index = *header_of(map).index;
    std::array<std::pair<std::uint64_t, std::uint32_t>, copied_at_once> some;
    std::size_t count = 0;
    std::uint32_t next = index.live.next(index.copied);
    for (; next != no_entry && count != some.size(); next = index.live.next(next + 1)) {
        some[count] = {hash_of(type, map, next), next};
        index.successor.prefetch(some[count++].first);
    }
    for (const auto& [hash, entry] : std::span(some).first(count)) index.successor.insert(hash, entry);
    index.copied = next == no_entry ? 0 : next;
    if (next == no_entry) index.hashed = std::exchange(index.successor, {});
}

// The table that is full serves for a few more entries, until its successor is ready.
void outgrow_table(const map_type& type, block* map, std::size_t entries) {
    map_index& index = *header_of(map).index;
    if (entries > index.successor.capacity()) {
        index.successor = hash_table(entries);
        index.copied = 0;
    }
    const std::size_t most = index.hashed.capacity() + 2 * (index.hashed.capacity() / copied_at_once);
    do {
        copy_to_successor(type, map);
    } while (index.copied != 0 && entries > most);
}

}  // namespace

void reserve_entries(const map_type& type, block* map, std::size_t entries) {
    map_block& header = header_of(map);
    if (header.index != nullptr) {
        if (entries > header.index->room) grow(type, *header.index, entries);
        if (type.hash != nullptr && entries > header.index->hashed.capacity()) outgrow_table(type, map, entries);
    } else if (type.hash == nullptr || entries > max_unindexed_entries || type.secondary_count != 0) {
        auto index = std::make_unique<map_index>();
        index->seed = process_seed();
        entries = std::max<std::size_t>(entries, map->count);
        grow(type, *index, entries);
        if (type.hash != nullptr) index->hashed = hash_table(entries);
        header.index = index.release();
        for (std::uint32_t entry = 0; entry < map->count; ++entry) index_entry(type, map, entry);
    }
    if (type.secondary_count != 0 && header.index->secondary.held == nullptr) {
        secondary_indexes made(type.secondary_count);
        std::swap(header.index->secondary.held, made.held);
    }
}

void attach_entry(const map_type& type, block* map, std::uint32_t entry) noexcept {
    map_block& header = header_of(map);
    if (is_live(type, map, entry)) {
        ++header.live;
        if (type.secondary_count != 0) announce_entry(map, entry);
    }
    if (header.index != nullptr) index_entry(type, map, entry);
}

void detach_entry(const map_type& type, block* map, std::uint32_t entry) noexcept {
    map_block& header = header_of(map);
    if (!is_live(type, map, entry)) return;
    if (type.secondary_count != 0) withdraw_entry(type, map, entry);
    --header.live;
    if (header.index == nullptr) return;
    header.index->live.assign(entry, false);
    if (type.hash != nullptr) {
        const std::uint64_t hash = hash_of(type, map, entry);
        header.index->hashed.erase(hash, entry);
        if (entry < header.index->copied) header.index->successor.erase(hash, entry);
    } else {
        treap(*header.index).erase(entry);
    }
}

void copy_index(block* to, const block* from) {
    const map_block& original = header_of(from);
    map_block& copy = header_of(to);
    copy.live = original.live;
    if (original.index != nullptr) copy.index = new map_index(*original.index);
}

void destroy_index(block* map) noexcept { delete header_of(map).index; }

std::uint32_t neighbour(const map_type& type, const block* map, std::uint32_t entry, bool after) noexcept {
    if (map == nullptr || header_of(map).live == 0) return no_entry;
    const map_index* index = header_of(map).index;
    if (type.hash == nullptr) return sorted_neighbour(*index, entry, after);
    if (after && index != nullptr) return index->live.next(entry + 1);
    // A step wraps from `no_entry` to the first entry, and back.
    if (!after) entry = std::min(entry, map->count);
    do {
        entry = after ? entry + 1 : entry - 1;
    } while (entry < map->count && !is_live(type, map, entry));
    return entry < map->count ? entry : no_entry;
}

bool has_repeated_key(const map_type& type, const block* map, std::uint32_t entry) noexcept {
    if (!is_live(type, map, entry)) return false;
    const void* own = entry_at(type, map, entry);
    const void* context = type.memory->element.context;
    const auto order = [&](std::uint32_t other) {
        return other == entry || other == no_entry ? 1 : type.compare(entry_at(type, map, other), own, context);
    };
    if (type.hash == nullptr) {
        return order(neighbour(type, map, entry, false)) == 0 || order(neighbour(type, map, entry, true)) == 0;
    }
    return find_entry(type, map, order, [&](std::uint64_t seed) { return type.hash(own, seed, context); }) != no_entry;
}

std::uint32_t vacant_entry(const map_type& type, const block* map) noexcept {
    if (map == nullptr) return 0;
    if (header_of(map).live == map->count) return map->count;
    if (header_of(map).index != nullptr) return header_of(map).index->dead.next(0);
    std::uint32_t entry = 0;
    while (is_live(type, map, entry)) ++entry;
    return entry;
}

std::uint32_t dead_tail(const map_type& type, const block* map, std::uint32_t erased, std::uint32_t most) noexcept {
    const std::uint32_t lowest = map->count - std::min(map->count, most);
    std::uint32_t start = map->count;
    while (start > lowest && (start - 1 == erased || !is_live(type, map, start - 1))) --start;
    return start;
}

std::uint64_t hash_text(std::string_view text, std::uint64_t seed) noexcept {
    return XXH3_64bits_withSeed(text.data(), text.size(), seed);
}

}  // namespace tenure::detail
