#pragma once

// Windows 10 is the first that can replace a file while others have it open.
#undef _WIN32_WINNT
#define _WIN32_WINNT 0x0A00
#define WIN32_LEAN_AND_MEAN
#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <windows.h>

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <system_error>
#include <tenure/core/utf8_path.hpp>

/// What all calls of Windows need. A `DWORD` result is 0 or the error's number.
namespace tenure::detail {

/// MinGW's headers lack these: ERROR_DIRECTORY_NOT_SUPPORTED and ERROR_DISK_QUOTA_EXCEEDED.
inline constexpr DWORD error_is_folder = 336, error_over_quota = 1295;

struct handle_closer {
    void operator()(HANDLE handle) const noexcept { CloseHandle(handle); }
};
using owned_handle = std::unique_ptr<void, handle_closer>;

/// As an `errno`, where there is one of that meaning.
[[nodiscard]] std::error_code portable_error(DWORD number);
/// Throws a `tenure::error`.
[[noreturn]] void fail_on(std::string_view file_name, std::string_view action, DWORD number);

/// In place of `std::filesystem::absolute`, which with MinGW takes a server's name for a folder of the current drive.
[[nodiscard]] std::wstring full_path(const std::filesystem::path& path);

/// Lets others read, write, rename and delete the file, and is not inherited. Null, with the cause in `GetLastError`.
[[nodiscard]] owned_handle open_shared(const std::wstring& path, DWORD access, DWORD disposition, DWORD flags = 0,
                                       SECURITY_ATTRIBUTES* security = nullptr);

/// Repeats `attempt` for a moment while it fails as it would if a virus scanner or an indexer had the file open.
template <class Attempt>
[[nodiscard]] DWORD patiently(DWORD transient_failure, const Attempt& attempt) {
    for (DWORD pause_ms = 1;; pause_ms *= 2) {
        const DWORD failure = attempt() ? 0 : GetLastError();
        if ((failure != transient_failure && failure != ERROR_SHARING_VIOLATION) || pause_ms > 512) return failure;
        Sleep(pause_ms);
    }
}

[[nodiscard]] constexpr DWORD low_half(std::uint64_t number) noexcept { return static_cast<DWORD>(number); }
[[nodiscard]] constexpr DWORD high_half(std::uint64_t number) noexcept { return static_cast<DWORD>(number >> 32); }

[[nodiscard]] inline OVERLAPPED at_offset(std::uint64_t offset) noexcept {
    OVERLAPPED place{};
    place.Offset = low_half(offset);
    place.OffsetHigh = high_half(offset);
    return place;
}

}  // namespace tenure::detail
