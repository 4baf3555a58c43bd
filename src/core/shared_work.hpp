#pragma once

#include <condition_variable>
#include <cstdint>
#include <mutex>

namespace tenure::detail {

/// Lets threads that wait together share one run of some slow work, such as a sync.
class shared_work {
public:
    /// Returns once a run has reached `wanted`. While none is under way, this thread calls `run()`, which returns how far
    /// it reached. What that throws goes to this thread alone, and the next waiter tries in its turn.
    template <class Run>
    void await(std::uint64_t wanted, Run run) {
        std::unique_lock lock(mutex_);
        ended_.wait(lock, [&] { return reached_ >= wanted || !is_running_; });
        if (reached_ >= wanted) return;
        is_running_ = true;
        running own{*this, reached_};
        lock.unlock();
        own.reached = run();
    }

private:
    struct running {
        shared_work& work;
        std::uint64_t reached;

        ~running() {
            {
                const std::lock_guard lock(work.mutex_);
                work.reached_ = reached;
                work.is_running_ = false;
            }
            work.ended_.notify_all();
        }
    };

    std::mutex mutex_;
    std::condition_variable ended_;
    std::uint64_t reached_ = 0;
    bool is_running_ = false;
};

}  // namespace tenure::detail
