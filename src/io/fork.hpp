#pragma once

#include <mutex>

/// What keeps a forked child from holding on to its parent's files. Windows has no forks.
namespace tenure::detail {

/// Keeps the process from forking while it is held. It guards state that a child, too, must find whole and unlocked.
[[nodiscard]] std::unique_lock<std::mutex> forbid_forks();

/// Tells a process from its forks.
class process_mark {
public:
    process_mark();
    [[nodiscard]] bool inherited() const noexcept { return forks_ != forks_so_far; }

private:
    friend struct fork_handlers;
    static inline unsigned forks_so_far = 0;  // Changes only in a new child, which has one thread.
    unsigned forks_;
};

}  // namespace tenure::detail
