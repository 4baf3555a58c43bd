#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <tenure/core/compiler.hpp>
#include <tenure/core/place.hpp>
#include <tenure/view.hpp>
#include <utility>

namespace tenure {

class detached_value;
class tracker;

/// Edits one place in a `dynamic_file`: a guard whose type is known at run time. It survives, goes stale and commits
/// as a guard does, and it reports a wrong kind, index or key as a `view` does. New values are zero: 0, false, empty,
/// and a variant's first member.
class TENURE_API cursor {
public:
    /// What `->` goes through.
    struct arrow {
        view target;
        const view* operator->() const noexcept { return &target; }
    };

    [[nodiscard]] view operator*() const;
    arrow operator->() const { return {**this}; }
    /// Whether the place still exists and the file is open.
    [[nodiscard]] bool valid() const noexcept;

    /// As those of `view`. None of them inserts, and none leads into an `on_disk` or a `disk_map`.
    [[nodiscard]] cursor operator[](std::size_t index) const;
    [[nodiscard]] cursor operator[](std::string_view name) const;
    [[nodiscard]] std::optional<cursor> find(std::string_view key) const;
    [[nodiscard]] std::optional<cursor> find(const view& key) const;
    [[nodiscard]] cursor value() const;

    void set_bool(bool truth) const;
    void set_char(char character) const;
    /// These three set a signed or unsigned integer or an `integer`. What does not fit throws `std::out_of_range`.
    void set_int64(std::int64_t number) const;
    void set_uint64(std::uint64_t number) const;
    void set_integer(const integer& number) const;
    /// A 4-byte number is rounded; one past its range throws `std::out_of_range`.
    void set_double(double number) const;
    void set_float(float number) const;
    void set_string(std::string_view text) const;
    /// Of a dynamic value: a whole tree in one step.
    void set_value(const tenure::value& tree) const;
    void set_value(tenure::value&& tree) const;

    /// Copies a value of the same type, then frees the old one. Within a file, copies of a shared have one target,
    /// which is how sharing and cycles are made. A copy from another file shares only within itself.
    /// Within a file, a weak also takes a shared of its type, and a shared takes a weak. An `on_disk` also takes
    /// a value of the type that it holds.
    void set(const view& source) const;
    /// Transfers a value of the same type: only this slot is written. Inside itself it throws `errc::cycle`; from
    /// another file it is copied.
    void set(detached_value&& source) const;
    /// Points a shared or weak at the tracked value, even if that has left the file. False, with nothing done, unless
    /// that is or was a shared target of this type in this file.
    bool point_at(const tracker& target) const;
    /// Transfers the value out, and leaves zero.
    [[nodiscard]] detached_value take() const;
    /// Frees what the value owns, and leaves zero. For a container, optional, box or shared, that is empty.
    void clear() const;
    /// Empties a vector or any map. To a `tracker` it stays the same value, which after `clear` it does not.
    void erase_all() const;

    /// Gives an optional, box or shared a new zero value, and returns that.
    cursor emplace() const;
    /// Makes a variant or a dynamic value hold a zero of that member, or of its first of that kind, and returns it.
    cursor emplace(std::size_t index) const;
    cursor emplace(kind of) const;

    /// Of a vector. `push_back` and `insert` return the new zero element.
    void resize(std::size_t count) const;
    cursor push_back() const;
    cursor insert(std::size_t index) const;
    void insert(std::size_t index, std::size_t count) const;
    void erase(std::size_t index, std::size_t count = 1) const;
    /// Brings the element at `order[i]` to each `i`. Throws `std::invalid_argument` unless that has each index once.
    void reorder(std::span<const std::uint32_t> order) const;
    /// Of a vector of exactly this type of number: replaces `count` elements at `index`, or all of them, by those of a
    /// contiguous range, in one step.
    template <class Numbers>
    void replace_numbers(std::size_t index, std::size_t count, const Numbers& numbers) const {
        using number = std::remove_cvref_t<decltype(*std::data(numbers))>;
        replace_numbers(index, count, detail::number_type_of<number>, std::data(numbers), std::size(numbers));
    }
    template <class Numbers>
    void set_numbers(const Numbers& numbers) const {
        replace_numbers(0, (*this)->kind() == kind::vector ? (*this)->size() : 0, numbers);
    }

    /// Of a map: the value under this key, which is added with a zero value if it is missing.
    cursor insert_key(std::string_view key) const;
    cursor insert_key(const view& key) const;
    /// The same, but in a `map` a new key comes last, and not in an erased one's place. Now and then that shifts the
    /// other entries, whose cursors then go stale.
    cursor append_key(std::string_view key) const;
    cursor append_key(const view& key) const;
    /// Of any map, a `disk_map` too: stores a copy of the value. Returns whether the key is new.
    bool insert_or_assign(std::string_view key, const view& mapped) const;
    bool insert_or_assign(const view& key, const view& mapped) const;
    /// Of a `disk_map`: from `low` to before `high`. Returns how many there were.
    std::size_t erase_between(std::string_view low, std::string_view high) const;
    std::size_t erase_between(const view& low, const view& high) const;
    /// Of any map: whether the key was there.
    bool erase_key(std::string_view key) const;
    bool erase_key(const view& key) const;

private:
    friend struct detail::dynamic_access;
    cursor(const detail::runtime_type* type, const detail::place& where) noexcept : type_(type), place_(where) {}

    /// As that of `view`.
    [[nodiscard]] cursor part(std::size_t position) const;
    void replace_numbers(std::size_t index, std::size_t count, detail::number_type type, const void* numbers,
                         std::size_t inserted) const;

    const detail::runtime_type* type_;  ///< It ends with the file, so `place_` is always checked first.
    detail::place place_;
};

[[nodiscard]] inline bool valid(const cursor& place) noexcept { return place.valid(); }

/// A value of a `dynamic_file` that its root does not reach: one that was taken out, or is being built. It occupies
/// one allocation besides what it owns. Dropping it frees them all; after a crash they are leaks.
/// Once it is stored, or its making is rolled back or undone, any use throws `errc::stale_guard`; rolling back or
/// undoing the store refills it.
class TENURE_API detached_value {
public:
    detached_value(detached_value&& other) noexcept;
    detached_value& operator=(detached_value&& other) noexcept;
    ~detached_value();

    /// False while any use would throw.
    explicit operator bool() const noexcept;
    [[nodiscard]] view operator*() const { return *edit(); }
    cursor::arrow operator->() const { return {**this}; }
    [[nodiscard]] cursor edit() const;

private:
    friend class cursor;
    friend class dynamic_file;
    /// Takes the value at `where` if that `is_taken`, and is otherwise zero.
    detached_value(const detail::runtime_type& type, const detail::place& where, bool is_taken);

    cursor origin_;  ///< Its type, and a place in its file.
    detail::cell* holder_ = nullptr;
};

}  // namespace tenure
