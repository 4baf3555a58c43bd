#pragma once

#include <sqlite3.h>

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <tenure/value.hpp>
#include <vector>

namespace cli {

/// One prepared SQL statement. Whatever fails throws SQLite's message.
class statement {
public:
    explicit statement(sqlite3_stmt* prepared) noexcept : prepared_(prepared, sqlite3_finalize) {}

    [[nodiscard]] std::vector<std::string> column_names() const;
    /// Empty unless the column is straight from one table.
    [[nodiscard]] std::string_view declared_type(std::size_t column) const;
    [[nodiscard]] bool is_read_only() const { return sqlite3_stmt_readonly(prepared_.get()) != 0; }

    /// Runs it up to its next row, and returns false if there is none. A blob is an array of its bytes.
    bool next(std::vector<tenure::value>& row);

private:
    friend class database;
    std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> prepared_;
};

class database {
public:
    /// One in memory, with the tables of Tenure's extension.
    static database for_tenure();
    static database read_only(const std::string& path);

    /// Takes the first statement off `text`. Empty if there is none.
    std::optional<statement> prepare(std::string_view& text);
    /// Runs one statement with these parameters, and returns its first cell.
    tenure::value run(std::string_view text, const std::vector<std::string>& parameters);
    [[nodiscard]] bool in_transaction() const { return sqlite3_get_autocommit(connection_.get()) == 0; }

private:
    database(const std::string& path, int flags);

    std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_{nullptr, sqlite3_close_v2};
};

/// As SQLite must be given it, which has names such as ":memory:" for what is no file.
std::string database_path(const std::string& path);

}  // namespace cli
