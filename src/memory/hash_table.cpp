#include <tenure/core/hash_table.hpp>

#include "io/process.hpp"

namespace tenure::detail {
namespace {

/// A count of passers that has reached this stays there.
constexpr std::uint64_t most_passers = 0xFFFF'0000'0000'0000;

}  // namespace

hash_table::hash_table(std::size_t entries)
    : mask_(std::bit_ceil((entries + entries_per_group - 1) / entries_per_group) - 1) {
    groups_.reserve(mask_ + 1);
    ask_for_huge_pages(groups_.data(), (mask_ + 1) * sizeof(group));
    groups_.resize(mask_ + 1);
}

void hash_table::insert(std::uint64_t hash, std::uint32_t entry) noexcept {
    for (std::size_t step = 0;; ++step) {
        group& one = groups_[(hash + step) & mask_];
        if (const std::uint64_t vacant = ~one.tags & high_bits; vacant != 0) {
            const int at = std::countr_zero(vacant) / 8;
            one.tags |= tag_of(hash) << 8 * at;
            one.entries[at] = entry;
            return;
        }
        if (one.tags < most_passers) one.tags += one_passer;
    }
}

void hash_table::erase(std::uint64_t hash, std::uint32_t entry) noexcept {
    for (std::size_t step = 0;; ++step) {
        group& one = groups_[(hash + step) & mask_];
        for (std::uint64_t hits = one.with_tag(tag_of(hash)); hits != 0; hits &= hits - 1) {
            const int at = std::countr_zero(hits) / 8;
            if (one.entries[at] != entry) continue;
            one.tags &= ~(std::uint64_t{0xFF} << 8 * at);
            return;
        }
        if (one.tags < most_passers) one.tags -= one_passer;
    }
}

void hash_table::prefetch(std::uint64_t hash) const noexcept { __builtin_prefetch(&groups_[hash & mask_], 1); }

}  // namespace tenure::detail
