#include <lmdb.h>

#include <stdexcept>
#include <utility>

#include "engines/rows.hpp"
#include "engines/table.hpp"

namespace bench {
namespace {

void check(int status) {
    if (status != MDB_SUCCESS) throw std::runtime_error(std::string("LMDB: ") + mdb_strerror(status));
}

MDB_val value_of(std::string_view bytes) { return {bytes.size(), const_cast<char*>(bytes.data())}; }
MDB_val value_of(std::size_t& number) { return {sizeof number, &number}; }
std::string_view bytes_of(const MDB_val& value) { return {static_cast<const char*>(value.mv_data), value.mv_size}; }

/// A workload uses records, texts or edits, never two of them, so all go in the unnamed database: a named one would
/// cost each commit another page.
class Lmdb final : public Engine {
public:
    Lmdb(const std::string& path, Mode mode) {
        const unsigned speed = mode == Mode::survive_power_cut ? 0 : MDB_NOSYNC | MDB_WRITEMAP;
        check(mdb_env_create(&environment_));
        check(mdb_env_set_mapsize(environment_, std::size_t{4} << 30));
        check(mdb_env_open(environment_, path.c_str(), MDB_NOSUBDIR | MDB_NOLOCK | speed, 0600));
        transact([&] { check(mdb_dbi_open(transaction_, nullptr, 0, &database_)); });
    }
    ~Lmdb() override { mdb_env_close(environment_); }

    void begin() override { check(mdb_txn_begin(environment_, nullptr, 0, &transaction_)); }
    void commit() override {
        check(mdb_txn_commit(std::exchange(transaction_, nullptr)));
        ++commits_;
    }

    void add_record(const RecordView& record) override {
        pack_record(row_, record);
        append_row();
    }
    void set_x(std::uint32_t id, double x) override {
        std::size_t number = id;
        update(value_of(number), [&] { std::memcpy(row_.data() + x_offset, &x, sizeof x); });
    }
    double sum_x() override {
        double sum = 0;
        for_each([&](std::string_view, std::string_view row) { sum += unpack_record(row).x; });
        return sum;
    }

    void put_text(std::string_view key, std::string_view text) override { put(value_of(key), value_of(text), 0); }
    void append_text(std::string_view key, std::string_view text) override {
        update(value_of(key), [&] { row_ += text; });
    }
    void erase_text(std::string_view key) override {
        MDB_val stored_key = value_of(key);
        transact([&] { check(mdb_del(transaction_, database_, &stored_key, nullptr)); });
    }
    std::size_t look_up(std::string_view key) override {
        MDB_val stored_key = value_of(key);
        MDB_val text{};
        transact([&] { check(mdb_get(transaction_, database_, &stored_key, &text)); });
        return text.mv_size + bytes_of(text)[0];
    }

    void edit(const Edit& edit) override {
        pack_edit(row_, edit);
        append_row();
    }
    std::string document() override {
        std::string text;
        for_each([&](std::string_view, std::string_view row) { replay_edit(text, row); });
        return text;
    }

    std::uint64_t contents_digest() override {
        std::uint64_t sum = 0;
        for_each([&](std::string_view key, std::string_view row) {
            sum += key.size() == sizeof(std::size_t) ? digest(unpack_record(row)) : digest(key, row);
        });
        return sum;
    }

    /// The first write to each page of the mapping is a page fault, which a long run would not notice.
    bool is_warm() override {
        MDB_envinfo info{};
        check(mdb_env_info(environment_, &info));
        return commits_ > 8 * info.me_last_pgno;
    }

private:
    void transact(auto action) {
        if (transaction_ != nullptr) return action();
        begin();
        action();
        commit();
    }

    void with_cursor(auto action) {
        transact([&] {
            MDB_cursor* cursor = nullptr;
            check(mdb_cursor_open(transaction_, database_, &cursor));
            action(cursor);
            mdb_cursor_close(cursor);
        });
    }

    void put(MDB_val key, MDB_val value, unsigned flags) {
        transact([&] { check(mdb_put(transaction_, database_, &key, &value, flags)); });
    }

