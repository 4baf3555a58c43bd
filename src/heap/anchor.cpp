#include "heap/anchor.hpp"

#include <pthread.h>

#include <mutex>
#include <new>
#include <tenure/core/error.hpp>
#include <utility>

namespace tenure::detail {
namespace {

std::mutex pool_mutex;
anchor* free_anchors = nullptr;

void lock_pool() { pool_mutex.lock(); }
void unlock_pool() { pool_mutex.unlock(); }

// A child must not inherit the lock from a thread that it does not have.
bool hold_pool_across_forks() {
    if (pthread_atfork(lock_pool, unlock_pool, unlock_pool) != 0) throw std::bad_alloc();
    return true;
}

}  // namespace

anchor* acquire_anchor(heap& owner) {
    [[maybe_unused]] static const bool registered = hold_pool_across_forks();
    const std::lock_guard lock(pool_mutex);
    anchor* file = free_anchors == nullptr ? new anchor : std::exchange(free_anchors, free_anchors->next_free);
    file->owner = &owner;
    return file;
}

void release_anchor(anchor* file, std::uint64_t last_stamp, std::string_view name) noexcept {
    const std::lock_guard lock(pool_mutex);
    file->closed_first_stamp = file->first_stamp.exchange(last_stamp + 1, std::memory_order_relaxed);
    try {
        file->closed_name = name;
    } catch (const std::bad_alloc&) {
        file->closed_name.clear();
    }
    file->owner = nullptr;
    file->next_free = std::exchange(free_anchors, file);
}

void throw_closed(anchor* file, std::uint64_t stamp) {
    const std::lock_guard lock(pool_mutex);
    throw error(errc::closed, stamp >= file->closed_first_stamp ? file->closed_name : "", "the file is closed");
}

}  // namespace tenure::detail
