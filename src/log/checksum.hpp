#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace tenure::detail {

/// XXH3, 64 bits.
[[nodiscard]] std::uint64_t xxh3(std::span<const std::byte> bytes, std::uint64_t seed = 0) noexcept;

}  // namespace tenure::detail
