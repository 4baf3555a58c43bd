#pragma once

#include <iterator>
#include <tenure/core/compiler.hpp>
#include <tenure/core/map_index.hpp>
#include <tenure/detail/stored_declared.hpp>
#include <tenure/detail/stored_handle.hpp>
#include <tenure/string.hpp>

/// What plain maps and their guards share: the entries, lookup and order.
namespace tenure::detail {

/// An optional key and value, whose key moves although it is const.
template <class K, class V>
class map_entry {
public:
    using item = std::pair<const K, V>;

    map_entry() noexcept {}
    template <class Key, class... Arguments>
    map_entry(std::in_place_t /*live*/, Key&& key, Arguments&&... arguments)
        : item_(std::piecewise_construct, std::forward_as_tuple(std::forward<Key>(key)),
                std::forward_as_tuple(std::forward<Arguments>(arguments)...)),
          live_(true) {}
    map_entry(const map_entry& other) {
        if (other.live_) emplace(other.item_);
    }
    map_entry(map_entry&& other) noexcept {
        if (other.live_) emplace(std::move(const_cast<K&>(other.item_.first)), std::move(other.item_.second));
    }
    map_entry& operator=(const map_entry&) = delete;
    ~map_entry() { reset(); }

    [[nodiscard]] bool has_value() const noexcept { return live_; }
    item& operator*() noexcept { return item_; }
    const item& operator*() const noexcept { return item_; }
    template <class... Arguments>
    item& emplace(Arguments&&... arguments) {
        ::new (static_cast<void*>(std::addressof(item_))) item(std::forward<Arguments>(arguments)...);
        live_ = true;
        return item_;
    }
    void reset() noexcept {
        if (std::exchange(live_, false)) item_.~item();
    }

private:
    union {
        item item_;
    };
    bool live_ = false;
};

template <class K, class V>
inline constexpr bool moves_as_bytes<map_entry<K, V>> =
    std::conjunction_v<std::bool_constant<moves_as_bytes<K>>, std::bool_constant<moves_as_bytes<V>>>;

struct item_reach {
    template <std::size_t I, class K, class V>
    static auto& get(std::pair<const K, V>& item) noexcept {
        return const_cast<std::conditional_t<I == 0, K, V>&>(std::get<I>(item));
    }
};

/// Names the statement of an entry's key and value. A user's pair with a const member has none.
template <class K, class V>
struct map_item;

template <class K, class V>
struct stored<map_item<K, V>> : stored_product<std::pair<const K, V>, item_reach, K, V> {};

template <class K, class V>
struct stored<map_entry<K, V>> : stored_sum<map_entry<K, V>, optional_reach, 1, map_item<K, V>> {
    using parts = part_list<K, V>;
    static constexpr tags tagging = tags::none;  // An entry comes and goes whole.

    static void* address_of_part(map_entry<K, V>& entry, std::size_t index) noexcept {
        if (!entry.has_value()) return nullptr;
        if (index == 0) return const_cast<K*>(std::addressof((*entry).first));
        return std::addressof((*entry).second);
    }
};

/// What a key is looked up by.
template <class K>
using key_argument = std::conditional_t<std::is_same_v<K, string>, std::string_view, const K&>;

template <class K, class V, bool Sorted>
struct map_entries {
    using entry = map_entry<K, V>;

    static const layout& memory() noexcept { return layout_of<entry, map_block, &destroy_index>; }
    static entry& at(const block* map, std::uint32_t index) noexcept {
        return elements_in<entry, map_block>(map)[index];
    }
    static const map_block& header(const block* map) noexcept { return *static_cast<const map_block*>(map); }

    static bool is_live(const void* one, const void* /*context*/) noexcept {
        return static_cast<const entry*>(one)->has_value();
    }
    static const K& key_of(const void* one) noexcept { return (**static_cast<const entry*>(one)).first; }
    static std::uint64_t hash(const void* one, std::uint64_t seed, const void* /*context*/) noexcept {
        return stored<K>::hash(key_of(one), seed);
    }
    static int compare(const void* left, const void* right, const void* /*context*/) noexcept {
        return stored<K>::compare(key_of(left), key_of(right));
    }
    static constexpr map_type type{&layout_of<entry, map_block, &destroy_index>, &is_live, Sorted ? nullptr : &hash,
                                   &compare};

    static auto order_to(const block* map, const key_argument<K>& key) noexcept {
        return [map, &key](std::uint32_t one) { return stored<K>::compare(key_of(&at(map, one)), key); };
    }
    /// Of a sorted map: the first entry whose key compares to `key` as at least `least_order`.
    static std::uint32_t bound(const block* map, key_argument<K> key, int least_order) noexcept {
        return bound_entry(map, order_to(map, key), least_order);
    }
    TENURE_ALWAYS_INLINE static std::uint32_t find(const block* map, key_argument<K> key) noexcept {
        check_key<K, stored<K>::is_key>();
        // With nothing but this inline, several lookups in a loop can wait for memory at once.
        if (Sorted || map == nullptr || header(map).index == nullptr) [[unlikely]] {
            return search(map, key);
        }
        const map_index& index = *header(map).index;
        const std::uint64_t hashed = stored<K>::hash(key, index.seed);
        const std::uint32_t likely = index.hashed.likeliest(hashed);
        if (likely == no_entry ? index.hashed.ends_in_first_group(hashed) : is_same_key(key_of(&at(map, likely)), key))
            [[likely]] {
            return likely;
        }
        return search(map, key);
    }

