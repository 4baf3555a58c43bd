#include "evolution/plan.hpp"

#include <algorithm>
#include <set>
#include <tenure/core/error.hpp>
#include <utility>

#include "schema/layout.hpp"
#include "schema/path.hpp"

namespace tenure::detail {
namespace {

using method = conversion::method;

constexpr std::size_t max_conversions = 250'000;

bool is_numeric(kind of) { return is_number(of) || of == kind::integer; }

int optional_depth(const schema& types, type_id type) {
    int depth = 0;
    for (; types[type].kind == kind::optional; type = types[type].members[0].type) ++depth;
    return depth;
}

/// The expected members that no stored one becomes.
std::vector<std::size_t> unmatched(const matches& found, std::size_t expected_count) {
    std::vector<bool> taken(expected_count);
    for (const auto& match : found) {
        if (match) taken[*match] = true;
    }
    std::vector<std::size_t> rest;
    for (std::size_t index = 0; index < expected_count; ++index) {
        if (!taken[index]) rest.push_back(index);
    }
    return rest;
}

std::string remedy_for_loss(const descriptor& record, const member& lost) {
    const std::string arguments = record.name + ", " + lost.name;
    return "use the newer program that wrote it, or declare TENURE_RENAMED(" + arguments +
           ", new_name) or TENURE_DROPPED(" + arguments + ")";
}

bool is_reordered(const matches& found) {
    matches kept;
    std::copy_if(found.begin(), found.end(), std::back_inserter(kept), [](auto match) { return match.has_value(); });
    return !std::is_sorted(kept.begin(), kept.end());
}

}  // namespace

plan::plan(const schema& stored, const schema& expected) : stored_(stored), expected_(expected) {
    link(0, stored.root(), expected.root(), "");
    for (std::size_t index = 0; index < conversions_.size(); ++index) compare(index);
    std::vector<bool> settled(conversions_.size());
    for (std::size_t index = 0; index < conversions_.size(); ++index) settle_slot(index, settled);
    settle_visits();
}

// A record is compared once; a type without members at each use, and the rest once per field, so that each field
// that has changed is reported under its own path.
std::size_t plan::link(std::size_t parent, type_id stored, type_id expected, std::string step) {
    const std::size_t index = conversions_.size();
    const bool is_field = index == 0 || (conversions_[parent].how == method::members &&
                                         stored_[conversions_[parent].stored].kind == kind::record);
    const std::size_t field = is_field ? index : conversions_[parent].field;
    if (!stored_[stored].members.empty()) {
        const bool are_records = stored_[stored].kind == kind::record && expected_[expected].kind == kind::record;
        const auto [found, is_new] = known_.try_emplace({stored, expected, are_records ? 0 : field}, index);
        if (!is_new) return found->second;
    }
    if (index == max_conversions) {
        throw error(errc::limit, "",
                    "the stored and the expected types pair up in more than " + std::to_string(index) + " ways");
    }
    conversions_.push_back({stored, expected, parent, std::move(step), field});
    return index;
}

void plan::add_part(std::size_t index, std::size_t stored_member, std::size_t expected_member, std::string step) {
    const type_id stored = stored_[conversions_[index].stored].members[stored_member].type;
    const type_id expected = expected_[conversions_[index].expected].members[expected_member].type;
    const std::size_t linked = link(index, stored, expected, std::move(step));
    conversions_[index].parts.push_back({stored_member, expected_member, linked});
}

std::string plan::path_of(std::size_t index) const {
    std::string path;
    for (std::size_t links = 0; index != 0; index = conversions_[index].parent) {
        if (++links > longest_path) return "/..." + path;
        path.insert(0, conversions_[index].step);
    }
    return path;
}

schema_difference plan::describe(std::size_t index, std::string remedy, bool automatic) const {
    const conversion& at = conversions_[index];
    return {path_of(index), stored_.name_of(at.stored), expected_.name_of(at.expected), std::move(remedy), automatic};
}

void plan::note(std::size_t index, std::string remedy) {
    differences_.push_back(describe(index, std::move(remedy), true));
}

void plan::refuse(std::size_t index) {
    conversions_[index].how = method::refuse;
    differences_.push_back(describe(index, migration_remedy, false));
}

void plan::compare(std::size_t index) {
    const type_id stored = conversions_[index].stored;
    const type_id expected = conversions_[index].expected;
    const descriptor& from = stored_[stored];
    const descriptor& to = expected_[expected];

    if (optional_depth(stored_, stored) < optional_depth(expected_, expected)) {
        note(index, "each stored value is kept in the optional");
        conversions_[index].how = method::wrap;
        const std::size_t linked = link(index, stored, to.members[0].type, "");
        conversions_[index].parts.push_back({0, 0, linked});
        return;
    }
    if (is_numeric(from.kind) && is_numeric(to.kind)) return compare_numbers(index);
    if (is_map(from.kind) && is_map(to.kind)) {
        if (from.kind != to.kind) note(index, "the entries are kept");
        return compare_in_order(index, method::pointer);
    }
    if (from.kind != to.kind || from.length != to.length) return refuse(index);
    switch (from.kind) {
        case kind::duration:
        case kind::time_point: return compare_numbers(index);
        case kind::enumeration: return compare_enumerations(index);
        case kind::record: return compare_records(index);
        case kind::variant: return compare_variants(index);
        case kind::tuple: return compare_in_order(index, method::members);
        case kind::array: return compare_in_order(index, method::elements);
        case kind::optional: return compare_in_order(index, method::alternative);
        case kind::vector:
        case kind::box:
        case kind::shared: return compare_in_order(index, method::pointer);
        default: return;
    }
}

void plan::compare_numbers(std::size_t index) {
    // A number's name, like a duration's, says all there is to say about it.
    if (stored_.name_of(conversions_[index].stored) == expected_.name_of(conversions_[index].expected)) return;
    conversions_[index].how = method::number;
    note(index, "converted if every stored value is kept exactly");
}

void plan::compare_enumerations(std::size_t index) {
    conversion& self = conversions_[index];
    const descriptor& from = stored_[self.stored];
    const descriptor& to = expected_[self.expected];
    const std::string path = path_of(index);
    const matches found = match_enumerators(from, to);

    std::map<std::int64_t, std::int64_t> origins;
    bool is_one_to_one = true;
    for (std::size_t position = 0; position < found.size(); ++position) {
        const enumerator& old = from.enumerators[position];
        if (!found[position]) {
            const std::string name = stored_.name_of(self.stored) + "::" + old.name;
            differences_.push_back({path, name, "", std::string("keep the enumerator, or ") + migration_remedy});
            continue;
        }
        const std::int64_t number = to.enumerators[*found[position]].number;
        is_one_to_one = is_one_to_one && self.renumbered.try_emplace(old.number, number).first->second == number &&
                        origins.try_emplace(number, old.number).first->second == old.number;
        self.keeps_unnamed_numbers = self.keeps_unnamed_numbers && number == old.number;
    }
    if (!is_one_to_one) return refuse(index);
    for (const std::size_t added : unmatched(found, to.enumerators.size())) {
        const std::string name = expected_.name_of(self.expected) + "::" + to.enumerators[added].name;
        differences_.push_back({path, "", name, "a new enumerator", true});
    }

    const bool same_number = stored_.name_of(from.members[0].type) == expected_.name_of(to.members[0].type);
    if (!same_number || !self.keeps_unnamed_numbers) self.how = method::enumeration;
    if (self.how != method::copy || from.name != to.name || is_reordered(found)) {
        note(index, "enumerators are matched by name");
    }
}

void plan::compare_records(std::size_t index) {
    const descriptor& from = stored_[conversions_[index].stored];
    const descriptor& to = expected_[conversions_[index].expected];
    const std::string path = path_of(index);
    const matches found = match_fields(from, to);
    conversions_[index].how = method::members;

    if (from.name != to.name || is_reordered(found)) note(index, "fields are matched by name");
    for (std::size_t position = 0; position < found.size(); ++position) {
        const member& old = from.members[position];
        if (found[position]) {
            const member& field = to.members[*found[position]];
            add_part(index, position, *found[position], path_step(field.name));
            if (field.name == old.name) continue;
            differences_.push_back({path + path_step(field.name), stored_.name_of(old.type),
                                    expected_.name_of(field.type), "renamed from " + old.name, true});
            continue;
        }
        const bool declared = std::ranges::find(to.dropped_fields, old.name) != to.dropped_fields.end();
        conversions_[index].drops_fields = true;
        differences_.push_back({path + path_step(old.name), stored_.name_of(old.type), "",
                                declared ? "dropped, and what it owns is freed" : remedy_for_loss(to, old), declared});
    }
    for (const std::size_t added : unmatched(found, to.members.size())) {
        const member& field = to.members[added];
        differences_.push_back(
            {path + path_step(field.name), "", expected_.name_of(field.type), "a new field takes its default", true});
    }
}

void plan::compare_variants(std::size_t index) {
    const descriptor& from = stored_[conversions_[index].stored];
    const descriptor& to = expected_[conversions_[index].expected];
    const std::string path = path_of(index);
    const matches found = match_alternatives(stored_, from, expected_, to);
    conversions_[index].how = method::alternative;

    if (is_reordered(found)) note(index, "alternatives are matched by name");
    for (std::size_t position = 0; position < found.size(); ++position) {
        std::string step = path_step(alternative_token(stored_, from, position));
        if (found[position]) {
            add_part(index, position, *found[position], std::move(step));
        } else {
            differences_.push_back(
                {path + step, stored_.name_of(from.members[position].type), "",
                 std::string("keep the alternative under its name and in its place, or ") + migration_remedy});
        }
    }
    for (const std::size_t added : unmatched(found, to.members.size())) {
        differences_.push_back({path + path_step(alternative_token(expected_, to, added)), "",
                                expected_.name_of(to.members[added].type), "a new alternative", true});
    }
}

void plan::compare_in_order(std::size_t index, method how) {
    const descriptor& from = stored_[conversions_[index].stored];
    if (from.members.size() != expected_[conversions_[index].expected].members.size()) return refuse(index);
    conversions_[index].how = how;
    for (std::size_t position = 0; position < from.members.size(); ++position) {
        std::string step;
        if (from.kind == kind::tuple) step = '/' + std::to_string(position);
        if (from.kind == kind::array || from.kind == kind::vector) step = "/*";
        if (is_map(from.kind)) step = position == 0 ? "/(key)" : "/*";
        add_part(index, position, position, std::move(step));
    }
}

void plan::settle_slot(std::size_t index, std::vector<bool>& settled) {
    conversion& self = conversions_[index];
    if (settled[index] || self.how == method::copy || self.how == method::pointer) return;
    settled[index] = true;
    const descriptor& from = stored_[self.stored];
    const descriptor& to = expected_[self.expected];
    const bool by_parts =
        self.how == method::members || self.how == method::elements || self.how == method::alternative;
    self.rewrites_slot = !by_parts || from.stride != to.stride || self.drops_fields ||
                         (self.how == method::members && self.parts.size() != to.members.size());
    for (const conversion::part& part : self.parts) {
        settle_slot(part.conversion, settled);
        const conversion& inner = conversions_[part.conversion];
        self.drops_fields = self.drops_fields || inner.drops_fields;
        self.rewrites_slot = self.rewrites_slot || inner.rewrites_slot || part.stored_member != part.expected_member;
    }
}

void plan::settle_visits() {
    // One shared target cannot become two types, and only a visit to all its owners can tell whether it would.
    std::map<type_id, std::set<type_id>> futures;
    std::vector<std::vector<std::size_t>> users(conversions_.size());
    for (std::size_t index = 0; index < conversions_.size(); ++index) {
        const conversion& self = conversions_[index];
        if (stored_[self.stored].kind == kind::shared && self.how == method::pointer) {
            futures[self.stored].insert(self.expected);
        }
        for (const conversion::part& part : self.parts) users[part.conversion].push_back(index);
    }
    std::vector<std::size_t> pending;
    for (std::size_t index = 0; index < conversions_.size(); ++index) {
        if (conversions_[index].rewrites_slot || futures[conversions_[index].stored].size() > 1) {
            pending.push_back(index);
        }
    }
    while (!pending.empty()) {
        const std::size_t index = pending.back();
        pending.pop_back();
        if (std::exchange(conversions_[index].needs_visiting, true)) continue;
        pending.insert(pending.end(), users[index].begin(), users[index].end());
    }
}

}  // namespace tenure::detail
