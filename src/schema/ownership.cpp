#include "schema/ownership.hpp"

#include "schema/layout.hpp"

namespace tenure::detail {
namespace {

constexpr std::uint8_t undecided = 2;

bool decide(const std::vector<descriptor>& types, std::size_t index, std::vector<std::uint8_t>& owning) {
    if (owning[index] == undecided) {
        const shape holding = shape_of(types[index].kind);
        bool owns = is_owner(types[index].kind);
        for (const member& part : types[index].members) {
            owns = owns || (holding != shape::pointer && decide(types, index_of(part.type), owning));
        }
        owning[index] = owns && (holding != shape::repeated || types[index].length != 0) ? 1 : 0;
    }
    return owning[index] != 0;
}

void list_in_members(const schema& types, const descriptor& type, const std::byte* slot, pointer_list& found) {
    for (const member& part : type.members) list_pointers(types, part.type, slot + part.offset, found);
}

}  // namespace

const std::byte* pointer_in(const descriptor& type, const std::byte* slot) noexcept {
    if (type.kind == kind::string) return *slot == allocated_string_tag ? slot + tag_stride : nullptr;
    if (type.kind == kind::integer) {
        const auto tag = static_cast<integer_tag>(*slot);
        return tag == integer_tag::positive || tag == integer_tag::negative ? slot + tag_stride : nullptr;
    }
    if (!is_owner(type.kind)) return nullptr;
    return load_little<allocation_id>(slot) != allocation_id::none ? slot : nullptr;
}

type_id pointer_type(const schema& types, type_id type) {
    const kind of = types[type].kind;
    if (!stays_on_disk(of)) return type;
    return id_of(types, of == kind::on_disk ? inner_type::segment_pointer : inner_type::table_pointer);
}

void list_pointers(const schema& types, type_id type, const std::byte* slot, pointer_list& found) {
    if (!types.owns(type)) return;
    const descriptor& described = types[type];
    switch (shape_of(described.kind)) {
        case shape::scalar: break;
        case shape::sequence: list_in_members(types, described, slot, found); break;
        case shape::repeated: list_pointers_within(types, type, {slot, described.stride}, found); break;
        case shape::tagged:
            if (const member* held = held_member(described, slot)) {
                list_pointers(types, held->type, slot + held->offset, found);
            }
            break;
        case shape::tiered:
        case shape::pointer:
            if (const std::byte* at = pointer_in(described, slot))
                found.push_back({at, pointer_type(types, type), type});
            break;
    }
}

void list_pointers_within(const schema& types, type_id owner, std::span<const std::byte> allocation,
                          pointer_list& found) {
    const descriptor& described = types[owner];
    bool owns = false;
    for (const member& part : described.members) owns = owns || types.owns(part.type);
    if (!owns) return;
    const std::size_t stride = element_stride(types, described);
    for (std::size_t offset = 0; allocation.size() - offset >= stride; offset += stride) {
        if (is_map(described.kind) && allocation[offset] != live_entry) continue;
        list_in_members(types, described, &allocation[offset], found);
    }
}

std::vector<std::uint8_t> owning_types(const std::vector<descriptor>& types) {
    std::vector<std::uint8_t> owning(types.size(), undecided);
    for (std::size_t index = 0; index < types.size(); ++index) decide(types, index, owning);
    return owning;
}

}  // namespace tenure::detail
