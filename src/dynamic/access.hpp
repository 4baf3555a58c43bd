#pragma once

#include <tenure/dynamic_file.hpp>

#include "dynamic/runtime_type.hpp"
#include "journal/journal.hpp"
#include "schema/slots.hpp"

namespace tenure::detail {

/// The private parts of views and cursors, for the code that implements them.
struct dynamic_access {
    static view make_view(const runtime_type& type, const void* value, allocation_id host) noexcept {
        return {&type, static_cast<const std::byte*>(value), host};
    }
    static view make_view(const runtime_type& type, const void* value,
                          std::shared_ptr<const loaded_value> copy) noexcept {
        return {&type, static_cast<const std::byte*>(value), allocation_id::none, std::move(copy)};
    }
    static view::iterator make_iterator(const view& map, disk_position at);
    static const loaded_value* copy_of(const view& of) noexcept { return of.copy_.get(); }
    static const runtime_type& type_of(const auto& of) noexcept { return *of.type_; }
    static const std::byte* value_of(const view& of) { return of.native(); }
    static const place& place_of(const cursor& of) noexcept { return of.place_; }
    static cursor make_cursor(const runtime_type& type, const place& where) noexcept { return {&type, where}; }
    /// `log` is null for a scratch file.
    static dynamic_file open(std::unique_ptr<journal> log, image state, const options& settings, schema types,
                             const dynamic_defaults& defaults = {});
};

/// Throws `errc::schema_mismatch`: `found` is not `wanted`, such as "a map".
[[noreturn]] void refuse_kind(const view& found, std::string_view wanted);
inline void require_kind(const view& found, std::initializer_list<kind> suitable, std::string_view wanted) {
    if (std::ranges::find(suitable, found.kind()) == suitable.end()) refuse_kind(found, wanted);
}
/// Throws `errc::schema_mismatch` unless `given`, which may be of any file, has the type `wanted`.
void require_type(const view& given, const runtime_type& wanted);
/// The same unless this is a vector, or for reading also an array, of just these numbers.
void require_numbers(const view& found, number_type numbers, bool for_reading);
/// Throws `std::out_of_range` unless `index < size`.
void require_index(std::size_t index, std::size_t size);
/// Rounds. Throws `std::out_of_range` for a finite number that would not stay finite.
float narrow_to_float(double number);
/// None past 64 bits.
std::optional<whole_number> whole_of(const integer& number);

/// The field of this name, or the entry under this key. Throws `std::out_of_range` if there is none.
std::size_t position_of(const view& whole, std::string_view name);
/// The entry that has this key, or `no_entry`. Throws if `map` is none, or has keys of another type.
std::uint32_t entry_of(const view& map, std::string_view key);
std::uint32_t entry_of(const view& map, const view& key);

}  // namespace tenure::detail
