#pragma once

#include <exception>
#include <memory>
#include <string>
#include <tenure/core/compiler.hpp>
#include <tenure/guard.hpp>
#include <vector>

namespace tenure {

template <class K, bool Sorted>
class basic_set;
template <class K, class V>
class disk_map;
class cursor;

/// At `first`, `removed` old elements made way for `inserted` new ones. An element that changed counts as both.
struct index_range {
    static constexpr std::size_t all = static_cast<std::size_t>(-1);

    std::size_t first = 0;
    std::size_t inserted = 0;
    std::size_t removed = 0;

    friend bool operator==(const index_range&, const index_range&) = default;
};

namespace detail {
class change_index;
struct observer;

TENURE_API bool touches(change_index& commit, const place& given, const slot_type& type);
TENURE_API bool was_replaced(change_index& commit, const place& given);
TENURE_API std::vector<index_range> changed_indexes(change_index& commit, const place& given);
/// Live entries, in the map or taken out of it. A key may come several times.
TENURE_API std::vector<const void*> changed_entries(change_index& commit, const place& given);
}  // namespace detail

/// What one commit, undo or redo changed. It lasts as long as the callback that it is given to, and answers about
/// guards of that file as they are now. Storing a value that equals the old one counts as a change.
class TENURE_API changes {
public:
    explicit changes(detail::change_index& commit) noexcept : commit_(commit) {}
    changes(const changes&) = delete;
    changes& operator=(const changes&) = delete;

    /// Whether the value or anything under it changed, also through a `shared`. True for a stale guard.
    template <class T>
    [[nodiscard]] bool touches(const guard<T>& value) const {
        return detail::touches(commit_, detail::place_of(value), detail::slot_type_of<T>);
    }

    /// Ascending and apart. Applying each in turn to a copy of the old elements makes it the new ones.
    template <class T>
    [[nodiscard]] std::vector<index_range> indexes(const guard<vector<T>>& elements) const {
        return detail::changed_indexes(commit_, detail::place_of(elements));
    }

    /// The same two for a `dynamic_file`. The second throws `errc::schema_mismatch` for anything but a vector.
    [[nodiscard]] bool touches(const cursor& value) const;
    [[nodiscard]] std::vector<index_range> indexes(const cursor& elements) const;

    /// The keys that were inserted or erased, or whose value `touches` holds for; each once.
    template <class Map, class Entries = detail::entries_of<Map>, class K = typename Map::key_type>
    [[nodiscard]] std::vector<K> keys(const guard<Map>& items) const {
        std::vector<K> found;
        map<K, std::monostate> seen;
        for (const void* entry : detail::changed_entries(commit_, detail::place_of(items))) {
            const K& key = Entries::key_of(entry);
            if (seen.try_emplace(key).second) found.push_back(key);
        }
        return found;
    }

    template <class K, bool Sorted>
    [[nodiscard]] std::vector<K> keys(const guard<basic_set<K, Sorted>>& members) const {
        return keys(guard<basic_map<K, std::monostate, Sorted>>(detail::place_of(members)));
    }
    /// Ascending. If the map was cleared or replaced, this reads all that it had and has.
    template <class K, class V>
    [[nodiscard]] std::vector<K> keys(const guard<disk_map<K, V>>& items) const {
        return detail::stored<disk_map<K, V>>::keys_changed_by(commit_, detail::place_of(items));
    }

    /// Whether the container came anew as part of something larger, so that what it held before is not known.
    /// `keys` then lists all that it has, and `indexes` gives one range whose `removed` is `index_range::all`.
    template <class Container>
        requires requires(const Container& whole) { whole.empty(); } && (sizeof(Container) == sizeof(void*))
    [[nodiscard]] bool replaced(const guard<Container>& container) const {
        return detail::was_replaced(commit_, detail::place_of(container));
    }

    /// The outermost places that changed, as JSON Pointers, sorted. A vector whose elements came, went or moved is one
    /// place. A place under a `shared` is listed once, by any one of its paths.
    [[nodiscard]] std::vector<std::string> paths() const;

private:
    detail::change_index& commit_;
};

/// Keeps a callback of `on_change` in force until it is destroyed or reset, which the callback itself may do.
/// It may outlive the file.
class [[nodiscard]] TENURE_API subscription {
public:
    subscription() noexcept = default;
    explicit subscription(std::shared_ptr<detail::observer> active) noexcept : observer_(std::move(active)) {}
    subscription(subscription&&) noexcept = default;
    subscription& operator=(subscription&& other) noexcept;
    ~subscription() { reset(); }

    void reset() noexcept;
    /// The first exception that the callback threw since the last call of this, or null. Such an exception does not
    /// reach whoever committed: the commit stands, and the callback stays subscribed.
    [[nodiscard]] std::exception_ptr take_exception() noexcept;

private:
    std::shared_ptr<detail::observer> observer_;
};

}  // namespace tenure
