#include "mirror/entry_alignment.hpp"

#include <algorithm>
#include <string_view>
#include <unordered_map>

#include "schema/layout.hpp"

namespace tenure::detail {
namespace {

/// The positions of one key.
struct key_match {
    std::uint32_t old, fresh;
};

std::vector<key_match> match_keys(const flat_pair& both, std::size_t key_bytes) {
    const auto each_key = [&](const void* entries, std::size_t count, auto visit) {
        for (std::uint32_t at = 0; at < count; ++at) {
            const char* slot = static_cast<const char*>(entries) + at * both.stride;
            if (static_cast<std::byte>(*slot) == live_entry) visit(std::string_view(slot + tag_stride, key_bytes), at);
        }
    };
    std::unordered_map<std::string_view, std::uint32_t> old_positions;
    each_key(both.old, both.old_count, [&](std::string_view key, std::uint32_t at) { old_positions.emplace(key, at); });
    std::vector<key_match> matches;
    each_key(both.fresh, both.fresh_count, [&](std::string_view key, std::uint32_t at) {
        if (const auto found = old_positions.extract(key)) matches.push_back({found.mapped(), at});
    });
    return matches;
}

/// The longest subsequence along which `rank` never falls.
template <class Rank>
std::vector<key_match> longest_rise(const std::vector<key_match>& matches, Rank rank) {
    std::vector<std::size_t> ends, before(matches.size());  // `ends[n]` ends the best one of length n + 1.
    for (std::size_t at = 0; at < matches.size(); ++at) {
        const auto longer =
            std::ranges::upper_bound(ends, rank(matches[at]), {}, [&](std::size_t end) { return rank(matches[end]); });
        if (longer != ends.begin()) before[at] = *std::prev(longer);
        longer == ends.end() ? ends.push_back(at) : void(*longer = at);
    }
    std::vector<key_match> rise(ends.size());
    for (std::size_t left = rise.size(), at = ends.empty() ? 0 : ends.back(); left > 0; at = before[at]) {
        rise[--left] = matches[at];
    }
    return rise;
}

}  // namespace

alignment align_entries(const flat_pair& both, std::size_t key_bytes, bool is_at_end) {
    std::vector<key_match> matches = match_keys(both, key_bytes);
    const std::vector<key_match> most = longest_rise(matches, [](key_match one) { return one.old; });
    std::erase_if(matches, [&](key_match one) {
        return one.old < one.fresh || (!is_at_end && both.old_count - one.old < both.fresh_count - one.fresh);
    });
    std::vector<key_match> anchors = longest_rise(matches, [](key_match one) { return one.old - one.fresh; });
    if (2 * anchors.size() < most.size()) anchors = most;

    alignment plan;
    key_match next{0, 0};
    const auto fill_up_to = [&](key_match end) {
        const std::uint32_t paired = std::min(end.old - next.old, end.fresh - next.fresh);
        plan.add({piece::of::kept, next.old, paired});
        plan.add({piece::of::fresh, 0, end.fresh - next.fresh - paired});
    };
    for (const key_match anchor : anchors) {
        fill_up_to(anchor);
        plan.add({piece::of::kept, anchor.old, 1});
        next = {anchor.old + 1, anchor.fresh + 1};
    }
    fill_up_to({static_cast<std::uint32_t>(both.old_count), static_cast<std::uint32_t>(both.fresh_count)});
    return plan;
}

}  // namespace tenure::detail
