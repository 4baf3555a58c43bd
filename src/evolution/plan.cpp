#include "evolution/plan.hpp"

#include <algorithm>
#include <set>
#include <tenure/core/error.hpp>
#include <tenure/detail/description.hpp>
#include <tenure/path_steps.hpp>
#include <utility>

#include "schema/equivalence.hpp"
#include "schema/layout.hpp"

namespace tenure::detail {
namespace {

using method = conversion::method;

constexpr std::size_t max_conversions = 250'000;

bool is_numeric(kind of) { return is_number(of) || of == kind::integer; }

/// Whether this is the record that gives a `stored_as` type its stored name.
bool is_named_proxy(const descriptor& type) { return type.members.size() == 1 && type.members[0].name == proxy_field; }

int optional_depth(const schema& types, type_id type) {
    const bool is_optional = types[type].kind == kind::optional;
    if (!is_optional && !is_named_proxy(types[type]) && types[type].kind != kind::on_disk) return 0;
    return int{is_optional} + optional_depth(types, types[type].members[0].type);
}

/// The expected members that no stored one becomes.
std::vector<std::size_t> unmatched(const matches& found, std::size_t expected_count) {
    std::vector<bool> taken(expected_count);
    for (const match& one : found) {
        if (one.is_found()) taken[one.position] = true;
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

std::string remedy_for_reuse(const member& field) {
    return "the declarations give the name " + field.name +
           " to more than one field, and the file does not say which it has; use each name once, remove the "
           "declaration that no file needs any more, or " +
           migration_remedy + " from exactly the stored types";
}

std::string remedy_for_alternative(const match& failed, const std::string& former_name) {
    const std::string declaration = "TENURE_FORMER_NAMES(Type, \"" + former_name + "\")";
    return (failed.is == match::outcome::undecided
                ? "it could be more than one alternative; give those a TENURE_STORED_NAME each and the right one "
                : "keep the alternative, or if its type was renamed declare ") +
           declaration + ", or " + conversion_remedy;
}

bool is_reordered(matches found) {
    std::erase_if(found, [](const match& one) { return !one.is_found(); });
    return !std::ranges::is_sorted(found, {}, &match::position);
}

}  // namespace

plan::plan(const schema& stored, const schema& expected, const extra_rules& rules)
    : stored_(stored), expected_(expected), rules_(rules) {
    link(0, stored.root(), expected.root(), "");
    for (std::size_t index = 0; index < conversions_.size(); ++index) compare(index);
    std::vector<bool> settled(conversions_.size());
    for (std::size_t index = 0; index < conversions_.size(); ++index) settle_slot(index, settled);
    settle_visits();
}

plan::plan(const schema& stored, type_id from, const schema& expected, type_id to, const extra_rules& rules)
    : stored_(stored), expected_(expected), rules_(rules), is_trial_(true) {
    link(0, from, to, "");
    for (std::size_t index = 0; index < conversions_.size(); ++index) compare(index);
}

plan::fitness plan::fit() const {
    if (std::ranges::count(differences_, false, &schema_difference::automatic) != undecided_) return fitness::none;
    return is_lacking_ ? fitness::lacking : fitness::whole;
}

std::optional<std::size_t> plan::function_for(type_id stored, type_id expected) const {
    for (std::size_t at = 0; at != rules_.conversions.size(); ++at) {
        const auto& [from, to] = rules_.conversions[at];
        if (is_same_type(stored_, stored, from, from.root()) && is_same_type(expected_, expected, to, to.root()))
            return at;
    }
    return std::nullopt;
}

likeness plan::likeness_of(type_id stored, type_id expected) const {
    if (is_same_type(stored_, stored, expected_, expected)) return likeness::same;
    const plan trial(stored_, stored, expected_, expected, rules_);
    if (trial.differences_.empty()) return likeness::same_but_for_variants;
    return trial.fit() == fitness::whole ? likeness::convertible : likeness::none;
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
    differences_.push_back(describe(index, conversion_remedy, false));
}

void plan::let_go_if_unused(std::size_t index, std::int64_t number, schema_difference refusal) {
    is_lacking_ = true;
    differences_.push_back({refusal.path, refusal.stored, "", "it may go if no stored value uses it", true});
    conversions_[index].must_be_unused[number] = std::move(refusal);
}

void plan::compare(std::size_t index) {
    const type_id stored = conversions_[index].stored;
    const type_id expected = conversions_[index].expected;
    const descriptor& from = stored_[stored];
    const descriptor& to = expected_[expected];

    if (const auto function = function_for(stored, expected)) {
        conversions_[index].how = method::function;
        conversions_[index].function = *function;
        conversions_[index].drops_fields = true;
        return note(index, "each stored value goes through the program's conversion");
    }
    if (from.kind == kind::shared && to.kind == kind::weak) {
        note(index, "converted if every target keeps another owner");
        return compare_in_order(index, method::pointer);
    }
    if (is_named_proxy(to) && !is_named_proxy(from)) {
        return compare_wrapped(index, method::name, "each stored value is kept under the type's new name");
    }
    if (to.kind == kind::optional && optional_depth(stored_, stored) < optional_depth(expected_, expected)) {
        return compare_wrapped(index, method::wrap, "each stored value is kept in the optional");
    }
    if (rules_.unwraps_optionals && from.kind == kind::optional &&
        optional_depth(stored_, stored) > optional_depth(expected_, expected)) {
        return compare_unwrapped(index, method::unwrap, "converted if no stored value is empty");
    }
    if (from.kind != kind::on_disk && to.kind == kind::on_disk) {
        return compare_wrapped(index, method::disk, "each stored value is kept on disk");
    }
    if (from.kind == kind::on_disk && to.kind != kind::on_disk) {
        return compare_unwrapped(index, method::disk, "each stored value is kept in memory");
    }
    if (is_numeric(from.kind) && is_numeric(to.kind)) return compare_numbers(index);
    if (has_keys(from.kind) && has_keys(to.kind)) {
        if (from.kind != to.kind) note(index, "the entries are kept");
        return compare_in_order(index, is_map(from.kind) && is_map(to.kind) ? method::pointer : method::disk);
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
        case kind::shared:
        case kind::weak: return compare_in_order(index, method::pointer);
        case kind::on_disk: return compare_in_order(index, method::disk);
        // Equal types of these kinds are copied, and the rest were compared above.
        case kind::unit:
        case kind::boolean:
        case kind::character:
        case kind::string:
        case kind::value:
        case kind::signed_integer:
        case kind::unsigned_integer:
        case kind::floating:
        case kind::integer:
        case kind::map:
        case kind::sorted_map:
        case kind::disk_map: return;
    }
}

void plan::compare_wrapped(std::size_t index, method how, std::string remedy) {
    note(index, std::move(remedy));
    conversions_[index].how = how;
    const type_id inner = expected_[conversions_[index].expected].members[0].type;
    const std::size_t linked = link(index, conversions_[index].stored, inner, "");
    conversions_[index].parts.push_back({0, 0, linked});
}

void plan::compare_unwrapped(std::size_t index, method how, std::string remedy) {
    note(index, std::move(remedy));
    conversions_[index].how = how;
    const type_id inner = stored_[conversions_[index].stored].members[0].type;
    const std::size_t linked = link(index, inner, conversions_[index].expected, "");
    conversions_[index].parts.push_back({0, 0, linked});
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
        if (!found[position].is_found()) {
            const std::string name = stored_.name_of(self.stored) + "::" + old.name;
            let_go_if_unused(index, old.number,
                             {path, name, "", std::string("keep the enumerator, or ") + conversion_remedy});
            // A number without a name may be a set of flags that has this one.
            self.keeps_unnamed_numbers = false;
            continue;
        }
        const std::int64_t number = to.enumerators[found[position].position].number;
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

matches plan::fields_of(std::size_t index) {
    const descriptor& to = expected_[conversions_[index].expected];
    descriptor from = stored_[conversions_[index].stored];
    std::vector<std::size_t> dropped;
    for (const auto& [record, field, new_name] : rules_.changes) {
        if (record != conversions_[index].stored) continue;
        // No field has a name of this length.
        from.members[field].name =
            new_name.empty() ? std::string(max_name_bytes, ' ') + std::to_string(field) : new_name;
        if (new_name.empty()) dropped.push_back(field);
    }
    matches found = match_fields(from, to);
    for (const std::size_t field : dropped) found[field].is = match::outcome::dropped;
    // A record that also gains a field may have renamed it.
    if (!rules_.drops_unknown_fields || !unmatched(found, to.members.size()).empty()) return found;
    for (match& one : found) {
        if (one.is != match::outcome::missing) continue;
        one.is = match::outcome::dropped;
        is_lacking_ = true;
    }
    return found;
}

void plan::compare_records(std::size_t index) {
    const descriptor& from = stored_[conversions_[index].stored];
    const descriptor& to = expected_[conversions_[index].expected];
    const std::string path = path_of(index);
    const matches found = fields_of(index);
    conversions_[index].how = method::members;

    if (from.name != to.name || is_reordered(found)) note(index, "fields are matched by name");
    for (std::size_t position = 0; position < found.size(); ++position) {
        const member& old = from.members[position];
        if (found[position].is_found()) {
            const member& field = to.members[found[position].position];
            add_part(index, position, found[position].position, path_step(field.name));
            if (field.name == old.name) continue;
            differences_.push_back({path + path_step(field.name), stored_.name_of(old.type),
                                    expected_.name_of(field.type), "renamed from " + old.name, true});
            continue;
        }
        conversions_[index].drops_fields = true;
        schema_difference lost{path + path_step(old.name), stored_.name_of(old.type), "",
                               rules_.remedy_for_loss.empty() ? remedy_for_loss(to, old) : rules_.remedy_for_loss};
        for (const auto& [record, field, new_name] : rules_.changes) {
            if (record == conversions_[index].stored && field == position)
                lost.remedy = to.name + " has no " + new_name;
        }
        if (found[position].is == match::outcome::dropped) {
            lost.remedy = "dropped, and what it owns is freed";
            lost.automatic = true;
        } else if (found[position].is == match::outcome::undecided) {
            lost.remedy = remedy_for_reuse(old);
            ++undecided_;
        }
        differences_.push_back(std::move(lost));
    }
    for (const std::size_t added : unmatched(found, to.members.size())) {
        const member& field = to.members[added];
        differences_.push_back(
            {path + path_step(field.name), "", expected_.name_of(field.type), "a new field takes its default", true});
    }
}

void plan::compare_variants(std::size_t index) {
    if (is_trial_) return;
    const descriptor& from = stored_[conversions_[index].stored];
    const descriptor& to = expected_[conversions_[index].expected];
    const std::string path = path_of(index);
    matches found = match_alternatives(stored_, from, expected_, to,
                                       [&](type_id one, type_id other) { return likeness_of(one, other); });
    for (std::size_t position = 0; position < found.size(); ++position) {
        if (found[position].is_found() || rules_.conversions.empty()) continue;
        std::vector<std::size_t> open = unmatched(found, to.members.size());
        std::erase_if(
            open, [&](std::size_t now) { return !function_for(from.members[position].type, to.members[now].type); });
        if (open.size() == 1) found[position] = {match::outcome::found, open[0]};
    }
    conversions_[index].how = method::alternative;

    if (is_reordered(found)) note(index, "alternatives are matched by name");
    for (std::size_t position = 0; position < found.size(); ++position) {
        std::string step = path_step(alternative_token(stored_, from, position));
        if (found[position].is_found()) {
            add_part(index, position, found[position].position, std::move(step));
            continue;
        }
        schema_difference lost{path + step, stored_.name_of(from.members[position].type), "",
                               remedy_for_alternative(found[position], former_name_for(stored_, from, position))};
        if (found[position].is == match::outcome::undecided) {
            differences_.push_back(std::move(lost));
            ++undecided_;
        } else {
            let_go_if_unused(index, static_cast<std::int64_t>(position), std::move(lost));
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
        if (has_keys(from.kind)) step = position == 0 ? "/(key)" : "/*";
        add_part(index, position, position, std::move(step));
    }
}

void plan::settle_slot(std::size_t index, std::vector<bool>& settled) {
    conversion& self = conversions_[index];
    if (settled[index] || self.how == method::copy || self.how == method::pointer) return;
    settled[index] = true;
    const descriptor& from = stored_[self.stored];
    const descriptor& to = expected_[self.expected];
    const bool by_parts = self.how == method::members || self.how == method::elements ||
                          self.how == method::alternative || self.how == method::name;
    self.rewrites_slot = !by_parts || from.stride != to.stride || self.drops_fields || !self.must_be_unused.empty() ||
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
        const conversion& self = conversions_[index];
        const bool weakens = stored_[self.stored].kind == kind::shared && expected_[self.expected].kind == kind::weak;
        if (self.rewrites_slot || weakens || futures[self.stored].size() > 1) pending.push_back(index);
    }
    while (!pending.empty()) {
        const std::size_t index = pending.back();
        pending.pop_back();
        if (std::exchange(conversions_[index].needs_visiting, true)) continue;
        pending.insert(pending.end(), users[index].begin(), users[index].end());
    }
}

}  // namespace tenure::detail
