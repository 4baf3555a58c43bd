#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <tenure/core/bit_tree.hpp>
#include <tenure/core/compiler.hpp>
#include <vector>

namespace tenure::detail {

inline constexpr std::uint32_t no_entry = bit_tree::none;

/// A hash table of entry numbers. A search mostly reads one group, and takes no branch that depends on where in that
/// the entry is.
class TENURE_API hash_table {
public:
    /// What the table is meant to hold, for each group. There is room for half as many again.
    static constexpr std::size_t entries_per_group = 4;

    hash_table() = default;
    explicit hash_table(std::size_t entries);

    [[nodiscard]] std::size_t capacity() const noexcept { return groups_.size() * entries_per_group; }
    void insert(std::uint64_t hash, std::uint32_t entry) noexcept;
    void erase(std::uint64_t hash, std::uint32_t entry) noexcept;
    void prefetch(std::uint64_t hash) const noexcept;

    /// The first entry that `find` would try in its first group, or `no_entry`.
    [[nodiscard]] std::uint32_t likeliest(std::uint64_t hash) const noexcept {
        const group& first = groups_[hash & mask_];
        const std::uint64_t hits = first.with_tag(tag_of(hash));
        return hits == 0 ? no_entry : first.entries[static_cast<unsigned>(std::countr_zero(hits)) / 8];
    }
    /// Whether `find` would look at that group alone.
    [[nodiscard]] bool ends_in_first_group(std::uint64_t hash) const noexcept {
        return groups_[hash & mask_].tags < one_passer;
    }

    template <class IsIt>
    [[nodiscard]] std::uint32_t find(std::uint64_t hash, IsIt is_it) const noexcept {
        for (std::size_t step = 0; step <= mask_; ++step) {
            const group& one = groups_[(hash + step) & mask_];
            for (std::uint64_t hits = one.with_tag(tag_of(hash)); hits != 0; hits &= hits - 1) {
                const std::uint32_t entry = one.entries[static_cast<unsigned>(std::countr_zero(hits)) / 8];
                if (is_it(entry)) return entry;
            }
            if (one.tags < one_passer) break;
        }
        return no_entry;
    }

private:
    static constexpr std::uint64_t low_bits = 0x0101'0101'0101, high_bits = low_bits << 7, one_passer = 1ULL << 48;

    struct alignas(32) group {
        /// A byte for each entry, 0 if it is vacant. Above those, how many entries went on to a later group.
        std::uint64_t tags;
        std::uint32_t entries[6];

        /// The high bit of each byte that has the tag, and perhaps of another that is not vacant.
        [[nodiscard]] std::uint64_t with_tag(std::uint64_t tag) const noexcept {
            const std::uint64_t differing = tags ^ tag * low_bits;
            return (differing - low_bits) & ~differing & high_bits;
        }
    };

    static std::uint64_t tag_of(std::uint64_t hash) noexcept { return hash >> 57 | 0x80; }

    std::vector<group> groups_;
    std::size_t mask_ = 0;
};

}  // namespace tenure::detail
