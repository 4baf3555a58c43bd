#pragma once

#include <sqlite3.h>

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

namespace bench {

inline void expect_ok(int status) {
    if (status != SQLITE_OK && status != SQLITE_ROW && status != SQLITE_DONE) {
        throw std::runtime_error(std::string("SQLite: ") + sqlite3_errstr(status));
    }
}

using Connection = std::unique_ptr<sqlite3, decltype(&sqlite3_close)>;

/// Runs the `setup` statements. It waits for up to a minute for another connection's lock.
inline Connection connect(const std::string& path, const std::string& setup) {
    sqlite3* opened = nullptr;
    expect_ok(sqlite3_open_v2(path.c_str(), &opened, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX,
                              nullptr));
    Connection connection(opened, sqlite3_close);
    sqlite3_busy_timeout(opened, 60'000);
    expect_ok(sqlite3_exec(opened, setup.c_str(), nullptr, nullptr, nullptr));
    return connection;
}

class Statement {
public:
    Statement(const Connection& connection, const char* sql) {
        expect_ok(sqlite3_prepare_v3(connection.get(), sql, -1, SQLITE_PREPARE_PERSISTENT, &statement_, nullptr));
    }
    Statement(const Statement&) = delete;
    Statement& operator=(const Statement&) = delete;
    ~Statement() { sqlite3_finalize(statement_); }

    /// Runs the statement, and calls `on_row(*this)` for each row.
    void query(auto on_row, auto... values) {
        [[maybe_unused]] int index = 0;
        (bind(++index, values), ...);
        int status = 0;
        while ((status = sqlite3_step(statement_)) == SQLITE_ROW) on_row(*this);
        expect_ok(status);
        sqlite3_reset(statement_);
    }
    void run(auto... values) {
        query([](const Statement&) {}, values...);
    }

    std::uint64_t integer(int column) const { return sqlite3_column_int64(statement_, column); }
    double real(int column) const { return sqlite3_column_double(statement_, column); }
    std::string_view text(int column) const {
        const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement_, column));
        return {bytes, static_cast<std::size_t>(sqlite3_column_bytes(statement_, column))};
    }

private:
    void bind(int index, std::uint32_t value) { sqlite3_bind_int64(statement_, index, value); }
    void bind(int index, double value) { sqlite3_bind_double(statement_, index, value); }
    void bind(int index, std::string_view value) {
        sqlite3_bind_text(statement_, index, value.data(), static_cast<int>(value.size()), SQLITE_STATIC);
    }

    sqlite3_stmt* statement_ = nullptr;
};

}  // namespace bench
