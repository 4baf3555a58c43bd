#pragma once

#include <array>
#include <condition_variable>
#include <cstdint>
#include <mutex>

namespace tenure::detail {

/// Lets threads that wait together share one run of some slow work, such as a sync. Each waits for a number, such as a
/// position, and the numbers only rise.
class shared_work {
public:
    /// Returns once a run has covered `wanted`. While none is under way, this thread calls `run(covered)`, where
    /// `covered` is what `newest()` said just before. What that throws goes to this thread alone, and the next waiter
    /// tries in its turn.
    template <class Newest, class Run>
    void await(std::uint64_t wanted, Newest newest, Run run) {
        std::unique_lock lock(mutex_);
        while (done_ < wanted && is_running_) ended_.at((runs_ + (wanted <= covering_ ? 0 : 1)) % 2).wait(lock);
        if (done_ >= wanted) return;
        is_running_ = true;
        const std::uint64_t covered = covering_ = newest();
        running own{*this};
        lock.unlock();
        run(covered);
        own.has_succeeded = true;
    }

private:
    struct running {
        shared_work& work;
        bool has_succeeded = false;

        ~running() {
            std::unique_lock lock(work.mutex_);
            if (has_succeeded) work.done_ = work.covering_;
            work.is_running_ = false;
            const std::size_t own = work.runs_++ % 2;
            lock.unlock();
            work.ended_.at(own).notify_all();
            work.ended_.at(1 - own).notify_one();
        }
    };

    std::mutex mutex_;
    /// For those whom the run covers, and for those who need the next, of whom only one is woken to start that.
    std::array<std::condition_variable, 2> ended_;
    std::uint64_t done_ = 0, covering_ = 0;
    std::size_t runs_ = 0;
    bool is_running_ = false;
};

}  // namespace tenure::detail