    /// As `neighbour`, without a call where a hash map's next entry is live.
    static std::uint32_t after(const block* map, std::uint32_t index) noexcept {
        const bool next_is_live = !Sorted && map != nullptr && index + 1 < map->count && at(map, index + 1).has_value();
        return next_is_live ? index + 1 : neighbour(type, map, index, true);
    }
    static std::uint32_t before(const block* map, std::uint32_t index) noexcept {
        return neighbour(type, map, index, false);
    }

    static void copy(block* to, const block* from) {
        copy_elements<entry, map_block>(to, from);
        copy_index(to, from);
    }
    static void decode(block* to, const std::byte* slots, std::size_t count, loader& source, const block_type& self) {
        const std::size_t end = to->count + count;
        reserve_entries(*self.index, to, end);
        for (std::uint32_t index = to->count; index < end; ++index, slots += stored<entry>::stride) {
            entry& added = *::new (static_cast<void*>(&at(to, index))) entry;
            decode_into(added, slots, source);
            const bool was_found = !Sorted && added.has_value() && find(to, (*added).first) != no_entry;
            ++to->count;
            attach_entry(type, to, index);
            if (Sorted ? has_repeated_key(type, to, index) : was_found) {
                source.refuse(slots,
                              "the program's type takes this key for another of the map; erase one with `tenure rm`");
            }
        }
    }

private:
    static bool is_same_key(const K& own, key_argument<K> key) noexcept {
        if constexpr (std::is_integral_v<K> || std::is_same_v<K, string>) {
            return static_cast<key_argument<K>>(own) == key;
        } else {
            return stored<K>::compare(own, key) == 0;
        }
    }
    /// A number goes by value, so that the caller need not store it.
    using search_key = std::conditional_t<std::is_scalar_v<K>, K, key_argument<K>>;
    TENURE_NEVER_INLINE static std::uint32_t search(const block* map, search_key key) noexcept {
        return find_entry(type, map, order_to(map, key),
                          [&](std::uint64_t seed) { return stored<K>::hash(key, seed); });
    }

    // The entry is not counted yet, so that looking its key up finds only the others.
    static void decode_into(entry& added, const std::byte* slot, loader& source) {
        if (*slot != std::byte{1}) return source.require_zeros(slot, slot + stored<entry>::stride);
        const auto read = [&]<class T>(std::type_identity<T>, const std::byte* part) {
            std::optional<T> value;
            decode_new<T>(part, source, [&](auto&&... made) -> T& { return value.emplace(std::move(made)...); });
            return std::move(*value);
        };
        K key = read(std::type_identity<K>{}, slot + tag_stride);
        added.emplace(std::move(key), read(std::type_identity<V>{}, slot + tag_stride + stored<K>::stride));
    }
};

template <class K, class V, bool Sorted, bool Const>
class map_iterator;

/// Those of a `basic_map` or an `indexed_map`.
template <class K, class V, bool Sorted>
map_entries<K, V, Sorted> entries_behind(const map_iterator<K, V, Sorted, true>& position);
template <class Map>
using entries_of = decltype(entries_behind(std::declval<const Map&>().begin()));

/// The predicate takes a key and a value, as a pair or as two arguments.
template <class Predicate, class K, class V>
bool holds_for(Predicate& holds, const std::pair<K, V>& item) {
    if constexpr (std::is_invocable_v<Predicate&, const K&, const V&>) {
        return static_cast<bool>(holds(item.first, item.second));
    } else {
        return static_cast<bool>(holds(item));
    }
}

/// The predicate takes a key and a value, as a pair or as two arguments.
template <class Map, class Predicate>
std::vector<std::uint32_t> entries_where(const Map& items, Predicate& holds) {
    std::vector<std::uint32_t> found;
    for (auto item = items.begin(); item != items.end(); ++item) {
        if (holds_for(holds, *item)) found.push_back(item.entry_index());
    }
    return found;
}

template <class K, class V, bool Sorted, bool Const>
class map_iterator {
    using entries = map_entries<K, V, Sorted>;

public:
    using iterator_category = std::bidirectional_iterator_tag;
    using value_type = std::pair<const K, V>;
    using difference_type = std::ptrdiff_t;
    using reference = std::conditional_t<Const, const value_type, value_type>&;
    using pointer = std::conditional_t<Const, const value_type, value_type>*;

    map_iterator() noexcept = default;
    map_iterator(const block* map, std::uint32_t index) noexcept : block_(map), index_(index) {}
    template <bool Other>
        requires(Const && !Other)
    map_iterator(const map_iterator<K, V, Sorted, Other>& other) noexcept
        : block_(access::block_of(other)), index_(other.entry_index()) {}

    reference operator*() const noexcept { return *entries::at(block_, index_); }
    pointer operator->() const noexcept { return std::addressof(**this); }
    map_iterator& operator++() noexcept {
        index_ = entries::after(block_, index_);
        return *this;
    }
    map_iterator& operator--() noexcept {
        index_ = entries::before(block_, index_);
        return *this;
    }
    map_iterator operator++(int) noexcept { return std::exchange(*this, ++map_iterator(*this)); }
    map_iterator operator--(int) noexcept { return std::exchange(*this, --map_iterator(*this)); }
    friend bool operator==(const map_iterator& left, const map_iterator& right) noexcept {
        return left.index_ == right.index_;
    }

    [[nodiscard]] std::uint32_t entry_index() const noexcept { return index_; }

private:
    friend struct access;

    const block* block_ = nullptr;
    std::uint32_t index_ = no_entry;
};

}  // namespace tenure::detail
