#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <vector>

#include "heap/operation.hpp"

namespace tenure::detail {

/// One finished commit, for as long as its observers run.
struct commit_record {
    std::uint64_t first_stamp;  ///< Allocations with a later one were born in it.
    std::size_t operations;
    std::function<const operation&(std::size_t)> operation_at;
};

/// Shared by a file and a subscription, so that either may end first, also from within the callback.
struct observer {
    std::function<void(const commit_record&)> callback;
    std::exception_ptr failure{};
    bool active = true;
};

class observers {
public:
    void add(std::shared_ptr<observer> added) {
        if (!running_) prune();
        list_.push_back(std::move(added));
    }
    [[nodiscard]] bool any() const noexcept { return !list_.empty(); }
    [[nodiscard]] bool running() const noexcept { return running_; }

    /// In the order of subscribing. One that a callback adds hears of the next commit.
    void notify(const commit_record& commit) noexcept {
        running_ = true;
        for (std::size_t at = 0, count = list_.size(); at < count; ++at) {
            observer& one = *list_[at];
            try {
                if (one.active) one.callback(commit);
            } catch (...) {
                if (!one.failure) one.failure = std::current_exception();
            }
        }
        prune();
        running_ = false;
    }
    void clear() noexcept {
        for (const auto& one : std::exchange(list_, {})) one->active = false;
    }

private:
    void prune() noexcept {
        std::erase_if(list_, [](const auto& one) { return !one->active; });
    }

    std::vector<std::shared_ptr<observer>> list_;
    bool running_ = false;
};

}  // namespace tenure::detail
