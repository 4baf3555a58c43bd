#include "io/process.hpp"

#include <malloc.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <ucontext.h>
#include <unistd.h>

#include <csignal>
#include <cstdint>
#include <exception>
#include <memory>

extern "C" [[gnu::weak]] void __asan_poison_memory_region(const volatile void*, std::size_t);
extern "C" [[gnu::weak]] void __asan_unpoison_memory_region(const volatile void*, std::size_t);
extern "C" [[gnu::weak]] void __sanitizer_start_switch_fiber(void**, const void*, std::size_t);
extern "C" [[gnu::weak]] void __sanitizer_finish_switch_fiber(void*, const void**, std::size_t*);

namespace tenure::detail {
namespace {

constexpr std::size_t huge_page_bytes = std::size_t{2} << 20;

struct stack_range {
    void* lowest = nullptr;
    std::size_t bytes = 0;
};

stack_range find_own_stack() noexcept {
    stack_range found;
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0) return found;
    pthread_attr_getstack(&attributes, &found.lowest, &found.bytes);
    pthread_attr_destroy(&attributes);
    return found;
}

struct stack_job {
    const std::function<void()>& work;
    std::exception_ptr failure{};
};
thread_local stack_job* starting_job = nullptr;

// No exception may unwind past the bottom of a stack. AddressSanitizer, if present, must be told of each switch.
void run_starting_job() noexcept {
    stack_job& job = *starting_job;
    const void* old_stack = nullptr;
    std::size_t old_bytes = 0;
    if (__sanitizer_finish_switch_fiber != nullptr) __sanitizer_finish_switch_fiber(nullptr, &old_stack, &old_bytes);
    try {
        job.work();
    } catch (...) {
        job.failure = std::current_exception();
    }
    if (__sanitizer_start_switch_fiber != nullptr) __sanitizer_start_switch_fiber(nullptr, old_stack, old_bytes);
}

}  // namespace

void run_on_new_stack(std::size_t bytes, const std::function<void()>& work) {
    const auto stack = std::make_unique_for_overwrite<std::byte[]>(bytes);
    stack_job job{work};
    ucontext_t caller{}, callee{};
    getcontext(&callee);
    callee.uc_stack.ss_sp = stack.get();
    callee.uc_stack.ss_size = bytes;
    callee.uc_link = &caller;
    makecontext(&callee, run_starting_job, 0);
    starting_job = &job;
    void* frames = nullptr;
    if (__sanitizer_start_switch_fiber != nullptr) __sanitizer_start_switch_fiber(&frames, stack.get(), bytes);
    swapcontext(&caller, &callee);
    if (__sanitizer_finish_switch_fiber != nullptr) __sanitizer_finish_switch_fiber(frames, nullptr, nullptr);
    starting_job = nullptr;
    if (job.failure) std::rethrow_exception(job.failure);
}

std::size_t free_stack_bytes() noexcept {
    thread_local const stack_range own = find_own_stack();
    const std::uintptr_t below =
        reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) - reinterpret_cast<std::uintptr_t>(own.lowest);
    return below < own.bytes ? below : 0;
}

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

void return_free_memory() noexcept { malloc_trim(0); }

// Advice on a part of a mapping would split it in two, and `realloc` could then no longer remap it.
void ask_for_huge_pages(void* memory, std::size_t bytes) noexcept {
    if (bytes < 2 * huge_page_bytes) return;
    const std::size_t lead = reinterpret_cast<std::uintptr_t>(memory) % static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    madvise(static_cast<std::byte*>(memory) - lead, lead + bytes, MADV_HUGEPAGE);
}

// Linux aligns a mapping whose length is a multiple of the huge page.
std::size_t bytes_for_huge_pages(std::size_t bytes) noexcept {
    constexpr std::size_t malloc_header_bytes = 64;
    if (bytes < 8 * huge_page_bytes) return bytes;
    return ((bytes + malloc_header_bytes - 1) | (huge_page_bytes - 1)) + 1 - malloc_header_bytes;
}

void set_poisoned(const void* memory, std::size_t bytes, bool poisoned) noexcept {
    const auto mark = poisoned ? __asan_poison_memory_region : __asan_unpoison_memory_region;
    if (mark != nullptr) mark(memory, bytes);
}

}  // namespace tenure::detail
