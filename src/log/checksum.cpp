#include "log/checksum.hpp"

#include <xxhash.h>

namespace tenure::detail {

std::uint64_t xxh3(std::span<const std::byte> bytes, std::uint64_t seed) noexcept {
    return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

}  // namespace tenure::detail
