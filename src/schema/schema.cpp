#include <tenure/schema.hpp>
#include <utility>

#include "schema/encoding.hpp"
#include "schema/layout.hpp"
#include "schema/ownership.hpp"

namespace tenure {
namespace {

/// A type without a record in it can contain itself, or double at each level, so names are cut off.
constexpr std::size_t longest_spelled_name = 200;

void spell(const schema& types, const descriptor& type, std::string& name) {
    if (!type.name.empty()) {
        name += type.name;
        return;
    }
    if (detail::is_fixed_integer(type.kind)) {
        name += (type.kind == kind::signed_integer ? "int" : "uint") + std::to_string(8 * type.stride);
        return;
    }
    name += type.kind == kind::floating      ? (type.stride == sizeof(float) ? "float" : "double")
            : type.kind == kind::boolean     ? "bool"
            : type.kind == kind::character   ? "char"
            : type.kind == kind::enumeration ? "enum"
                                             : to_string(type.kind);
    const detail::shape form = detail::shape_of(type.kind);
    if (form == detail::shape::scalar || form == detail::shape::tiered || type.kind == kind::value) return;
    name += '<';
    for (const member& part : type.members) {
        if (&part != type.members.data()) name += ", ";
        if (name.size() > longest_spelled_name) {
            name += "...";
            break;
        }
        spell(types, types[part.type], name);
    }
    if (type.kind == kind::array) name += ", " + std::to_string(type.length);
    if (type.kind == kind::duration || type.kind == kind::time_point) {
        name += ", " + std::to_string(type.period_numerator) + '/' + std::to_string(type.period_denominator);
    }
    name += '>';
}

}  // namespace

std::string_view to_string(kind of) noexcept {
    switch (of) {
        case kind::unit: return "unit";
        case kind::boolean: return "boolean";
        case kind::character: return "character";
        case kind::signed_integer: return "signed_integer";
        case kind::unsigned_integer: return "unsigned_integer";
        case kind::floating: return "floating";
        case kind::enumeration: return "enumeration";
        case kind::duration: return "duration";
        case kind::time_point: return "time_point";
        case kind::record: return "record";
        case kind::tuple: return "tuple";
        case kind::array: return "array";
        case kind::optional: return "optional";
        case kind::variant: return "variant";
        case kind::string: return "string";
        case kind::integer: return "integer";
        case kind::value: return "value";
        case kind::vector: return "vector";
        case kind::map: return "map";
        case kind::sorted_map: return "sorted_map";
        case kind::box: return "box";
        case kind::shared: return "shared";
        case kind::weak: return "weak";
        case kind::on_disk: return "on_disk";
        case kind::disk_map: return "disk_map";
    }
    return {};
}

schema::schema(std::vector<descriptor> types)
    : size_(static_cast<std::uint32_t>(types.size())),
      types_(detail::with_inner_types(std::move(types))),
      owning_(detail::owning_types(types_)) {}

std::string schema::name_of(type_id type) const {
    std::string name;
    spell(*this, (*this)[type], name);
    return name;
}

schema schema::rooted_at(type_id type) const {
    schema_builder builder;
    for (std::uint32_t id = 0; id < size_; ++id) builder.add(types_[id]);
    return builder.finish(type);
}

bool schema::operator==(const schema& other) const {
    return detail::encode_schema(*this) == detail::encode_schema(other);
}

}  // namespace tenure
