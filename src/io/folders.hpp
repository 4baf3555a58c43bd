#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <system_error>
#include <tenure/core/compiler.hpp>

/// In place of the operations of `std::filesystem`, which with MinGW know neither long paths nor those of a network.
namespace tenure::detail {

struct folder_entry {
    bool is_folder = false;
    // Of a file.
    std::uint64_t size_bytes = 0;
    std::chrono::microseconds age{};  ///< Since it was last written.
};

/// Also by a link that leads nowhere.
[[nodiscard]] bool is_name_taken(const std::filesystem::path& path);
/// It follows links.
[[nodiscard]] TENURE_API std::error_code examine_entry(const std::filesystem::path& path, folder_entry& found);
/// Visits the `path_text` of each name, in any order.
TENURE_API std::error_code list_folder(const std::filesystem::path& folder,
                                       const std::function<void(const std::string&)>& visit);
/// One that is there already is no failure.
[[nodiscard]] TENURE_API std::error_code create_folder(const std::filesystem::path& folder);
/// A file or an empty folder. One that is missing is no failure.
TENURE_API std::error_code remove_entry(const std::filesystem::path& path);

/// Gives a closed file another name, and may leave it the first too. Fails with `std::errc::file_exists` if that is
/// taken.
[[nodiscard]] TENURE_API std::error_code link_or_rename(const std::filesystem::path& from,
                                                        const std::filesystem::path& to);
/// Makes the names in a folder survive a power cut.
[[nodiscard]] TENURE_API std::error_code sync_folder(const std::filesystem::path& folder);

}  // namespace tenure::detail
