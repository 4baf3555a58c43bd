#pragma once

#include <cstddef>
#include <span>
#include <tenure/core/bytes.hpp>
#include <tenure/core/slot_format.hpp>
#include <tenure/schema.hpp>
#include <vector>

/// The descriptor-driven side's one statement of what a value owns. Every walk is written on it.
namespace tenure::detail {

/// A place in a slot that holds the id of an allocation which the slot owns.
struct owning_pointer {
    const std::byte* at;
    type_id owner;     ///< A string, integer, vector, map, box or shared.
    type_id declared;  ///< The same, unless that is an `inner_type` in the place of a type on disk.

    [[nodiscard]] allocation_id target() const noexcept { return load_little<allocation_id>(at); }
};
using pointer_list = std::vector<owning_pointer>;

/// Where a string, integer, vector, map, box or shared keeps its id. Null while it has no allocation.
const std::byte* pointer_in(const descriptor& type, const std::byte* slot) noexcept;

/// The type that says what lies in the allocation that this one points at.
type_id pointer_type(const schema& types, type_id type);

/// Appends a slot's owning pointers in order. It is safe on any bytes: a bad tag holds nothing.
void list_pointers(const schema& types, type_id type, const std::byte* slot, pointer_list& found);

/// The same for all whole slots or entries of the allocation that an `owner` points at.
void list_pointers_within(const schema& types, type_id owner, std::span<const std::byte> allocation,
                          pointer_list& found);

/// For each type, whether `list_pointers` can find anything in it.
std::vector<std::uint8_t> owning_types(const std::vector<descriptor>& types);

}  // namespace tenure::detail
