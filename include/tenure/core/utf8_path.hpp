#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <tenure/core/compiler.hpp>

namespace tenure {

/// The path that a text names. On Windows, where `std::filesystem::path` does not take a `char` for UTF-8, this does,
/// and throws `std::filesystem::filesystem_error` for what is not. Elsewhere the bytes stay as they are.
[[nodiscard]] inline std::filesystem::path utf8_path(std::string_view text) {
#ifdef _WIN32
    return std::u8string(text.begin(), text.end());
#else
    return text;
#endif
}

#ifdef _WIN32
/// For the calls of Windows: absolute, and with the prefix after which a path may be longer than 260 characters.
[[nodiscard]] TENURE_API std::wstring long_path(const std::filesystem::path& path);
#endif

}  // namespace tenure
