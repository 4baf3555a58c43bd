#include <fcntl.h>
#include <pthread.h>
#include <sys/acl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>

#include "io/posix/dialect.hpp"

namespace tenure::detail {

// F_PREALLOCATE counts from the end of the space that the file has, and leaves its size alone.
int allocate_space(int file, std::uint64_t offset, std::uint64_t bytes) noexcept {
    struct stat found {};
    if (::fstat(file, &found) != 0) return errno;
    const auto end = static_cast<off_t>(offset + bytes);
    if (end <= found.st_size) return 0;
    fstore_t wanted{.fst_flags = F_ALLOCATEALL, .fst_posmode = F_PEOFPOSMODE, .fst_length = end - found.st_size};
    if (uninterrupted(::fcntl, file, F_PREALLOCATE, &wanted) == -1 && errno != ENOTSUP) return errno;
    return uninterrupted(::ftruncate, file, end) == 0 ? 0 : errno;
}

// APFS may need a new block for any write, so nothing is mapped.
bool stores_cannot_fail(int /*file*/, std::uint64_t /*offset*/, std::size_t /*bytes*/) noexcept { return false; }
bool hide_from_forks(void* /*mapped*/, std::size_t /*bytes*/) noexcept { return false; }

// fsync leaves the data in the drive's cache, but some file systems have nothing better.
int sync_contents(int file) noexcept {
    if (uninterrupted(::fcntl, file, F_FULLFSYNC) != -1) return 0;
    return (errno == ENOTSUP || errno == ENOTTY || errno == EINVAL) && uninterrupted(::fsync, file) == 0 ? 0 : errno;
}

int sync_names(int folder, int /*file*/) noexcept {
    const int failure = sync_contents(folder);
    return failure == EINVAL ? 0 : failure;
}

int count_names(int file, std::uint64_t& count) noexcept {
    struct stat found {};
    if (::fstat(file, &found) != 0) return errno;
    count = found.st_nlink;
    return 0;
}

int rename_if_free(int folder, const char* from, const char* to) noexcept {
    if (::renameatx_np(folder, from, folder, to, RENAME_EXCL) == 0) return 0;
    return errno == ENOTSUP ? EINVAL : errno;
}

int search_only_flag() noexcept { return O_SEARCH; }

bool has_access_list(int file) noexcept {
    acl_t list = ::acl_get_fd_np(file, ACL_TYPE_EXTENDED);
    if (list != nullptr) ::acl_free(list);
    return list != nullptr;
}

bool gives_its_group(unsigned /*folder_mode*/) noexcept { return true; }

// The address is the stack's highest.
stack_range find_own_stack() noexcept {
    const std::size_t bytes = pthread_get_stacksize_np(pthread_self());
    return {static_cast<std::byte*>(pthread_get_stackaddr_np(pthread_self())) - bytes, bytes};
}

}  // namespace tenure::detail
