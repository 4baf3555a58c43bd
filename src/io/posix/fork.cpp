#include "io/fork.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <mutex>
#include <new>

#include "io/posix/descriptor.hpp"
#include "io/posix/dialect.hpp"

namespace tenure::detail {

struct fork_handlers {
    /// Held across a fork, so that none falls between opening or mapping something and hiding it from children.
    static inline std::mutex no_fork;
    static inline private_descriptor* open_descriptors = nullptr;

    static void install() {
        [[maybe_unused]] static const bool installed = [] {
            if (pthread_atfork([] { no_fork.lock(); }, [] { no_fork.unlock(); }, in_child) != 0) throw std::bad_alloc();
            return true;
        }();
    }

    static void in_child() {
        ++process_mark::forks_so_far;
        // Closing a copy leaves the parent's locks alone: they belong to the open file description.
        for (; open_descriptors != nullptr; open_descriptors = open_descriptors->next_) {
            ::close(open_descriptors->number_);
            open_descriptors->number_ = -1;
        }
        no_fork.unlock();
    }
};

std::unique_lock<std::mutex> forbid_forks() {
    fork_handlers::install();
    return std::unique_lock(fork_handlers::no_fork);
}

process_mark::process_mark() : forks_(forks_so_far) { fork_handlers::install(); }

int private_descriptor::open(int folder, const char* path, int flags, mode_t permissions) {
    close();
    const auto lock = forbid_forks();
    const int opened = uninterrupted(::openat, folder, path, flags | O_CLOEXEC | O_NOCTTY, permissions);
    if (opened < 0) return errno;
    number_ = opened;
    // A program started with a standard stream closed would otherwise print into the file.
    if (opened <= STDERR_FILENO) {
        number_ = ::fcntl(opened, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
        const int failure = errno;
        ::close(opened);
        if (number_ < 0) return failure;
    }
    previous_ = nullptr;
    next_ = fork_handlers::open_descriptors;
    if (next_ != nullptr) next_->previous_ = this;
    fork_handlers::open_descriptors = this;
    return 0;
}

void private_descriptor::close() noexcept {
    if (number_ < 0) return;
    const auto lock = forbid_forks();
    (previous_ != nullptr ? previous_->next_ : fork_handlers::open_descriptors) = next_;
    if (next_ != nullptr) next_->previous_ = previous_;
    ::close(number_);
    number_ = -1;
}

void* private_descriptor::map(std::uint64_t offset, std::size_t bytes) const noexcept {
    const auto lock = forbid_forks();
    void* mapped = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, number_, static_cast<off_t>(offset));
    if (mapped == MAP_FAILED) return nullptr;
    // A child's copy of the mapping would keep the open file description, and so the lock, alive.
    if (hide_from_forks(mapped, bytes)) return mapped;
    ::munmap(mapped, bytes);
    return nullptr;
}

}  // namespace tenure::detail
