#pragma once

#include <utility>

/// Failing memory allocations, in a program that has memory.cpp among its sources.
namespace simulator::memory {

struct fault {
    long after = -1;  ///< How many allocations succeed first. Negative for all.
    bool for_good = false;
    unsigned failures = 0;
};

inline thread_local fault failing;
/// Only the library's allocations are to fail, so the fault counts only while this is set.
inline thread_local bool exposed = false;

/// Sets `exposed` for a scope.
class exposure {
public:
    explicit exposure(bool value) noexcept : before_(std::exchange(exposed, value)) {}
    exposure(const exposure&) = delete;
    exposure& operator=(const exposure&) = delete;
    ~exposure() { exposed = before_; }

private:
    bool before_;
};

}  // namespace simulator::memory
