#pragma once

#include <filesystem>
#include <system_error>
#include <tenure/core/compiler.hpp>

/// What `std::filesystem` lacks.
namespace tenure::detail {

/// Gives a closed file another name, and may leave it the first too. Fails with `std::errc::file_exists` if that is
/// taken.
[[nodiscard]] TENURE_API std::error_code link_or_rename(const std::filesystem::path& from,
                                                        const std::filesystem::path& to);
/// Makes the names in a folder survive a power cut.
[[nodiscard]] TENURE_API std::error_code sync_folder(const std::filesystem::path& folder);

}  // namespace tenure::detail
