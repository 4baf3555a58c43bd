#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <tenure/core/compiler.hpp>

namespace tenure::detail {

/// XXH3, 64 bits.
[[nodiscard]] TENURE_API std::uint64_t xxh3(std::span<const std::byte> bytes, std::uint64_t seed = 0) noexcept;

}  // namespace tenure::detail
