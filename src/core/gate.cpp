#include "core/gate.hpp"

#include <thread>
#include <utility>

namespace tenure::detail {
namespace {

/// Most reads and writes end sooner than a thread could fall asleep.
constexpr int looks_before_sleeping = 200;

}  // namespace

bool gate::enter_or_set(std::uint64_t bits) noexcept {
    for (std::uint64_t seen = state_.load(std::memory_order_relaxed);;) {
        const bool is_open = (seen & closed) == 0;
        if (state_.compare_exchange_weak(seen, is_open ? seen + reader : seen | bits, std::memory_order_acquire)) {
            return is_open;
        }
    }
}

void gate::enter_later() noexcept {
    leave();
    const auto due = std::chrono::steady_clock::now() + time_slice;
    std::unique_lock lock(sleeping_);
    if (enter_or_set(wake)) return;
    const bool was_opened = opened_.wait_until(lock, due, [this, before = openings_] { return openings_ != before; });
    if (enter_or_set(0)) return;
    if (was_opened) {
        // The writer is busy. Waking us at each of its openings would only slow it down.
        lock.unlock();
        std::this_thread::sleep_until(due);
        lock.lock();
    }
    if (enter_or_set(wake)) return;
    ++overdue_;
    opened_.wait(lock, [this, before = openings_] { return openings_ != before; });
}

void gate::open_to_sleepers() noexcept {
    {
        const std::lock_guard lock(sleeping_);
        is_readers_turn_ = overdue_ != 0;
        state_.fetch_add(std::exchange(overdue_, 0) * reader - closed - wake, std::memory_order_release);
        ++openings_;
    }
    if (is_readers_turn_) readers_turn_end_ = std::chrono::steady_clock::now() + time_slice;
    opened_.notify_all();
}

void gate::sit_out() noexcept {
    is_readers_turn_ = false;
    while (std::chrono::steady_clock::now() < readers_turn_end_) {
        const std::uint64_t before = state_.load(std::memory_order_relaxed) / arrival;
        std::this_thread::sleep_for(time_slice / 8);
        if (state_.load(std::memory_order_relaxed) / arrival == before) return;
    }
}

void gate::await_readers() noexcept {
    const auto is_empty = [this] { return (state_.load(std::memory_order_acquire) & readers) == 0; };
    for (int look = 0; look < looks_before_sleeping; ++look) {
        if (is_empty()) return;
    }
    std::unique_lock lock(sleeping_);
    emptied_.wait(lock, is_empty);
}

void gate::wake_closer() noexcept {
    const std::lock_guard lock(sleeping_);
    emptied_.notify_one();
}

}  // namespace tenure::detail
