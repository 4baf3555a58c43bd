#include "io/posix/file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <system_error>
#include <tenure/core/error.hpp>
#include <thread>

#include "core/formatted.hpp"
#include "io/posix/dialect.hpp"

namespace tenure::detail {
namespace {

using std::filesystem::perms;

/// macOS refuses a read or a write of 2 GiB.
constexpr std::size_t most_at_once = std::size_t{1} << 30;

mode_t mode_of(perms permissions) {
    return permissions == perms::unknown ? 0666 : static_cast<mode_t>(permissions & perms::all);
}

/// The most that a copy in this group may grant without letting in anyone whom the original keeps out.
mode_t most_for_copy(const file_identity& original, gid_t group) {
    const auto most = static_cast<mode_t>(original.permissions | S_IWUSR);
    if (!original.group || *original.group == group) return most;
    const mode_t everybody = most >> 3 & most & S_IRWXO;
    return (most & S_IRWXU) | everybody << 3 | everybody;
}

std::size_t page_bytes() { return static_cast<std::size_t>(::sysconf(_SC_PAGESIZE)); }

}  // namespace

posix_file::~posix_file() {
    if (!staged_name_.empty()) ::unlinkat(folder_.number(), staged_name_.c_str(), 0);
    // Closing is not enough while a child that is just being spawned still has a copy of the descriptor.
    if (file_.number() >= 0) drop_locks();
}

void posix_file::fail(std::string_view action, int number) const {
    throw error(means_full_disk(number) ? errc::disk_full : errc::io, name(),
                formatted("cannot {}: {}", action, std::generic_category().message(number)), number);
}

struct stat posix_file::status() const {
    struct stat found {};
    if (::fstat(file_.number(), &found) != 0) fail("examine the file", errno);
    return found;
}

file_identity posix_file::identity() const {
    const struct stat found = status();
    // Under an access control list the mode shows what its entries allow at most, not whom they let in or keep out.
    const unsigned meant = has_access_list(file_.number()) ? 0700 : 0777;
    return {static_cast<std::uint64_t>(found.st_dev), found.st_ino, found.st_mode & meant, found.st_gid};
}

int posix_file::open_after_lease(const std::filesystem::path& path, int flags, mode_t permissions) {
    for (;;) {
        // Without O_NONBLOCK, opening a pipe would wait for its other end. With it, opening a file on which a file
        // server has a lease fails, but tells the server to let go; the system ends the lease if it does not.
        const int failure = file_.open(AT_FDCWD, path.c_str(), flags | O_NONBLOCK, permissions);
        std::error_code ignored;
        if (failure != EWOULDBLOCK || !std::filesystem::is_regular_file(path, ignored)) return failure;
        std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
}

void posix_file::open_or_create(const std::filesystem::path& path, open_mode mode, perms permissions) {
    int failure = open_after_lease(path, mode == open_mode::read ? O_RDONLY : O_RDWR, 0);
    if (failure == ENOENT && mode == open_mode::write_or_create) {
        failure = open_after_lease(path, O_RDWR | O_CREAT, mode_of(permissions));
    }
    if (failure != 0) fail("open", failure);
    // The umask may have taken some away, and an empty file that was there is as good as new.
    if (mode == open_mode::read || permissions == perms::unknown || !S_ISREG(status().st_mode) || size() != 0) return;
    set_permissions(mode_of(permissions));
}

void posix_file::set_permissions(mode_t permissions) {
    if (::fchmod(file_.number(), permissions) != 0) fail("set its permissions", errno);
}

void posix_file::open(const std::filesystem::path& path, open_mode mode, perms permissions) {
    open_or_create(path, mode, permissions);
    const struct stat opened = status();
    if (S_ISDIR(opened.st_mode)) fail("open", EISDIR);
    if (!S_ISREG(opened.st_mode)) throw error(errc::not_a_tenure_file, name(), "not a regular file");
    if (mode != open_mode::read) open_folder_of(path);
}

std::string posix_file::open_folder_of(const std::filesystem::path& path) {
    // The entry that counts is the one that symbolic links lead to, whether or not it exists yet.
    std::filesystem::path real = path;
    for (int links = 0;; ++links) {
        std::error_code not_a_link;
        const auto next = std::filesystem::read_symlink(real, not_a_link);
        if (not_a_link) break;
        if (links == 40) fail("open", ELOOP);
        real = real.parent_path() / next;
    }
    const auto folder = real.parent_path() / ".";
    int failure = folder_.open(AT_FDCWD, folder.c_str(), O_RDONLY | O_DIRECTORY);
    if (failure == EACCES) failure = folder_.open(AT_FDCWD, folder.c_str(), search_only_flag() | O_DIRECTORY);
    if (failure != 0) fail("open its folder", failure);
    return real.filename();
}

void posix_file::create_staged(std::uint64_t unique_number, mode_t permissions) {
    std::string staged = staged_name(unique_number);
    if (const int failure = file_.open(folder_.number(), staged.c_str(), O_RDWR | O_CREAT | O_EXCL, permissions)) {
        fail("create", failure);
    }
    staged_name_ = std::move(staged);
}

// Whoever opens the copy keeps that access, so at no moment may it grant more than it will in the end.
void posix_file::stage(const std::filesystem::path& target, const file_identity& original, perms permissions,
                       std::uint64_t unique_number) {
    target_name_ = open_folder_of(target);
    target_ = target;
    if (::access(target.c_str(), F_OK) == 0) lock_target();
    const mode_t asked = permissions == perms::unknown ? 0777 : mode_of(permissions);

    if (replaced_) {
        const file_identity old = replaced_->identity();
        if (old.is_same_file(original)) refuse_copy_onto_itself();
        create_staged(unique_number, S_IRUSR | S_IWUSR);
        // Only root may keep the owner. Others may keep the group, if they are in it.
        for (const uid_t owner : {static_cast<posix_file&>(*replaced_).status().st_uid, ::geteuid()}) {
            if (::fchown(file_.number(), owner, *old.group) == 0) break;
        }
        const gid_t group = status().st_gid;
        set_permissions(most_for_copy(old, group) & most_for_copy(original, group) & asked);
    } else {
        struct stat folder {};
        if (::fstat(folder_.number(), &folder) != 0) fail("examine its folder", errno);
        const gid_t group = gives_its_group(folder.st_mode) ? folder.st_gid : ::getegid();
        create_staged(unique_number, most_for_copy(original, group) & asked);
        if (permissions != perms::unknown) set_permissions(most_for_copy(original, group) & asked);
    }
    lock({});
}

void posix_file::lock_target() { replaced_ = system_files().open(target_, open_mode::write); }

void posix_file::publish() {
    const int folder = folder_.number();
    // A target that was missing may have been created since, and have a writer.
    if (replaced_ || rename_if_free(folder, staged_name_.c_str(), target_name_.c_str()) != 0) {
        if (!replaced_ && ::access(target_.c_str(), F_OK) == 0) lock_target();
        if (::renameat(folder, staged_name_.c_str(), folder, target_name_.c_str()) != 0) fail("replace", errno);
    }
    staged_name_.clear();
    replaced_.reset();
}

std::uint64_t posix_file::size() { return static_cast<std::uint64_t>(status().st_size); }

std::size_t posix_file::read_some(std::uint64_t offset, std::span<std::byte> out) {
    const auto count = uninterrupted(::pread, file_.number(), out.data(), std::min(out.size(), most_at_once),
                                     static_cast<off_t>(offset));
    if (count < 0) fail("read", errno);
    return static_cast<std::size_t>(count);
}

/// Going past the limit would raise SIGXFSZ, which by default ends the program.
void posix_file::require_within_size_limit(std::string_view action, std::uint64_t end) const {
    rlimit limit{};
    if (::getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY && end > limit.rlim_cur) {
        fail(action, EFBIG);
    }
}

std::size_t posix_file::write_some(std::uint64_t offset, std::span<const std::byte> bytes) {
    require_within_size_limit("write", offset + bytes.size());
    const auto count = uninterrupted(::pwrite, file_.number(), bytes.data(), std::min(bytes.size(), most_at_once),
                                     static_cast<off_t>(offset));
    if (count <= 0) fail("write", count == 0 ? EIO : errno);
    return static_cast<std::size_t>(count);
}

void posix_file::reserve(std::uint64_t offset, std::uint64_t bytes) {
    require_within_size_limit("grow", offset + bytes);
    if (const int failure = allocate_space(file_.number(), offset, bytes)) fail("grow", failure);
}

void posix_file::truncate(std::uint64_t bytes) {
    if (uninterrupted(::ftruncate, file_.number(), static_cast<off_t>(bytes)) != 0) fail("shrink", errno);
}

std::byte* posix_file::map(std::uint64_t offset, std::size_t bytes) noexcept {
    if (!stores_cannot_fail(file_.number(), offset, bytes)) return nullptr;
    const auto lead = static_cast<std::size_t>(offset % page_bytes());
    auto* mapped = static_cast<std::byte*>(file_.map(offset - lead, lead + bytes));
    return mapped == nullptr ? nullptr : mapped + lead;
}

void posix_file::unmap(std::byte* mapped, std::size_t bytes) noexcept {
    const std::size_t lead = reinterpret_cast<std::uintptr_t>(mapped) % page_bytes();
    ::munmap(mapped - lead, lead + bytes);
}

void posix_file::sync() {
    if (const int failure = sync_contents(file_.number())) fail("sync", failure);
    std::uint64_t names = 0;
    if (const int failure = count_names(file_.number(), names)) fail("examine the file", failure);
    if (names == 0) throw error(errc::io, name(), "the file was deleted while open");
}

void posix_file::sync_name() {
    if (const int failure = sync_names(folder_.number(), file_.number())) fail("sync its folder", failure);
}

}  // namespace tenure::detail
