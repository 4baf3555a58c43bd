#pragma once

#include <cstdint>

#include "core/fair_mutex.hpp"

namespace tenure::detail {

/// Lets any number of readers in, unless one thread has closed it. Only one thread at a time may close it.
///
/// Closing keeps new readers out at once, so they cannot starve it. A reader that has been kept out for a `time_slice`
/// is let in at the next opening, and the gate then stays open for a slice, or until no more readers come. So two busy
/// sides take turns, and not at every call, which would cost a change of threads each time.
class gate {
public:
    void enter() noexcept {
        if ((state_.fetch_add(reader + arrival, std::memory_order_acquire) & closed) != 0) enter_later();
    }
    void leave() noexcept {
        if ((state_.fetch_sub(reader, std::memory_order_release) & (closed | readers)) == (closed | reader)) wake_closer();
    }

    /// Returns once no reader is inside.
    void close() noexcept {
        if (is_readers_turn_) sit_out();
        if ((state_.fetch_or(closed, std::memory_order_acquire) & readers) != 0) await_readers();
    }
    void open() noexcept {
        std::uint64_t seen = state_.load(std::memory_order_relaxed);
        while ((seen & wake) == 0) {
            if (state_.compare_exchange_weak(seen, seen & ~closed, std::memory_order_release)) return;
        }
        open_to_sleepers();
    }

private:
    static constexpr std::uint64_t reader = 1, readers = (reader << 30) - 1;  ///< Count those inside.
    static constexpr std::uint64_t closed = reader << 30;
    static constexpr std::uint64_t wake = reader << 31;     ///< A reader sleeps until the next opening.
    static constexpr std::uint64_t arrival = reader << 32;  ///< Counts all that come, and wraps.

    void enter_later() noexcept;
    /// Enters if it is open. Otherwise sets these bits.
    bool enter_or_set(std::uint64_t bits) noexcept;
    void wake_closer() noexcept;
    void await_readers() noexcept;
    void open_to_sleepers() noexcept;
    void sit_out() noexcept;

    std::atomic<std::uint64_t> state_ = 0;
    std::mutex sleeping_;
    std::condition_variable opened_, emptied_;
    std::uint64_t openings_ = 0;  ///< That woke somebody.
    std::uint64_t overdue_ = 0;   ///< Readers whom the next opening lets in.

    // Of whoever closes it.
    bool is_readers_turn_ = false;
    std::chrono::steady_clock::time_point readers_turn_end_;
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
