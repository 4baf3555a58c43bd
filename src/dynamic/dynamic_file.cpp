
#include <mutex>
#include <tenure/dynamic_file.hpp>

#include "core/formatted.hpp"
#include "dynamic/plain_values.hpp"
#include "engine/open.hpp"
#include "schema/equivalence.hpp"
#include "survey/survey.hpp"

namespace tenure {

using namespace detail;

namespace {

/// Makes plain values of one schema with the functions of `dynamic_defaults`.
class default_factory {
public:
    default_factory(std::shared_ptr<runtime_schema> types, dynamic_defaults functions) noexcept
        : types_(std::move(types)), functions_(std::move(functions)) {}

    block* make(const runtime_type& holder, bool is_root) {
        plain_values box(holder);
        std::byte* value = element_at(handle_in(box.fill().get()), holder.memory, 0);
        if (const auto& fill = is_root ? functions_.root : functions_.record) {
            const std::lock_guard alone(mutex_);
            if (!room_) room_.emplace(dynamic_file::scratch(types_->described));
            // Nothing that is rolled back needs freeing.
            const transaction trial = room_->begin();
            const detached_value made = room_->make(holder.id);
            fill(made.edit());
            plain_values::copy_to(value, *holder.element, *made);
        }
        return std::exchange(handle_in(box.get()), nullptr);
    }

private:
    std::shared_ptr<runtime_schema> types_;
    dynamic_defaults functions_;
    std::mutex mutex_;
    std::optional<dynamic_file> room_;
};

}  // namespace

dynamic_file dynamic_access::open(std::unique_ptr<journal> log, image state, const options& settings, schema types,
                                  const dynamic_defaults& defaults) {
    const auto built = std::make_shared<runtime_schema>(std::move(types));
    const auto factory = std::make_shared<default_factory>(built, defaults);
    const runtime_type& root = built->holder_of(built->described.root());
    expected_root expected{root.target, {built, &built->described}, [&] { return factory->make(root, true); }};
    if (defaults.record) {
        const auto both = std::make_shared<std::pair<std::shared_ptr<runtime_schema>, described>>(
            built, described{built->described, {}});
        described* const program = &both->second;
        program->defaults.resize(program->types.size());
        for (std::uint32_t id = 0; id < program->types.size(); ++id) {
            if (program->types[type_id{id}].kind != kind::record) continue;
            const runtime_type& holder = built->holder_of(type_id{id});
            program->defaults[id].push_back(
                {&holder.target, [factory, &holder] { return factory->make(holder, false); }});
        }
        expected.types = {both, &built->described};
        expected.program = program;
    }
    return {open_engine(std::move(log), std::move(state), settings, expected), *built};
}

dynamic_file::dynamic_file(std::unique_ptr<engine> file, runtime_schema& types) noexcept
    : file_base(std::move(file)), types_(&types) {
    types.file = &opened();
}

dynamic_file dynamic_file::open(const std::filesystem::path& path, const options& settings) {
    options existing = settings;
    existing.create = false;
    image state;
    std::unique_ptr<journal> log = journal::open(path, existing, state);
    tenure::schema stored = schema_in(state, log->name());
    return dynamic_access::open(std::move(log), std::move(state), existing, std::move(stored));
}

dynamic_file dynamic_file::open(const std::filesystem::path& path, const tenure::schema& types,
                                const options& settings) {
    return open(path, types, settings, {});
}

dynamic_file dynamic_file::open(const std::filesystem::path& path, const tenure::schema& types, const options& settings,
                                const dynamic_defaults& defaults) {
    image state;
    std::unique_ptr<journal> log = journal::open(path, settings, state);
    return dynamic_access::open(std::move(log), std::move(state), settings, types, defaults);
}

dynamic_file dynamic_file::open_or_create(const std::filesystem::path& path, const tenure::schema& if_new,
                                          const options& settings, const dynamic_defaults& defaults) {
    image state;
    std::unique_ptr<journal> log = journal::open(path, settings, state);
    tenure::schema types = is_empty(state) ? if_new : schema_in(state, log->name());
    // A writer that takes turns may yet find that another has created the file.
    options as_found = settings;
    as_found.upgrade = upgrade::refuse;
    return dynamic_access::open(std::move(log), std::move(state), as_found, std::move(types), {defaults.root});
}

dynamic_file dynamic_file::follow(const std::filesystem::path& path, const options& settings) {
    image state;
    std::unique_ptr<journal> log = journal::open(path, for_following(settings), state, true);
    tenure::schema stored = schema_in(state, log->name());
    return dynamic_access::open(std::move(log), std::move(state), for_following(settings), std::move(stored));
}

dynamic_file dynamic_file::follow(const std::filesystem::path& path, const tenure::schema& types,
                                  const options& settings) {
    return follow(path, types, settings, {});
}

dynamic_file dynamic_file::follow(const std::filesystem::path& path, const tenure::schema& types,
                                  const options& settings, const dynamic_defaults& defaults) {
    image state;
    std::unique_ptr<journal> log = journal::open(path, for_following(settings), state, true);
    return dynamic_access::open(std::move(log), std::move(state), for_following(settings), types, defaults);
}

dynamic_file dynamic_file::open_in_memory(const tenure::schema& types, const options& settings) {
    return open_in_memory(types, settings, {});
}

dynamic_file dynamic_file::open_in_memory(const tenure::schema& types, const options& settings,
                                          const dynamic_defaults& defaults) {
    return dynamic_access::open(journal::in_memory(settings), {}, settings, types, defaults);
}

dynamic_file dynamic_file::scratch(const tenure::schema& types) { return dynamic_access::open(nullptr, {}, {}, types); }

const std::string& dynamic_file::name() const { return opened().name(); }

const schema& dynamic_file::schema() const {
    static_cast<void>(opened());
    return types_->described;
}

view dynamic_file::operator*() const {
    opened().require_open();
    return dynamic_access::make_view((*types_)[schema().root()], root(), allocation_id::root);
}

cursor dynamic_file::edit() { return dynamic_access::make_cursor((*types_)[schema().root()], root_place()); }

detached_value dynamic_file::make(type_id type) {
    if (index_of(type) < schema().size()) return {(*types_)[type], root_place(), false};
    throw std::out_of_range(
        formatted("tenure: the schema has no type {}; for an id of a schema_builder, call make(builder.finish(id))",
                  index_of(type)));
}

detached_value dynamic_file::make(const tenure::schema& rooted) {
    for (std::uint32_t id = 0; id < schema().size(); ++id) {
        if (is_same_type(rooted, rooted.root(), schema(), type_id{id})) return make(type_id{id});
    }
    throw error(errc::schema_mismatch, name(), "the file has no type like this " + rooted.name_of(rooted.root()));
}

}  // namespace tenure
