#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <tenure/core/compiler.hpp>

namespace tenure::detail {

class background_threads;

/// Work that runs when it is scheduled, on threads that all files of the process share. One thread serves while nothing
/// is late. More are started while slow work would hold other work up, and none is left once the last job is destroyed.
class TENURE_API background_job {
public:
    using clock = std::chrono::steady_clock;

    /// `work` must not throw, and never runs twice at once. Throws `std::system_error` if there can be no thread.
    explicit background_job(std::function<void()> work);
    background_job(const background_job&) = delete;
    background_job& operator=(const background_job&) = delete;
    ~background_job() { cancel(); }

    /// Waits for a run that has begun, and allows no other. Not from within its own work.
    void cancel() noexcept;
    /// Has it begin within `delay`, and not much sooner, unless it is due before that already. Its work may call this.
    void schedule(clock::duration delay) noexcept;

private:
    friend class background_threads;
    using timetable = std::multimap<clock::time_point, background_job*>;

    std::function<void()> work_;
    std::shared_ptr<background_threads> threads_;

    // Under the threads' mutex.
    timetable::node_type entry_;  ///< Empty while it is in the timetable, so that scheduling needs no memory.
    timetable::iterator position_;
    clock::time_point earliest_, latest_ = clock::time_point::max();
    bool is_running_ = false, is_ending_ = false;
};

}  // namespace tenure::detail
