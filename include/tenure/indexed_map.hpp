#pragma once

// First, so that a compile error from it comes without a long chain of includes.
#include <tenure/detail/diagnostics.hpp>

#include <tenure/index_view.hpp>
#include <tenure/tenure.hpp>

namespace tenure {

/// An index is named by a pointer to a member of the map's value, or by a function of the value alone. That gives the
/// key, and an empty `std::optional` gives none.
template <auto Name>
using index_by = detail::index_declaration<Name, detail::index_kind::by>;
/// `Name` gives a range, and each distinct element is a key.
template <auto Name>
using index_each = detail::index_declaration<Name, detail::index_kind::each>;
/// No two entries have one key. An edit that would bring that about throws `errc::constraint`, and changes nothing.
template <auto Name>
using unique_index = detail::index_declaration<Name, detail::index_kind::unique>;

/// A `map` that also finds its entries by other keys. It is stored as a `map`, and its indexes exist only in memory.
/// It gives out no way to change a value but `modify`, so that they cannot fall behind.
template <class K, class V, class... Indexes>
class indexed_map : private map<K, V> {
    using plain = map<K, V>;
    using entries = detail::map_entries<K, V, false>;
    using key_argument = detail::key_argument<K>;

public:
    using typename plain::const_iterator, typename plain::const_reference, typename plain::difference_type,
        typename plain::key_type, typename plain::mapped_type, typename plain::size_type, typename plain::value_type;
    using iterator = const_iterator;
    using reference = const_reference;

    indexed_map() noexcept = default;
    indexed_map(std::initializer_list<value_type> items) : indexed_map(plain(items)) {}
    template <std::input_iterator Iterator>
    indexed_map(Iterator first, Iterator last) : indexed_map(plain(first, last)) {}
    template <detail::standard_map Standard>
    indexed_map(const Standard& items) : indexed_map(plain(items)) {}
    explicit indexed_map(plain items) : plain(std::move(items)) {
        if (elements() != nullptr) reserve(1);
        require_unique();
    }

    template <detail::standard_map Standard>
    operator Standard() const {
        return as_plain().operator Standard();
    }

    using plain::size, plain::empty, plain::contains, plain::count, plain::clear, plain::cbegin, plain::cend,
        plain::crbegin, plain::crend;
    [[nodiscard]] iterator begin() const noexcept { return cbegin(); }
    [[nodiscard]] iterator end() const noexcept { return cend(); }
    [[nodiscard]] auto rbegin() const noexcept { return crbegin(); }
    [[nodiscard]] auto rend() const noexcept { return crend(); }
    [[nodiscard]] iterator find(key_argument key) const noexcept { return as_plain().find(key); }
    [[nodiscard]] const V& at(key_argument key) const { return as_plain().at(key); }

    /// The `index_view` of the index with this name.
    template <auto Name>
    [[nodiscard]] auto by() const {
        constexpr std::array is_named{std::is_same_v<typename Indexes::name, detail::index_name<Name>>..., true};
        constexpr auto number = static_cast<std::size_t>(std::ranges::find(is_named, true) - is_named.begin());
        detail::check_index_named<std::ranges::count(is_named, true) - 1>();
        using index = std::tuple_element_t<number, std::tuple<Indexes..., index_by<Name>>>;
        using found = index_view<K, V, typename detail::hooks_of_index<K, V, index>::key_type>;
        return detail::access::make<found>(&type(), &detail::access::block_of(as_plain()), number);
    }

    std::pair<iterator, bool> insert_or_assign(key_argument key, detail::rvalue_of<V> value) {
        return assign(key, std::move(value));
    }
    template <detail::object_for<V> From>
    std::pair<iterator, bool> insert_or_assign(key_argument key, From&& value) {
        return assign(key, std::forward<From>(value));
    }

    /// These leave an entry that has the key as it is.
    template <class... Arguments>
    std::pair<iterator, bool> try_emplace(key_argument key, Arguments&&... arguments) {
        if (const iterator found = find(key); found != end()) return {found, false};
        return {add(key, std::forward<Arguments>(arguments)...), true};
    }
    std::pair<iterator, bool> emplace(key_argument key, detail::rvalue_of<V> value) {
        return try_emplace(key, std::move(value));
    }
    template <detail::object_for<V> From>
    std::pair<iterator, bool> emplace(key_argument key, From&& value) {
        return try_emplace(key, std::forward<From>(value));
    }
    std::pair<iterator, bool> insert(value_type item) { return try_emplace(item.first, std::move(item.second)); }
    /// Use `at` to read, and `modify` or `insert_or_assign` to change.
    void operator[](key_argument key) const = delete;

