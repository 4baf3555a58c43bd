#pragma once

#include <atomic>
#include <optional>

#include "core/gate.hpp"
#include "io/background.hpp"
#include "io/fork.hpp"

namespace tenure::detail {

/// What keeps the threads that use one file apart. A thread that has `writers` and has closed `readers` is *alone*.
struct file_locks {
    fair_mutex writers;
    gate readers;

    // Of a file that takes turns. A turn begins and ends under `writers`.
    std::mutex asking;  ///< Held by the one thread that waits for a turn, which holds nothing else meanwhile.
    std::atomic<bool> has_turn = false;
    std::atomic<bool> is_turn_wanted = false;
    bool has_written = false;  ///< Since the watcher last found the path unchanged. Under `writers`.
    std::optional<background_job> turn_watcher;

    void lock() noexcept {
        writers.lock();
        readers.close();
    }
    void unlock() noexcept {
        readers.open();
        writers.unlock();
    }
};

/// A `T` that a forked child does not destroy, since that could wait for threads which the child does not have.
template <class T>
class parents_own {
public:
    parents_own() : value_() {}
    parents_own(const parents_own&) = delete;
    parents_own& operator=(const parents_own&) = delete;
    ~parents_own() {
        if (!process_.inherited()) value_.~T();
    }

    T* operator->() noexcept { return &value_; }
    T& operator*() noexcept { return value_; }

private:
    process_mark process_;
    union {
        T value_;
    };
};

}  // namespace tenure::detail
