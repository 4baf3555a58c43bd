#pragma once

#include <algorithm>
#include <bit>
#include <cstring>
#include <map>
#include <memory>
#include <tenure/core/secondary_index.hpp>

namespace tenure::detail {

inline constexpr std::size_t head_bytes = sizeof(std::uint64_t);

/// Eight bytes from `first` on as a number that orders as they do, with zeros past the end.
inline std::uint64_t head_of(std::string_view bytes, std::size_t first) noexcept {
    std::uint64_t head = 0;
    const std::string_view part = bytes.substr(std::min(first, bytes.size()), head_bytes);
    if (part.size() == head_bytes) {
        std::memcpy(&head, part.data(), head_bytes);
        return std::endian::native == std::endian::little ? __builtin_bswap64(head) : head;
    }
    for (std::size_t at = 0; at != part.size(); ++at)
        head |= std::uint64_t{static_cast<unsigned char>(part[at])} << 8 * (head_bytes - 1 - at);
    return head;
}

inline std::size_t common_start(std::string_view one, std::string_view other) noexcept {
    return static_cast<std::size_t>(std::ranges::mismatch(one, other).in1 - one.begin());
}

/// Owns the leaves of one index, keeps them linked in order, and finds them by their fences. They lie in branches of up
/// to a few hundred, so that a search reads a few small arrays that stay in the cache.
class leaf_directory {
public:
    void clear() noexcept { branches_.clear(); }
    /// The others need these, in order. The first has an empty fence.
    void assign(std::vector<std::unique_ptr<index_leaf>> leaves);
    /// It goes after the leaf that its fence leads to.
    index_leaf& insert(std::unique_ptr<index_leaf> added);
    /// Not the first.
    void erase(const index_leaf& gone);

    /// The last leaf whose fence is not above these bytes.
    [[nodiscard]] index_leaf& find(std::string_view bytes) const noexcept;
    [[nodiscard]] index_leaf& first() const noexcept { return *branches_.begin()->second.leaves.front(); }
    [[nodiscard]] index_leaf& last() const noexcept { return *branches_.rbegin()->second.leaves.back(); }

private:
    struct branch {
        [[nodiscard]] std::size_t position_of(std::string_view bytes) const noexcept;
        void renew_heads();

        std::vector<std::unique_ptr<index_leaf>> leaves;
        std::string common;                ///< How all fences but the first begin.
        std::vector<std::uint64_t> heads;  ///< Of those, after that.
    };

    void add_branch(std::span<std::unique_ptr<index_leaf>> leaves);

    std::map<std::string, branch, std::less<>> branches_;  ///< By their first fences.
};

}  // namespace tenure::detail
