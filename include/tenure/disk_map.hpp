#pragma once

#include <tenure/detail/map_entries.hpp>
#include <tenure/disk_range.hpp>
#include <tenure/guard.hpp>

namespace tenure {

/// A sorted map whose entries stay in the file, and are read by copy. `V` may not contain a `shared`, a `weak` or a
/// type on disk. Reading is safe from many threads, and throws `errc::corrupt` for a damaged part alone.
/// A plain one can be read or assigned whole. A copy copies no entries, and can be read while its file is open.
template <class K, class V>
class disk_map : detail::table_handle {
    using keys = detail::disk_keys<K>;
    using key_argument = detail::key_argument<K>;

public:
    using key_type = K;
    using mapped_type = V;
    using value_type = std::pair<K, V>;
    using size_type = std::size_t;
    using difference_type = std::ptrdiff_t;
    using iterator = disk_iterator<K, V>;
    using const_iterator = iterator;

    disk_map() noexcept = default;
    /// These keep the entries in memory until the map is stored. The first of a repeated key counts.
    disk_map(std::initializer_list<value_type> items) : disk_map(items.begin(), items.end()) {}
    template <std::input_iterator Iterator, std::sentinel_for<Iterator> Sentinel>
    disk_map(Iterator first, Sentinel last) : detail::table_handle(table_from(std::move(first), last)) {}

    /// These two read nothing.
    [[nodiscard]] size_type size() const noexcept { return static_cast<size_type>(detail::entry_count(table())); }
    [[nodiscard]] bool empty() const noexcept { return size() == 0; }

    /// Each reads one segment at most.
    [[nodiscard]] std::optional<V> get(key_argument key) const {
        std::string room;
        const std::optional<detail::packed_view> found = detail::find_packed(table(), keys::pack(key), room);
        return found ? detail::unpack<V>(*found) : std::nullopt;
    }
    /// Throws `std::out_of_range` for a missing key. It is const so that nobody takes a change of it for an edit.
    [[nodiscard]] const V at(key_argument key) const {  // NOLINT(readability-const-return-type)
        std::optional<V> found = get(key);
        if (!found) detail::throw_missing_key();
        return std::move(*found);
    }
    [[nodiscard]] bool contains(key_argument key) const {
        std::string room;
        return detail::find_packed(table(), keys::pack(key), room, false).has_value();
    }
    [[nodiscard]] size_type count(key_argument key) const { return contains(key) ? 1 : 0; }

    [[nodiscard]] iterator begin() const { return std::move(++end()); }
    [[nodiscard]] iterator end() const noexcept { return iterator({table(), nullptr}); }
    [[nodiscard]] iterator cbegin() const { return begin(); }
    [[nodiscard]] iterator cend() const noexcept { return end(); }
    [[nodiscard]] iterator rbegin() const { return reversed().begin(); }
    [[nodiscard]] iterator rend() const { return reversed().end(); }
    [[nodiscard]] iterator find(key_argument key) const {
        const std::string packed = keys::pack(key);
        detail::disk_position found(table(), packed);
        return found.is_end() || found.key().bytes != packed ? end() : iterator({table(), nullptr, std::move(found)});
    }
    [[nodiscard]] iterator lower_bound(key_argument key) const {
        return iterator({table(), nullptr, {table(), keys::pack(key)}});
    }
    [[nodiscard]] iterator upper_bound(key_argument key) const {
        return iterator({table(), nullptr, {table(), keys::pack(key), true}});
    }
    [[nodiscard]] std::pair<iterator, iterator> equal_range(key_argument key) const {
        return {lower_bound(key), upper_bound(key)};
    }
    /// From `low` to before `high`.
    [[nodiscard]] disk_range<K, V> between(key_argument low, key_argument high) const {
        return {table(), {keys::pack(low), keys::pack(high)}};
    }
    [[nodiscard]] disk_range<K, V> reversed() const { return {table(), {.is_reversed = true}}; }

    /// It reads both, unless one is a copy of the other.
    template <std::same_as<disk_map> Self>
    friend bool operator==(const Self& left, const disk_map& right) {
        const auto is_equal = [](const value_type& one, const value_type& other) {
            return detail::stored<K>::compare(one.first, other.first) == 0 && one.second == other.second;
        };
        return detail::stored<disk_map>::is_same(left, right) ||
               (left.size() == right.size() && std::equal(left.begin(), left.end(), right.begin(), is_equal));
    }

private:
    friend struct detail::access;

