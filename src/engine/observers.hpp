#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <functional>
#include <list>
#include <memory>
#include <mutex>

#include "io/fork.hpp"

namespace tenure::detail {

class change_index;
class observers;

/// Held while callbacks run, so that once a subscription has ended on any thread, its callback is not running.
class observer_lock {
public:
    /// In a forked child it takes nothing: whoever held it is not there.
    [[nodiscard]] std::unique_lock<std::recursive_mutex> take() {
        return process_.inherited() ? std::unique_lock<std::recursive_mutex>() : std::unique_lock(mutex_);
    }

private:
    process_mark process_;
    std::recursive_mutex mutex_;
};

/// Shared by a file and a subscription, so that either may end first, also from within the callback.
struct observer {
    std::function<void(change_index&)> callback;
    std::exception_ptr failure{};
    std::shared_ptr<observer_lock> shared_lock{};
    observers* list = nullptr;  ///< Null once the file is closed.
    std::list<std::shared_ptr<observer>>::iterator position{};
    std::uint64_t first_commit = 0;  ///< That it is to hear of.
};

/// The callbacks of one file. Adding and removing one take constant time.
class observers {
public:
    void add(std::shared_ptr<observer> added) {
        const auto lock = lock_->take();
        observer& one = *list_.emplace_back(std::move(added));
        any_.store(true, std::memory_order_relaxed);
        one.shared_lock = lock_;
        one.list = this;
        one.position = std::prev(list_.end());
        one.first_commit = commits_ + 1;
    }
    /// Under the lock.
    void remove(observer& one) noexcept {
        if (running_ && next_ == one.position) ++next_;
        one.list = nullptr;
        list_.erase(one.position);
        any_.store(!list_.empty(), std::memory_order_relaxed);
    }
    [[nodiscard]] bool any() const noexcept { return any_.load(std::memory_order_relaxed); }
    [[nodiscard]] bool running() const noexcept { return running_; }

    /// In the order of subscribing. One that a callback adds hears of the next commit.
    void notify(change_index& commit) noexcept {
        const auto lock = lock_->take();
        running_ = true;
        ++commits_;
        for (next_ = list_.begin(); next_ != list_.end() && (*next_)->first_commit <= commits_;) {
            // This share keeps a callback that ends its own subscription until it returns.
            const std::shared_ptr<observer> one = *next_++;
            try {
                one->callback(commit);
            } catch (...) {
                if (!one->failure) one->failure = std::current_exception();
            }
        }
        running_ = false;
    }

    void clear() noexcept {
        const auto lock = lock_->take();
        while (any()) remove(*list_.front());
    }

private:
    std::shared_ptr<observer_lock> lock_ = std::make_shared<observer_lock>();
    std::atomic<bool> any_ = false;
    std::list<std::shared_ptr<observer>> list_;
    std::list<std::shared_ptr<observer>>::iterator next_;
    std::uint64_t commits_ = 0;
    bool running_ = false;
};

}  // namespace tenure::detail
