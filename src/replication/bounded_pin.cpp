#include "replication/bounded_pin.hpp"

#include <algorithm>

namespace tenure::replication {
namespace {

constexpr std::chrono::milliseconds watch_interval{50};

}  // namespace

void bounded_pin::hold(std::uint64_t most_file_bytes) {
    const std::lock_guard lock(mutex_);
    most_file_bytes_ = most_file_bytes;
    if (pin_) return;
    first_file_bytes_ = disk_.size();
    pin_.emplace(disk_, 0);
    watching_.schedule(watch_interval);
    drop_mark();
}

void bounded_pin::allow(std::uint64_t most_file_bytes) {
    const std::lock_guard lock(mutex_);
    most_file_bytes_ = most_file_bytes;
}

void bounded_pin::raise_to(std::uint64_t position) {
    const std::lock_guard lock(mutex_);
    if (pin_) pin_->raise_to(position);
}

void bounded_pin::trade_for_mark(std::uint64_t position) {
    const std::lock_guard lock(mutex_);
    if (!pin_) return;
    disk_.set_mark(position, true);
    mark_ = position;
    pin_.reset();
}

void bounded_pin::release() {
    const std::lock_guard lock(mutex_);
    pin_.reset();
    drop_mark();
}

void bounded_pin::drop_mark() {
    if (mark_) disk_.set_mark(*mark_, false);
    mark_.reset();
}

bool bounded_pin::take_overflow() {
    const std::lock_guard lock(mutex_);
    return std::exchange(has_overflowed_, false);
}

void bounded_pin::watch() noexcept {
    const std::lock_guard lock(mutex_);
    if (!pin_) return;
    try {
        if (disk_.size() <= std::max(first_file_bytes_, most_file_bytes_)) return watching_.schedule(watch_interval);
    } catch (const std::exception&) {
        // Whatever is read without the pin is verified anyway.
    }
    pin_.reset();
    has_overflowed_ = true;
}

}  // namespace tenure::replication
