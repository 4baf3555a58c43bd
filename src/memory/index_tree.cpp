#include "memory/index_tree.hpp"

#include <utility>

namespace tenure::detail {
namespace {

constexpr std::size_t most_items = 128, built_items = 112, few_items = 32;
/// A leaf grows by so many, which keeps an item's memory near its 16 bytes however full the leaves are.
constexpr std::size_t spare_items = 16;

/// The shortest bytes that are above `low` and not above `high`.
std::string fence_between(std::string_view low, std::string_view high) {
    return std::string(high.substr(0, common_start(low, high) + 1));
}

/// Whatever lies between two fences begins as both of them do.
std::size_t common_bytes_of(const index_leaf& leaf) noexcept {
    return leaf.after == nullptr ? 0 : common_start(leaf.fence, leaf.after->fence);
}

void renew_heads(index_leaf& leaf, const index_tree::speller& keys) {
    const std::size_t common = common_bytes_of(leaf);
    if (std::exchange(leaf.common_bytes, common) == common) return;
    std::string spelled;
    for (index_item& one : leaf.items) {
        keys.spell(one, spelled);
        one.head = head_of(spelled, common);
    }
}

/// The items whose heads cannot tell them from these bytes.
std::span<const index_item> items_like(const index_leaf& leaf, std::string_view bytes) noexcept {
    // Two rounds of loads that do not wait for each other take less time than a binary search's seven that do.
    constexpr std::size_t stride = 16;
    const std::uint64_t head = head_of(bytes, leaf.common_bytes);
    const std::span<const index_item> items = leaf.items;
    std::size_t start = 0;
    for (std::size_t at = stride - 1; at < items.size(); at += stride) start += items[at].head < head ? stride : 0;
    std::size_t first = start;
    for (const index_item& one : items.subspan(start, std::min(stride, items.size() - start)))
        first += one.head < head ? 1 : 0;
    std::size_t end = first;
    while (end < items.size() && items[end].head == head) ++end;
    return items.subspan(first, end - first);
}

std::size_t first_not_below(const index_leaf& leaf, std::string_view bytes, const index_tree::speller& keys) {
    std::span<const index_item> alike = items_like(leaf, bytes);
    // Bytes that end within the head are the start of each item that has the same.
    if (bytes.size() <= leaf.common_bytes + head_bytes) alike = alike.first(0);
    std::string spelled;
    const auto found = std::ranges::partition_point(alike, [&](const index_item& one) {
        keys.spell(one, spelled);
        return spelled < bytes;
    });
    return static_cast<std::size_t>(std::to_address(found) - leaf.items.data());
}

}  // namespace

void index_tree::clear() noexcept {
    leaves_.clear();
    size_ = 0;
}

void index_tree::assign(const index_batch& items) {
    std::vector<std::unique_ptr<index_leaf>> leaves;
    leaves.push_back(std::make_unique<index_leaf>());
    for (std::size_t first = built_items; first < items.size(); first += built_items)
        leaves.push_back(std::make_unique<index_leaf>(
            index_leaf{.fence = fence_between(items[first - 1].bytes, items[first].bytes)}));
    leaves_.assign(std::move(leaves));
    size_ = 0;
    for (index_leaf* leaf = &leaves_.first(); leaf != nullptr; leaf = leaf->after) {
        leaf->common_bytes = common_bytes_of(*leaf);
        leaf->items.resize(std::min(built_items, items.size() - size_));
        for (index_item& one : leaf->items) {
            const index_batch::item next = items[size_++];
            one = {head_of(next.bytes, leaf->common_bytes), next.entry, next.which};
        }
    }
}

index_position index_tree::lower_bound(std::string_view bytes, const speller& keys, const index_leaf* likely) const {
    if (likely != nullptr && bytes.starts_with(std::string_view(likely->fence).substr(0, likely->common_bytes))) {
        const std::size_t at = first_not_below(*likely, bytes, keys);
        if (at != 0 && at != likely->items.size()) return {likely, at};
    }
    const index_leaf& leaf = leaves_.find(bytes);
    const std::size_t at = first_not_below(leaf, bytes, keys);
    return at == leaf.items.size() && leaf.after != nullptr ? index_position{leaf.after, 0} : index_position{&leaf, at};
}

void index_tree::insert(std::string_view bytes, std::uint32_t entry, std::uint32_t which, const speller& keys) {
    index_leaf& leaf = leaves_.find(bytes);
    const auto at = static_cast<std::ptrdiff_t>(first_not_below(leaf, bytes, keys));
    if (leaf.items.size() == leaf.items.capacity())
        leaf.items.reserve(leaf.items.size() + std::min(leaf.items.size() + 1, spare_items));
    leaf.items.insert(leaf.items.begin() + at, {head_of(bytes, leaf.common_bytes), entry, which});
    ++size_;
    if (leaf.items.size() >= most_items) split(leaf, keys);
}

bool index_tree::erase(std::string_view bytes, std::uint32_t entry, std::uint32_t which, const speller& keys) {
    index_leaf& leaf = leaves_.find(bytes);
    std::vector<index_item>& items = leaf.items;
    const std::span<const index_item> alike = items_like(leaf, bytes);
    const auto erased =
        std::ranges::find_if(alike, [&](const index_item& one) { return one.entry == entry && one.key == which; });
    if (erased == alike.end()) return false;
    items.erase(items.begin() + (std::to_address(erased) - items.data()));
    --size_;
    if (items.capacity() - items.size() > 2 * spare_items) items.shrink_to_fit();
    index_leaf& first = leaf.before != nullptr ? *leaf.before : leaf;
    if (items.size() < few_items && first.after != nullptr) merge_with_next(first, keys);
    return true;
}

void index_tree::split(index_leaf& full, const speller& keys) {
    const auto middle = full.items.begin() + std::ssize(full.items) / 2;
    std::string low, high;
    keys.spell(middle[-1], low);
    keys.spell(middle[0], high);
    index_leaf& added = leaves_.insert(std::make_unique<index_leaf>(index_leaf{
        .items = {middle, full.items.end()}, .common_bytes = full.common_bytes, .fence = fence_between(low, high)}));
    full.items.erase(middle, full.items.end());
    full.items.shrink_to_fit();
    renew_heads(full, keys);
    renew_heads(added, keys);
}

void index_tree::merge_with_next(index_leaf& kept, const speller& keys) {
    const index_leaf& gone = *kept.after;
    kept.items.reserve(kept.items.size() + gone.items.size());
    kept.items.insert(kept.items.end(), gone.items.begin(), gone.items.end());
    // Then some heads must change, whatever the two have in common now.
    if (kept.common_bytes != gone.common_bytes) kept.common_bytes = std::string::npos;
    leaves_.erase(gone);
    renew_heads(kept, keys);
    if (kept.items.size() > built_items) split(kept, keys);
}

}  // namespace tenure::detail
