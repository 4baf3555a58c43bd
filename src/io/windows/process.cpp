#include "io/process.hpp"

#include <new>

#include "io/fork.hpp"
#include "io/stack_job.hpp"
#include "io/windows/calls.hpp"

namespace tenure::detail {
namespace {

struct fiber_job {
    stack_job job;
    void* caller;
};

// A fiber that returned would end its thread.
void WINAPI run_fiber_job(void* given) noexcept {
    auto& started = *static_cast<fiber_job*>(given);
    started.job.run();
    SwitchToFiber(started.caller);
}

}  // namespace

std::unique_lock<std::mutex> forbid_forks() {
    // Never destroyed, since a global file may be opened while the program exits.
    static auto& shared_state = *new std::mutex;
    return std::unique_lock(shared_state);
}

process_mark::process_mark() : forks_(0) {}

std::size_t free_stack_bytes() noexcept {
    ULONG_PTR lowest = 0, highest = 0;
    GetCurrentThreadStackLimits(&lowest, &highest);
    const auto here = reinterpret_cast<ULONG_PTR>(&lowest);
    return here > lowest && here < highest ? here - lowest : 0;
}

void run_on_new_stack(std::size_t bytes, const std::function<void()>& work) {
    const bool was_fiber = IsThreadAFiber();
    fiber_job started{{work}, was_fiber ? GetCurrentFiber() : ConvertThreadToFiberEx(nullptr, FIBER_FLAG_FLOAT_SWITCH)};
    if (started.caller == nullptr) throw std::bad_alloc();
    void* const fiber = CreateFiberEx(0, bytes, FIBER_FLAG_FLOAT_SWITCH, run_fiber_job, &started);
    if (fiber != nullptr) {
        SwitchToFiber(fiber);
        DeleteFiber(fiber);
    }
    if (!was_fiber) ConvertFiberToThread();
    if (fiber == nullptr) throw std::bad_alloc();
    started.job.finish();
}

// Windows sends no signals to threads, has no limit on address space, returns free memory unasked, and gives large
// pages only to the privileged.
std::thread start_quiet_thread(std::function<void()> work) { return std::thread(std::move(work)); }
bool is_address_space_limited() noexcept { return false; }
void return_free_memory() noexcept {}
void ask_for_huge_pages(void* /*memory*/, std::size_t /*bytes*/) noexcept {}
std::size_t bytes_for_huge_pages(std::size_t bytes) noexcept { return bytes; }

}  // namespace tenure::detail
