#pragma once

#include <cstddef>
#include <cstring>

namespace tenure::detail {

/// `memcpy`, without a call for the few bytes of a number or a name.
inline void copy_short(std::byte* to, const std::byte* from, std::size_t bytes) noexcept {
    if (bytes >= 8 && bytes <= 16) {
        std::memcpy(to, from, 8);
        std::memcpy(to + bytes - 8, from + bytes - 8, 8);
    } else if (bytes > 16 && bytes <= 32) {
        std::memcpy(to, from, 16);
        std::memcpy(to + bytes - 16, from + bytes - 16, 16);
    } else if (bytes == 1) {
        *to = *from;
    } else if (bytes != 0) {
        std::memcpy(to, from, bytes);
    }
}

}  // namespace tenure::detail
