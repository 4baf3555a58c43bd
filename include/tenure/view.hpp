#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <tenure/core/compiler.hpp>
#include <tenure/core/reports.hpp>
#include <tenure/core/slot_format.hpp>
#include <tenure/schema.hpp>
#include <utility>
#include <vector>

namespace tenure {

class integer;
class value;

namespace detail {
struct runtime_type;
struct loaded_value;
class disk_position;
struct dynamic_access;

/// A stored number type, as a C++ type names it.
struct number_type {
    kind of;
    std::uint32_t width_bytes;
};
template <class T>
    requires(std::is_arithmetic_v<T> && !std::is_same_v<T, bool>)
inline constexpr number_type number_type_of{std::is_same_v<T, char>       ? kind::character
                                            : std::is_floating_point_v<T> ? kind::floating
                                            : std::is_signed_v<T>         ? kind::signed_integer
                                                                          : kind::unsigned_integer,
                                            sizeof(T)};
}  // namespace detail

/// Reads one value of a `dynamic_file`. It is a reference: it, and any text from it, lasts until the file's next edit,
/// rollback or close. A member that does not suit the value's kind throws `errc::schema_mismatch`; a bad index, name
/// or key, or an empty `value()`, throws `std::out_of_range`.
/// What it reads from an `on_disk` or a `disk_map` is a copy, which lasts while any view of that copy does.
class TENURE_API view {
public:
    struct entry;
    class iterator;
    struct item_range;

    [[nodiscard]] type_id type() const noexcept;
    [[nodiscard]] const tenure::descriptor& descriptor() const noexcept;
    [[nodiscard]] tenure::kind kind() const noexcept;
    [[nodiscard]] const tenure::schema& schema() const noexcept;

    [[nodiscard]] bool as_bool() const;
    [[nodiscard]] char as_char() const;
    /// These three read a signed or unsigned integer or an `integer`. What does not fit throws `std::out_of_range`.
    [[nodiscard]] std::int64_t as_int64() const;
    [[nodiscard]] std::uint64_t as_uint64() const;
    [[nodiscard]] integer as_integer() const;
    /// Of a floating number of either width. At its own width every bit is kept.
    [[nodiscard]] double as_double() const;
    [[nodiscard]] float as_float() const;
    [[nodiscard]] std::string_view as_string() const;
    /// The elements of a vector or array of exactly this type of number, without a copy.
    template <class Number>
    [[nodiscard]] std::span<const Number> as_numbers() const {
        const auto* first = static_cast<const Number*>(numbers(detail::number_type_of<Number>));
        return {first, size()};
    }

    /// The number of fields, elements or entries of a record, tuple, array, vector or map.
    [[nodiscard]] std::size_t size() const;
    /// A field or element of a record, tuple, array or vector.
    [[nodiscard]] view operator[](std::size_t index) const;
    /// A record's field, or the value under a string key.
    [[nodiscard]] view operator[](std::string_view name) const;

    /// O(1), or O(log n) in a sorted map. A `key` may come from any file. The first form is for string keys.
    [[nodiscard]] std::optional<view> find(std::string_view key) const;
    [[nodiscard]] std::optional<view> find(const view& key) const;
    /// In stored order for a map, and in key order for a sorted map or a `disk_map`.
    [[nodiscard]] item_range items() const;
    /// A copy of `items()`.
    [[nodiscard]] std::vector<entry> entries() const;
    /// Of any map: where `items()` has this key, or its end. It lets a loop go on after an edit.
    [[nodiscard]] iterator locate(std::string_view key) const;
    [[nodiscard]] iterator locate(const view& key) const;
    /// Of a sorted map or a `disk_map`: the first of `items()` whose key is not less than `key`, or is greater. O(log
    /// n).
    [[nodiscard]] iterator lower_bound(std::string_view key) const;
    [[nodiscard]] iterator lower_bound(const view& key) const;
    [[nodiscard]] iterator upper_bound(std::string_view key) const;
    [[nodiscard]] iterator upper_bound(const view& key) const;

