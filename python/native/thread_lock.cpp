#include "thread_lock.hpp"

#include <tenure/core/error.hpp>

#include "object.hpp"

namespace tenure::python {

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

void thread_lock::wait_in_line() {
    constexpr std::chrono::milliseconds signal_interval{50};
    // The owner is not there to let go.
    if (getpid() != process_) throw error(errc::closed, "", "the file belongs to the parent of this forked process");
    const auto self = line_.emplace(line_.end());
    while (!is_mine() && !is_free()) {
        bool was_woken = false;
        {
            const without_gil waiting;
            std::unique_lock asleep(self->mutex);
            self->signal.wait_for(asleep, signal_interval, [&] { return self->is_woken; });
            was_woken = std::exchange(self->is_woken, false);
        }
        if (is_mine() || is_free()) break;
        self->was_overtaken = self->was_overtaken || was_woken;
        if (was_woken) continue;
        try {
            py(PyErr_CheckSignals);
        } catch (const python_error&) {
            line_.erase(self);
            if (is_mine()) unlock();
            if (is_free() && !line_.empty()) wake_first();
            throw;
        }
    }
    line_.erase(self);
    owner_ = std::this_thread::get_id();
    depth_ = 1;
}

}  // namespace tenure::python
