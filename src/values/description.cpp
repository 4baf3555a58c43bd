#include "values/description.hpp"

#include <algorithm>
#include <unordered_map>

namespace tenure::detail {
namespace {

// Moving a type to another namespace changes nothing in the file.
template <class IdOf>
descriptor descriptor_of(const description& type, IdOf id_of) {
    descriptor made{.kind = type.kind,
                    .name = std::string(type.names.stored.empty() ? unqualified(type.name) : type.names.stored),
                    .stride = type.stride,
                    .length = type.length,
                    .period_numerator = type.period_numerator,
                    .period_denominator = type.period_denominator,
                    .former_names = {type.names.former.begin(), type.names.former.end()}};
    for (const member_description& part : type.members) {
        made.members.push_back({std::string(part.name), id_of(part.type)});
    }
    for (const former_field& former : type.former_fields) {
        const auto field = std::ranges::find(made.members, former.new_name, &member::name);
        if (former.new_name.empty()) {
            made.dropped_fields.emplace_back(former.old_name);
        } else if (field != made.members.end()) {
            field->former_names.emplace_back(former.old_name);
        } else {
            made.earlier_renames.push_back({std::string(former.old_name), std::string(former.new_name)});
        }
    }
    for (const enumerator_description& named : type.enumerators) {
        made.enumerators.push_back({std::string(named.name), named.number});
    }
    return made;
}

}  // namespace

described describe(description_source root) {
    schema_builder builder;
    std::vector<std::pair<const description*, type_id>> found;
    std::unordered_map<const description*, type_id> ids;
    const auto id_of = [&](description_source source) {
        const auto [known, is_new] = ids.try_emplace(&source());
        if (is_new) found.emplace_back(known->first, known->second = builder.declare());
        return known->second;
    };
    const type_id root_id = id_of(root);
    for (std::size_t at = 0; at < found.size(); ++at) {
        const auto [type, id] = found[at];
        builder.define(id, descriptor_of(*type, id_of));
    }
    std::vector<type_id> renumbered;
    described result{builder.finish(root_id, &renumbered), {}};
    result.defaults.resize(result.types.size());
    for (const auto& [type, id] : found) {
        if (type->defaults == nullptr) continue;
        result.defaults[static_cast<std::size_t>(renumbered[static_cast<std::size_t>(id)])].push_back(
            {type->defaults->type, type->defaults->make_default});
    }
    return result;
}

std::string name_of(description_source type) {
    const schema types = describe(type).types;
    return types.name_of(types.root());
}

}  // namespace tenure::detail
