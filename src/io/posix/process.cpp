#include "io/process.hpp"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <cstdint>

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace tenure::detail {
namespace {

constexpr std::size_t huge_page_bytes = std::size_t{2} << 20;

}  // namespace

std::thread start_quiet_thread(std::function<void()> work) {
    struct blocked_signals {
        sigset_t all{}, before{};
        blocked_signals() {
            sigfillset(&all);
            pthread_sigmask(SIG_SETMASK, &all, &before);
        }
        ~blocked_signals() { pthread_sigmask(SIG_SETMASK, &before, nullptr); }
    } const inherited_by_the_thread;
    return std::thread(std::move(work));
}

bool is_address_space_limited() noexcept {
    rlimit all{}, data{};
    return getrlimit(RLIMIT_AS, &all) != 0 || getrlimit(RLIMIT_DATA, &data) != 0 || all.rlim_cur != RLIM_INFINITY ||
           data.rlim_cur != RLIM_INFINITY;
}

// The other allocators do it unasked.
void return_free_memory() noexcept {
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}

// Advice on a part of a mapping would split it in two, and `realloc` could then no longer remap it.
void ask_for_huge_pages([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t bytes) noexcept {
#ifdef MADV_HUGEPAGE
    if (bytes < 2 * huge_page_bytes) return;
    const std::size_t lead = reinterpret_cast<std::uintptr_t>(memory) % static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    madvise(static_cast<std::byte*>(memory) - lead, lead + bytes, MADV_HUGEPAGE);
#endif
}

// Linux aligns a mapping whose length is a multiple of the huge page.
std::size_t bytes_for_huge_pages(std::size_t bytes) noexcept {
    constexpr std::size_t malloc_header_bytes = 64;
    if (bytes < 8 * huge_page_bytes) return bytes;
    return ((bytes + malloc_header_bytes - 1) | (huge_page_bytes - 1)) + 1 - malloc_header_bytes;
}

}  // namespace tenure::detail
