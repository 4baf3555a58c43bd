#include "io/windows/file.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <tenure/core/error.hpp>

#include "io/windows/access.hpp"

namespace tenure::detail {
namespace {

using std::filesystem::perms;

constexpr std::uint32_t private_permissions = 0600;

bool asks_for_privacy(perms permissions) {
    return permissions != perms::unknown && (permissions & (perms::group_all | perms::others_all)) == perms::none;
}

/// Runs one read or write to its end. A handle that is not overlapped would make each wait for a sync under way.
template <class Start>
DWORD transfer(HANDLE file, std::uint64_t offset, std::size_t bytes, DWORD& done, const Start& start) {
    const owned_handle finished(CreateEventW(nullptr, TRUE, FALSE, nullptr));
    if (!finished) return GetLastError();
    OVERLAPPED request = at_offset(offset);
    request.hEvent = finished.get();
    const auto count = static_cast<DWORD>(std::min<std::size_t>(bytes, 16 << 20));
    if (!start(count, &request) && GetLastError() != ERROR_IO_PENDING) return GetLastError();
    return GetOverlappedResult(file, &request, &done, TRUE) ? 0 : GetLastError();
}

/// Where symbolic links have led. Empty if the system does not say.
std::wstring final_path_of(HANDLE file) {
    std::wstring path(GetFinalPathNameByHandleW(file, nullptr, 0, FILE_NAME_OPENED), L'\0');
    const DWORD length =
        GetFinalPathNameByHandleW(file, path.data(), static_cast<DWORD>(path.size()), FILE_NAME_OPENED);
    path.resize(length < path.size() ? length : 0);
    return path;
}

/// Renames as POSIX does: whoever has the old `to` open keeps that file.
BOOL rename_over_open_file(const std::wstring& from, const std::wstring& to) {
    // MinGW's headers lack these: FileRenameInfoEx, and FILE_RENAME_FLAG_REPLACE_IF_EXISTS and _POSIX_SEMANTICS.
    const auto extended_rename = static_cast<FILE_INFO_BY_HANDLE_CLASS>(22);
    constexpr DWORD flags = 1 | 2;
    const std::size_t name_bytes = to.size() * sizeof(wchar_t);
    std::vector<std::byte> request(sizeof(FILE_RENAME_INFO) + name_bytes);
    const auto length = static_cast<DWORD>(name_bytes);
    std::memcpy(request.data(), &flags, sizeof flags);
    std::memcpy(request.data() + offsetof(FILE_RENAME_INFO, FileNameLength), &length, sizeof length);
    std::memcpy(request.data() + offsetof(FILE_RENAME_INFO, FileName), to.data(), name_bytes);
    // On a handle of its own, since one that may delete keeps out every program that does not share that.
    owned_handle file = open_shared(from, DELETE, OPEN_EXISTING);
    if (!file) return FALSE;
    const BOOL renamed =
        SetFileInformationByHandle(file.get(), extended_rename, request.data(), static_cast<DWORD>(request.size()));
    const DWORD failure = GetLastError();
    file.reset();
    SetLastError(failure);
    return renamed;
}

}  // namespace

windows_file::~windows_file() {
    step_aside();
    if (!staged_.empty()) DeleteFileW(staged_.c_str());
}

void windows_file::step_aside() noexcept {
    if (!file_) return;
    // Closing alone would release the locks only when the system gets round to it.
    {
        const std::lock_guard lock(locking_);
        while (!held_.empty()) let_go(*held_.begin());
    }
    unlock();
    file_.reset();
}

std::optional<file_identity> windows_file::identify(HANDLE file) noexcept {
    // Only this tells the files of ReFS apart, and only the other works on FAT.
    if (FILE_ID_INFO wide{}; GetFileInformationByHandleEx(file, FileIdInfo, &wide, sizeof wide)) {
        std::array<std::uint64_t, 2> halves{};
        std::memcpy(halves.data(), &wide.FileId, sizeof halves);
        return file_identity{wide.VolumeSerialNumber ^ halves[1], halves[0]};
    }
    BY_HANDLE_FILE_INFORMATION narrow{};
    if (!GetFileInformationByHandle(file, &narrow)) return std::nullopt;
    return file_identity{narrow.dwVolumeSerialNumber,
                         std::uint64_t{narrow.nFileIndexHigh} << 32 | narrow.nFileIndexLow};
}

file_identity windows_file::identity() const {
    std::optional<file_identity> found = identify(file_.get());
    if (!found) fail("examine the file", GetLastError());
    found->device = device_.value_or(found->device);
    if (has_own_access_list(file_.get())) found->permissions = private_permissions;
    return *found;
}

void windows_file::open_handle(const std::wstring& path, bool is_writable, DWORD disposition, bool is_private) {
    std::optional<private_access> access;
    if (is_private) access.emplace(name());
    file_ = open_shared(path, GENERIC_READ | (is_writable ? GENERIC_WRITE : 0), disposition, FILE_FLAG_OVERLAPPED,
                        access ? access->attributes() : nullptr);
    if (!file_) {
        const DWORD failure = GetLastError(), attributes = GetFileAttributesW(path.c_str());
        const bool is_folder = attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_DIRECTORY) != 0;
        fail(disposition == CREATE_NEW ? "create" : "open", is_folder ? error_is_folder : failure);
    }
    if (GetFileType(file_.get()) != FILE_TYPE_DISK) throw error(errc::not_a_tenure_file, name(), "not a regular file");
    // An empty file that was there is as good as new.
    if (!access || disposition == CREATE_NEW || size() != 0) return;
    if (const DWORD failure = access->apply_to(path)) fail("set its permissions", failure);
}