    [[nodiscard]] detail::block* const& table() const noexcept { return detail::access::block_of(*this); }

    template <class Iterator, class Sentinel>
    static detail::table_handle table_from(Iterator first, const Sentinel& last) {
        std::vector<std::pair<std::string, std::string>> entries;
        for (; first != last; ++first) {
            value_type item(*first);
            entries.emplace_back(keys::pack(key_argument(item.first)), detail::pack(std::move(item.second)));
        }
        return detail::table_of(entries);
    }
};

namespace detail {

template <class K, class V>
inline constexpr bool moves_as_bytes<disk_map<K, V>> = true;

template <class K, class V>
struct stored<disk_map<K, V>> : stored_on_disk<disk_map<K, V>, table_handle, kind::disk_map, K, V> {
    static const description& describe() {
        check_key<K, stored<K>::is_key>();
        return stored::stored_on_disk::describe();
    }

    /// For `changes::keys`.
    static std::vector<K> keys_changed_by(change_index& commit, const place& map) {
        const std::vector<std::string> packed = changed_keys(commit, map);
        std::vector<K> found;
        found.reserve(packed.size());
        for (const std::string& key : packed) found.push_back(disk_keys<K>::unpack({key}));
        return found;
    }
};

template <class K, class V>
class guard_members<disk_map<K, V>> : public guard_base<disk_map<K, V>> {
    using keys = disk_keys<K>;

public:
    using guard_members::guard_base::guard_base;

    /// Returns whether the key is new. Throws `errc::limit` for a key of more than 65,535 bytes.
    bool insert_or_assign(key_argument<K> key, rvalue_of<V> value) const { return assign(key, std::move(value)); }
    template <object_for<V> From>
    bool insert_or_assign(key_argument<K> key, From&& value) const {
        return assign(key, std::forward<From>(value));
    }

    using guard_members::guard_base::modify;
    /// Calls `change` with a copy of the value as a `V&`, and stores that whole if it then differs. Throws
    /// `std::out_of_range` for a missing key.
    template <class Change>
    auto modify(key_argument<K> key, Change&& change) const {
        if constexpr (takes_a_copy<std::decay_t<Change>, V>) refuse_change<Change, V>();
        const place where = place_of(*this);
        const std::string packed_key = keys::pack(key);
        std::string room;
        const std::optional<packed_view> found = find_packed(access::block_of(**this), packed_key, room);
        if (!found) throw_missing_key();
        std::optional<V> value = unpack<V>(*found);
        const std::string before(found->bytes);
        return change_then_store(where, change, *value, [&] {
            const std::string after = pack(std::move(*value));
            if (after != before) put_entry(where, packed_key, after);
        });
    }

    /// These return how many they erased.
    std::size_t erase(key_argument<K> key) const {
        return put_entry(place_of(*this), keys::pack(key), std::nullopt) ? 1 : 0;
    }
    /// The predicate takes a key and a value, as a pair or as two arguments. It is one transaction.
    template <class Predicate>
    std::size_t erase_if(Predicate is_erased) const {
        std::vector<std::string> erased;
        for (const std::pair<K, V>& item : **this) {
            if (holds_for(is_erased, item)) erased.push_back(keys::pack(key_argument<K>(item.first)));
        }
        transaction all(detail::begin(place_of(*this)));
        for (const std::string& key : erased) put_entry(place_of(*this), key, std::nullopt);
        all.commit();
        return erased.size();
    }
    /// From `low` to before `high`. It reads only the segments at the two ends.
    std::size_t erase_between(key_argument<K> low, key_argument<K> high) const {
        return static_cast<std::size_t>(erase_entries(place_of(*this), keys::pack(low), keys::pack(high)));
    }
    /// This one returns the iterator that comes next.
    template <std::same_as<disk_iterator<K, V>> Iterator>
    Iterator erase(Iterator item) const {
        erase(item.key());
        return std::move(++item);
    }
    void clear() const { this->set(disk_map<K, V>()); }

private:
    template <class From>
    bool assign(key_argument<K> key, From&& value) const {
        const std::string packed_key = keys::pack(key);
        return !put_entry(place_of(*this), packed_key, pack<V>(std::forward<From>(value)));
    }
};

}  // namespace detail
}  // namespace tenure
