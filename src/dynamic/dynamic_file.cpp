
#include <tenure/dynamic_file.hpp>

#include "core/formatted.hpp"
#include "dynamic/plain_values.hpp"
#include "engine/open.hpp"
#include "schema/equivalence.hpp"
#include "survey/survey.hpp"

namespace tenure {

using namespace detail;

dynamic_file dynamic_access::open(std::unique_ptr<journal> log, image state, const options& settings, schema types) {
    const auto built = std::make_shared<runtime_schema>(std::move(types));
    const runtime_type& holder = built->holder_of(built->described.root());
    const auto make_zero = [&holder] { return std::exchange(handle_in(plain_values(holder).fill().get()), nullptr); };
    return {
        open_engine(std::move(log), std::move(state), settings, {holder.target, {built, &built->described}, make_zero}),
        *built};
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
    image state;
    std::unique_ptr<journal> log = journal::open(path, settings, state);
    return dynamic_access::open(std::move(log), std::move(state), settings, types);
}

dynamic_file dynamic_file::follow(const std::filesystem::path& path, const options& settings) {
    image state;
    std::unique_ptr<journal> log = journal::open(path, for_following(settings), state, true);
    tenure::schema stored = schema_in(state, log->name());
    return dynamic_access::open(std::move(log), std::move(state), for_following(settings), std::move(stored));
}

dynamic_file dynamic_file::follow(const std::filesystem::path& path, const tenure::schema& types,
                                  const options& settings) {
    image state;
    std::unique_ptr<journal> log = journal::open(path, for_following(settings), state, true);
    return dynamic_access::open(std::move(log), std::move(state), for_following(settings), types);
}

dynamic_file dynamic_file::open_in_memory(const tenure::schema& types, const options& settings) {
    return dynamic_access::open(journal::in_memory(settings), {}, settings, types);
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
