#include "memory/leaf_directory.hpp"

#include <utility>

namespace tenure::detail {
namespace {

constexpr std::size_t most_leaves = 256, built_leaves = 224;

void link_after(index_leaf& first, index_leaf& added) noexcept {
    added.before = &first;
    added.after = std::exchange(first.after, &added);
    if (added.after != nullptr) added.after->before = &added;
}

}  // namespace

std::size_t leaf_directory::branch::position_of(std::string_view bytes) const noexcept {
    if (const int order = bytes.substr(0, common.size()).compare(common); order != 0)
        return order < 0 ? 0 : heads.size();
    const auto alike = std::ranges::equal_range(heads, head_of(bytes, common.size()));
    const auto first = leaves.begin() + 1 + (alike.begin() - heads.begin());
    const auto above =
        std::partition_point(first, first + std::ssize(alike), [&](const auto& leaf) { return leaf->fence <= bytes; });
    return static_cast<std::size_t>(above - leaves.begin()) - 1;
}

void leaf_directory::branch::renew_heads() {
    const std::string_view last = leaves.back()->fence;
    common = leaves.size() == 1 ? "" : last.substr(0, common_start(leaves[1]->fence, last));
    heads.clear();
    for (const auto& leaf : std::span(leaves).subspan(1)) heads.push_back(head_of(leaf->fence, common.size()));
}

void leaf_directory::add_branch(std::span<std::unique_ptr<index_leaf>> leaves) {
    branch& added = branches_[leaves.front()->fence];
    added.leaves.assign(std::make_move_iterator(leaves.begin()), std::make_move_iterator(leaves.end()));
    added.renew_heads();
}

void leaf_directory::assign(std::vector<std::unique_ptr<index_leaf>> leaves) {
    clear();
    for (std::size_t at = 1; at < leaves.size(); ++at) link_after(*leaves[at - 1], *leaves[at]);
    for (std::size_t at = 0; at < leaves.size(); at += built_leaves)
        add_branch(std::span(leaves).subspan(at, std::min(built_leaves, leaves.size() - at)));
}

index_leaf& leaf_directory::insert(std::unique_ptr<index_leaf> added) {
    index_leaf& leaf = *added;
    branch& host = std::prev(branches_.upper_bound(leaf.fence))->second;
    const std::size_t before = host.position_of(leaf.fence);
    host.leaves.insert(host.leaves.begin() + static_cast<std::ptrdiff_t>(before) + 1, std::move(added));
    link_after(*host.leaves[before], leaf);
    if (host.leaves.size() >= most_leaves) {
        add_branch(std::span(host.leaves).subspan(most_leaves / 2));
        host.leaves.resize(most_leaves / 2);
    }
    host.renew_heads();
    return leaf;
}

void leaf_directory::erase(const index_leaf& gone) {
    gone.before->after = gone.after;
    if (gone.after != nullptr) gone.after->before = gone.before;
    const auto found = std::prev(branches_.upper_bound(gone.fence));
    branch& host = found->second;
    const std::size_t at = host.position_of(gone.fence);
    host.leaves.erase(host.leaves.begin() + static_cast<std::ptrdiff_t>(at));
    if (at != 0) return host.renew_heads();
    if (!host.leaves.empty()) add_branch(host.leaves);
    branches_.erase(found);
}

index_leaf& leaf_directory::find(std::string_view bytes) const noexcept {
    const branch& host = std::prev(branches_.upper_bound(bytes))->second;
    return *host.leaves[host.position_of(bytes)];
}

}  // namespace tenure::detail
