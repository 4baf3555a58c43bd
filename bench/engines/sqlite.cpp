#include <sqlite3.h>

#include <stdexcept>

#include "engines/engine.hpp"

namespace bench {
namespace {

void expect_ok(int status) {
    if (status != SQLITE_OK && status != SQLITE_ROW && status != SQLITE_DONE) {
        throw std::runtime_error(std::string("SQLite: ") + sqlite3_errstr(status));
    }
}

using Connection = std::unique_ptr<sqlite3, decltype(&sqlite3_close)>;

Connection connect(const std::string& path, Mode mode) {
    sqlite3* opened = nullptr;
    expect_ok(sqlite3_open_v2(path.c_str(), &opened, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX,
                              nullptr));
    Connection connection(opened, sqlite3_close);
    const std::string setup = std::string(R"(
        PRAGMA locking_mode = EXCLUSIVE;
        PRAGMA journal_mode = WAL;
        PRAGMA cache_size = -2000000;
        CREATE TABLE IF NOT EXISTS records (id INTEGER PRIMARY KEY, x REAL, y REAL, z REAL, name TEXT);
        CREATE TABLE IF NOT EXISTS texts (key TEXT PRIMARY KEY, text TEXT);
        CREATE TABLE IF NOT EXISTS edits (position INTEGER, removed INTEGER, inserted TEXT);
        PRAGMA synchronous = )") +
                              (mode == Mode::survive_power_cut ? "FULL" : "NORMAL");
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

class Sqlite final : public Engine {
public:
    Sqlite(const std::string& path, Mode mode) : connection_(connect(path, mode)) {}

    void begin() override { Statement(connection_, "BEGIN").run(); }
    void commit() override { Statement(connection_, "COMMIT").run(); }

    void add_record(const RecordView& record) override {
        add_record_.run(static_cast<std::uint32_t>(record.id), record.x, record.y, record.z, record.name);
    }
    void set_x(std::uint32_t id, double x) override { set_x_.run(x, id); }
    double sum_x() override {
        double sum = 0;
        Statement(connection_, "SELECT sum(x) FROM records").query([&](const Statement& row) { sum = row.real(0); });
        return sum;
    }

    void put_text(std::string_view key, std::string_view text) override { put_text_.run(key, text); }
    void append_text(std::string_view key, std::string_view text) override { append_text_.run(text, key); }
    void erase_text(std::string_view key) override { erase_text_.run(key); }
    std::size_t look_up(std::string_view key) override {
        std::size_t found = 0;
        look_up_.query([&](const Statement& row) { found = row.text(0).size() + row.text(0)[0]; }, key);
        return found;
    }

    void edit(const Edit& edit) override { edit_.run(edit.position, edit.removed, edit.inserted); }
    std::string document() override {
        std::string text;
        Statement(connection_, "SELECT * FROM edits ORDER BY rowid").query([&](const Statement& row) {
            text.replace(row.integer(0), row.integer(1), row.text(2));
        });
        return text;
    }

    std::uint64_t contents_digest() override {
        std::uint64_t sum = 0;
        Statement(connection_, "SELECT * FROM records").query([&](const Statement& row) {
            sum += digest({row.integer(0), row.real(1), row.real(2), row.real(3), row.text(4)});
        });
        Statement(connection_, "SELECT * FROM texts").query([&](const Statement& row) {
            sum += digest(row.text(0), row.text(1));
        });
        return sum;
    }

private:
    Connection connection_;
    Statement add_record_{connection_, "INSERT INTO records VALUES (?, ?, ?, ?, ?)"};
    Statement set_x_{connection_, "UPDATE records SET x = ? WHERE id = ?"};
    Statement put_text_{connection_, "INSERT INTO texts VALUES (?1, ?2) ON CONFLICT DO UPDATE SET text = ?2"};
    Statement append_text_{connection_, "UPDATE texts SET text = text || ? WHERE key = ?"};
    Statement erase_text_{connection_, "DELETE FROM texts WHERE key = ?"};
    Statement look_up_{connection_, "SELECT text FROM texts WHERE key = ?"};
    Statement edit_{connection_, "INSERT INTO edits VALUES (?, ?, ?)"};
};

}  // namespace

std::unique_ptr<Engine> open_sqlite(const std::string& path, Mode mode) { return std::make_unique<Sqlite>(path, mode); }

}  // namespace bench
