#include <algorithm>
#include <numeric>
#include <stdexcept>
#include <tenure/schema.hpp>
#include <utility>

#include "schema/canonical.hpp"
#include "schema/layout.hpp"

namespace tenure {
namespace {

using namespace detail;

constexpr kind undefined{0};
constexpr type_id unreached{UINT32_MAX};

/// The alternatives of every dynamic value, in the order of `value_tag`.
std::vector<member> add_value_members(schema_builder& builder, type_id value) {
    const type_id text = builder.add(kind::string);
    return {{"", builder.add(kind::unit)},
            {"", builder.add(kind::boolean)},
            {"", builder.add(kind::integer)},
            {"", builder.add_number(kind::floating, sizeof(double))},
            {"", text},
            {"", builder.add(kind::vector, {value})},
            {"", builder.add(kind::map, {text, value})}};
}

/// The types that `root` reaches, the root first. `new_ids` receives where each went.
std::vector<descriptor> reached_from(type_id root, const std::vector<descriptor>& all, std::vector<type_id>& new_ids) {
    new_ids.assign(all.size(), unreached);
    std::vector<std::size_t> order;
    const auto new_id = [&](type_id type) {
        const std::size_t index = index_of(type);
        if (index >= all.size() || all[index].kind == undefined) {
            throw std::invalid_argument("type " + std::to_string(index) + " is used but never defined");
        }
        if (new_ids[index] == unreached) {
            new_ids[index] = static_cast<type_id>(order.size());
            order.push_back(index);
        }
        return new_ids[index];
    };
    std::vector<descriptor> reached;
    new_id(root);
    while (reached.size() < order.size()) {
        reached.push_back(all[order[reached.size()]]);
        for (member& part : reached.back().members) part.type = new_id(part.type);
    }
    return reached;
}

void clear_what_the_kind_ignores(descriptor& type) {
    if (type.kind != kind::record && type.kind != kind::enumeration) type.name.clear();
    if (type.kind != kind::enumeration) type.enumerators.clear();
    if (type.kind != kind::array) type.length = 0;
    if (type.kind != kind::duration && type.kind != kind::time_point) {
        type.period_numerator = type.period_denominator = 1;
    }
    for (member& part : type.members) {
        part.offset = 0;
        if (type.kind != kind::record) part.name.clear();
    }
}

void check_member_count(const descriptor& type) {
    const std::size_t count = type.members.size();
    std::size_t needed = 1;
    if (type.kind == kind::record || type.kind == kind::tuple) {
        if (count > max_members) refuse_past_limit(type, max_members, "members");
        return;
    }
    if (type.kind == kind::variant || type.kind == kind::value) {
        if (count > max_alternatives) refuse_past_limit(type, max_alternatives, "alternatives");
        if (count != 0) return;
    } else if (has_keys(type.kind)) {
        needed = 2;
    } else if (shape_of(type.kind) == shape::scalar || shape_of(type.kind) == shape::tiered) {
        needed = 0;
    }
    if (count != needed) {
        refuse_type(type, "has " + std::to_string(count) + " members, but needs " + std::to_string(needed));
    }
}

template <class Named>
void check_names(const descriptor& type, const std::vector<Named>& parts) {
    std::vector<std::string_view> names;
    for (const Named& part : parts) {
        if (part.name.empty()) refuse_type(type, "has a member without a name");
        if (part.name.size() > max_name_bytes) refuse_past_limit(type, max_name_bytes, "bytes in a name");
        names.push_back(part.name);
    }
    std::sort(names.begin(), names.end());
    const auto twice = std::adjacent_find(names.begin(), names.end());
    if (twice != names.end()) refuse_type(type, "has two members called " + std::string(*twice) + "; rename one");
}

void check_width(const descriptor& type) {
    const bool is_narrow = type.stride == 1 || type.stride == 2;
    if (type.stride == 4 || type.stride == 8 || (is_narrow && type.kind != kind::floating)) return;
    refuse_type(type, "cannot be " + std::to_string(type.stride) + " bytes wide");
}

void check_enumeration(const descriptor& type, const descriptor& number) {
    if (!is_fixed_integer(number.kind)) refuse_type(type, "must be stored as a signed or unsigned integer");
    if (type.enumerators.size() > max_members) refuse_past_limit(type, max_members, "enumerators");
    check_names(type, type.enumerators);
    check_width(number);
    if (number.stride == sizeof(std::int64_t)) return;
    const std::int64_t count = std::int64_t{1} << (8 * number.stride);
    const std::int64_t lowest = number.kind == kind::signed_integer ? -count / 2 : 0;
    for (const enumerator& named : type.enumerators) {
        if (named.number < lowest || named.number >= lowest + count) {
            refuse_type(type, "is too narrow for its enumerator " + named.name);
        }
    }
}

void check_and_reduce_period(descriptor& type, const descriptor& ticks) {
    if (!is_number(ticks.kind)) refuse_type(type, "must be stored as a number");
    if (type.period_numerator <= 0 || type.period_denominator <= 0) refuse_type(type, "needs a positive period");
    const std::int64_t common = std::gcd(type.period_numerator, type.period_denominator);
    type.period_numerator /= common;
    type.period_denominator /= common;
}

void check_and_normalize(descriptor& type, const std::vector<descriptor>& types) {
    if (to_string(type.kind).empty()) {
        throw std::invalid_argument("there is no kind " + std::to_string(static_cast<int>(type.kind)));
    }
    clear_what_the_kind_ignores(type);
    if (type.name.size() > max_name_bytes) refuse_past_limit(type, max_name_bytes, "bytes in a name");
    check_member_count(type);
    if (is_number(type.kind)) check_width(type);
    if (type.kind == kind::record) check_names(type, type.members);
    if (type.kind == kind::enumeration) check_enumeration(type, types[index_of(type.members[0].type)]);
    if (type.kind == kind::duration || type.kind == kind::time_point) {
        check_and_reduce_period(type, types[index_of(type.members[0].type)]);
    }
}

/// Refuses each type that `is_barred`, if `start(type)` gives a type that reaches it.
template <class Start, class Barred>
void check_reach(const std::vector<descriptor>& types, Start start, Barred is_barred, std::string_view cause) {
    std::vector<bool> checked(types.size());
    for (const descriptor& outer : types) {
        const member* first = start(outer);
        if (first == nullptr) continue;
        std::vector<type_id> parts{first->type};
        while (!parts.empty()) {
            const std::size_t index = index_of(parts.back());
            parts.pop_back();
            if (checked[index]) continue;
            checked[index] = true;
            if (is_barred(types[index].kind)) refuse_type(types[index], cause);
            for (const member& part : types[index].members) parts.push_back(part.type);
        }
    }
}

void check_nesting(const std::vector<descriptor>& types) {
    check_reach(
        types, [](const descriptor& type) { return has_keys(type.kind) ? &type.members.front() : nullptr; },
        [](kind of) { return shape_of(of) == shape::tagged || shape_of(of) == shape::pointer; },
        "cannot be, or be part of, a map's key");
    check_reach(
        types, [](const descriptor& type) { return stays_on_disk(type.kind) ? &type.members.back() : nullptr; },
        [](kind of) { return may_share(of) || stays_on_disk(of); },
        "cannot be, or be part of, a value in an on_disk or a disk_map");
}

}  // namespace

type_id schema_builder::declare() { return add(descriptor{.kind = undefined}); }

void schema_builder::define(type_id declared, descriptor type) {
    if (index_of(declared) >= types_.size() || types_[index_of(declared)].kind != undefined) {
        throw std::invalid_argument("type " + std::to_string(index_of(declared)) + " is not awaiting a definition");
    }
    types_[index_of(declared)] = std::move(type);
}

type_id schema_builder::add(descriptor type) {
    types_.push_back(std::move(type));
    return static_cast<type_id>(types_.size() - 1);
}

type_id schema_builder::add(kind of, const std::vector<type_id>& members) {
    descriptor type{.kind = of};
    for (const type_id part : members) type.members.push_back({"", part});
    return add(std::move(type));
}

type_id schema_builder::add_number(kind of, std::uint32_t width_bytes) {
    return add(descriptor{.kind = of, .stride = width_bytes});
}

type_id schema_builder::add_array(type_id element, std::uint32_t length) {
    return add(descriptor{.kind = kind::array, .members = {{"", element}}, .length = length});
}

type_id schema_builder::add_record(std::string name, std::vector<member> fields) {
    return add(descriptor{.kind = kind::record, .name = std::move(name), .members = std::move(fields)});
}

schema schema_builder::finish(type_id root, std::vector<type_id>* renumbered) const {
    schema_builder whole = *this;
    // So that an id from no builder cannot name one of the types that are added below.
    for (descriptor& type : whole.types_) {
        for (member& part : type.members) {
            if (index_of(part.type) >= types_.size()) part.type = unreached;
        }
    }
    const type_id value = whole.declare();
    const std::vector<member> alternatives = add_value_members(whole, value);
    whole.define(value, {.kind = kind::value});
    for (descriptor& type : whole.types_) {
        if (type.kind == kind::value) type.members = alternatives;
    }

    std::vector<type_id> new_ids;
    std::vector<descriptor> types =
        reached_from(index_of(root) < types_.size() ? root : unreached, whole.types_, new_ids);
    for (descriptor& type : types) check_and_normalize(type, types);
    lay_out(types);
    check_nesting(types);
    const std::vector<type_id> merged = make_canonical(types);
    if (types.size() > max_types) refuse_past_limit(types[0], max_types, "types in one schema");

    if (renumbered != nullptr) {
        new_ids.resize(types_.size());
        for (type_id& id : new_ids) id = id == unreached ? id : merged[index_of(id)];
        *renumbered = std::move(new_ids);
    }
    return schema(std::move(types));
}

}  // namespace tenure
