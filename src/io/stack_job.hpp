#pragma once

#include <exception>
#include <functional>

namespace tenure::detail {

/// Work for another stack, past whose bottom no exception may unwind.
struct stack_job {
    const std::function<void()>& work;
    std::exception_ptr failure{};

    void run() noexcept {
        try {
            work();
        } catch (...) {
            failure = std::current_exception();
        }
    }
    /// Back on the caller's stack.
    void finish() const {
        if (failure) std::rethrow_exception(failure);
    }
};

}  // namespace tenure::detail
