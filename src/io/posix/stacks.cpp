#include <pthread.h>

#include <cstdint>
#include <memory>
#include <new>

#include "io/posix/dialect.hpp"
#include "io/process.hpp"
#include "io/stack_job.hpp"

#ifdef __GLIBC__
#include <ucontext.h>

extern "C" [[gnu::weak]] void __sanitizer_start_switch_fiber(void**, const void*, std::size_t);
extern "C" [[gnu::weak]] void __sanitizer_finish_switch_fiber(void*, const void**, std::size_t*);
#endif

namespace tenure::detail {

std::size_t free_stack_bytes() noexcept {
    thread_local const stack_range own = find_own_stack();
    const std::uintptr_t below =
        reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) - reinterpret_cast<std::uintptr_t>(own.lowest);
    return below < own.bytes ? below : 0;
}

#ifdef __GLIBC__

namespace {

thread_local stack_job* starting_job = nullptr;

// AddressSanitizer, if present, must be told of each switch.
void run_starting_job() noexcept {
    stack_job& job = *starting_job;
    const void* old_stack = nullptr;
    std::size_t old_bytes = 0;
    if (__sanitizer_finish_switch_fiber != nullptr) __sanitizer_finish_switch_fiber(nullptr, &old_stack, &old_bytes);
    job.run();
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
    job.finish();
}

#else

// Neither musl nor macOS supports `makecontext`, so a thread lends its stack while the caller waits.
void run_on_new_stack(std::size_t bytes, const std::function<void()>& work) {
    stack_job job{work};
    const auto run = [](void* given) -> void* {
        static_cast<stack_job*>(given)->run();
        return nullptr;
    };
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0) throw std::bad_alloc();
    pthread_t thread{};
    const bool has_started =
        pthread_attr_setstacksize(&attributes, bytes) == 0 && pthread_create(&thread, &attributes, run, &job) == 0;
    pthread_attr_destroy(&attributes);
    if (!has_started) throw std::bad_alloc();
    pthread_join(thread, nullptr);
    job.finish();
}

#endif

}  // namespace tenure::detail
