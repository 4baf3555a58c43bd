#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <cstring>
#include <span>
#include <system_error>

#include "engines/engine.hpp"
#include "engines/stored.hpp"

namespace bench {
namespace {

template <class Result>
Result or_throw(Result result, bool has_failed) {
    if (has_failed) throw std::system_error(errno, std::generic_category(), "the bare loop's file");
    return result;
}

int open_file(const std::string& path) {
    const int file = open(path.c_str(), O_RDWR | O_CREAT, 0600);
    return or_throw(file, file < 0);
}

/// Mapped space that commits go round. It is neither cleaned nor synced.
class Ring {
public:
    explicit Ring(const std::string& path) {
        const int file = open_file(path);
        void* mapped = ftruncate(file, size) == 0 ? mmap(nullptr, size, PROT_WRITE, MAP_SHARED, file, 0) : MAP_FAILED;
        first_ = static_cast<char*>(or_throw(mapped, mapped == MAP_FAILED));
        close(file);
    }
    Ring(const Ring&) = delete;
    Ring& operator=(const Ring&) = delete;
    ~Ring() { munmap(first_, size); }

    void add(std::uint64_t place, std::string_view bytes) {
        if (used_ + bytes.size() + 16 > size) used_ = 0;
        char* const frame = first_ + used_;
        std::memcpy(frame, &place, 8);
        bytes.copy(frame + 8, bytes.size());
        checksum_ = XXH3_64bits_withSeed(frame, 8 + bytes.size(), checksum_);
        std::memcpy(frame + 8 + bytes.size(), &checksum_, 8);
        used_ += bytes.size() + 16;
    }

private:
    static constexpr std::size_t size = 16 << 20;

    char* first_;
    std::size_t used_ = 0;
    std::uint64_t checksum_ = 0;
};

class Bare final : public Engine {
public:
    explicit Bare(const std::string& path) : file_(open_file(path)), ring_(path + ".ring") {
        store_.records.reserve(static_cast<std::size_t>(lseek(file_, 0, SEEK_END)) / sizeof(Row));
        for (off_t offset = 0; pread(file_, &frame_, sizeof frame_, offset) == sizeof frame_; offset += sizeof frame_) {
            if (frame_.checksum != frame_checksum()) throw std::runtime_error("the bare loop's file is damaged");
            for (const Row& row : std::span(frame_.rows).first(frame_.count))
                store_.records.push_back({row.id, row.x, row.y, row.z, std::string_view(row.name.data(), row.size)});
        }
    }
    Bare(const Bare&) = delete;
    Bare& operator=(const Bare&) = delete;
    ~Bare() override { close(file_); }

    void begin() override {}
    void commit() override {
        frame_.count = 0;
        for (const Record& record : store_.records) {
            Row& row = frame_.rows[frame_.count++];
            row = {record.id, record.x, record.y, record.z};
            row.size = static_cast<std::uint8_t>(record.name.view().copy(row.name.data(), row.name.size()));
            if (frame_.count != frame_.rows.size() && &record != &store_.records.back()) continue;
            frame_.checksum = frame_checksum();
            or_throw(0, write(file_, &frame_, sizeof frame_) != sizeof frame_);
            frame_.count = 0;
        }
    }

    void add_record(const RecordView& record) override { store_.records.push_back(to_stored(record)); }
    void set_x(std::uint32_t id, double x) override {
        ring_.add(id, {reinterpret_cast<const char*>(&x), sizeof x});
        store_.records[id].x = x;
    }
    double sum_x() override {
        double sum = 0;
        for (const Record& record : store_.records) sum += record.x;
        return sum;
    }

    void put_text(std::string_view key, std::string_view text) override {
        ring_.add(store_.texts.insert_or_assign(key, text).first.entry_index(), text);
    }
    void append_text(std::string_view key, std::string_view text) override {
        ring_.add(store_.texts.at(key).append(text).size(), text);
    }
    void erase_text(std::string_view key) override { ring_.add(store_.texts.erase(key), key); }
    std::size_t look_up(std::string_view key) override {
        const std::string_view text = store_.texts.at(key);
        return text.size() + text[0];
    }

    void edit(const Edit& edit) override {
        ring_.add(edit.position, edit.inserted);
        store_.document.replace(edit.position, edit.removed, edit.inserted);
    }
    std::string document() override { return std::string(store_.document); }
    std::uint64_t contents_digest() override { return digest(store_); }

private:
    struct Row {
        std::uint64_t id;
        double x, y, z;
        std::uint8_t size;
        std::array<char, 31> name;
    };
    struct Frame {
        std::uint64_t checksum, count;
        std::array<Row, 4096> rows;
    };

    [[nodiscard]] std::uint64_t frame_checksum() const {
        return XXH3_64bits_withSeed(frame_.rows.data(), sizeof frame_.rows, frame_.count);
    }

    int file_;
    Ring ring_;
    Store store_;
    Frame frame_{};
};

}  // namespace

std::unique_ptr<Engine> open_bare(const std::string& path, Mode /*mode*/) { return std::make_unique<Bare>(path); }

}  // namespace bench
