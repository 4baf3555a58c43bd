// How an engine gets the turn to write, and gives it up.
#include <system_error>
#include <tenure/core/error.hpp>

#include "engine/engine.hpp"
#include "io/environment.hpp"

namespace tenure::detail {
namespace {

/// How often the holder looks for a waiter. It is also the least that a busy writer gets.
constexpr std::chrono::milliseconds turn_poll_interval{8};
/// Under the lock nobody changes the log, so one reload settles everything.
constexpr int most_catch_ups = 3;

}  // namespace

void engine::start_watching_turns(const options& settings) {
    turn_settings_ = settings;
    try {
        if (!environment::of(settings).background_turn) locks_->turn_watcher.emplace([this] { offer_turn(); });
    } catch (const std::system_error& failure) {
        throw error(errc::io, name(), std::string("cannot start the thread that passes turns on: ") + failure.what());
    }
    if (store_.log()->has_turn()) note_turn();
}

void engine::note_turn() noexcept {
    locks_->is_turn_wanted = false;
    locks_->has_written = true;
    locks_->has_turn = true;
    if (locks_->turn_watcher) locks_->turn_watcher->schedule(turn_poll_interval);
}

void engine::offer_turn() noexcept {
    if (!locks_->has_turn) return;
    // If a `write` is running, the next one or the next look ends the turn.
    if (store_.log()->is_turn_wanted()) locks_->is_turn_wanted = true;
    if (const std::unique_lock between_writes(locks_->writers, std::try_to_lock); between_writes) {
        end_turn_if_replaced();
        end_turn_if_wanted();
        locks_->has_written = false;
    } else if (store_.following()->is_replaced()) {
        locks_->is_turn_wanted = true;
    }
    if (locks_->has_turn && locks_->turn_watcher) locks_->turn_watcher->schedule(turn_poll_interval);
}

void engine::end_turn_if_wanted() noexcept {
    if (!locks_->is_turn_wanted || !locks_->has_turn) return;
    // First, so that no `read` skips its refresh once another may have written.
    locks_->has_turn = false;
    store_.log()->end_turn();
}

// Commits since the last look may have gone to the old file after it lost its name, so then its failed sync counts.
void engine::end_turn_if_replaced() noexcept {
    if (!locks_->has_turn || !store_.following()->is_replaced()) return;
    locks_->has_turn = false;
    store_.log()->end_turn(locks_->has_written);
}

void engine::refresh_if_behind() {
    if (locks_->has_turn || !store_.following()->has_moved()) return;
    const std::lock_guard alone(*locks_);
    refresh();
}

void engine::lock_with_turn() {
    std::optional<std::chrono::steady_clock::time_point> deadline;
    for (;;) {
        std::unique_lock writing(locks_->writers);
        if (!locks_->has_written) end_turn_if_replaced();
        end_turn_if_wanted();
        if (locks_->has_turn) {
            locks_->has_written = true;
            locks_->readers.close();
            return void(writing.release());
        }
        writing.unlock();

        if (!deadline) deadline = lock_deadline(turn_settings_);
        const std::lock_guard asking(locks_->asking);
        if (locks_->has_turn) continue;
        // Whatever can be read before the turn does not shorten it.
        refresh_if_behind();
        const std::shared_ptr<disk_file> locked = store_.log()->await_lock(*deadline);
        std::unique_lock alone(*locks_);
        if (begin_turn(locked)) return void(alone.release());
    }
}

bool engine::begin_turn(const std::shared_ptr<disk_file>& locked) {
    journal& log = *store_.log();
    try {
        for (int attempt = 0; !log.has_turn(); ++attempt) {
            if (attempt == most_catch_ups) report_change(*locked);
            // Without this, we would write over what was committed while we waited.
            refresh();
            if (store_.following()->disk() != locked) {
                locked->unlock();
                return false;
            }
            static_cast<void>(log.begin_turn(locked));
        }
        const call resuming(*this);
        // Without this, cleaning would ask the heap for allocations that only the file has.
        const std::vector<allocation_id> leaks = following_->copy.take_unowned();
        store_.resume(leaks);
        leaks_ += leaks.size();
    } catch (...) {
        if (log.has_turn()) {
            log.end_turn();
            store_.following()->lose_track();
        }
        locked->unlock();
        throw;
    }
    note_turn();
    return true;
}

}  // namespace tenure::detail
