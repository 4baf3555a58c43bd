#include <algorithm>
#include <array>
#include <cstring>
#include <mutex>
#include <vector>

#include "io/disk.hpp"

namespace tenure::detail {
namespace {

/// Kept in chunks, so that growing never copies it.
class memory_file final : public disk_file {
public:
    memory_file() : disk_file("(in memory)") {}

    file_identity identity() const override { return {}; }
    std::uint64_t size() override {
        const std::lock_guard lock(mutex_);
        return size_;
    }

    void reserve(std::uint64_t offset, std::uint64_t bytes) override {
        const std::lock_guard lock(mutex_);
        grow(offset + bytes);
    }
    void truncate(std::uint64_t bytes) override {
        const std::lock_guard lock(mutex_);
        size_ = std::min(size_, bytes);
        chunks_.resize(static_cast<std::size_t>((size_ + chunk_bytes - 1) / chunk_bytes));
        if (size_ % chunk_bytes != 0) std::ranges::fill(rest_of_chunk(size_), std::byte{0});
    }

    std::byte* map(std::uint64_t, std::size_t) noexcept override { return nullptr; }
    void unmap(std::byte*, std::size_t) noexcept override {}
    void sync() override {}
    void sync_name() override {}
    void publish() override {}
    void lock(const lock_terms&) override {}
    void unlock() noexcept override {}
    bool is_lock_wanted() noexcept override { return false; }
    tenure::writer_kind other_writer() override { return writer_kind::none; }
    void set_mark(std::uint64_t, bool) override {}
    std::vector<position_range> marks_of_others() override { return {}; }

private:
    void show_pin(std::uint64_t) override {}
    std::uint64_t lowest_pin_of_others() noexcept override { return no_pin; }

    static constexpr std::size_t chunk_bytes = 16 << 10;
    using chunk = std::array<std::byte, chunk_bytes>;

    std::size_t read_some(std::uint64_t offset, std::span<std::byte> out) override {
        const std::lock_guard lock(mutex_);
        if (offset >= size_) return 0;
        const auto from = rest_of_chunk(offset);
        const auto count = static_cast<std::size_t>(std::min<std::uint64_t>({out.size(), from.size(), size_ - offset}));
        std::memcpy(out.data(), from.data(), count);
        return count;
    }

    std::size_t write_some(std::uint64_t offset, std::span<const std::byte> bytes) override {
        const std::lock_guard lock(mutex_);
        grow(offset + bytes.size());
        const auto to = rest_of_chunk(offset);
        const std::size_t count = std::min(bytes.size(), to.size());
        std::memcpy(to.data(), bytes.data(), count);
        return count;
    }

    void grow(std::uint64_t bytes) {
        while (chunks_.size() * std::uint64_t{chunk_bytes} < bytes) chunks_.push_back(std::make_unique<chunk>());
        size_ = std::max(size_, bytes);
    }

    std::span<std::byte> rest_of_chunk(std::uint64_t offset) {
        return std::span(*chunks_[static_cast<std::size_t>(offset / chunk_bytes)]).subspan(offset % chunk_bytes);
    }

    std::mutex mutex_;
    std::vector<std::unique_ptr<chunk>> chunks_;
    std::uint64_t size_ = 0;
};

}  // namespace

std::unique_ptr<disk_file> make_memory_file() { return std::make_unique<memory_file>(); }

}  // namespace tenure::detail
