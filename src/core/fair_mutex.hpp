#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>

namespace tenure::detail {

/// How long a thread may keep overtaking those that wait. Changing threads costs some tens of microseconds.
inline constexpr std::chrono::microseconds time_slice{500};

/// A mutex that starves nobody. Those who wait form a line, and running threads may overtake the first in it, but only
/// for one `time_slice`.
class fair_mutex {
public:
    [[nodiscard]] bool try_lock() noexcept {
        unsigned seen = 0;
        return state_.compare_exchange_strong(seen, held, std::memory_order_acquire, std::memory_order_relaxed);
    }
    void lock() noexcept {
        if (!try_lock()) wait_in_line();
    }
    void unlock() noexcept {
        if ((state_.fetch_and(~(held | wake), std::memory_order_release) & wake) != 0) wake_first();
    }

private:
    static constexpr unsigned held = 1;
    static constexpr unsigned wake = 2;      ///< The first in line is asleep.
    static constexpr unsigned reserved = 4;  ///< For the first in line.

    struct waiter {
        std::condition_variable signal;
        waiter* next = nullptr;
    };

    void wait_in_line() noexcept;
    void wake_first() noexcept;

    std::atomic<unsigned> state_ = 0;
    std::mutex line_;
    waiter* first_ = nullptr;
    waiter* last_ = nullptr;
};

}  // namespace tenure::detail
