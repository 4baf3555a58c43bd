#pragma once

#include <tenure/core/error.hpp>
#include <tenure/detail/guard_base.hpp>
#include <tenure/map.hpp>
#include <tenure/transaction.hpp>

namespace tenure::detail {

/// A missing key throws `std::out_of_range`.
template <class Map, class K, class V, bool Sorted>
class map_guard : public guard_base<Map> {
    using entries = map_entries<K, V, Sorted>;
    using entry = map_entry<K, V>;

public:
    using map_guard::guard_base::guard_base;

    /// The loop may erase and insert keys. It may or may not come to one that it inserts.
    class iterator {
    public:
        using value_type = std::pair<const K&, guard<V>>;
        using difference_type = std::ptrdiff_t;

        iterator() noexcept = default;
        value_type operator*() const {
            const map_guard map(map_);
            if (!map.is_live(index_)) throw error(errc::stale_guard, "", "the key that the loop is at was erased");
            return {(*entries::at(map.elements(), index_)).first, map.value_at(index_)};
        }
        iterator& operator++() {
            const map_guard map(map_);
            if constexpr (Sorted) {
                arrive(map, entries::bound(map.elements(), *key_, 1));
            } else {
                arrive(map, entries::after(map.elements(), index_));
            }
            return *this;
        }
        iterator operator++(int) { return std::exchange(*this, ++iterator(*this)); }
        friend bool operator==(const iterator& left, const iterator& right) noexcept {
            return left.index_ == right.index_;
        }

    private:
        friend map_guard;
        explicit iterator(const map_guard& map) : map_(place_of(map)) {
            arrive(map, entries::after(map.elements(), no_entry));
        }
        void arrive(const map_guard& map, std::uint32_t index) {
            index_ = index;
            // The order goes on from the key, as its entry may be erased or given to another.
            if (Sorted && index != no_entry) key_.emplace((*entries::at(map.elements(), index)).first);
        }

        place map_{};
        std::uint32_t index_ = no_entry;
        std::optional<K> key_{};
    };

    [[nodiscard]] iterator begin() const { return iterator(*this); }
    [[nodiscard]] iterator end() const { return {}; }

    [[nodiscard]] guard<V> at(key_argument<K> key) const { return value_at(index_of(key)); }
    [[nodiscard]] std::optional<guard<V>> find(key_argument<K> key) const {
        const std::uint32_t index = entries::find(elements(), key);
        if (index == no_entry) return std::nullopt;
        return value_at(index);
    }
    /// Inserts `V{}` under a missing key.
    guard<V> operator[](key_argument<K> key) const {
        const std::uint32_t index = entries::find(elements(), key);
        return value_at(index != no_entry ? index : add({std::in_place, key}));
    }

    /// These return the value's guard.
    guard<V> insert_or_assign(key_argument<K> key, rvalue_of<V> value) const { return assign(key, std::move(value)); }
    template <object_for<V> From>
    guard<V> insert_or_assign(key_argument<K> key, From&& value) const {
        return assign(key, std::forward<From>(value));
    }
    guard<V> insert_or_assign(key_argument<K> key, detached<V>&& value) const {
        return store_detached(place_of(*this), value, [&](incoming held) {
            transaction both(detail::begin(place_of(*this)));
            const std::uint32_t index = entries::find(elements(), key);
            const guard<V> target = value_at(index != no_entry ? index : add({std::in_place, key, stand_in(*value)}));
            overwrite(place_of(target), slot_type_of<V>, held);
            both.commit();
            return target;
        });
    }

    using map_guard::guard_base::modify;
    /// The same for the value under a key.
    template <class Change>
    auto modify(key_argument<K> key, Change&& change) const {
        return at(key).modify(change);
    }

    /// These return how many they erased.
    std::size_t erase(key_argument<K> key) const {
        const std::uint32_t index = entries::find(elements(), key);
        if (index == no_entry) return 0;
        erase_at(index);
        return 1;
    }
    /// The predicate takes a key and a value, as a pair or as two arguments.
    template <class Predicate>
    std::size_t erase_if(Predicate is_erased) const {
        const std::vector<std::uint32_t> erased = entries_where(**this, is_erased);
        transaction all(detail::begin(place_of(*this)));
        for (const std::uint32_t index : erased) erase_at(index);
        all.commit();
        return erased.size();
    }
    void clear() const { this->set(Map()); }

    detached<V> remove(key_argument<K> key) const {
        const std::uint32_t index = index_of(key);
        const guard<V> target = value_at(index);
        transaction both(detail::begin(place_of(*this)));
        detached<V> removed = static_cast<const guard_base<V>&>(target).exchange(stand_in(*target));
        erase_at(index);
        both.commit();
        return removed;
    }

private:
    [[nodiscard]] container whole() const noexcept { return {place_of(*this), slot_type_of<Map>}; }
    [[nodiscard]] const block* elements() const { return access::block_of(**this); }
    [[nodiscard]] bool is_live(std::uint32_t index) const {
        const block* map = elements();
        return map != nullptr && index < map->count && entries::at(map, index).has_value();
    }
    [[nodiscard]] std::uint32_t index_of(key_argument<K> key) const {
        const std::uint32_t index = entries::find(elements(), key);
        if (index == no_entry) throw_missing_key();
        return index;
    }
    [[nodiscard]] guard<V> value_at(std::uint32_t index) const {
        const block* map = elements();
        const entry& found = entries::at(map, index);
        if constexpr (std::is_same_v<V, string>) prefetch_text((*found).second);
        return part_guard(element_place(place_of(*this), map, index), found, (*found).second,
                          tag_stride + stored<K>::stride);
    }
    template <class From>
    guard<V> assign(key_argument<K> key, From&& value) const {
        const std::uint32_t index = entries::find(elements(), key);
        if (index == no_entry) return value_at(add({std::in_place, key, std::forward<From>(value)}));
        const guard<V> target = value_at(index);
        static_cast<const guard_base<V>&>(target).set(std::forward<From>(value));
        return target;
    }

    std::uint32_t add(entry&& live) const { return insert_entry(whole(), &live); }
    void erase_at(std::uint32_t index) const {
        entry dead;
        erase_entry(whole(), index, &dead);
    }
};

template <class K, class V, bool Sorted>
class guard_members<basic_map<K, V, Sorted>> : public map_guard<basic_map<K, V, Sorted>, K, V, Sorted> {
public:
    using guard_members::map_guard::map_guard;
};

}  // namespace tenure::detail
