#include <rocksdb/cache.h>
#include <rocksdb/db.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/merge_operator.h>
#include <rocksdb/table.h>

#include <charconv>
#include <stdexcept>

#include "engines/rows.hpp"
#include "engines/table.hpp"

namespace bench {
namespace {

void check(const rocksdb::Status& status) {
    if (!status.ok()) throw std::runtime_error("RocksDB: " + status.ToString());
}

/// Sorts by number.
Label<9> row_key(std::uint32_t number) { return {"#", number}; }
bool is_row_key(std::string_view key) { return key[0] == '#'; }

/// Spares each change a read: an operand is a record's new x, or what to append to a text.
class Patch final : public rocksdb::MergeOperator {
public:
    const char* Name() const override { return "patch"; }
    bool FullMergeV2(const MergeOperationInput& input, MergeOperationOutput* output) const override {
        output->new_value = input.existing_value->ToStringView();
        for (const rocksdb::Slice& operand : input.operand_list) {
            if (is_row_key(input.key.ToStringView())) {
                output->new_value.replace(x_offset, operand.size(), operand.ToStringView());
            } else {
                output->new_value += operand.ToStringView();
            }
        }
        return true;
    }
};

rocksdb::Options options_with_cache(std::size_t bytes) {
    rocksdb::BlockBasedTableOptions tables;
    tables.block_cache = rocksdb::NewLRUCache(bytes);
    tables.filter_policy.reset(rocksdb::NewBloomFilterPolicy(10));
    rocksdb::Options options;
    options.create_if_missing = true;
    options.compression = rocksdb::kNoCompression;
    options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(tables));
    return options;
}

class Rocksdb final : public Engine {
public:
    Rocksdb(const std::string& path, Mode mode) {
        rocksdb::Options options = options_with_cache(std::size_t{2} << 30);
        options.merge_operator = std::make_shared<Patch>();
        rocksdb::DB* opened = nullptr;
        check(rocksdb::DB::Open(options, path, &opened));
        database_.reset(opened);
        write_options_.sync = mode == Mode::survive_power_cut;
    }

    void begin() override { in_transaction_ = true; }
    void commit() override {
        in_transaction_ = false;
        finish(rocksdb::Status::OK());
    }

    void add_record(const RecordView& record) override {
        pack_record(row_, record);
        append_row();
    }
    void set_x(std::uint32_t id, double x) override {
        pack(row_, "", x);
        finish(batch_.Merge(std::string_view(row_key(id)), row_));
    }
    double sum_x() override {
        double sum = 0;
        for_each([&](std::string_view, std::string_view row) { sum += unpack_record(row).x; });
        return sum;
    }

    void put_text(std::string_view key, std::string_view text) override { finish(batch_.Put(key, text)); }
    void append_text(std::string_view key, std::string_view text) override { finish(batch_.Merge(key, text)); }
    void erase_text(std::string_view key) override { finish(batch_.Delete(key)); }
    std::size_t look_up(std::string_view key) override {
        check(database_->Get(read_options_, key, &row_));
        return row_.size() + row_[0];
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
            sum += is_row_key(key) ? digest(unpack_record(row)) : digest(key, row);
        });
        return sum;
    }

private:
    void append_row() { finish(batch_.Put(std::string_view(row_key(rows_++)), row_)); }

    /// Ends a change that was added to the batch.
    void finish(const rocksdb::Status& added) {
        check(added);
        if (in_transaction_) return;
        check(database_->Write(write_options_, &batch_));
        batch_.Clear();
    }

    void for_each(auto visit) {
        const std::unique_ptr<rocksdb::Iterator> row(database_->NewIterator(read_options_));
        for (row->SeekToFirst(); row->Valid(); row->Next())
            visit(row->key().ToStringView(), row->value().ToStringView());
        check(row->status());
    }

    std::unique_ptr<rocksdb::DB> database_;
    rocksdb::ReadOptions read_options_;
    rocksdb::WriteOptions write_options_;
    rocksdb::WriteBatch batch_;
    bool in_transaction_ = false;
    std::uint32_t rows_ = 0;
    std::string row_;
};

/// Half of its memory is the block cache, and half is two write buffers.
class RocksdbTable final : public Table {
public:
    RocksdbTable(const std::string& path, bool read_only) {
        rocksdb::Options options = options_with_cache(table_cache_bytes / 2);
        options.write_buffer_size = table_cache_bytes / 4;
        rocksdb::DB* opened = nullptr;
        check(read_only ? rocksdb::DB::OpenForReadOnly(options, path, &opened)
                        : rocksdb::DB::Open(options, path, &opened));
        database_.reset(opened);
    }

    void append(std::uint32_t key, std::string_view text) override { update(key, text); }
    void update(std::uint32_t key, std::string_view text) override {
        check(batch_.Put(std::string_view(Label<8>("", key)), text));
        if (!in_transaction_) write();
    }
    void transact(const std::function<void()>& work) override {
        in_transaction_ = true;
        work();
        in_transaction_ = false;
        write();
    }

    void look_up(std::uint32_t key, const Visitor& visit) override {
        rocksdb::PinnableSlice text;
        check(database_->Get({}, database_->DefaultColumnFamily(), std::string_view(Label<8>("", key)), &text));
        visit(key, text.ToStringView());
    }
    void scan(const Visitor& visit) override {
        const std::unique_ptr<rocksdb::Iterator> at(database_->NewIterator({}));
        for (at->SeekToFirst(); at->Valid(); at->Next()) {
            std::uint32_t key = 0;
            std::from_chars(at->key().data(), at->key().data() + at->key().size(), key, 16);
            visit(key, at->value().ToStringView());
        }
        check(at->status());
    }

private:
    void write() {
        check(database_->Write({}, &batch_));
        batch_.Clear();
    }

    std::unique_ptr<rocksdb::DB> database_;
    rocksdb::WriteBatch batch_;
    bool in_transaction_ = false;
};

}  // namespace

std::unique_ptr<Engine> open_rocksdb(const std::string& path, Mode mode) {
    return std::make_unique<Rocksdb>(path, mode);
}

std::unique_ptr<Table> open_rocksdb_table(const std::string& path, bool read_only) {
    return std::make_unique<RocksdbTable>(path, read_only);
}

}  // namespace bench