void windows_file::open(const std::filesystem::path& path, open_mode mode, perms permissions) {
    const bool is_writable = mode != open_mode::read;
    open_handle(long_path(path), is_writable, mode == open_mode::write_or_create ? OPEN_ALWAYS : OPEN_EXISTING,
                is_writable && asks_for_privacy(permissions));
}

void windows_file::stage(const std::filesystem::path& target, const file_identity& original, perms permissions,
                         std::uint64_t unique_number) {
    target_as_given_ = system_files().absolute(target);
    target_ = long_path(target);
    bool is_private = asks_for_privacy(permissions) || asks_for_privacy(static_cast<perms>(original.permissions));
    if (GetFileAttributesW(target_.c_str()) != INVALID_FILE_ATTRIBUTES) {
        lock_target();
        const file_identity old = replaced_->identity();
        if (old.is_same_file(original)) refuse_copy_onto_itself();
        is_private = is_private || old.permissions == private_permissions;
    }
    const std::string own_name = staged_name(unique_number);
    std::wstring staged = target_.substr(0, target_.rfind(L'\\') + 1).append(own_name.begin(), own_name.end());
    open_handle(staged, true, CREATE_NEW, is_private);
    staged_ = std::move(staged);
    device_ = identity().device;
    lock({});
}

void windows_file::lock_target() {
    replaced_ = system_files().open(target_as_given_, open_mode::write);
    std::wstring real = final_path_of(static_cast<windows_file&>(*replaced_).file_.get());
    if (!real.empty()) target_ = std::move(real);
}

DWORD windows_file::replace_target() {
    const DWORD failure = patiently(ERROR_SHARING_VIOLATION, [&] { return rename_over_open_file(staged_, target_); });
    if (failure != ERROR_INVALID_PARAMETER && failure != ERROR_NOT_SUPPORTED && failure != ERROR_INVALID_FUNCTION &&
        failure != ERROR_CALL_NOT_IMPLEMENTED) {
        return failure;
    }
    // Other file systems replace only a file that nobody has open, so no writer can slip in once our lock is gone.
    replaced_.reset();
    const DWORD refusal = patiently(ERROR_ACCESS_DENIED, [&] {
        return MoveFileExW(staged_.c_str(), target_.c_str(), MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH);
    });
    if (refusal != ERROR_ACCESS_DENIED) return refusal;
    throw error(errc::locked, name(), "the file is open, and this file system replaces only one that is not");
}

void windows_file::publish() {
    DWORD failure = ERROR_ALREADY_EXISTS;
    if (!replaced_) {
        failure = patiently(ERROR_SHARING_VIOLATION,
                            [&] { return MoveFileExW(staged_.c_str(), target_.c_str(), MOVEFILE_WRITE_THROUGH); });
    }
    if (portable_error(failure) == std::errc::file_exists) {
        // A target that was missing may have been created since, and have a writer.
        if (!replaced_) lock_target();
        failure = replace_target();
    }
    if (failure != 0) fail("replace", failure);
    staged_.clear();
    replaced_.reset();
}

std::size_t windows_file::read_some(std::uint64_t offset, std::span<std::byte> out) {
    DWORD done = 0;
    const DWORD failure = transfer(file_.get(), offset, out.size(), done, [&](DWORD count, OVERLAPPED* request) {
        return ReadFile(file_.get(), out.data(), count, nullptr, request);
    });
    if (failure != 0 && failure != ERROR_HANDLE_EOF) fail("read", failure);
    return done;
}

std::size_t windows_file::write_some(std::uint64_t offset, std::span<const std::byte> bytes) {
    DWORD done = 0;
    const DWORD failure = transfer(file_.get(), offset, bytes.size(), done, [&](DWORD count, OVERLAPPED* request) {
        return WriteFile(file_.get(), bytes.data(), count, nullptr, request);
    });
    if (failure != 0 || done == 0) fail("write", failure != 0 ? failure : ERROR_WRITE_FAULT);
    return done;
}

