#pragma once

#include <bit>
#include <cstddef>
#include <cstring>
#include <type_traits>

namespace tenure::detail {

/// Copies the bytes of one number between native and little-endian order.
template <std::size_t Size>
void copy_little_endian(void* to, const void* from) noexcept {
    if constexpr (std::endian::native == std::endian::little) {
        std::memcpy(to, from, Size);
    } else {
        for (std::size_t i = 0; i < Size; ++i) {
            static_cast<std::byte*>(to)[i] = static_cast<const std::byte*>(from)[Size - 1 - i];
        }
    }
}

/// Reads a little-endian number or enumerator from any address.
template <class T>
    requires std::is_arithmetic_v<T> || std::is_enum_v<T>
T load_little(const std::byte* from) noexcept {
    T number;
    copy_little_endian<sizeof(T)>(&number, from);
    return number;
}

template <class T>
    requires std::is_arithmetic_v<T> || std::is_enum_v<T>
void store_little(std::byte* to, const T& number) noexcept {
    copy_little_endian<sizeof(T)>(to, &number);
}

}  // namespace tenure::detail