    /// Calls `change` with the value as a `V&`, and returns its result by value. With a unique index that is a copy,
    /// and nothing has changed if this throws. A missing key throws `std::out_of_range`.
    template <class Change>
    auto modify(key_argument key, Change&& change) {
        if constexpr (detail::takes_a_copy<std::decay_t<Change>, V>) detail::refuse_change<Change, V>();
        const std::uint32_t entry = entry_of(key);
        if constexpr (!has_unique) {
            const withdrawal meanwhile(elements(), entry);
            return std::invoke(change, value_at(entry));
        } else if constexpr (V copy(value_at(entry)); std::is_void_v<std::invoke_result_t<Change&, V&>>) {
            std::invoke(change, copy);
            exchange_at(entry, copy);
        } else {
            auto result = std::invoke(change, copy);
            exchange_at(entry, copy);
            return result;
        }
    }

    iterator erase(iterator erased) noexcept {
        detail::withdraw_entry(type(), elements(), erased.entry_index());
        return plain::erase(erased);
    }
    size_type erase(key_argument key) noexcept {
        const iterator found = find(key);
        if (found == end()) return 0;
        erase(found);
        return 1;
    }
    /// The predicate takes a key and a value, as a pair or as two arguments. Returns how many it erased.
    template <class Predicate>
    size_type erase_if(Predicate is_erased) {
        const std::vector<std::uint32_t> erased = detail::entries_where(*this, is_erased);
        for (const std::uint32_t entry : erased) erase(iterator(elements(), entry));
        return erased.size();
    }
    /// Erases an entry, and returns its value. A missing key throws `std::out_of_range`.
    V remove(key_argument key) {
        const std::uint32_t entry = entry_of(key);
        detail::withdraw_entry(type(), elements(), entry);
        V removed(std::move(value_at(entry)));
        plain::erase(iterator(elements(), entry));
        return removed;
    }

    void reserve(size_type wanted) {
        if (wanted == 0) return;
        if (elements() == nullptr || wanted > elements()->capacity) plain::reserve(wanted);
        detail::reserve_entries(type(), elements(), std::max<size_type>(wanted, elements()->count));
    }
    void swap(indexed_map& other) noexcept { plain::swap(other); }
    friend void swap(indexed_map& left, indexed_map& right) noexcept { left.swap(right); }
    friend bool operator==(const indexed_map& left, const indexed_map& right) {
        return left.as_plain() == right.as_plain();
    }

private:
    friend struct detail::access;
    friend struct detail::stored<indexed_map>;

    template <auto Name>
    static std::true_type is_unique(unique_index<Name>);
    static std::false_type is_unique(...);
    static constexpr bool has_unique = (decltype(is_unique(Indexes{}))::value || ...);

    /// While a value is changed in place.
    struct withdrawal {
        withdrawal(detail::block* of, std::uint32_t changed) noexcept : map(of), entry(changed) {
            detail::withdraw_entry(type(), map, entry);
        }
        ~withdrawal() { detail::confirm_withdrawn(map, entry); }

        detail::block* map;
        std::uint32_t entry;
    };

    static const detail::map_type& type() noexcept {
        static constexpr std::array<detail::index_type, sizeof...(Indexes)> indexes{
            detail::hooks_of_index<K, V, Indexes>::type()...};
        static constexpr detail::map_type made{entries::type.memory,  entries::type.is_live, entries::type.hash,
                                               entries::type.compare, indexes.data(),        indexes.size()};
        return made;
    }
    [[nodiscard]] const plain& as_plain() const noexcept { return *this; }
    [[nodiscard]] detail::block* elements() const noexcept { return detail::access::block_of(as_plain()); }
    [[nodiscard]] V& value_at(std::uint32_t entry) noexcept { return (*entries::at(elements(), entry)).second; }
    [[nodiscard]] std::uint32_t entry_of(key_argument key) const {
        const iterator found = find(key);
        if (found == end()) detail::throw_missing_key();
        return found.entry_index();
    }

