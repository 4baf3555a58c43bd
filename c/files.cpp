// Opening, upkeep and transactions.
#include <stdexcept>
#include <tenure/check.hpp>
#include <tenure/json.hpp>

#include "boundary.hpp"

namespace tenure::c {
namespace {

tenure_options completed(const tenure_options* given) {
    constexpr std::uint32_t known_flags = (TENURE_OPEN_IGNORE_UNKNOWN_FIELDS << 1) - 1;
    tenure_options all = TENURE_OPTIONS_INIT;
    if (given == nullptr) return all;
    if (given->size < sizeof all) throw std::invalid_argument("the options must start from TENURE_OPTIONS_INIT");
    // A program that was built for a later release may leave its new options at zero.
    const std::string_view later(reinterpret_cast<const char*>(given) + sizeof all, given->size - sizeof all);
    if ((given->flags & ~known_flags) != 0 || later.find_first_not_of('\0') != std::string_view::npos)
        throw std::invalid_argument("an option is unknown to Tenure " TENURE_VERSION);
    return *given;
}

options settings_from(const tenure_options& given) {
    const auto has = [&](tenure_flag flag) { return (given.flags & flag) != 0; };
    options settings{.read_only = has(TENURE_OPEN_READ_ONLY),
                     .create = !has(TENURE_OPEN_EXISTING),
                     .durability = has(TENURE_OPEN_POWER) ? durability::power : durability::process,
                     .upgrade = has(TENURE_OPEN_NO_UPGRADE)    ? upgrade::refuse
                                : has(TENURE_OPEN_KEEP_BACKUP) ? upgrade::keep_backup
                                                               : upgrade::in_place,
                     .ignore_unknown_fields = has(TENURE_OPEN_IGNORE_UNKNOWN_FIELDS),
                     .lock_timeout = std::chrono::milliseconds(given.lock_timeout_ms),
                     .take_turns = has(TENURE_OPEN_TAKE_TURNS),
                     .wait_for_disk = !has(TENURE_OPEN_NO_WAITING),
                     .key = key_of(given.key)};
    if (given.permissions != 0) settings.permissions = static_cast<std::filesystem::perms>(given.permissions);
    if (given.sync_interval_ms != 0) settings.sync_interval = std::chrono::milliseconds(given.sync_interval_ms);
    return settings;
}

dynamic_file open_with(const char* path, const tenure_options& given) {
    const options settings = settings_from(given);
    const bool has_schema = given.schema_json != nullptr;
    const schema types = json::to_schema(json::parse(has_schema ? given.schema_json : R"({"root": "value"})"));
    if ((given.flags & TENURE_OPEN_FOLLOW) != 0) {
        return has_schema ? dynamic_file::follow(utf8_path(required(path, "path")), types, settings)
                          : dynamic_file::follow(utf8_path(required(path, "path")), settings);
    }
    // First, so that a mistake in it shows on every run, and leaves no file.
    std::optional<dynamic_file> initial;
    if (given.initial_json != nullptr || !has_schema) {
        initial = json::to_file(
            types, json::parse(given.initial_json != nullptr ? given.initial_json : "{}", {.exact = true}));
    }
    dynamic_defaults defaults;
    if (initial) defaults.root = [&initial](const cursor& zero) { zero.set(**initial); };
    if (path == nullptr) return dynamic_file::open_in_memory(types, settings, defaults);
    return has_schema ? dynamic_file::open(utf8_path(path), types, settings, defaults)
                      : dynamic_file::open_or_create(utf8_path(path), types, settings, defaults);
}

void refuse_within_callback(const open_file& state, const std::string& action) {
    if (state.calling_back != std::this_thread::get_id()) return;
    throw error(errc::in_transaction, state.file.name(), "cannot " + action + " from within a callback");
}

void end_innermost(tenure_file* handle, bool commits) {
    open_file& state = *required(handle, "file")->state;
    refuse_within_callback(state, "end a transaction");
    if (state.transacting != std::this_thread::get_id())
        throw std::invalid_argument("this thread has no transaction open");
    std::unique_ptr<write_lock> turn;
    {
        transaction ending = std::move(state.transactions.back());
        state.transactions.pop_back();
        if (state.transactions.empty()) {
            turn = std::move(state.turn);
            state.transacting = std::thread::id();
        }
        if (commits) ending.commit();
    }
    if (turn) turn->finish();
}

}  // namespace
}  // namespace tenure::c

using namespace tenure::c;

tenure_status tenure_open(const char* path, const tenure_options* options, tenure_file** file) {
    give(file, nullptr);
    return guarded([&] {
        required(file, "file");
        *file = new tenure_file{std::make_shared<open_file>(open_with(path, completed(options)))};
    });
}

tenure_status tenure_close(tenure_file* file) {
    if (file == nullptr) return TENURE_OK;
    return guarded([&] {
        open_file& state = *file->state;
        refuse_within_callback(state, "close");
        const std::unique_ptr<tenure_file> handle(file);
        while (state.transacting == std::this_thread::get_id()) end_innermost(file, false);
        state.file.close();
    });
}

tenure_status tenure_sync(tenure_file* file) {
    return guarded([&] { file_of(file).sync(); });
}

tenure_status tenure_compact(tenure_file* file) {
    return guarded([&] { file_of(file).compact(); });
}

tenure_status tenure_backup(tenure_file* file, const char* path) {
    return guarded([&] { file_of(file).backup(tenure::utf8_path(required(path, "path"))); });
}

tenure_status tenure_check(const char* path) { return tenure_check_with_key(path, nullptr); }

tenure_status tenure_check_with_key(const char* path, const tenure_key* key) {
    return guarded([&] {
        const tenure::check_report report =
            tenure::check(tenure::utf8_path(required(path, "path")), {.key = key_of(key)});
        if (report.errors.empty()) return;
        const tenure::finding& first = report.errors.front();
        throw tenure::error(tenure::errc::corrupt, path,
                            first.path ? "at " + *first.path + ": " + first.cause : first.cause);
    });
}

tenure_status tenure_begin(tenure_file* file, const char* label, uint64_t merge) {
    return guarded([&] {
        open_file& state = *required(file, "file")->state;
        std::unique_ptr<tenure::write_lock> turn;
        if (state.transacting != std::this_thread::get_id()) turn = std::make_unique<tenure::write_lock>(state.file);
        state.transactions.push_back(state.file.begin({label != nullptr ? label : "", merge}));
        if (!turn) return;
        state.turn = std::move(turn);
        state.transacting = std::this_thread::get_id();
    });
}

tenure_status tenure_commit(tenure_file* file) {
    return guarded([&] { end_innermost(file, true); });
}

tenure_status tenure_rollback(tenure_file* file) {
    return guarded([&] { end_innermost(file, false); });
}
