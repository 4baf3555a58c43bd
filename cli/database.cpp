#include "database.hpp"

#include <filesystem>
#include <limits>
#include <span>
#include <tenure/core/error.hpp>
#include <tenure/core/utf8_path.hpp>
#include <tenure_sql.hpp>

namespace cli {
namespace {

[[noreturn]] void fail_in(sqlite3* connection) {
    if (sqlite3_errcode(connection) == SQLITE_NOMEM) throw std::bad_alloc();
    const bool is_damage = sqlite3_extended_errcode(connection) == SQLITE_CORRUPT_VTAB;
    throw tenure::error(is_damage ? tenure::errc::corrupt : tenure::errc::malformed, "", sqlite3_errmsg(connection));
}

bool has_union(const char* query) {
    return sqlite3_strglob("*[^A-Za-z0-9_][Uu][Nn][Ii][Oo][Nn][^A-Za-z0-9_]*", query) == 0;
}

tenure::value cell_at(sqlite3_stmt* row, int column) {
    const int type = sqlite3_column_type(row, column);
    if (type == SQLITE_INTEGER) return std::int64_t{sqlite3_column_int64(row, column)};
    if (type == SQLITE_FLOAT) return sqlite3_column_double(row, column);
    if (type == SQLITE_NULL) return {};
    const void* first = type == SQLITE_TEXT ? sqlite3_column_text(row, column) : sqlite3_column_blob(row, column);
    if (first == nullptr && sqlite3_errcode(sqlite3_db_handle(row)) == SQLITE_NOMEM) throw std::bad_alloc();
    const auto size = static_cast<std::size_t>(sqlite3_column_bytes(row, column));
    if (type == SQLITE_TEXT) return std::string_view(static_cast<const char*>(first), size);
    const std::span bytes(static_cast<const std::uint8_t*>(first), size);
    return tenure::value::array(bytes.begin(), bytes.end());
}

}  // namespace

std::vector<std::string> statement::column_names() const {
    std::vector<std::string> names;
    for (int column = 0; column < sqlite3_column_count(prepared_.get()); ++column) {
        const char* name = sqlite3_column_name(prepared_.get(), column);
        names.emplace_back(name != nullptr ? name : throw std::bad_alloc());
    }
    return names;
}

std::string_view statement::declared_type(std::size_t column) const {
    // SQLite would give that of the first table to the cells of all.
    if (has_union(sqlite3_sql(prepared_.get()))) return "";
    const char* type = sqlite3_column_decltype(prepared_.get(), static_cast<int>(column));
    return type == nullptr ? "" : type;
}

bool statement::next(std::vector<tenure::value>& row) {
    const int status = sqlite3_step(prepared_.get());
    if (status == SQLITE_DONE) return false;
    if (status != SQLITE_ROW) fail_in(sqlite3_db_handle(prepared_.get()));
    row.clear();
    for (int column = 0; column < sqlite3_column_count(prepared_.get()); ++column)
        row.push_back(cell_at(prepared_.get(), column));
    return true;
}

database::database(const std::string& path, int flags) {
    sqlite3* opened = nullptr;
    const int status = sqlite3_open_v2(path.c_str(), &opened, flags, nullptr);
    connection_.reset(opened);
    if (status != SQLITE_OK) fail_in(opened);
    sqlite3_busy_timeout(opened, 5000);
}

database database::for_tenure() {
    sqlite3_auto_extension(reinterpret_cast<void (*)()>(&sqlite3_tenuresql_init));
    return {":memory:", SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE};
}

database database::read_only(const std::string& path) { return {database_path(path), SQLITE_OPEN_READONLY}; }

std::optional<statement> database::prepare(std::string_view& text) {
    if (text.size() > std::numeric_limits<int>::max() || text.find('\0') != std::string_view::npos)
        throw tenure::error(tenure::errc::malformed, "", "the query is not SQL text in UTF-8, or is past 2 GB");
    while (!text.empty()) {
        sqlite3_stmt* prepared = nullptr;
        const char* rest = nullptr;
        if (sqlite3_prepare_v2(connection_.get(), text.data(), static_cast<int>(text.size()), &prepared, &rest) !=
            SQLITE_OK)
            fail_in(connection_.get());
        text.remove_prefix(static_cast<std::size_t>(rest - text.data()));
        if (prepared != nullptr) return statement(prepared);
    }
    return std::nullopt;
}

tenure::value database::run(std::string_view text, const std::vector<std::string>& parameters) {
    statement one = prepare(text).value();
    int number = 0;
    for (const std::string& parameter : parameters) {
        if (sqlite3_bind_text(one.prepared_.get(), ++number, parameter.c_str(), -1, SQLITE_STATIC) != SQLITE_OK)
            fail_in(connection_.get());
    }
    std::vector<tenure::value> row;
    return one.next(row) ? row.front() : tenure::value();
}

std::string database_path(const std::string& path) {
    return tenure::utf8_path(path).has_root_path() ? path : "./" + path;
}

}  // namespace cli
