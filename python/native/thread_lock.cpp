#include "thread_lock.hpp"

#include <tenure/core/error.hpp>
#include <unordered_map>

#include "object.hpp"

namespace tenure::python {
namespace {

/// The lock that each thread waits for. Daemon threads may outlast the static objects.
std::unordered_map<std::thread::id, const thread_lock*>& awaited() {
    static auto* const all = new std::unordered_map<std::thread::id, const thread_lock*>;
    return *all;
}

}  // namespace

thread_lock::thread_lock() noexcept : process_(getpid()) {}

void thread_lock::wake_first() noexcept {
    if (getpid() != process_) return;
    waiter& first = line_.front();
    if (first.was_overtaken) {
        owner_ = first.thread;
        depth_ = 1;
    }
    const std::lock_guard waking(first.mutex);
    first.is_woken = true;
    first.signal.notify_one();
}

bool thread_lock::would_wait_for_itself() const noexcept {
    std::thread::id holder = owner_;
    for (std::size_t left = awaited().size(); left != 0 && holder != std::this_thread::get_id(); --left) {
        const auto next = awaited().find(holder);
        if (next == awaited().end()) return false;
        holder = next->second->owner_;
    }
    return holder == std::this_thread::get_id();
}

bool thread_lock::wait_in_line() {
    constexpr std::chrono::milliseconds signal_interval{50};
    // In these two cases the owner is not there to let go.
    if (getpid() != process_) throw error(errc::closed, "", "the file belongs to the parent of this forked process");
    if (Py_IsInitialized() == 0)
        throw error(errc::closed, "", "a daemon thread was using the file when the program ended");
    if (would_wait_for_itself()) return false;

    const auto self = line_.emplace(line_.end());
    const auto leave_line = [&] {
        awaited().erase(self->thread);
        line_.erase(self);
    };
    try {
        while (!is_mine() && !is_free()) {
            awaited().insert_or_assign(self->thread, this);
            bool was_woken = false;
            {
                const without_gil waiting;
                std::unique_lock asleep(self->mutex);
                self->signal.wait_for(asleep, signal_interval, [&] { return self->is_woken; });
                was_woken = std::exchange(self->is_woken, false);
            }
            self->was_overtaken = self->was_overtaken || was_woken;
            if (!was_woken && !is_mine() && !is_free()) py(PyErr_CheckSignals);
        }
    } catch (...) {
        leave_line();
        if (is_mine()) unlock();
        if (is_free() && !line_.empty()) wake_first();
        throw;
    }
    leave_line();
    owner_ = std::this_thread::get_id();
    depth_ = 1;
    return true;
}

}  // namespace tenure::python
