#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <tenure/core/reports.hpp>
#include <tenure/core/slot_format.hpp>
#include <tenure/schema.hpp>
#include <vector>

namespace tenure {

class integer;
class value;

namespace detail {
class dynamic_store;
struct dynamic_access;
}  // namespace detail

/// Reads one value of a `dynamic_file`. It is a reference: it, and any text from it, lasts until the file's next edit,
/// rollback or close. A member that does not suit the value's kind throws `errc::schema_mismatch`; a bad index, name
/// or key, or an empty `value()`, throws `std::out_of_range`.
class view {
public:
    struct entry;

    [[nodiscard]] type_id type() const noexcept;
    [[nodiscard]] const tenure::descriptor& descriptor() const noexcept { return *descriptor_; }
    [[nodiscard]] tenure::kind kind() const noexcept { return descriptor_->kind; }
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

    /// The number of fields, elements or entries of a record, tuple, array, vector or map.
    [[nodiscard]] std::size_t size() const;
    /// A field or element of a record, tuple, array or vector.
    [[nodiscard]] view operator[](std::size_t index) const;
    /// A record's field, or the value under a string key.
    [[nodiscard]] view operator[](std::string_view name) const;

    /// Amortised O(1). A `key` may come from any file. The first form is for string keys.
    [[nodiscard]] std::optional<view> find(std::string_view key) const;
    [[nodiscard]] std::optional<view> find(const view& key) const;
    /// In stored order for a map, and in key order for a sorted map.
    [[nodiscard]] std::vector<entry> entries() const;

    /// Of an optional, box or shared.
    [[nodiscard]] bool has_value() const;
    /// Which member a variant or a dynamic value holds.
    [[nodiscard]] std::size_t index() const;
    /// What an optional, box, shared, variant or dynamic value holds; an enumeration's, duration's or time point's
    /// number.
    [[nodiscard]] view value() const;

    /// Of a shared: equal exactly for those of one file that have the same target, and 0 for an empty one.
    [[nodiscard]] std::uint32_t identity() const;
    /// Of a shared: how many in the file have its target.
    [[nodiscard]] std::uint32_t use_count() const;

    /// The size of the one allocation that a string, integer, vector, map, box or shared points at; otherwise 0.
    [[nodiscard]] std::uint32_t allocated_bytes() const;
    /// Every allocation under this value, each once, without its own slot. Linear in what it counts.
    [[nodiscard]] census::tally footprint() const;

private:
    friend struct detail::dynamic_access;
    view(const detail::dynamic_store* store, const tenure::descriptor* type, detail::allocation_id host,
         const std::byte* slot) noexcept
        : store_(store), descriptor_(type), slot_(slot), host_(host) {}

    /// With `debug_heap`, this stops the program if the allocation was freed.
    [[nodiscard]] const std::byte* slot() const;

    const detail::dynamic_store* store_;
    const tenure::descriptor* descriptor_;
    const std::byte* slot_;
    detail::allocation_id host_;
};

struct view::entry {
    view key;
    view value;
};

}  // namespace tenure
