#include <lmdb.h>

#include <stdexcept>
#include <utility>

#include "engines/rows.hpp"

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

}  // namespace

std::unique_ptr<Engine> open_lmdb(const std::string& path, Mode mode) { return std::make_unique<Lmdb>(path, mode); }

}  // namespace bench
