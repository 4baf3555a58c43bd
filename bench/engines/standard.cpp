#include <cereal/archives/binary.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/unordered_map.hpp>
#include <cereal/types/vector.hpp>
#include <fstream>
#include <unordered_map>
#include <vector>

#include "engines/engine.hpp"

namespace bench {
namespace {

struct PlainRecord {
    std::uint64_t id = 0;
    double x = 0, y = 0, z = 0;
    std::string name;

    void serialize(auto& archive) { archive(id, x, y, z, name); }
};

struct TextHash : std::hash<std::string_view> {
    using is_transparent = void;
};

class Standard final : public Engine {
public:
    explicit Standard(std::string path) : path_(std::move(path)) {
        if (std::ifstream in{path_, std::ios::binary}) cereal::BinaryInputArchive{in}(records_, texts_, document_);
    }

    void begin() override {}
    void commit() override {
        if (path_.empty()) return;
        std::ofstream out(path_, std::ios::binary);
        cereal::BinaryOutputArchive{out}(records_, texts_, document_);
    }

    void add_record(const RecordView& record) override {
        records_.push_back({record.id, record.x, record.y, record.z, std::string(record.name)});
    }
    void set_x(std::uint32_t id, double x) override { records_[id].x = x; }
    double sum_x() override {
        double sum = 0;
        for (const PlainRecord& record : records_) sum += record.x;
        return sum;
    }

    void put_text(std::string_view key, std::string_view text) override { texts_[std::string(key)] = text; }
    void append_text(std::string_view key, std::string_view text) override { texts_.find(key)->second += text; }
    void erase_text(std::string_view key) override { texts_.erase(texts_.find(key)); }
    std::size_t look_up(std::string_view key) override {
        const std::string& text = texts_.find(key)->second;
        return text.size() + text[0];
    }

    void edit(const Edit& edit) override { document_.replace(edit.position, edit.removed, edit.inserted); }
    std::string document() override { return document_; }

    std::uint64_t contents_digest() override {
        std::uint64_t sum = 0;
        for (const auto& [id, x, y, z, name] : records_) sum += digest({id, x, y, z, name});
        for (const auto& [key, text] : texts_) sum += digest(key, text);
        return sum;
    }

private:
    std::string path_;
    std::vector<PlainRecord> records_;
    std::unordered_map<std::string, std::string, TextHash, std::equal_to<>> texts_;
    std::string document_;
};

}  // namespace

std::unique_ptr<Engine> open_standard(const std::string& path, Mode) { return std::make_unique<Standard>(path); }

}  // namespace bench
