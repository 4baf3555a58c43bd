// Converting one file into another, without a program.

#include <algorithm>
#include <tenure/convert.hpp>
#include <tenure/core/error.hpp>
#include <tenure/path_steps.hpp>

#include "core/formatted.hpp"
#include "evolution/convert.hpp"
#include "evolution/plan.hpp"
#include "journal/image_contents.hpp"
#include "journal/journal.hpp"
#include "survey/survey.hpp"

namespace tenure {
namespace {

using namespace detail;

bool is_repeated(kind of) { return of == kind::vector || of == kind::array || has_keys(of); }

/// Follows the steps of pointers through the stored types. A field answers to its old name and to its new one.
class field_finder {
public:
    field_finder(const schema& types, std::string_view file_name) noexcept : types_(types), file_name_(file_name) {}

    void add(const field_change& change) {
        const std::string_view pointer = change.pointer;
        if (!pointer.starts_with('/')) refuse(change, "it must start with /");
        type_id type = types_.root();
        for (std::size_t start = 0;;) {
            const std::size_t end = std::min(pointer.find('/', start + 1), pointer.size());
            type = past_holders(type);
            const std::optional<std::size_t> part = part_of(type, pointer.substr(start, end - start));
            if (!part && is_repeated(types_[type].kind)) refuse(change, "a change holds for all elements, so write /*");
            if (!part)
                refuse(change, formatted("{} has no {}", types_.name_of(type), pointer.substr(start, end - start)));
            if (end == pointer.size()) return add(change, {type, *part, change.new_name});
            type = types_[type].members[*part].type;
            start = end;
        }
    }

    std::vector<stored_field_change> found;

private:
    void add(const field_change& change, stored_field_change added) {
        if (types_[added.record].kind != kind::record) refuse(change, "that is no field of a record");
        for (const stored_field_change& earlier : found) {
            if (earlier.record != added.record || earlier.field != added.field) continue;
            if (earlier.new_name == added.new_name) return;
            throw std::invalid_argument(formatted("the field at {} is given two different changes", change.pointer));
        }
        found.push_back(std::move(added));
    }

    [[nodiscard]] type_id past_holders(type_id type) const {
        for (std::size_t left = types_.size(); left != 0; --left) {
            if (!is_nullable(types_[type].kind) && types_[type].kind != kind::on_disk) break;
            type = types_[type].members[0].type;
        }
        return type;
    }

    [[nodiscard]] std::optional<std::size_t> part_of(type_id type, std::string_view step) const {
        const descriptor& whole = types_[type];
        if (has_keys(whole.kind) && step == "/(key)") return 0;
        if (is_repeated(whole.kind)) return step == "/*" ? std::optional(whole.members.size() - 1) : std::nullopt;
        for (std::size_t at = 0; at != whole.members.size(); ++at) {
            const std::string name = whole.kind == kind::record    ? whole.members[at].name
                                     : whole.kind == kind::variant ? alternative_token(types_, whole, at)
                                                                   : std::to_string(at);
            if (path_step(name) == step) return at;
        }
        for (const auto& [record, field, new_name] : found) {
            if (record == type && !new_name.empty() && path_step(new_name) == step) return field;
        }
        return std::nullopt;
    }

    [[noreturn]] void refuse(const field_change& change, std::string_view cause) const {
        throw error(errc::not_found, file_name_, formatted("no stored field at \"{}\": {}", change.pointer, cause));
    }

    const schema& types_;
    std::string_view file_name_;
};

void require_distinct_names(const schema& types, std::span<const stored_field_change> changes) {
    for (const stored_field_change& change : changes) {
        std::vector<member> fields = types[change.record].members;
        for (const auto& [record, field, new_name] : changes) {
            if (record == change.record) fields[field].name = new_name;
        }
        if (change.new_name.empty() || std::ranges::count(fields, change.new_name, &member::name) == 1) continue;
        throw std::invalid_argument(
            formatted("two fields of {} would be called {}", types.name_of(change.record), change.new_name));
    }
}

}  // namespace

std::vector<schema_difference> convert(const std::filesystem::path& source, const std::filesystem::path& target,
                                       const schema& types, std::span<const field_change> changes,
                                       const options& settings) {
    options reading = settings;
    reading.read_only = true;
    image state;
    const auto log = journal::open(source, reading, state);
    const schema stored = schema_in(state, log->name());
    const survey::fault_handler on_fault = refusing_faults(log->name());
    static_cast<void>(survey(stored, state, on_fault));

    std::vector<field_change> outermost_first(changes.begin(), changes.end());
    std::ranges::stable_sort(outermost_first, {},
                             [](const field_change& one) { return std::ranges::count(one.pointer, '/'); });
    field_finder fields(stored, log->name());
    for (const field_change& change : outermost_first) fields.add(change);
    require_distinct_names(stored, fields.found);
    const extra_rules rules{.changes = std::move(fields.found),
                            .drops_unknown_fields = settings.ignore_unknown_fields,
                            .unwraps_optionals = true,
                            .remedy_for_loss = "drop it or rename it"};

    detail::convert(state, stored, types, rules, nullptr, log->name());
    const survey walk(types, state, on_fault);
    const image_contents converted(state);
    std::vector<allocation_id> ids = converted.ids();
    std::erase_if(ids, [&](allocation_id id) { return id != allocation_id::schema && !walk.reaches(id); });
    log->backup(target, ids, converted);
    return plan(stored, types, rules).differences();
}

}  // namespace tenure