std::uint64_t windows_file::size_on_disk() const {
    LARGE_INTEGER bytes{};
    if (!GetFileSizeEx(file_.get(), &bytes)) fail("examine the file", GetLastError());
    return static_cast<std::uint64_t>(bytes.QuadPart);
}

std::uint64_t windows_file::size() {
    const std::lock_guard lock(resizing_);
    return cut_bytes_ ? *cut_bytes_ : size_on_disk();
}

DWORD windows_file::resize(std::uint64_t bytes) noexcept {
    FILE_END_OF_FILE_INFO end{};
    end.EndOfFile.QuadPart = static_cast<LONGLONG>(bytes);
    return SetFileInformationByHandle(file_.get(), FileEndOfFileInfo, &end, sizeof end) ? 0 : GetLastError();
}

// A file that is neither sparse nor compressed has the space for all of its size.
void windows_file::reserve(std::uint64_t offset, std::uint64_t bytes) {
    const std::lock_guard lock(resizing_);
    const std::uint64_t end = offset + bytes, present = size_on_disk();
    if (cut_bytes_) {
        // What was to be cut off comes back as zeros, as it would have after the cut.
        static constexpr std::array<std::byte, 16 << 10> zeros{};
        for (std::uint64_t& at = *cut_bytes_; at < std::min(end, present);) {
            const auto count = std::min<std::uint64_t>(zeros.size(), std::min(end, present) - at);
            at += write_some(at, std::span(zeros).first(static_cast<std::size_t>(count)));
        }
        if (*cut_bytes_ == present) cut_bytes_.reset();
    }
    if (const DWORD failure = end > present ? resize(end) : 0) fail("grow", failure);
}

DWORD windows_file::cut_if_unmapped() noexcept {
    if (!cut_bytes_ || views_.is_any_in_use()) return 0;
    views_.flush();
    const DWORD failure = resize(*cut_bytes_);
    if (failure == 0) cut_bytes_.reset();
    // Another program has it mapped, or a sync that is under way.
    return failure == ERROR_USER_MAPPED_FILE ? 0 : failure;
}

void windows_file::truncate(std::uint64_t bytes) {
    const std::lock_guard lock(resizing_);
    if (bytes >= cut_bytes_.value_or(size_on_disk())) return;
    cut_bytes_ = bytes;
    if (const DWORD failure = cut_if_unmapped()) fail("shrink", failure);
}

void windows_file::stop_writing() noexcept {
    const std::lock_guard lock(resizing_);
    views_.flush();
    cut_if_unmapped();
    cut_bytes_.reset();
}

/// A store that finds no space, or loses its server, ends the program. Only NTFS overwrites in place, and then only a
/// file that is plain.
bool windows_file::stores_cannot_fail() const noexcept {
    constexpr DWORD not_plain = FILE_ATTRIBUTE_SPARSE_FILE | FILE_ATTRIBUTE_COMPRESSED | FILE_ATTRIBUTE_REPARSE_POINT;
    std::array<wchar_t, MAX_PATH + 1> system{};
    FILE_BASIC_INFO basic{};
    FILE_REMOTE_PROTOCOL_INFO remote{};
    return GetVolumeInformationByHandleW(file_.get(), nullptr, 0, nullptr, nullptr, nullptr, system.data(),
                                         static_cast<DWORD>(system.size())) &&
           std::wstring_view(system.data()) == L"NTFS" &&
           GetFileInformationByHandleEx(file_.get(), FileBasicInfo, &basic, sizeof basic) &&
           (basic.FileAttributes & not_plain) == 0 &&
           !GetFileInformationByHandleEx(file_.get(), FileRemoteProtocolInfo, &remote, sizeof remote);
}

std::byte* windows_file::map(std::uint64_t offset, std::size_t bytes) noexcept {
    if (!stores_cannot_fail()) return nullptr;
    const std::lock_guard lock(resizing_);
    return views_.map(file_.get(), offset, bytes);
}

void windows_file::unmap(std::byte* mapped, std::size_t /*bytes*/) noexcept {
    views_.retire(mapped);
    const std::lock_guard lock(resizing_);
    cut_if_unmapped();
}

void windows_file::sync() {
    if (const DWORD failure = views_.flush()) fail("sync", failure);
    if (!FlushFileBuffers(file_.get())) fail("sync", GetLastError());
    FILE_STANDARD_INFO found{};
    if (!GetFileInformationByHandleEx(file_.get(), FileStandardInfo, &found, sizeof found))
        fail("examine the file", GetLastError());
    if (found.DeletePending || found.NumberOfLinks == 0)
        throw error(errc::io, name(), "the file was deleted while open");
}

// Flushing a file stores its metadata too. There is no documented way to flush a folder.
void windows_file::sync_name() {
    if (!FlushFileBuffers(file_.get())) fail("sync its name", GetLastError());
}

}  // namespace tenure::detail
