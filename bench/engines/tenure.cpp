#include <optional>

#include "engines/engine.hpp"
#include "engines/stored.hpp"
#include "engines/tenure_table.hpp"

namespace bench {
namespace {

tenure::options options_for(Mode mode, const tenure::key* key) {
    return {.durability = mode == Mode::survive_power_cut ? tenure::durability::power : tenure::durability::process,
            .wait_for_disk = mode != Mode::never_wait,
            .key = key};
}

class Tenure final : public Engine {
public:
    Tenure(const std::string& path, Mode mode, const tenure::key* key = nullptr)
        : file_(tenure::open<Store>(path, options_for(mode, key))) {
        if (mode == Mode::keep_history) file_.keep_history(1000);
    }

    void begin() override { transaction_.emplace(file_.begin()); }
    void commit() override {
        transaction_->commit();
        transaction_.reset();
    }

    void add_record(const RecordView& record) override { store_.records().push_back(to_stored(record)); }
    void set_x(std::uint32_t id, double x) override { store_.records()[id].x().set(x); }
    double sum_x() override {
        double sum = 0;
        for (const Record& record : file_->records) sum += record.x;
        return sum;
    }

    void put_text(std::string_view key, std::string_view text) override { store_.texts().insert_or_assign(key, text); }
    void append_text(std::string_view key, std::string_view text) override { store_.texts().at(key).append(text); }
    void erase_text(std::string_view key) override { store_.texts().erase(key); }
    std::size_t look_up(std::string_view key) override {
        const std::string_view text = file_->texts.at(key);
        return text.size() + text[0];
    }

    void edit(const Edit& edit) override { store_.document().replace(edit.position, edit.removed, edit.inserted); }
    std::string document() override { return std::string(file_->document); }

    std::uint64_t contents_digest() override { return digest(*file_); }

    bool is_warm() override { return gauge_.is_cleaning(file_.stats()); }

private:
    tenure::file<Store> file_;
    tenure::guard<Store> store_ = file_.edit();
    std::optional<tenure::transaction> transaction_;
    CleaningGauge gauge_;
};

}  // namespace

std::unique_ptr<Engine> open_tenure(const std::string& path, Mode mode) { return std::make_unique<Tenure>(path, mode); }

std::unique_ptr<Engine> open_encrypted_tenure(const std::string& path, Mode mode) {
    const auto key = tenure::key::from_bytes(std::array<std::byte, tenure::key::size_bytes>{});
    return std::make_unique<Tenure>(path, mode, &key);
}

std::unique_ptr<Table> open_tenure_table(const std::string& path, bool read_only) {
    return std::make_unique<TenureTable<MessagesOnDisk>>(path, read_only);
}

}  // namespace bench
