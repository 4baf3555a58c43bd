#pragma once

#include <ranges>
#include <tenure/core/compiler.hpp>
#include <tenure/detail/index_query.hpp>

namespace tenure {

/// One index of an `indexed_map`, as `by` gives it: the map's entries, ordered by their `Key` and then by the map's.
/// It lasts while the map stays at its address. Any edit of the map invalidates its iterators.
template <class K, class V, class Key>
class index_view : public std::ranges::view_interface<index_view<K, V, Key>> {
    using query = detail::index_query<Key>;

public:
    class iterator {
    public:
        using iterator_category = std::bidirectional_iterator_tag;
        using value_type = std::pair<const K, V>;
        using difference_type = std::ptrdiff_t;
        using reference = const value_type&;
        using pointer = const value_type*;

        iterator() noexcept = default;
        reference operator*() const noexcept { return *detail::map_entries<K, V, false>::at(map_, at_.entry()); }
        pointer operator->() const noexcept { return std::addressof(**this); }
        iterator& operator++() noexcept {
            at_.advance();
            return *this;
        }
        iterator& operator--() noexcept {
            at_.retreat();
            return *this;
        }
        iterator operator++(int) noexcept { return std::exchange(*this, ++iterator(*this)); }
        iterator operator--(int) noexcept { return std::exchange(*this, --iterator(*this)); }
        friend bool operator==(const iterator&, const iterator&) = default;

    private:
        friend index_view;
        iterator(const detail::block* map, detail::index_position at) noexcept : map_(map), at_(at) {}

        const detail::block* map_ = nullptr;
        detail::index_position at_;
    };

    using key_type = Key;
    using value_type = std::pair<const K, V>;
    using size_type = std::size_t;
    using difference_type = std::ptrdiff_t;
    using const_iterator = iterator;
    using reverse_iterator = std::reverse_iterator<iterator>;
    using range = std::ranges::subrange<iterator>;

    /// An entry counts once for each key that it has.
    [[nodiscard]] size_type size() const { return reader().size(); }
    [[nodiscard]] bool empty() const { return size() == 0; }

    [[nodiscard]] iterator begin() const { return at(reader().begin()); }
    [[nodiscard]] iterator end() const { return at(reader().end()); }
    [[nodiscard]] iterator cbegin() const { return begin(); }
    [[nodiscard]] iterator cend() const { return end(); }
    [[nodiscard]] reverse_iterator rbegin() const { return reverse_iterator(end()); }
    [[nodiscard]] reverse_iterator rend() const { return reverse_iterator(begin()); }

    /// Each is O(log n), and takes a `Key`, any text or number for one of its kind, or the first parts of a tuple.
    /// `find` gives the first entry with the key. `count` also takes a step for each hundred that it counts.
    [[nodiscard]] iterator find(const query& key) const { return at(reader().find(key)); }
    [[nodiscard]] bool contains(const query& key) const { return find(key) != end(); }
    [[nodiscard]] size_type count(const query& key) const { return reader().count(key); }
    [[nodiscard]] iterator lower_bound(const query& key) const { return at(reader().lower_bound(key)); }
    [[nodiscard]] iterator upper_bound(const query& key) const { return at(reader().upper_bound(key)); }
    [[nodiscard]] range equal_range(const query& key) const {
        const detail::index_reader index = reader();
        const detail::index_position first = index.lower_bound(key);
        // The entry arrives while the other end is found.
        if (first.leaf != nullptr && first.at != first.leaf->items.size()) detail::prefetch(std::addressof(*at(first)));
        return {at(first), at(index.upper_bound(key, first.leaf))};
    }
    /// From `low`, and below `high`. It is empty if `high` is not above `low`.
    [[nodiscard]] range between(const query& low, const query& high) const {
        const auto [first, last] = reader().between(low, high);
        return {at(first), at(last)};
    }

private:
    friend struct detail::access;
    index_view(const detail::map_type* type, detail::block* const* map, std::size_t number) noexcept
        : type_(type), map_(map), number_(number) {}

    [[nodiscard]] detail::index_reader reader() const { return {*type_, *map_, number_}; }
    [[nodiscard]] iterator at(detail::index_position position) const noexcept { return {*map_, position}; }

    const detail::map_type* type_;
    detail::block* const* map_;
    std::size_t number_;
};

}  // namespace tenure

template <class K, class V, class Key>
inline constexpr bool std::ranges::enable_borrowed_range<tenure::index_view<K, V, Key>> = true;
