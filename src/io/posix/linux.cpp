// With any C library. musl has no function for some of these system calls, so those are made directly.
#include <fcntl.h>
#include <linux/falloc.h>
#include <linux/fiemap.h>
#include <linux/fs.h>
#include <linux/magic.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <new>
#include <optional>

#include "io/posix/dialect.hpp"

namespace tenure::detail {
namespace {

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

/// The kernel's `struct statx`, which not every C library declares.
struct alignas(8) extended_status {
    static constexpr std::uint32_t has_links = 4;

    std::uint32_t mask, block_bytes;
    std::uint64_t attributes;
    std::uint32_t links;
    std::array<std::byte, 236> rest;
};
static_assert(sizeof(extended_status) == 256);

}  // namespace

int allocate_space(int file, std::uint64_t offset, std::uint64_t bytes) noexcept {
    const int failure = allocate(file, offset, bytes);
    // XFS wants as much free space as the range is long, however much of the range has its blocks already.
    if (struct stat found{}; (failure == ENOSPC || failure == EDQUOT) && ::fstat(file, &found) == 0 &&
                             offset + bytes <= static_cast<std::uint64_t>(found.st_size)) {
        return allocate_holes(file, offset, offset + bytes);
    }
    return failure;
}

// Only where blocks are overwritten in place.
bool stores_cannot_fail(int file, std::uint64_t offset, std::size_t bytes) noexcept {
    struct statfs system {};
    if (::fstatfs(file, &system) != 0) return false;
    const auto type = static_cast<std::uint32_t>(system.f_type);
    if (type == TMPFS_MAGIC) return true;
    // An overlay does not say what lies beneath, but only ext4 has the flag, and only XFS unshares.
    const bool overlay = type == OVERLAYFS_SUPER_MAGIC;
    int flags = 0;
    if ((type == EXT4_SUPER_MAGIC || overlay) && ::ioctl(file, FS_IOC_GETFLAGS, &flags) == 0 &&
        (flags & FS_EXTENT_FL) != 0) {
        return true;
    }
    return (type == XFS_SUPER_MAGIC || overlay) &&
           ::fallocate(file, FALLOC_FL_UNSHARE_RANGE, static_cast<off_t>(offset), static_cast<off_t>(bytes)) == 0;
}

bool hide_from_forks(void* mapped, std::size_t bytes) noexcept { return ::madvise(mapped, bytes, MADV_DONTFORK) == 0; }

// Stores to a mapping dirty the same page cache as writes.
int sync_contents(int file) noexcept { return uninterrupted(::fdatasync, file) == 0 ? 0 : errno; }

int sync_names(int folder, int file) noexcept {
    if (uninterrupted(::fsync, folder) == 0) return 0;
    // EBADF: we may search the folder, but not open it. EINVAL: the file system has no such operation.
    if (errno == EBADF && ::syncfs(file) == 0) return 0;
    return errno == EINVAL ? 0 : errno;
}

int count_names(int file, std::uint64_t& count) noexcept {
    // Asking for the times too, as fstat does, would make the next write update them, and its sync slower.
    extended_status some{};
    if (::syscall(SYS_statx, file, "", AT_EMPTY_PATH, extended_status::has_links, &some) == 0) {
        count = (some.mask & extended_status::has_links) != 0 ? some.links : 1;
        return 0;
    }
    struct stat all {};
    if (errno != ENOSYS || ::fstat(file, &all) != 0) return errno;
    count = all.st_nlink;
    return 0;
}

int rename_if_free(int folder, const char* from, const char* to) noexcept {
    if (::syscall(SYS_renameat2, folder, from, folder, to, RENAME_NOREPLACE) == 0) return 0;
    return errno == ENOSYS ? EINVAL : errno;
}

int search_only_flag() noexcept { return O_PATH; }

bool has_access_list(int file) noexcept { return ::fgetxattr(file, "system.posix_acl_access", nullptr, 0) > 0; }

bool gives_its_group(unsigned folder_mode) noexcept { return (folder_mode & S_ISGID) != 0; }

stack_range find_own_stack() noexcept {
    stack_range found;
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0) return found;
    pthread_attr_getstack(&attributes, &found.lowest, &found.bytes);
    pthread_attr_destroy(&attributes);
#ifndef __GLIBC__
    // Of the first thread's stack, musl counts only what has been used so far. The kernel's random bytes lie at its
    // top, and above them the arguments, which may take a quarter of the limit.
    std::byte* const top = static_cast<std::byte*>(found.lowest) + found.bytes;
    const bool is_first =
        getauxval(AT_RANDOM) - reinterpret_cast<std::uintptr_t>(found.lowest) < found.bytes + (16 << 10);
    if (rlimit limit{}; is_first && getrlimit(RLIMIT_STACK, &limit) == 0) {
        found.bytes = static_cast<std::size_t>(std::min<rlim_t>(limit.rlim_cur, 8 << 20) / 4 * 3);
        found.lowest = top - found.bytes;
    }
#endif
    return found;
}

}  // namespace tenure::detail
