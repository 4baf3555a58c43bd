#include "engine/open.hpp"

#include <stdexcept>
#include <tenure/schema_difference.hpp>

#include <algorithm>
#include <tenure/detail/file_base.hpp>

#include "engine/native_values.hpp"
#include "evolution/approach.hpp"
#include "evolution/route.hpp"
#include "schema/encoding.hpp"
#include "schema/equivalence.hpp"
#include "schema/layout.hpp"
#include "survey/survey.hpp"

namespace tenure::detail {
namespace {

/// The functions and options that `open` was given.
struct upgrade_means {
    std::vector<const migration_step*> migrations, conversions;
    std::vector<function_types> chain;
    extra_rules rules;
};

void require_usable(const migration_step& conversion, const function_types& types) {
    const std::string name = types.from.name_of(types.from.root());
    if (types.from == types.to) {
        throw std::invalid_argument("tenure: a conversion takes and returns the same stored type, " + name +
                                    ", so no file could show whether it has run");
    }
    for (std::uint32_t id = 0; conversion.copies_objects && id < types.from.size(); ++id) {
        if (!may_share(types.from[type_id{id}].kind)) continue;
        throw std::invalid_argument(
            "tenure: a conversion of " + name +
            " would give each value a copy of its shared objects; convert a smaller type, or use a migration");
    }
}

upgrade_means means_of(std::span<const migration_step* const> steps, const options& settings) {
    upgrade_means means;
    for (const migration_step* step : steps) {
        function_types types{describe(step->from->describe).types, describe(step->to->describe).types};
        if (step->is_conversion) require_usable(*step, types);
        (step->is_conversion ? means.conversions : means.migrations).push_back(step);
        (step->is_conversion ? means.rules.conversions : means.chain).push_back(std::move(types));
    }
    means.rules.drops_unknown_fields =
        settings.ignore_unknown_fields && (settings.read_only || settings.upgrade == upgrade::keep_backup);
    if (settings.ignore_unknown_fields && !means.rules.drops_unknown_fields)
        means.rules.remedy_for_loss = "ignore_unknown_fields also needs read_only or upgrade::keep_backup";
    return means;
}

/// `types`, with the defaults of those records that `program` has too.
described with_defaults(schema types, const described& program) {
    std::vector<std::vector<default_maker>> defaults(types.size());
    for (std::uint32_t id = 0; id < types.size(); ++id) {
        for (std::uint32_t other = 0; other < program.types.size(); ++other) {
            if (is_same_type(types, type_id{id}, program.types, type_id{other})) defaults[id] = program.defaults[other];
        }
    }
    return {std::move(types), std::move(defaults)};
}

/// A conversion whose argument holds its own result would be approached for ever.
constexpr std::size_t max_steps = 100;

/// Converts `state` in as many steps as the conversions need. Returns the ids that it rewrote, if one step was enough.
std::optional<std::vector<allocation_id>> convert_by_steps(image& state, schema stored, const schema& expected,
                                                           const described* program, const upgrade_means& means,
                                                           std::size_t steps_left, const std::string& file_name) {
    bool is_direct = true;
    while (std::optional<approach> step = next_approach(stored, expected, means.rules, steps_left-- != 0, file_name)) {
        described next =
            with_defaults(std::move(step->types), describe(means.conversions[step->function]->from->describe));
        convert_by_steps(state, std::move(stored), next.types, &next, means, steps_left, file_name);
        stored = std::move(next.types);
        is_direct = false;
    }
    native_values values(program, means.conversions, file_name);
    std::vector<allocation_id> rewritten = convert(state, stored, expected, means.rules, &values, file_name);
    return is_direct ? std::optional(std::move(rewritten)) : std::nullopt;
}

std::vector<allocation_id> holders_of(std::span<const expired_slot> slots) {
    std::vector<allocation_id> holders;
    for (const expired_slot& slot : slots) {
        if (holders.empty() || holders.back() != slot.holder) holders.push_back(slot.holder);
    }
    return holders;
}

/// Returns the ids that it rewrote.
std::vector<allocation_id> convert_and_load(heap& into, image& state, const schema& stored, const expected_root& root,
                                            const upgrade_means& means) {
    std::optional<std::vector<allocation_id>> converted{std::in_place};
    if (stored != *root.types) {
        converted = convert_by_steps(state, stored, *root.types, root.program, means, max_steps, into.name());
    }
    std::vector<allocation_id> rewritten = holders_of(into.load(state, root.type, *root.types));
    if (!converted) return into.allocations().live_ids();
    rewritten.insert(rewritten.end(), converted->begin(), converted->end());
    std::ranges::sort(rewritten);
    rewritten.erase(std::unique(rewritten.begin(), rewritten.end()), rewritten.end());
    return rewritten;
}

// The old value lives in a heap of its own, whose end lets go of the shared targets that the new value keeps.
block* migrate(const migration_step& step, image state, const schema& stored, const upgrade_means& means,
               const std::string& file_name) {
    heap old(file_name);
    convert_and_load(old, state, stored, expect(*step.from), means);
    return step.run(old.allocations()[allocation_id::root].elements);
}

[[noreturn]] void refuse_upgrade(
    const schema& stored, const schema& expected, const std::string& file_name,
    std::string cause = "its types differ from the program's, which opened it with upgrade::refuse") {
    for (const schema_difference& difference : differences(stored, expected)) cause += "\n  " + to_string(difference);
    throw error(errc::schema_mismatch, file_name, cause);
}

first_commit upgraded(heap& into, image state, const expected_root& root, const upgrade_means& means) {
    schema stored = schema_in(state, into.name());
    const std::vector<std::size_t> route =
        choose_migrations(stored, means.chain, *root.types, with_older_forms(means.rules, stored), into.name());
    first_commit first{.obsolete = ids_in(state)};
    first.leaks = first.obsolete.size() - survey(stored, state, refusing_faults(into.name())).reached();
    for (const std::size_t next : route) {
        const migration_step& step = *means.migrations[next];
        block* result = migrate(step, std::move(state), stored, means, into.name());
        if (step.to->type == &root.type) {
            into.plant(result, root.type);
            return {into.allocations().live_ids(), std::move(first.obsolete), first.leaks};
        }
        state = image_of(result, *step.to->type);
        stored = means.chain[next].to;
    }
    first.rewritten = convert_and_load(into, state, stored, root, means);
    if (!route.empty()) first.rewritten = into.allocations().live_ids();
    return first;
}

/// Whatever a value on disk would lose is found before anything is written.
void try_conversions(const table& allocations, const std::vector<allocation_id>& rewritten) {
    std::string room;
    for (const allocation_id id : rewritten) {
        const segment_ref content = allocations.find_live(id) != nullptr ? allocations.segment_of(id) : nullptr;
        if (content && content->source->may_refuse()) static_cast<void>(content->read(room));
    }
}

first_commit fill(heap& into, image state, const expected_root& root, std::span<const migration_step* const> steps,
                  const options& settings) {
    const std::vector<std::byte> encoded = encode_schema(*root.types);
    into.add_schema(copy_of(encoded));
    if (std::ranges::equal(image_source(state).bytes(allocation_id::schema), encoded)) {
        std::vector<expired_slot> expired = into.load(state, root.type, *root.types);
        const std::vector<allocation_id> leaks = ids_in(state);
        first_commit first{holders_of(expired), leaks, leaks.size()};
        first.unowned = std::move(state);
        first.expired = std::move(expired);
        return first;
    }
    if (!is_empty(state)) {
        if (settings.upgrade == upgrade::refuse)
            refuse_upgrade(schema_in(state, into.name()), *root.types, into.name());
        first_commit first = upgraded(into, std::move(state), root, means_of(steps, settings));
        if (!settings.read_only && into.allocations().may_have_segments())
            try_conversions(into.allocations(), first.rewritten);
        first.is_deferred = root.defers_upgrade && !settings.take_turns;
        first.needs_backup = settings.upgrade == upgrade::keep_backup;
        return first;
    }
    into.plant(root.make_new(), root.type);
    return {into.allocations().live_ids()};
}

/// For an engine that follows, and finds that the file's types have changed.
std::function<image(image)> converter(expected_root root, const options& settings, const std::string& file_name) {
    root.make_new = nullptr;
    return [root, settings, file_name](image state) {
        if (!settings.read_only) {
            refuse_upgrade(schema_in(state, file_name), *root.types, file_name, "another writer has changed its types");
        }
        heap converted(file_name);
        fill(converted, std::move(state), root, {}, settings);
        return converted.encoded();
    };
}

/// A file that takes turns needs its first one now, if it is to be created or upgraded.
void take_first_turn(journal& log, image& state, const options& settings, const schema& types) {
    if (std::ranges::equal(image_source(state).bytes(allocation_id::schema), encode_schema(types))) return;
    const auto deadline = lock_deadline(settings);
    for (;;) {
        const std::shared_ptr<disk_file> locked = log.await_lock(deadline);
        log.following()->reload(state = image());
        if (log.begin_turn(locked)) return;
        locked->unlock();
        if (log.following()->disk() == locked) report_change(*locked);
    }
}

}  // namespace

options for_following(options settings) noexcept {
    settings.read_only = true;
    return settings;
}

expected_root expect(const root_type& root) {
    const auto found = std::make_shared<const described>(describe(root.describe));
    return {*root.type, {found, &found->types}, root.make_default, found.get()};
}

std::unique_ptr<engine> open_engine(std::unique_ptr<journal> log, image state, const options& settings,
                                    const expected_root& root, std::span<const migration_step* const> steps) {
    const bool follows = log && log->following() != nullptr;
    if (follows && !settings.read_only) take_first_turn(*log, state, settings, *root.types);
    return std::make_unique<engine>(std::move(log), settings, root.types, [&](heap& into) {
        first_commit first = fill(into, std::move(state), root, steps, settings);
        if (follows) first.convert = converter(root, settings, into.name());
        return first;
    });
}

std::unique_ptr<engine> open_engine(const std::filesystem::path* path, const options& settings,
                                    const expected_root& root, std::span<const migration> migrations) {
    std::vector<const migration_step*> steps;
    for (const migration& given : migrations) steps.push_back(&opener::step_of(given));
    image state;
    std::unique_ptr<journal> log =
        path != nullptr ? journal::open(*path, settings, state) : journal::in_memory(settings);
    return open_engine(std::move(log), std::move(state), settings, root, steps);
}

std::unique_ptr<engine> follow_engine(const std::filesystem::path& path, const options& settings,
                                      const expected_root& root) {
    image state;
    std::unique_ptr<journal> log = journal::open(path, for_following(settings), state, true);
    return open_engine(std::move(log), std::move(state), for_following(settings), root);
}

file_base opener::follow(const std::filesystem::path& path, const options& settings, const root_type& root) {
    return file_base(follow_engine(path, settings, expect(root)));
}

file_base opener::open(const std::filesystem::path* path, const options& settings, const root_type& root,
                       std::span<const migration> migrations) {
    return file_base(open_engine(path, settings, expect(root), migrations));
}

}  // namespace tenure::detail