    void append_row() {
        if (rows_ == 0) transact([&] { check(mdb_dbi_open(transaction_, nullptr, MDB_INTEGERKEY, &database_)); });
        put(value_of(rows_), value_of(row_), MDB_APPEND);
        ++rows_;
    }

    /// Reads the value into `row_`, lets `change` alter it and writes it back, with one search.
    void update(MDB_val key, auto change) {
        with_cursor([&](MDB_cursor* cursor) {
            MDB_val value{};
            check(mdb_cursor_get(cursor, &key, &value, MDB_SET));
            row_ = bytes_of(value);
            change();
            value = value_of(row_);
            check(mdb_cursor_put(cursor, &key, &value, MDB_CURRENT));
        });
    }

    void for_each(auto visit) {
        with_cursor([&](MDB_cursor* cursor) {
            MDB_val key{};
            MDB_val value{};
            while (mdb_cursor_get(cursor, &key, &value, MDB_NEXT) == MDB_SUCCESS) visit(bytes_of(key), bytes_of(value));
        });
    }

    MDB_env* environment_ = nullptr;
    MDB_txn* transaction_ = nullptr;
    MDB_dbi database_ = 0;
    std::size_t commits_ = 0;
    std::size_t rows_ = 0;
    std::string row_;
};

class LmdbTable final : public Table {
public:
    LmdbTable(const std::string& path, bool read_only) : access_(read_only ? MDB_RDONLY : 0) {
        const unsigned speed = read_only ? 0 : MDB_NOSYNC | MDB_WRITEMAP;
        check(mdb_env_create(&environment_));
        check(mdb_env_set_mapsize(environment_, std::size_t{64} << 30));
        check(mdb_env_open(environment_, path.c_str(), MDB_NOSUBDIR | MDB_NOLOCK | speed | access_, 0600));
        within([&] { check(mdb_dbi_open(transaction_, nullptr, MDB_INTEGERKEY, &database_)); });
    }
    ~LmdbTable() override { mdb_env_close(environment_); }

    void append(std::uint32_t key, std::string_view text) override { put(key, text, MDB_APPEND); }
    void update(std::uint32_t key, std::string_view text) override { put(key, text, 0); }
    void transact(const std::function<void()>& work) override { within(work); }

    void look_up(std::uint32_t key, const Visitor& visit) override {
        std::size_t number = key;
        MDB_val stored_key = value_of(number), text{};
        within([&] {
            check(mdb_get(transaction_, database_, &stored_key, &text));
            visit(key, bytes_of(text));
        });
    }
    void scan(const Visitor& visit) override {
        within([&] {
            MDB_cursor* cursor = nullptr;
            check(mdb_cursor_open(transaction_, database_, &cursor));
            for (MDB_val key{}, text{}; mdb_cursor_get(cursor, &key, &text, MDB_NEXT) == MDB_SUCCESS;) {
                std::size_t number = 0;
                std::memcpy(&number, key.mv_data, sizeof number);
                visit(static_cast<std::uint32_t>(number), bytes_of(text));
            }
            mdb_cursor_close(cursor);
        });
    }

private:
    template <class Work>
    void within(const Work& work) {
        if (transaction_ != nullptr) return work();
        check(mdb_txn_begin(environment_, nullptr, access_, &transaction_));
        work();
        check(mdb_txn_commit(std::exchange(transaction_, nullptr)));
    }
    void put(std::size_t number, std::string_view text, unsigned flags) {
        MDB_val key = value_of(number), value = value_of(text);
        within([&] { check(mdb_put(transaction_, database_, &key, &value, flags)); });
    }

    const unsigned access_;
    MDB_env* environment_ = nullptr;
    MDB_txn* transaction_ = nullptr;
    MDB_dbi database_ = 0;
};

}  // namespace

std::unique_ptr<Engine> open_lmdb(const std::string& path, Mode mode) { return std::make_unique<Lmdb>(path, mode); }

std::unique_ptr<Table> open_lmdb_table(const std::string& path, bool read_only) {
    return std::make_unique<LmdbTable>(path, read_only);
}

}  // namespace bench
