#include "evolution/matching.hpp"

#include <algorithm>
#include <map>
#include <string_view>

namespace tenure::detail {
namespace {

template <class Named>
std::map<std::string_view, std::size_t> positions_by_name(const std::vector<Named>& parts) {
    std::map<std::string_view, std::size_t> positions;
    for (const Named& part : parts) positions.emplace(part.name, positions.size());
    return positions;
}

template <class Named>
matches match_by_name(const std::vector<Named>& stored, const std::vector<Named>& expected) {
    const auto positions = positions_by_name(expected);
    matches found;
    for (const Named& part : stored) {
        const auto position = positions.find(part.name);
        found.push_back(position == positions.end() ? std::nullopt : std::optional(position->second));
    }
    return found;
}

std::vector<std::string> names_of_members(const schema& types, const descriptor& variant) {
    std::vector<std::string> names;
    names.reserve(variant.members.size());
    for (const member& part : variant.members) names.push_back(types.name_of(part.type));
    return names;
}

/// Positions would turn a `box<Add>` into the `box<Multiply>` that has taken its place. If every alternative is still
/// there under a name of its own, the names decide; otherwise one that has moved has no match.
matches mend_crossings(const std::vector<std::string>& stored, const std::vector<std::string>& expected,
                       matches found) {
    matches by_name(stored.size());
    for (std::size_t index = 0; index < stored.size(); ++index) {
        const std::string& name = stored[index];
        if (std::ranges::count(stored, name) != 1 || std::ranges::count(expected, name) != 1) continue;
        by_name[index] = static_cast<std::size_t>(std::ranges::find(expected, name) - expected.begin());
        if (found[index] != by_name[index]) found[index].reset();
    }
    return std::ranges::all_of(by_name, [](const auto& match) { return match.has_value(); }) ? by_name : found;
}

}  // namespace

matches match_fields(const descriptor& stored, const descriptor& expected) {
    matches found = match_by_name(stored.members, expected.members);
    const auto positions = positions_by_name(stored.members);
    std::vector<bool> renamed(found.size());
    std::vector<std::size_t> lacking;
    for (std::size_t field = expected.members.size(); field-- != 0;) {
        if (!positions.contains(expected.members[field].name)) lacking.push_back(field);
    }
    while (!lacking.empty()) {
        const std::size_t field = lacking.back();
        lacking.pop_back();
        for (const std::string& former : expected.members[field].former_names) {
            const auto source = positions.find(former);
            if (source == positions.end() || renamed[source->second]) continue;
            renamed[source->second] = true;
            if (found[source->second]) lacking.push_back(*found[source->second]);
            found[source->second] = field;
            break;
        }
    }
    return found;
}

matches match_alternatives(const schema& stored_types, const descriptor& stored, const schema& expected_types,
                           const descriptor& expected) {
    const auto is_record = [](const descriptor& type) { return type.kind == kind::record; };
    const auto stored_at = [&](std::size_t index) -> auto& { return stored_types[stored.members[index].type]; };
    const auto expected_at = [&](std::size_t index) -> auto& { return expected_types[expected.members[index].type]; };

    bool others_stayed = true;
    for (std::size_t index = 0; index < stored.members.size(); ++index) {
        if (is_record(stored_at(index))) continue;
        others_stayed = others_stayed && index < expected.members.size() && !is_record(expected_at(index));
    }
    matches found(stored.members.size());
    std::vector<bool> taken(expected.members.size());
    for (std::size_t index = 0; index < found.size(); ++index) {
        const descriptor& type = stored_at(index);
        for (std::size_t other = 0; other < taken.size() && !found[index]; ++other) {
            if (taken[other] || is_record(type) != is_record(expected_at(other))) continue;
            if (is_record(type) ? type.name == expected_at(other).name : !others_stayed || other == index) {
                found[index] = other;
                taken[other] = true;
            }
        }
    }
    return mend_crossings(names_of_members(stored_types, stored), names_of_members(expected_types, expected),
                          std::move(found));
}

matches match_enumerators(const descriptor& stored, const descriptor& expected) {
    return match_by_name(stored.enumerators, expected.enumerators);
}

}  // namespace tenure::detail
