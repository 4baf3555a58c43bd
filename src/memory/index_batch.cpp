#include "memory/index_batch.hpp"

#include <numeric>
#include <tenure/core/error.hpp>

#include "io/process.hpp"
#include "memory/leaf_directory.hpp"

namespace tenure::detail {
namespace {

/// Before an item's bytes.
struct batch_record {
    std::uint32_t size_bytes, key_bytes, entry, which;
};

/// With small pages, touching the memory would take as long as sorting it.
template <class Elements>
void reserve_large(Elements& elements, std::size_t count) {
    elements.reserve(count);
    ask_for_huge_pages(elements.data(), count * sizeof(typename Elements::value_type));
}

}  // namespace

index_batch::index_batch(std::size_t expected) : expected_(expected) { reserve_large(order_, expected); }

void index_batch::add(std::string_view key, std::string_view map_key, std::uint32_t entry, std::uint32_t which) {
    constexpr std::size_t sampled = 4096;
    const std::size_t offset = records_.size(), size_bytes = key.size() + map_key.size();
    if (size_bytes > UINT32_MAX) throw error(errc::limit, "", "an index key is past the limit of 4 GiB");
    if (order_.size() == sampled && expected_ > sampled)
        reserve_large(records_, std::min<std::size_t>(offset / sampled * 9 / 8, 256) * expected_);
    const batch_record added{static_cast<std::uint32_t>(size_bytes), static_cast<std::uint32_t>(key.size()), entry,
                             which};
    records_.append(reinterpret_cast<const char*>(&added), sizeof added).append(key).append(map_key);
    order_.push_back({0, offset});
}

index_batch::item index_batch::item_at(std::size_t offset) const noexcept {
    batch_record found{};
    std::memcpy(&found, records_.data() + offset, sizeof found);
    return {{records_.data() + offset + sizeof found, found.size_bytes}, found.key_bytes, found.entry, found.which};
}

index_batch::item index_batch::operator[](std::size_t position) const noexcept {
    constexpr std::size_t ahead = 16;
    if (position + ahead < order_.size()) {
        const char* later = records_.data() + order_[position + ahead].offset;
        __builtin_prefetch(later);
        __builtin_prefetch(later + 2 * sizeof(batch_record));
    }
    return item_at(order_[position].offset);
}

// Many keys are first dealt into buckets by the highest bits in which they differ.
void index_batch::sort_by_heads(std::span<sort_key> keys) {
    constexpr std::size_t few = 64;
    if (keys.size() <= few) return void(std::ranges::sort(keys, {}, &sort_key::head));
    std::uint64_t differing = 0;
    for (const sort_key& one : keys) differing |= one.head ^ keys.front().head;
    if (differing == 0) return;
    const int bits =
        std::min({11, static_cast<int>(std::bit_width(keys.size())) - 2, static_cast<int>(std::bit_width(differing))});
    const int shift = static_cast<int>(std::bit_width(differing)) - bits;
    const auto bucket_of = [&](const sort_key& one) {
        return static_cast<std::size_t>(one.head >> shift) & ((1U << bits) - 1);
    };
    std::vector<std::size_t> ends(std::size_t{1} << bits);
    for (const sort_key& one : keys) ++ends[bucket_of(one)];
    std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), std::size_t{0});
    if (scattered_.capacity() < keys.size()) reserve_large(scattered_, order_.size());
    scattered_.assign(keys.begin(), keys.end());
    for (const sort_key& one : scattered_) keys[ends[bucket_of(one)]++] = one;
    std::size_t first = 0;
    for (const std::size_t end : ends) {
        if (end - first > 1) sort_by_heads(keys.subspan(first, end - first));
        first = end;
    }
}

// By eight bytes at a time, so that no comparison leaves the array.
void index_batch::sort() {
    if (order_.empty()) return;
    for (std::vector<group> waiting{{order_, 0}}; !waiting.empty();) {
        auto [keys, depth] = waiting.back();
        waiting.pop_back();
        const std::string_view front = item_at(keys.front().offset).bytes;
        std::string_view common = front.substr(std::min(depth, front.size()));
        std::size_t longest = 0;
        for (const sort_key& one : keys) {
            const std::string_view bytes = item_at(one.offset).bytes,
                                   rest = bytes.substr(std::min(depth, bytes.size()));
            if (!rest.starts_with(common)) common = common.substr(0, common_start(common, rest));
            longest = std::max(longest, bytes.size());
        }
        depth += common.size();
        if (longest <= depth) continue;
        for (sort_key& one : keys) one.head = head_of(item_at(one.offset).bytes, depth);
        sort_by_heads(keys);
        for (std::size_t first = 0, end = 1; first < keys.size(); first = end++) {
            while (end < keys.size() && keys[end].head == keys[first].head) ++end;
            if (end - first > 1) waiting.push_back({keys.subspan(first, end - first), depth + head_bytes});
        }
    }
    scattered_ = decltype(scattered_)();
}

std::optional<std::pair<std::uint32_t, std::uint32_t>> index_batch::find_repeat() const noexcept {
    for (std::size_t at = 1; at < size(); ++at) {
        const item one = item_at(order_[at - 1].offset), other = (*this)[at];
        if (other.bytes.starts_with(one.bytes.substr(0, one.key_bytes))) return std::pair(one.entry, other.entry);
    }
    return std::nullopt;
}

}  // namespace tenure::detail
