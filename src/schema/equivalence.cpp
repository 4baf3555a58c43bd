#include "schema/equivalence.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

namespace tenure::detail {
namespace {

bool look_alike(const descriptor& left, const descriptor& right) {
    const auto same_enumerator = [](const enumerator& one, const enumerator& other) {
        return one.name == other.name && one.number == other.number;
    };
    return left.kind == right.kind && left.stride == right.stride && left.name == right.name &&
           left.length == right.length && left.period_numerator == right.period_numerator &&
           left.period_denominator == right.period_denominator &&
           std::ranges::equal(left.members, right.members, {}, &member::name, &member::name) &&
           std::ranges::equal(left.enumerators, right.enumerators, same_enumerator);
}

}  // namespace

bool is_same_type(const schema& left_types, type_id left, const schema& right_types, type_id right) {
    if (&left_types == &right_types) return left == right;
    // Neither schema has two equal types, so each type on the left has one partner at most.
    std::unordered_map<type_id, type_id> partners;
    std::vector<std::pair<type_id, type_id>> pending{{left, right}};
    while (!pending.empty()) {
        const auto [one, other] = pending.back();
        pending.pop_back();
        const auto [partner, is_new] = partners.try_emplace(one, other);
        if (partner->second != other) return false;
        if (!is_new) continue;
        if (!look_alike(left_types[one], right_types[other])) return false;
        for (std::size_t index = 0; index < left_types[one].members.size(); ++index) {
            pending.emplace_back(left_types[one].members[index].type, right_types[other].members[index].type);
        }
    }
    return true;
}

}  // namespace tenure::detail
