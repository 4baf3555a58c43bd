#pragma once

#include <initializer_list>
#include <tenure/detail/map_entries.hpp>

namespace tenure {

/// `map` and `sorted_map`: entries in one array behind one pointer, with the members of the standard maps.
/// Keys compare as they are stored, so they need no `==`, `<` or hash. `V` may be incomplete.
/// As in a vector, an insertion may move the entries, so `m[a] = m[b]` may need `a` to exist. An erasure moves none.
template <class K, class V, bool Sorted>
class basic_map {
    using entries = detail::map_entries<K, V, Sorted>;
    using key_argument = detail::key_argument<K>;

public:
    using key_type = K;
    using mapped_type = V;
    using value_type = std::pair<const K, V>;
    using size_type = std::size_t;
    using difference_type = std::ptrdiff_t;
    using reference = value_type&;
    using const_reference = const value_type&;
    using iterator = detail::map_iterator<K, V, Sorted, false>;
    using const_iterator = detail::map_iterator<K, V, Sorted, true>;

    basic_map() noexcept = default;
    basic_map(std::initializer_list<value_type> items) : basic_map(items.begin(), items.end()) {}
    template <std::input_iterator Iterator>
    basic_map(Iterator first, Iterator last) : basic_map() {
        insert(first, last);
    }
    template <detail::standard_map Standard>
    basic_map(const Standard& items) : basic_map(items.begin(), items.end()) {}
    basic_map(const basic_map& other)
        : block_(other.block_ == nullptr ? nullptr : copy_block(other.block_, entries::memory(), &entries::copy)) {}
    basic_map(basic_map&& other) noexcept : block_(std::exchange(other.block_, nullptr)) {}
    /// The source may be a part of this map.
    basic_map& operator=(basic_map&& other) noexcept {
        basic_map(std::move(other)).swap(*this);
        return *this;
    }
    template <class = void>
    basic_map& operator=(basic_map copy) {
        swap(copy);
        return *this;
    }
    void operator=(const basic_map&) volatile = delete;  // See detail/arguments.hpp.
    ~basic_map() {
        if (block_ != nullptr) destroy_block(block_, entries::memory());
    }

    template <detail::standard_map Standard>
    operator Standard() const {
        Standard converted;
        for (const auto& [key, value] : *this) converted.emplace(key, value);
        return converted;
    }

    [[nodiscard]] size_type size() const noexcept { return block_ == nullptr ? 0 : entries::header(block_).live; }
    [[nodiscard]] bool empty() const noexcept { return size() == 0; }

    iterator begin() noexcept { return {block_, entries::after(block_, detail::no_entry)}; }
    iterator end() noexcept { return {block_, detail::no_entry}; }
    [[nodiscard]] const_iterator begin() const noexcept { return {block_, entries::after(block_, detail::no_entry)}; }
    [[nodiscard]] const_iterator end() const noexcept { return {block_, detail::no_entry}; }
    [[nodiscard]] const_iterator cbegin() const noexcept { return begin(); }
    [[nodiscard]] const_iterator cend() const noexcept { return end(); }
    auto rbegin() noexcept { return std::reverse_iterator(end()); }
    auto rend() noexcept { return std::reverse_iterator(begin()); }
    [[nodiscard]] auto crbegin() const noexcept { return std::reverse_iterator(end()); }
    [[nodiscard]] auto crend() const noexcept { return std::reverse_iterator(begin()); }
    [[nodiscard]] auto rbegin() const noexcept { return std::reverse_iterator(end()); }
    [[nodiscard]] auto rend() const noexcept { return std::reverse_iterator(begin()); }

    iterator find(key_argument key) noexcept { return {block_, entries::find(block_, key)}; }
    [[nodiscard]] const_iterator find(key_argument key) const noexcept { return {block_, entries::find(block_, key)}; }
    [[nodiscard]] bool contains(key_argument key) const noexcept { return find(key) != end(); }
    [[nodiscard]] size_type count(key_argument key) const noexcept { return contains(key) ? 1 : 0; }
    V& at(key_argument key) {
        const iterator found = find(key);
        if (found == end()) detail::throw_missing_key();
        return found->second;
    }
    [[nodiscard]] const V& at(key_argument key) const { return const_cast<basic_map*>(this)->at(key); }
    V& operator[](key_argument key) { return try_emplace(key).first->second; }

    // clang-format off
    iterator lower_bound(key_argument key) noexcept requires Sorted { return bound(key, 0); }
    iterator upper_bound(key_argument key) noexcept requires Sorted { return bound(key, 1); }
    [[nodiscard]] const_iterator lower_bound(key_argument key) const noexcept requires Sorted { return bound(key, 0); }
    [[nodiscard]] const_iterator upper_bound(key_argument key) const noexcept requires Sorted { return bound(key, 1); }
    auto equal_range(key_argument key) noexcept requires Sorted { return std::pair(bound(key, 0), bound(key, 1)); }
    [[nodiscard]] auto equal_range(key_argument key) const noexcept requires Sorted {
        return std::pair(lower_bound(key), upper_bound(key));
    }
    // clang-format on

