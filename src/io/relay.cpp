#include "io/relay.hpp"

#include <system_error>

#include "io/process.hpp"

namespace tenure::detail {

std::unique_ptr<relay> relay::start(std::function<void(std::size_t)> work) {
    // A thread's stack, and the arena that malloc gives it, could take what the data needs.
    if (std::thread::hardware_concurrency() < 2 || is_address_space_limited()) return nullptr;
    std::unique_ptr<relay> started(new relay(std::move(work)));
    try {
        started->thread_ = start_quiet_thread([own = started.get()] { own->serve(); });
    } catch (const std::system_error&) {
        return nullptr;
    }
    return started;
}

relay::~relay() {
    {
        const std::lock_guard lock(mutex_);
        is_stopping_ = true;
    }
    changed_.notify_all();
    if (thread_.joinable()) thread_.join();
}

std::size_t relay::pass() {
    {
        const std::lock_guard lock(mutex_);
        ++passed_;
    }
    changed_.notify_all();
    await(buffer_count - 1);
    return passed_ % buffer_count;
}

void relay::await(std::size_t most_waiting) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return failure_ || passed_ - done_ <= most_waiting; });
    if (failure_) std::rethrow_exception(failure_);
}

void relay::serve() noexcept {
    for (std::unique_lock lock(mutex_); !failure_; changed_.notify_all()) {
        changed_.wait(lock, [this] { return is_stopping_ || done_ != passed_; });
        if (is_stopping_) return;
        lock.unlock();
        std::exception_ptr failure;
        try {
            work_(done_ % buffer_count);
        } catch (...) {
            failure = std::current_exception();
        }
        lock.lock();
        failure_ = failure;
        ++done_;
    }
}

}  // namespace tenure::detail
