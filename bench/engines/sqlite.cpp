#include "engines/sqlite.hpp"

#include "engines/engine.hpp"
#include "engines/table.hpp"

namespace bench {
namespace {

std::string setup_for(Mode mode) {
    return std::string(R"(
        PRAGMA locking_mode = EXCLUSIVE;
        PRAGMA journal_mode = WAL;
        PRAGMA cache_size = -2000000;
        CREATE TABLE IF NOT EXISTS records (id INTEGER PRIMARY KEY, x REAL, y REAL, z REAL, name TEXT);
        CREATE TABLE IF NOT EXISTS texts (key TEXT PRIMARY KEY, text TEXT);
        CREATE TABLE IF NOT EXISTS edits (position INTEGER, removed INTEGER, inserted TEXT);
        PRAGMA synchronous = )") +
           (mode == Mode::survive_power_cut ? "FULL" : "NORMAL");
}

class Sqlite final : public Engine {
public:
    Sqlite(const std::string& path, Mode mode) : connection_(connect(path, setup_for(mode))) {}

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

class SqliteTable final : public Table {
public:
    explicit SqliteTable(const std::string& path)
        : connection_(connect(path, "PRAGMA cache_size = -" + std::to_string(table_cache_bytes / 1024) + R"(;
              PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
              CREATE TABLE IF NOT EXISTS messages (id INTEGER PRIMARY KEY, text TEXT))")) {}

    void append(std::uint32_t key, std::string_view text) override { insert_.run(key, text); }
    void update(std::uint32_t key, std::string_view text) override { update_.run(text, key); }
    void transact(const std::function<void()>& work) override {
        begin_.run();
        work();
        commit_.run();
    }

    void look_up(std::uint32_t key, const Visitor& visit) override {
        select_.query([&](const Statement& row) { visit(key, row.text(0)); }, key);
    }
    void scan(const Visitor& visit) override {
        select_all_.query(
            [&](const Statement& row) { visit(static_cast<std::uint32_t>(row.integer(0)), row.text(1)); });
    }

private:
    Connection connection_;
    Statement begin_{connection_, "BEGIN"}, commit_{connection_, "COMMIT"};
    Statement insert_{connection_, "INSERT INTO messages VALUES (?, ?)"};
    Statement update_{connection_, "UPDATE messages SET text = ? WHERE id = ?"};
    Statement select_{connection_, "SELECT text FROM messages WHERE id = ?"};
    Statement select_all_{connection_, "SELECT id, text FROM messages"};
};

}  // namespace

std::unique_ptr<Engine> open_sqlite(const std::string& path, Mode mode) { return std::make_unique<Sqlite>(path, mode); }

std::unique_ptr<Table> open_sqlite_table(const std::string& path, bool /*read_only*/) {
    return std::make_unique<SqliteTable>(path);
}

}  // namespace bench
