#pragma once

#include <cstddef>
#include <cstdint>
#include <tenure/core/compiler.hpp>
#include <vector>

namespace tenure::detail {

/// A set of small numbers that finds its next member in a few steps, however far away that is: a bit for each number,
/// then a bit for each of those words that is not zero, and so on up to one word.
class TENURE_API bit_tree {
public:
    static constexpr std::uint32_t none = 0xFFFF'FFFF;

    /// Makes room for the numbers below `limit`.
    void grow(std::size_t limit);
    void assign(std::uint32_t number, bool is_member) noexcept;
    /// The least member from `first` on.
    [[nodiscard]] std::uint32_t next(std::uint32_t first) const noexcept { return find(0, leaves_, first); }

private:
    [[nodiscard]] std::uint32_t find(std::size_t level, std::size_t words, std::uint32_t first) const noexcept;

    std::vector<std::uint64_t> words_;
    std::size_t leaves_ = 0;
};

}  // namespace tenure::detail
