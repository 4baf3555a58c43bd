#pragma once

#include <cstdint>
#include <string_view>
#include <tenure/core/slot_format.hpp>
#include <tenure/schema.hpp>
#include <vector>

namespace tenure::detail {

inline constexpr std::uint32_t max_types = 65'535;
inline constexpr std::uint32_t max_members = 65'535;
inline constexpr std::uint32_t max_alternatives = 255;
inline constexpr std::uint32_t max_name_bytes = 4096;
inline constexpr std::uint32_t max_stride = 1U << 30;
/// Of types within one slot. It bounds every recursion over a slot; nesting behind pointers has no limit.
inline constexpr std::uint32_t max_slot_depth = 64;
/// A path in a message keeps no more than this many of its last links, after a first step of "...".
inline constexpr std::size_t longest_path = 64;

/// How a slot holds its contents. Layout and ownership both follow from this.
enum class shape {
    scalar,    ///< Plain bytes.
    sequence,  ///< Its members, end to end.
    repeated,  ///< Its one member, `length` times.
    tagged,    ///< A tag, then the member that it chooses, if any.
    tiered,    ///< A tag, then the value itself or, if the tag says so, a pointer to its bytes.
    pointer,   ///< A pointer to slots of its members.
};

constexpr shape shape_of(kind of) noexcept {
    switch (of) {
        case kind::unit:
        case kind::boolean:
        case kind::character:
        case kind::signed_integer:
        case kind::unsigned_integer:
        case kind::floating: break;
        case kind::enumeration:
        case kind::duration:
        case kind::time_point:
        case kind::record:
        case kind::tuple: return shape::sequence;
        case kind::array: return shape::repeated;
        case kind::optional:
        case kind::variant:
        case kind::value: return shape::tagged;
        case kind::string:
        case kind::integer: return shape::tiered;
        case kind::vector:
        case kind::map:
        case kind::sorted_map:
        case kind::box:
        case kind::shared:
        case kind::weak:
        case kind::on_disk:
        case kind::disk_map: return shape::pointer;
    }
    return shape::scalar;
}

constexpr bool is_map(kind of) noexcept { return of == kind::map || of == kind::sorted_map; }
constexpr bool has_keys(kind of) noexcept { return is_map(of) || of == kind::disk_map; }
/// Whether its members lie in segments. What it points at has an `inner_type`.
constexpr bool stays_on_disk(kind of) noexcept { return of == kind::on_disk || of == kind::disk_map; }
/// Whether several of these may point at one allocation.
constexpr bool may_share(kind of) noexcept { return of == kind::shared || of == kind::weak; }
constexpr bool holds_one(kind of) noexcept { return of == kind::box || may_share(of); }
/// Whether a slot of this kind owns the allocation that it may point at.
constexpr bool is_owner(kind of) noexcept {
    return shape_of(of) == shape::tiered || (shape_of(of) == shape::pointer && of != kind::weak);
}
constexpr bool is_fixed_integer(kind of) noexcept { return of == kind::signed_integer || of == kind::unsigned_integer; }
constexpr bool is_number(kind of) noexcept { return is_fixed_integer(of) || of == kind::floating; }

constexpr std::size_t index_of(type_id type) noexcept { return static_cast<std::size_t>(type); }

/// The allocations under an `on_disk` or a `disk_map`, described by ordinary kinds so that every walk can follow them.
/// They come after the types of a schema that has one of the two, and are not stored. See docs/format-values.md.
enum class inner_type : std::uint32_t { table_pointer, table, leaves, leaf, segment_pointer, changes };
inline type_id id_of(const schema& types, inner_type inner) noexcept {
    return type_id{types.size() + static_cast<std::uint32_t>(inner)};
}
inline constexpr std::uint32_t inner_type_count = 12;
[[nodiscard]] std::vector<descriptor> with_inner_types(std::vector<descriptor> types);

/// The tag of a map's entry that holds a key and a value.
inline constexpr std::byte live_entry{1};

/// The member that a tagged slot holds. Null for an empty optional, and for a tag that names none.
inline const member* held_member(const descriptor& type, const std::byte* slot) noexcept {
    const auto tag = static_cast<std::size_t>(*slot);
    if (type.kind == kind::optional) return tag == 1 ? type.members.data() : nullptr;
    return tag < type.members.size() ? &type.members[tag] : nullptr;
}

/// The size of each slot, entry or byte in the allocation that an `owner` points at.
inline std::uint32_t element_stride(const schema& types, const descriptor& owner) {
    return owner.members.empty() ? 1 : owner.members.back().offset + types[owner.members.back().type].stride;
}

/// Whether an `owner` can point at an allocation of this size.
bool is_possible_size(const schema& types, const descriptor& owner, std::size_t size_bytes);

/// Fills in the strides and offsets of well-formed types.
void lay_out(std::vector<descriptor>& types);

/// Throws `std::invalid_argument`, or `errc::limit`, about this type.
[[noreturn]] void refuse_type(const descriptor& type, std::string_view cause);
[[noreturn]] void refuse_past_limit(const descriptor& type, std::uint32_t limit, std::string_view unit);

}  // namespace tenure::detail
