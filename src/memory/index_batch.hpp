#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tenure::detail {

/// The items of a whole index with all their bytes, while they are sorted.
class index_batch {
public:
    struct item {
        std::string_view bytes;  ///< The index key, then the map key.
        std::uint32_t key_bytes, entry, which;
    };

    /// About so many will come.
    explicit index_batch(std::size_t expected);

    /// Throws `errc::limit` for a key past 4 GiB.
    void add(std::string_view key, std::string_view map_key, std::uint32_t entry, std::uint32_t which);
    void sort();
    /// Once sorted: two entries that have one index key.
    [[nodiscard]] std::optional<std::pair<std::uint32_t, std::uint32_t>> find_repeat() const noexcept;

    [[nodiscard]] std::size_t size() const noexcept { return order_.size(); }
    /// It expects the next few to be asked for soon.
    [[nodiscard]] item operator[](std::size_t position) const noexcept;

private:
    struct sort_key {
        std::uint64_t head;
        std::size_t offset;  ///< In `records_`.
    };
    /// Keys that are alike in their first `depth` bytes.
    struct group {
        std::span<sort_key> keys;
        std::size_t depth;
    };

    [[nodiscard]] item item_at(std::size_t offset) const noexcept;
    void sort_by_heads(std::span<sort_key> keys);

    std::size_t expected_;
    std::string records_;
    std::vector<sort_key> order_, scattered_;
};

}  // namespace tenure::detail
