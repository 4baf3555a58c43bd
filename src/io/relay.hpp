#pragma once

#include <condition_variable>
#include <cstddef>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>

namespace tenure::detail {

/// Shares one large job with a second thread. Both go round a ring of buffers, which the caller keeps: the caller has
/// one, and passes it on, and the thread does its part on each in turn.
class relay {
public:
    static constexpr std::size_t buffer_count = 4;

    /// Null if a thread cannot be had, or would not help. `work` gets a buffer's number. The caller begins with 0.
    static std::unique_ptr<relay> start(std::function<void(std::size_t)> work);
    /// Waits for the work that has begun, and skips the rest.
    ~relay();

    /// Returns the caller's next buffer, once the thread is done with that. These two throw what `work` has thrown.
    std::size_t pass();
    /// Waits until the thread has done all that was passed.
    void drain() { await(0); }

private:
    explicit relay(std::function<void(std::size_t)> work) : work_(std::move(work)) {}
    void await(std::size_t most_waiting);
    void serve() noexcept;

    std::function<void(std::size_t)> work_;
    std::mutex mutex_;
    std::condition_variable changed_;
    std::size_t passed_ = 0, done_ = 0;
    bool is_stopping_ = false;
    std::exception_ptr failure_;
    std::thread thread_;
};

}  // namespace tenure::detail