    void require_unique() {
        if constexpr (has_unique) detail::catch_up(type(), elements(), detail::which_indexes::unique);
    }
    void exchange_at(std::uint32_t entry, V& value) {
        const auto exchange = [&] {
            detail::withdraw_entry(type(), elements(), entry);
            std::swap(value_at(entry), value);
        };
        exchange();
        try {
            require_unique();
        } catch (...) {
            exchange();
            throw;
        }
    }
    template <class From>
    std::pair<iterator, bool> assign(key_argument key, From&& from) {
        if (const iterator found = find(key); found != end()) {
            V value(std::forward<From>(from));
            exchange_at(found.entry_index(), value);
            return {found, false};
        }
        return {add(key, std::forward<From>(from)), true};
    }
    template <class... Arguments>
    iterator add(key_argument key, Arguments&&... arguments) {
        reserve(1);
        const iterator added = plain::try_emplace(key, std::forward<Arguments>(arguments)...).first;
        detail::announce_entry(elements(), added.entry_index());
        try {
            require_unique();
        } catch (...) {
            erase(added);
            throw;
        }
        return added;
    }
};

/// As `std::erase_if`.
template <class K, class V, class... Indexes, class Predicate>
std::size_t erase_if(indexed_map<K, V, Indexes...>& items, Predicate is_erased) {
    return items.erase_if(std::move(is_erased));
}

namespace detail {

template <class K, class V, class... Indexes>
inline constexpr bool moves_as_bytes<indexed_map<K, V, Indexes...>> = true;

template <class K, class V, class... Indexes>
struct stored<indexed_map<K, V, Indexes...>> : stored_handle<indexed_map<K, V, Indexes...>, kind::map, K, V> {
    using indexed = indexed_map<K, V, Indexes...>;
    using entries = map_entries<K, V, false>;

    static const block_type& target() noexcept {
        static const block_type type{block_role::sequence, entries::type.memory, &slot_type_of<map_entry<K, V>>,
                                     &indexed::type(),     &entries::decode,     &hooks<indexed>::name};
        return type;
    }

    /// For a document, which changes the entries at will, and then calls `require_unique`. The map must have room.
    static map<K, V>& without_indexes(indexed& items) noexcept {
        drop_indexes(indexed::type(), items.elements());
        return items;
    }
    static void require_unique(indexed& items) { items.require_unique(); }
};

/// A missing key throws `std::out_of_range`. Each edit is one commit.
template <class K, class V, class... Indexes>
class guard_members<indexed_map<K, V, Indexes...>> : public guard_base<indexed_map<K, V, Indexes...>> {
    using unchecked = map_guard<indexed_map<K, V, Indexes...>, K, V, false>;

public:
    using guard_members::guard_base::guard_base;

    /// These return whether the key is new.
    bool insert_or_assign(key_argument<K> key, rvalue_of<V> value) const { return assign(key, std::move(value)); }
    template <object_for<V> From>
    bool insert_or_assign(key_argument<K> key, From&& value) const {
        return assign(key, std::forward<From>(value));
    }
    bool insert_or_assign(key_argument<K> key, detached<V>&& value) const {
        // One of another file would be freed there as soon as it is stored, so also if this is then refused.
        if (may_transfer_to(access::cell_of(value), place_of(*this))) return assign(key, std::move(value));
        return store_detached(place_of(*this), value,
                              [&](incoming copy) { return assign(key, std::move(*static_cast<V*>(copy.plain))); });
    }

    using guard_members::guard_base::modify;
    /// The same for the value under a key.
    template <class Change>
    auto modify(key_argument<K> key, Change&& change) const {
        return checked([&] { return entries().modify(key, change); });
    }

    /// These return how many they erased.
    std::size_t erase(key_argument<K> key) const { return entries().erase(key); }
    template <class Predicate>
    std::size_t erase_if(Predicate is_erased) const {
        return entries().erase_if(std::move(is_erased));
    }
    void clear() const { entries().clear(); }
    detached<V> remove(key_argument<K> key) const { return entries().remove(key); }

private:
    [[nodiscard]] unchecked entries() const noexcept { return unchecked(place_of(*this)); }

    /// Takes `edit` back if it breaks a unique index. The commit would tell too, but of a whole transaction.
    template <class Edit>
    auto checked(Edit edit) const {
        const place where = place_of(*this);
        if (!in_transaction(where)) return edit();
        transaction both(detail::begin(where));
        if constexpr (std::is_void_v<decltype(edit())>) {
            edit();
            detail::require_unique(where);
            both.commit();
        } else {
            auto result = edit();
            detail::require_unique(where);
            both.commit();
            return result;
        }
    }
    template <class From>
    bool assign(key_argument<K> key, From&& value) const {
        const bool is_new = !(*this)->contains(key);
        checked([&] { entries().insert_or_assign(key, std::forward<From>(value)); });
        return is_new;
    }
};

}  // namespace detail
}  // namespace tenure
