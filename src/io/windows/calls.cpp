#include "io/windows/calls.hpp"

#include <tenure/core/error.hpp>

#include "core/formatted.hpp"
#include "io/disk.hpp"

namespace tenure::detail {

constexpr std::wstring_view long_prefix = LR"(\\?\)";

std::error_code portable_error(DWORD number) {
    switch (number) {
        case ERROR_SUCCESS: return {};
        case ERROR_FILE_NOT_FOUND:
        case ERROR_PATH_NOT_FOUND: return make_error_code(std::errc::no_such_file_or_directory);
        case ERROR_FILE_EXISTS:
        case ERROR_ALREADY_EXISTS: return make_error_code(std::errc::file_exists);
        case ERROR_ACCESS_DENIED: return make_error_code(std::errc::permission_denied);
        case ERROR_WRITE_PROTECT: return make_error_code(std::errc::read_only_file_system);
        case error_is_folder: return make_error_code(std::errc::is_a_directory);
        case ERROR_DISK_FULL:
        case ERROR_HANDLE_DISK_FULL:
        case error_over_quota: return make_error_code(std::errc::no_space_on_device);
        case ERROR_FILE_TOO_LARGE: return make_error_code(std::errc::file_too_large);
        default: return {static_cast<int>(number), std::system_category()};
    }
}

void fail_on(std::string_view file_name, std::string_view action, DWORD number) {
    if (number == ERROR_SHARING_VIOLATION) {
        throw error(errc::locked, file_name,
                    formatted("cannot {}: another program has the file open, and does not share it", action));
    }
    const std::error_code cause = portable_error(number);
    const int code = cause.category() == std::generic_category() ? cause.value() : 0;
    throw error(means_full_disk(code) ? errc::disk_full : errc::io, file_name,
                formatted("cannot {}: {}", action, cause.message()), code);
}

// After the prefix, Windows takes a path as it stands, and a slash for no separator.
std::wstring full_path(const std::filesystem::path& path) {
    if (path.native().starts_with(long_prefix)) return std::filesystem::path(path).make_preferred().native();
    std::wstring full;
    for (DWORD needed = MAX_PATH; needed > full.size();) {
        full.resize(needed);
        needed = GetFullPathNameW(path.c_str(), needed, full.data(), nullptr);
        if (needed == 0) return path.native();
        if (needed < full.size()) full.resize(needed);
    }
    return full;
}

owned_handle open_shared(const std::wstring& path, DWORD access, DWORD disposition, DWORD flags,
                         SECURITY_ATTRIBUTES* security) {
    HANDLE opened = INVALID_HANDLE_VALUE;
    SetLastError(patiently(ERROR_SHARING_VIOLATION, [&] {
        opened = CreateFileW(path.c_str(), access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, security,
                             disposition, flags, nullptr);
        return opened != INVALID_HANDLE_VALUE;
    }));
    return owned_handle(opened == INVALID_HANDLE_VALUE ? nullptr : opened);
}

}  // namespace tenure::detail

std::wstring tenure::long_path(const std::filesystem::path& path) {
    const std::wstring_view devices = LR"(\\.\)", network = LR"(\\)";
    std::wstring full = detail::full_path(path);
    if (full.empty() || full.starts_with(devices) || full.starts_with(detail::long_prefix)) return full;
    return std::wstring(detail::long_prefix) + (full.starts_with(network) ? L"UNC" + full.substr(1) : full);
}
