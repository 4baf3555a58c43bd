#include "core/gate.hpp"

#include <thread>

namespace tenure::detail {
namespace {

/// Most reads and writes end sooner than a thread could fall asleep.
constexpr int looks_before_sleeping = 1000;
/// The system adds about as much again to a sleep this short.
constexpr auto glance = time_slice / 8;
constexpr int glances_in_slice = 4;

}  // namespace

bool gate::enter_or_set(std::uint64_t count, std::uint64_t bits) noexcept {
    for (std::uint64_t seen = state_.load(std::memory_order_relaxed);;) {
        const bool is_open = (seen & closed) == 0;
        if (!is_open && bits == 0) return false;
        if (state_.compare_exchange_weak(seen, is_open ? seen + count * reader : seen | bits,
                                         std::memory_order_acquire)) {
            return is_open;
        }
    }
}

void gate::enter_later() noexcept {
    leave();
    const std::uint32_t closing = closings_.load(std::memory_order_relaxed);
    for (int look = 0; look < looks_before_sleeping && closings_.load(std::memory_order_relaxed) == closing; ++look) {
        if (enter_or_set(1, 0)) return;
    }
    std::unique_lock lock(sleeping_);
    const std::uint64_t before = admissions_;
    if (++sleepers_ == 1) watch(lock);
    admitted_.wait(lock, [&] { return admissions_ != before; });
}

// The closer does not wake us at each opening: on a busy machine that would cost it the processor.
void gate::watch(std::unique_lock<std::mutex>& lock) noexcept {
    for (int glances = 0; glances < glances_in_slice; ++glances) {
        // Its slice begins once it is in.
        drained_.wait(lock, [this] { return (state_.load(std::memory_order_relaxed) & draining) == 0; });
        const std::uint32_t before = closings_.load(std::memory_order_relaxed);
        lock.unlock();
        std::this_thread::sleep_for(glance);
        lock.lock();
        if (closings_.load(std::memory_order_relaxed) == before && enter_or_set(sleepers_, 0))
            return wake_sleepers(false);
    }
    if (enter_or_set(sleepers_, overdue)) wake_sleepers(true);
}

void gate::wake_sleepers(bool gives_turn) noexcept {
    if (gives_turn) {
        readers_turn_end_ = std::chrono::steady_clock::now() + time_slice;
        is_readers_turn_ = true;
    }
    sleepers_ = 0;
    ++admissions_;
    admitted_.notify_all();
}

void gate::open_to_sleepers() noexcept {
    const std::lock_guard lock(sleeping_);
    state_.fetch_add(sleepers_ * reader - closed - overdue, std::memory_order_release);
    wake_sleepers(true);
}

void gate::sit_out() noexcept {
    is_readers_turn_ = false;
    while (std::chrono::steady_clock::now() < readers_turn_end_.load()) {
        const std::uint64_t before = state_.load(std::memory_order_relaxed) / arrival;
        std::this_thread::sleep_for(glance);
        if (state_.load(std::memory_order_relaxed) / arrival == before) return;
    }
}

void gate::await_readers() noexcept {
    for (int look = 0; look < looks_before_sleeping; ++look) {
        if ((state_.load(std::memory_order_acquire) & readers) == 0) return;
    }
    std::unique_lock lock(sleeping_);
    state_.fetch_or(draining, std::memory_order_relaxed);
    emptied_.wait(lock, [this] { return (state_.load(std::memory_order_acquire) & readers) == 0; });
    state_.fetch_and(~draining, std::memory_order_relaxed);
    drained_.notify_one();
}

void gate::wake_closer() noexcept {
    const std::lock_guard lock(sleeping_);
    emptied_.notify_one();
}

}  // namespace tenure::detail
