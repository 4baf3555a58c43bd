#pragma once

#include <condition_variable>
#include <list>
#include <mutex>
#include <thread>

namespace tenure::python {

/// Keeps Python's threads apart on one file. It nests. The interpreter's lock guards its state, so taking it costs
/// nothing until another thread has it.
class thread_lock {
public:
    thread_lock() noexcept;

    [[nodiscard]] bool is_mine() const noexcept { return owner_ == std::this_thread::get_id(); }
    [[nodiscard]] bool is_free() const noexcept { return depth_ == 0; }
    [[nodiscard]] unsigned depth() const noexcept { return depth_; }

    /// Other threads run while it waits, and a signal's handler may end that with an exception. False, without the
    /// lock, if its owner waits for one that this thread has.
    [[nodiscard]] bool lock() {
        const std::thread::id self = std::this_thread::get_id();
        if (depth_ != 0 && owner_ != self) return wait_in_line();
        owner_ = self;
        ++depth_;
        return true;
    }
    /// For its owner.
    void lock_again() noexcept { ++depth_; }
    void unlock() noexcept {
        if (--depth_ != 0) return;
        owner_ = {};
        if (!line_.empty()) wake_first();
    }

private:
    struct waiter {
        std::thread::id thread = std::this_thread::get_id();
        bool was_overtaken = false;  ///< Then the lock is handed to it, and not just left free.
        bool is_woken = false;       ///< Under `mutex`.
        std::mutex mutex{};
        std::condition_variable signal{};
    };

    bool wait_in_line();
    [[nodiscard]] bool would_wait_for_itself() const noexcept;
    void wake_first() noexcept;

    std::thread::id owner_;
    unsigned depth_ = 0;
    std::list<waiter> line_;
    const long process_;
};

}  // namespace tenure::python
