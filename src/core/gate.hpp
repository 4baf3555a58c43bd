#pragma once

#include <cstdint>

#include "core/fair_mutex.hpp"

namespace tenure::detail {

/// Lets any number of readers in, unless one thread has closed it. Only one thread at a time may close it.
///
/// Closing keeps new readers out at once, so they cannot starve it. Those who are kept out sleep, and the first of them
/// watches the gate for all: they go in once it has stayed open for a moment, or else after one `time_slice`. In that
/// case it is not closed again for a slice, or until no more readers come. So two busy sides take turns, and not at
/// every call, which would cost a change of threads each time.
class gate {
public:
    void enter() noexcept {
        if ((state_.fetch_add(reader + arrival, std::memory_order_acquire) & closed) != 0) enter_later();
    }
    void leave() noexcept {
        const std::uint64_t before = state_.fetch_sub(reader, std::memory_order_release);
        if ((before & (draining | readers)) == (draining | reader)) wake_closer();
    }

    /// Returns once no reader is inside.
    void close() noexcept {
        if (is_readers_turn_.load(std::memory_order_relaxed)) sit_out();
        closings_.store(closings_.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
        if ((state_.fetch_or(closed, std::memory_order_acquire) & readers) != 0) await_readers();
    }
    void open() noexcept {
        std::uint64_t seen = state_.load(std::memory_order_relaxed);
        while ((seen & overdue) == 0) {
            if (state_.compare_exchange_weak(seen, seen & ~closed, std::memory_order_release)) return;
        }
        open_to_sleepers();
    }

private:
    static constexpr std::uint64_t reader = 1, readers = (reader << 29) - 1;  ///< Count those inside.
    static constexpr std::uint64_t closed = reader << 29;
    static constexpr std::uint64_t draining = reader << 30;  ///< Its closer sleeps until the readers have left.
    static constexpr std::uint64_t overdue = reader << 31;   ///< The next opening lets the sleepers in.
    static constexpr std::uint64_t arrival = reader << 32;   ///< Counts all that come, and wraps.

    void enter_later() noexcept;
    void watch(std::unique_lock<std::mutex>& lock) noexcept;
    /// Counts so many readers in if it is open. Otherwise sets these bits.
    bool enter_or_set(std::uint64_t count, std::uint64_t bits) noexcept;
    void wake_sleepers(bool gives_turn) noexcept;
    void wake_closer() noexcept;
    void await_readers() noexcept;
    void open_to_sleepers() noexcept;
    void sit_out() noexcept;

    std::atomic<std::uint64_t> state_ = 0;
    std::atomic<std::uint32_t> closings_ = 0;
    std::atomic<bool> is_readers_turn_ = false;
    std::atomic<std::chrono::steady_clock::time_point> readers_turn_end_{};

    std::mutex sleeping_;
    std::condition_variable admitted_, emptied_, drained_;
    std::uint64_t sleepers_ = 0, admissions_ = 0;
};

/// Inside a gate for a scope.
class [[nodiscard]] entered {
public:
    explicit entered(gate& way) noexcept : gate_(way) { way.enter(); }
    entered(const entered&) = delete;
    entered& operator=(const entered&) = delete;
    ~entered() { gate_.leave(); }

private:
    gate& gate_;
};

/// Keeps a gate closed for a scope.
class [[nodiscard]] shut {
public:
    explicit shut(gate& way) noexcept : gate_(way) { way.close(); }
    shut(const shut&) = delete;
    shut& operator=(const shut&) = delete;
    ~shut() { gate_.open(); }

private:
    gate& gate_;
};

}  // namespace tenure::detail
