#pragma once

#include <filesystem>
#include <string>
#include <string_view>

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

}  // namespace tenure
