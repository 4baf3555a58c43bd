#pragma once

#include <filesystem>
#include <fstream>
#include <optional>
#include <random>
#include <sstream>
#include <string>
#include <system_error>
#include <tenure/core/error.hpp>

namespace support {

#ifdef TENURE_UNDER_WINE
inline constexpr bool is_under_wine = true;
#else
inline constexpr bool is_under_wine = false;
#endif

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define SKIP_WHERE_NO_OPEN_FILE_IS_REPLACED() \
    if (support::is_under_wine) GTEST_SKIP() << "Wine cannot replace an open file"

/// A new temporary folder, removed with its files.
class scratch {
public:
    scratch() {
        std::random_device random;
        do {
            folder_ = std::filesystem::temp_directory_path() / ("tenure-test-" + std::to_string(random()));
        } while (!create_directory(folder_));
    }
    scratch(const scratch&) = delete;
    scratch& operator=(const scratch&) = delete;
    ~scratch() {
        std::error_code ignored;
        std::filesystem::remove_all(folder_, ignored);
    }

    const std::filesystem::path& folder() const { return folder_; }
    std::filesystem::path operator/(const std::string& name) const { return folder_ / name; }

private:
    std::filesystem::path folder_;
};

inline std::string read_file(const std::filesystem::path& path) {
    std::ostringstream bytes;
    bytes << std::ifstream(path, std::ios::binary).rdbuf();
    return bytes.str();
}

inline void write_file(const std::filesystem::path& path, const std::string& bytes) {
    std::ofstream(path, std::ios::binary) << bytes;
}

/// The code of the `tenure::error` that `action` throws, if it throws one.
template <class Action>
std::optional<tenure::errc> failure_of(Action&& action) {
    try {
        action();
    } catch (const tenure::error& error) {
        return error.code();
    }
    return std::nullopt;
}

/// Too long to sit inline, so that storing it takes an allocation.
inline std::string long_text(int n) { return "a text too long to sit inline, number " + std::to_string(n); }

}  // namespace support
