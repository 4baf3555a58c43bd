#pragma once

#include <cstddef>
#include <span>
#include <string_view>

/// The same memory as text and as bytes.
namespace tenure::detail {

inline std::span<const std::byte> bytes_in(std::string_view text) noexcept { return std::as_bytes(std::span(text)); }
inline std::string_view text_of_bytes(std::span<const std::byte> bytes) noexcept {
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

}  // namespace tenure::detail
