#include "io/folders.hpp"

#include "io/disk.hpp"
#include "io/windows/calls.hpp"

namespace tenure::detail {
namespace {

std::error_code result_of(BOOL succeeded) { return portable_error(succeeded ? 0 : GetLastError()); }

auto ticks_of(FILETIME time) {
    using ticks = std::chrono::duration<std::int64_t, std::ratio<1, 10'000'000>>;
    return ticks(std::int64_t{time.dwHighDateTime} << 32 | time.dwLowDateTime);
}

struct search_closer {
    void operator()(HANDLE search) const noexcept { FindClose(search); }
};

}  // namespace

bool is_name_taken(const std::filesystem::path& path) {
    return GetFileAttributesW(long_path(path).c_str()) != INVALID_FILE_ATTRIBUTES;
}

std::error_code examine_entry(const std::filesystem::path& path, folder_entry& found) {
    // Only with this flag does a folder open.
    const owned_handle entry =
        open_shared(long_path(path), FILE_READ_ATTRIBUTES, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
    BY_HANDLE_FILE_INFORMATION facts{};
    if (!entry || !GetFileInformationByHandle(entry.get(), &facts)) return portable_error(GetLastError());
    FILETIME now{};
    GetSystemTimeAsFileTime(&now);
    found = {(facts.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0,
             std::uint64_t{facts.nFileSizeHigh} << 32 | facts.nFileSizeLow,
             std::chrono::floor<std::chrono::microseconds>(ticks_of(now) - ticks_of(facts.ftLastWriteTime))};
    return {};
}

std::error_code list_folder(const std::filesystem::path& folder, const std::function<void(const std::string&)>& visit) {
    WIN32_FIND_DATAW found{};
    HANDLE first = FindFirstFileW(long_path(folder / "*").c_str(), &found);
    if (first == INVALID_HANDLE_VALUE) return portable_error(GetLastError());
    const std::unique_ptr<void, search_closer> search(first);
    do {
        const std::wstring_view name = found.cFileName;
        if (name != L"." && name != L"..") visit(path_text(name));
    } while (FindNextFileW(first, &found));
    return result_of(GetLastError() == ERROR_NO_MORE_FILES);
}

std::error_code create_folder(const std::filesystem::path& folder) {
    const std::error_code failure = result_of(CreateDirectoryW(long_path(folder).c_str(), nullptr));
    folder_entry there;
    return failure && !examine_entry(folder, there) && there.is_folder ? std::error_code() : failure;
}

std::error_code remove_entry(const std::filesystem::path& path) {
    const std::wstring full = long_path(path);
    const DWORD attributes = GetFileAttributesW(full.c_str());
    const bool is_folder = attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_DIRECTORY) != 0;
    const std::error_code failure = result_of(is_folder ? RemoveDirectoryW(full.c_str()) : DeleteFileW(full.c_str()));
    return failure == std::errc::no_such_file_or_directory ? std::error_code() : failure;
}

std::error_code link_or_rename(const std::filesystem::path& from, const std::filesystem::path& to) {
    const std::wstring target = long_path(to);
    const DWORD failure = patiently(ERROR_SHARING_VIOLATION, [&] {
        return MoveFileExW(long_path(from).c_str(), target.c_str(), MOVEFILE_WRITE_THROUGH);
    });
    return portable_error(failure);
}

// There is no documented way. The rename that puts a file there has been written through.
std::error_code sync_folder(const std::filesystem::path& /*folder*/) { return {}; }

}  // namespace tenure::detail