    template <class... Arguments>
    std::pair<iterator, bool> try_emplace(key_argument key, Arguments&&... arguments) {
        if (const iterator found = find(key); found != end()) return {found, false};
        return {add({std::in_place, key, std::forward<Arguments>(arguments)...}), true};
    }
    std::pair<iterator, bool> emplace(key_argument key, detail::rvalue_of<V> value) {
        return try_emplace(key, std::move(value));
    }
    template <detail::object_for<V> From>
    std::pair<iterator, bool> emplace(key_argument key, From&& value) {
        return try_emplace(key, std::forward<From>(value));
    }
    std::pair<iterator, bool> emplace(value_type item) { return insert(std::move(item)); }
    std::pair<iterator, bool> insert(const value_type& item) { return try_emplace(item.first, item.second); }
    std::pair<iterator, bool> insert(value_type&& item) { return try_emplace(item.first, std::move(item.second)); }
    template <std::input_iterator Iterator>
    void insert(Iterator first, Iterator last) {
        for (; first != last; ++first) insert(value_type(*first));
    }
    iterator insert(const_iterator /*hint*/, value_type item) { return insert(std::move(item)).first; }
    void insert(std::initializer_list<value_type> items) { insert(items.begin(), items.end()); }
    std::pair<iterator, bool> insert_or_assign(key_argument key, detail::rvalue_of<V> value) {
        return assign(key, std::move(value));
    }
    template <detail::object_for<V> From>
    std::pair<iterator, bool> insert_or_assign(key_argument key, From&& value) {
        return assign(key, std::forward<From>(value));
    }

    iterator erase(const_iterator erased) noexcept {
        const std::uint32_t index = erased.entry_index();
        const iterator next(block_, entries::after(block_, index));
        detach_entry(entries::type, block_, index);
        entries::at(block_, index).reset();
        attach_entry(entries::type, block_, index);
        block_->count = dead_tail(entries::type, block_);
        return next;
    }
    iterator erase(iterator erased) noexcept { return erase(const_iterator(erased)); }
    iterator erase(const_iterator first, const_iterator last) noexcept {
        while (first != last) first = erase(first);
        return {block_, last.entry_index()};
    }
    size_type erase(key_argument key) noexcept {
        const iterator found = find(key);
        if (found == end()) return 0;
        erase(found);
        return 1;
    }
    void clear() noexcept { basic_map().swap(*this); }
    void reserve(size_type count) {
        if (count <= (block_ == nullptr ? 0 : block_->capacity)) return;
        reallocate(block_, entries::memory(), count);
        reserve_entries(entries::type, block_, count);
    }
    void swap(basic_map& other) noexcept { std::swap(block_, other.block_); }
    friend void swap(basic_map& left, basic_map& right) noexcept { left.swap(right); }

    /// Whether they have the same keys and values, in whatever order.
    friend bool operator==(const basic_map& left, const basic_map& right) {
        return left.size() == right.size() && std::all_of(left.begin(), left.end(), [&](const value_type& item) {
                   const const_iterator other = right.find(item.first);
                   return other != right.end() && other->second == item.second;
               });
    }

private:
    friend struct detail::access;

    [[nodiscard]] iterator bound(key_argument key, int least_order) const noexcept {
        return {block_, entries::bound(block_, key, least_order)};
    }
    template <class From>
    std::pair<iterator, bool> assign(key_argument key, From&& value) {
        const iterator found = find(key);
        if (found == end()) return {add({std::in_place, key, std::forward<From>(value)}), true};
        found->second = V(std::forward<From>(value));
        return {found, false};
    }

    iterator add(detail::map_entry<K, V>&& added) {
        if (block_ == nullptr) reserve(1);
        const std::uint32_t index = vacant_entry(entries::type, block_);
        if (index == block_->count) {
            reserve_entries(entries::type, block_, std::size_t{index} + 1);
            open_gap(block_, entries::memory(), index, 1);
        }
        ::new (static_cast<void*>(&entries::at(block_, index))) detail::map_entry<K, V>(std::move(added));
        attach_entry(entries::type, block_, index);
        return {block_, index};
    }

    detail::block* block_ = nullptr;
};

/// O(1) by key. It iterates in insertion order, except that a new key may take the place of an erased one.
template <class K, class V>
using map = basic_map<K, V, false>;

/// O(log n) by key, and iterates in key order.
template <class K, class V>
using sorted_map = basic_map<K, V, true>;

template <class K, class V>
detail::ordering_of<V> operator<=>(const sorted_map<K, V>& left, const sorted_map<K, V>& right) {
    const auto by_key_and_value = [](const auto& one, const auto& other) -> detail::ordering_of<V> {
        const int order = detail::stored<K>::compare(one.first, other.first);
        if (order != 0) return order <=> 0;
        return detail::three_way{}(one.second, other.second);
    };
    return std::lexicographical_compare_three_way(left.begin(), left.end(), right.begin(), right.end(),
                                                  by_key_and_value);
}

/// As `std::erase_if`.
template <class K, class V, bool Sorted, class Predicate>
std::size_t erase_if(basic_map<K, V, Sorted>& items, Predicate is_erased) {
    const std::size_t before = items.size();
    for (auto at = items.begin(); at != items.end();) at = is_erased(*at) ? items.erase(at) : std::next(at);
    return before - items.size();
}

namespace detail {

template <class K, class V, bool Sorted>
inline constexpr bool moves_as_bytes<basic_map<K, V, Sorted>> = true;

template <class K, class V, bool Sorted>
struct stored<basic_map<K, V, Sorted>>
    : stored_handle<basic_map<K, V, Sorted>, Sorted ? kind::sorted_map : kind::map, K, V> {
    static const block_type& target() noexcept {
        using entries = map_entries<K, V, Sorted>;
        static constexpr block_type type{
            block_role::sequence, entries::type.memory, &slot_type_of<map_entry<K, V>>,
            &entries::type,       &entries::decode,     &hooks<basic_map<K, V, Sorted>>::name};
        return type;
    }
};

}  // namespace detail
}  // namespace tenure
