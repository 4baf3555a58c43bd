#include <tenure/core/error.hpp>
#include <tenure/core/hold.hpp>

#include "engine/engine.hpp"

namespace tenure::detail {
namespace {

thread_local hold* innermost_hold = nullptr;

constexpr bool is_shared(hold::of purpose) noexcept {
    return purpose == hold::of::inspecting || purpose == hold::of::reading;
}

}  // namespace

// It is listed before it locks, so that a refresh on the way, and a signal handler that calls `exit`, know of it.
hold::hold(engine& file, of purpose) : file_(file), outer_(innermost_hold), purpose_(purpose) {
    const hold* around = outer_;
    while (around != nullptr && (&around->file_ != &file || around->purpose_ == of::beside)) around = around->outer_;
    if (around != nullptr && is_shared(around->purpose_) && purpose >= of::upkeep) {
        throw error(errc::in_transaction, file.name(),
                    "cannot write, refresh or close from within read; do it afterwards, or do both within write");
    }
    innermost_hold = this;
    // In a forked child there is one thread, and whoever had the lock is not there.
    if (around != nullptr || purpose == of::beside || file.process_.inherited()) return;
    try {
        acquire();
    } catch (...) {
        innermost_hold = outer_;
        throw;
    }
}

hold::~hold() {
    release();
    // The write locks of two files may end in either order.
    hold** link = &innermost_hold;
    while (*link != nullptr && *link != this) link = &(*link)->outer_;
    if (*link == this) *link = outer_;
}

void hold::acquire() {
    const bool takes_turns = file_.store_.takes_turns();
    if (is_shared(purpose_)) {
        if (takes_turns && purpose_ == of::reading) file_.refresh_if_behind();
        file_.locks_->readers.enter();
    } else if (takes_turns && purpose_ >= of::editing) {
        file_.lock_with_turn();
        file_.is_in_turn_ = true;
    } else {
        file_.locks_->lock();
    }
    has_lock_ = true;
    if (purpose_ == of::writing && !file_.store_.is_scratch()) file_.store_.log()->defer_syncs(true);
}

void hold::release() noexcept {
    if (!std::exchange(has_lock_, false) || file_.process_.inherited()) return;
    if (is_shared(purpose_)) return file_.locks_->readers.leave();
    if (!file_.store_.is_scratch()) file_.store_.log()->defer_syncs(false);
    file_.is_in_turn_ = false;
    file_.locks_->unlock();
}

void hold::finish() {
    if (!has_lock_ || file_.store_.is_scratch()) return;
    const sync_ticket ticket = file_.store_.log()->ticket();
    release();
    // Without this, `durability::power` would lose to a power cut a `write` that had returned.
    ticket.await();
}

bool hold::exists(const engine& file) noexcept {
    const hold* one = innermost_hold;
    while (one != nullptr && &one->file_ != &file) one = one->outer_;
    return one != nullptr;
}

bool hold::exists(const engine& file, of purpose) noexcept {
    const hold* one = innermost_hold;
    while (one != nullptr && (&one->file_ != &file || one->purpose_ != purpose)) one = one->outer_;
    return one != nullptr;
}

}  // namespace tenure::detail
