#include "io/posix_file.hpp"

#include <fcntl.h>
#include <linux/fiemap.h>
#include <linux/fs.h>
#include <linux/magic.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/vfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <system_error>
#include <tenure/core/error.hpp>
#include <thread>

#include "core/formatted.hpp"

namespace tenure::detail {
namespace {

using std::filesystem::perms;

mode_t mode_of(perms permissions) {
    return permissions == perms::unknown ? 0666 : static_cast<mode_t>(permissions & perms::all);
}

/// The most that a copy in this group may grant without letting in anyone whom the original keeps out.
mode_t most_for_copy(const file_identity& original, gid_t group) {
    const mode_t most = original.permissions | S_IWUSR;
    if (!original.group || *original.group == group) return most;
    const mode_t everybody = most >> 3 & most & S_IRWXO;
    return (most & S_IRWXU) | everybody << 3 | everybody;
}

std::size_t page_bytes() { return static_cast<std::size_t>(::sysconf(_SC_PAGESIZE)); }

/// Returns 0 or the error's number.
int allocate(int file, std::uint64_t offset, std::uint64_t bytes) {
    int failure = EINTR;
    while (failure == EINTR) failure = ::posix_fallocate(file, static_cast<off_t>(offset), static_cast<off_t>(bytes));
    return failure;
}

/// The first run of blocks that reaches into a range. None if there is none, or the file system does not say.
std::optional<fiemap_extent> first_blocks(int file, std::uint64_t offset, std::uint64_t bytes) {
    alignas(fiemap) std::array<std::byte, sizeof(fiemap) + sizeof(fiemap_extent)> buffer{};
    auto* const query = new (buffer.data()) fiemap();
    query->fm_start = offset;
    query->fm_length = bytes;
    query->fm_extent_count = 1;
    if (::ioctl(file, FS_IOC_FIEMAP, query) != 0 || query->fm_mapped_extents == 0) return std::nullopt;
    fiemap_extent found{};
    std::memcpy(&found, buffer.data() + sizeof(fiemap), sizeof found);
    return found;
}

/// As `allocate`, for a range within the file's size.
int allocate_holes(int file, std::uint64_t offset, std::uint64_t end) {
    while (offset < end) {
        const auto blocks = first_blocks(file, offset, end - offset);
        if (!blocks || blocks->fe_logical + blocks->fe_length <= offset) return allocate(file, offset, end - offset);
        if (blocks->fe_logical > offset) {
            if (const int failure = allocate(file, offset, blocks->fe_logical - offset)) return failure;
        }
        offset = blocks->fe_logical + blocks->fe_length;
    }
    return 0;
}

}  // namespace

posix_file::~posix_file() {
    if (!staged_name_.empty()) ::unlinkat(folder_.number(), staged_name_.c_str(), 0);
    // Closing is not enough while a child that is just being spawned still has a copy of the descriptor.
    if (file_.number() >= 0) drop_locks();
}

void posix_file::fail(std::string_view action, int number) const {
    const bool full = number == ENOSPC || number == EDQUOT || number == EFBIG;
    throw error(full ? errc::disk_full : errc::io, name(),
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
    const bool has_list = ::fgetxattr(file_.number(), "system.posix_acl_access", nullptr, 0) > 0;
    return {found.st_dev, found.st_ino, found.st_mode & (has_list ? 0700 : 0777), found.st_gid};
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
    if (failure == EACCES) failure = folder_.open(AT_FDCWD, folder.c_str(), O_PATH | O_DIRECTORY);
    if (failure != 0) fail("open its folder", failure);
    return real.filename();
}

void posix_file::create_staged(std::uint64_t unique_number, mode_t permissions) {
    std::string staged = formatted(".tenure-{:016x}.tmp", unique_number);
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
        if (old.is_same_file(original)) {
            throw error(errc::locked, name(), "a file cannot be replaced by a copy of itself; give another name");
        }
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
        const gid_t group = (folder.st_mode & S_ISGID) != 0 ? folder.st_gid : ::getegid();
        create_staged(unique_number, most_for_copy(original, group) & asked);
        if (permissions != perms::unknown) set_permissions(most_for_copy(original, group) & asked);
    }
    lock({});
}

void posix_file::lock_target() { replaced_ = system_files().open(target_, open_mode::write); }

void posix_file::publish() {
    const auto rename_with = [this](unsigned flags) {
        return ::renameat2(folder_.number(), staged_name_.c_str(), folder_.number(), target_name_.c_str(), flags) == 0;
    };
    // A target that was missing may have been created since, and have a writer. Not every file system has the flag.
    if (replaced_ || !rename_with(RENAME_NOREPLACE)) {
        if (!replaced_ && ::access(target_.c_str(), F_OK) == 0) lock_target();
        if (!rename_with(0)) fail("replace", errno);
    }
    staged_name_.clear();
    replaced_.reset();
}

std::uint64_t posix_file::size() { return static_cast<std::uint64_t>(status().st_size); }

std::size_t posix_file::read_some(std::uint64_t offset, std::span<std::byte> out) {
    const auto count = TEMP_FAILURE_RETRY(::pread(file_.number(), out.data(), out.size(), static_cast<off_t>(offset)));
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
    const auto count =
        TEMP_FAILURE_RETRY(::pwrite(file_.number(), bytes.data(), bytes.size(), static_cast<off_t>(offset)));
    if (count <= 0) fail("write", count == 0 ? EIO : errno);
    return static_cast<std::size_t>(count);
}

void posix_file::reserve(std::uint64_t offset, std::uint64_t bytes) {
    require_within_size_limit("grow", offset + bytes);
    int failure = allocate(file_.number(), offset, bytes);
    // XFS wants as much free space as the range is long, however much of the range has its blocks already.
    if ((failure == ENOSPC || failure == EDQUOT) && offset + bytes <= size()) {
        failure = allocate_holes(file_.number(), offset, offset + bytes);
    }
    if (failure != 0) fail("grow", failure);
}

void posix_file::truncate(std::uint64_t bytes) {
    if (TEMP_FAILURE_RETRY(::ftruncate(file_.number(), static_cast<off_t>(bytes))) != 0) fail("shrink", errno);
}

/// A store that finds no space raises SIGBUS. Reserving rules that out only where blocks are overwritten in place.
bool posix_file::stores_cannot_fail(std::uint64_t offset, std::size_t bytes) const noexcept {
    struct statfs system {};
    if (::fstatfs(file_.number(), &system) != 0) return false;
    const auto type = static_cast<std::uint32_t>(system.f_type);
    if (type == TMPFS_MAGIC) return true;
    // An overlay does not say what lies beneath, but only ext4 has the flag, and only XFS unshares.
    const bool overlay = type == OVERLAYFS_SUPER_MAGIC;
    int flags = 0;
    if ((type == EXT4_SUPER_MAGIC || overlay) && ::ioctl(file_.number(), FS_IOC_GETFLAGS, &flags) == 0 &&
        (flags & FS_EXTENT_FL) != 0) {
        return true;
    }
    return (type == XFS_SUPER_MAGIC || overlay) &&
           ::fallocate(file_.number(), FALLOC_FL_UNSHARE_RANGE, static_cast<off_t>(offset),
                       static_cast<off_t>(bytes)) == 0;
}

std::byte* posix_file::map(std::uint64_t offset, std::size_t bytes) noexcept {
    if (!stores_cannot_fail(offset, bytes)) return nullptr;
    const auto lead = static_cast<std::size_t>(offset % page_bytes());
    auto* mapped = static_cast<std::byte*>(file_.map(offset - lead, lead + bytes));
    return mapped == nullptr ? nullptr : mapped + lead;
}

void posix_file::unmap(std::byte* mapped, std::size_t bytes) noexcept {
    const std::size_t lead = reinterpret_cast<std::uintptr_t>(mapped) % page_bytes();
    ::munmap(mapped - lead, lead + bytes);
}

void posix_file::sync() {
    // On Linux this covers stores to a mapping too: they dirty the same page cache.
    if (TEMP_FAILURE_RETRY(::fdatasync(file_.number())) != 0) fail("sync", errno);
    // Asking for the times too, as fstat does, would make the next write update them, and its sync slower.
    struct statx found {};
    if (::statx(file_.number(), "", AT_EMPTY_PATH, STATX_NLINK, &found) != 0) fail("examine the file", errno);
    if ((found.stx_mask & STATX_NLINK) != 0 && found.stx_nlink == 0)
        throw error(errc::io, name(), "the file was deleted while open");
}

void posix_file::sync_name() {
    if (TEMP_FAILURE_RETRY(::fsync(folder_.number())) == 0) return;
    // EBADF: we may search the folder, but not open it. EINVAL: the file system has no such operation.
    if (errno == EBADF && ::syncfs(file_.number()) == 0) return;
    if (errno != EINVAL) fail("sync its folder", errno);
}

}  // namespace tenure::detail