    /// Of an optional, box, shared or weak.
    [[nodiscard]] bool has_value() const;
    /// Which member a variant or a dynamic value holds.
    [[nodiscard]] std::size_t index() const;
    /// What an optional, box, shared, weak, `on_disk`, variant or dynamic value holds; an enumeration's, duration's or
    /// time point's number.
    [[nodiscard]] view value() const;

    /// Of a shared or weak: equal exactly for those of one file that have the same target, and 0 for an empty one.
    [[nodiscard]] std::uint32_t identity() const;
    /// Of a shared or weak: how many in the file own its target.
    [[nodiscard]] std::uint32_t use_count() const;

    /// The size of the one allocation that a string, integer, vector, map, box or shared points at; otherwise 0.
    [[nodiscard]] std::uint32_t allocated_bytes() const;
    /// Every allocation under this value, each once, without its own slot. Linear in what it counts.
    [[nodiscard]] census::tally footprint() const;

private:
    friend struct detail::dynamic_access;
    view(const detail::runtime_type* type, const std::byte* value, detail::allocation_id host,
         std::shared_ptr<const detail::loaded_value> copy = nullptr) noexcept
        : type_(type), value_(value), host_(host), copy_(std::move(copy)) {}

    /// With `debug_heap`, this stops the program if the allocation was freed.
    [[nodiscard]] const std::byte* native() const;
    /// Whether it is, or lies under, one that a `tracker` is shown.
    [[nodiscard]] bool is_leaving() const noexcept { return !copy_ && host_ == detail::allocation_id::none; }
    [[nodiscard]] const void* numbers(detail::number_type wanted) const;
    /// The field, element or entry's value at this position, or what a pointer or a tagged value holds.
    [[nodiscard]] view part(std::size_t position) const;

    const detail::runtime_type* type_;
    const std::byte* value_;
    detail::allocation_id host_;
    std::shared_ptr<const detail::loaded_value> copy_;  ///< Null for a value that is in the file's memory.
};

struct view::entry {
    view key;
    view value;
};

/// Goes both ways through the entries of a map. It lasts as long as a view does.
class TENURE_API view::iterator {
public:
    using iterator_category = std::bidirectional_iterator_tag;
    using value_type = entry;
    using reference = entry;
    using difference_type = std::ptrdiff_t;
    struct pointer {
        entry target;
        const entry* operator->() const noexcept { return &target; }
    };

    iterator() noexcept = default;
    iterator(view map, std::uint32_t index) noexcept : map_(std::move(map)), index_(index) {}

    /// What `items().end()` gives, without reading the start of a `disk_map`.
    [[nodiscard]] static iterator end_of(const view& map) noexcept { return {map, UINT32_MAX}; }

    entry operator*() const;
    pointer operator->() const { return {**this}; }
    iterator& operator++() { return step(true); }
    iterator& operator--() { return step(false); }
    iterator operator++(int) { return std::exchange(*this, ++iterator(*this)); }
    iterator operator--(int) { return std::exchange(*this, --iterator(*this)); }
    friend bool operator==(const iterator& left, const iterator& right) noexcept {
        return left.index_ == right.index_ && (left.on_disk_ == right.on_disk_ || left.is_at_key_of(right));
    }

private:
    friend struct detail::dynamic_access;
    iterator& step(bool forwards);
    [[nodiscard]] bool is_at_key_of(const iterator& other) const noexcept;

    view map_{nullptr, nullptr, {}};
    std::uint32_t index_ = 0;
    std::shared_ptr<const detail::disk_position> on_disk_;  ///< At an entry of a `disk_map`.
};

struct view::item_range {
    iterator first, last;
    [[nodiscard]] iterator begin() const noexcept { return first; }
    [[nodiscard]] iterator end() const noexcept { return last; }
    [[nodiscard]] bool empty() const noexcept { return first == last; }
};

}  // namespace tenure

template <>
inline constexpr bool std::ranges::enable_borrowed_range<tenure::view::item_range> = true;
