// What the extension adds to a connection.
#include <fmt/format.h>

#include <tenure_sql.hpp>

#include "cells.hpp"
#include "table_places.hpp"
#include "tables.hpp"

SQLITE_EXTENSION_INIT1

namespace tenure::sql {
namespace {

using shared_files = std::shared_ptr<open_files>;

/// Returns whether the statement gave a row.
bool run(sqlite3* connection, const std::string& statement) {
    bool has_row = false;
    const auto note = [](void* found, int, char**, char**) {
        *static_cast<bool*>(found) = true;
        return 0;
    };
    if (sqlite3_exec(connection, statement.c_str(), note, &has_row, nullptr) != SQLITE_OK)
        throw std::runtime_error(sqlite3_errmsg(connection));
    return has_row;
}

/// `tenure_open(FILE, PREFIX)` reads a file's newest state, adds the tables that are missing, and returns all names.
void open_tables(sqlite3_context* call, int count, sqlite3_value** arguments) {
    const auto work = [&] {
        sqlite3* connection = sqlite3_context_db_handle(call);
        const std::string path(text_of(arguments[0])), prefix(count > 1 ? text_of(arguments[1]) : "");
        const snapshot file = (*static_cast<shared_files*>(sqlite3_user_data(call)))->read(path);
        std::string names;
        for (const table_place& table : tables_in(file->schema())) {
            const std::string name = prefix + table.name;
            const std::string source =
                fmt::format("USING tenure({}, {})", enclosed(path, '\''), enclosed(table.pointer, '\''));
            const std::string find = "SELECT 1 FROM sqlite_temp_master WHERE name = " + enclosed(name, '\'');
            if (!run(connection, find)) {
                run(connection, fmt::format("CREATE VIRTUAL TABLE temp.{} {}", enclosed(name, '"'), source));
            } else if (!run(connection, fmt::format("{} AND instr(sql, {})", find, enclosed(source, '\'')))) {
                throw error(errc::constraint, path, "there is a table " + name + " already; give tenure_open a prefix");
            }
            names += (names.empty() ? "" : ", ") + name;
        }
        give(call, names);
    };
    const int status = guarded(work, [&](const char* text) { sqlite3_result_error(call, text, -1); });
    if (status != SQLITE_OK) sqlite3_result_error_code(call, status);
}

void add_to(sqlite3* connection) {
    const auto files = std::make_shared<open_files>();
    // SQLite calls this also if it refuses what it was given.
    const auto release = [](void* share) { delete static_cast<shared_files*>(share); };
    const auto require = [&](int status) {
        if (status != SQLITE_OK) throw std::runtime_error(sqlite3_errmsg(connection));
    };
    require(sqlite3_create_module_v2(connection, "tenure", &table_module, new shared_files(files), release));
    require(sqlite3_create_module_v2(connection, "tenure_each", &each_module, new shared_files(files), release));
    for (const int count : {1, 2}) {
        require(sqlite3_create_function_v2(connection, "tenure_open", count, SQLITE_UTF8 | SQLITE_DIRECTONLY,
                                           new shared_files(files), open_tables, nullptr, nullptr, release));
    }
}

}  // namespace
}  // namespace tenure::sql

int sqlite3_tenuresql_init(sqlite3* connection, char** message, const sqlite3_api_routines* functions) {
    SQLITE_EXTENSION_INIT2(functions)
    return tenure::sql::guarded(*message, [&] {
        // Older tables of functions end before some that are used here.
        if (sqlite3_libversion_number() < 3'031'000) throw std::runtime_error("Tenure's extension needs SQLite 3.31");
        tenure::sql::add_to(connection);
    });
}
