#include "core/fair_mutex.hpp"

namespace tenure::detail {

void fair_mutex::wait_in_line() noexcept {
    std::unique_lock lock(line_);
    waiter own;
    (first_ == nullptr ? first_ : last_->next) = &own;
    last_ = &own;
    own.signal.wait(lock, [&] { return first_ == &own; });

    const auto due = std::chrono::steady_clock::now() + time_slice;
    for (unsigned seen = state_.load(std::memory_order_relaxed);;) {
        if ((seen & held) == 0) {
            if (state_.compare_exchange_weak(seen, held, std::memory_order_acquire, std::memory_order_relaxed)) break;
            continue;
        }
        const bool is_due = std::chrono::steady_clock::now() >= due;
        if (!state_.compare_exchange_weak(seen, seen | wake | (is_due ? reserved : 0), std::memory_order_relaxed))
            continue;
        is_due ? own.signal.wait(lock) : void(own.signal.wait_until(lock, due));
        seen = state_.load(std::memory_order_relaxed);
    }
    first_ = own.next;
    if (first_ != nullptr) first_->signal.notify_one();
}

void fair_mutex::wake_first() noexcept {
    const std::lock_guard lock(line_);
    if (first_ != nullptr) first_->signal.notify_one();
}

}  // namespace tenure::detail
