// An engine's life: opening, upkeep and closing.
#include "engine/engine.hpp"

#include <tenure/core/error.hpp>

#include "core/formatted.hpp"
#include "io/environment.hpp"

namespace tenure::detail {

engine::engine(std::unique_ptr<journal>& log, const options& settings, std::shared_ptr<const schema>& types)
    : types_(std::move(types)),
      heap_(log ? log->name() : "(in memory)", settings.debug_heap),
      editor_(heap_, environment::of(settings).leaf_bytes),
      folder_(heap_.allocations(), environment::of(settings).idle_change_bytes),
      store_(heap_, std::move(log), settings) {}

// It delegates, so that the destructor runs if the rest throws.
engine::engine(std::unique_ptr<journal> log, const options& settings, std::shared_ptr<const schema> types,
               const std::function<first_commit(heap&)>& fill)
    : engine(log, settings, types) {
    anchor_ = acquire_anchor(*this);
    heap_.start_stamps_at(anchor_->first_stamp.load(std::memory_order_relaxed));
    first_commit first = fill(heap_);
    own_types_ = own_types(heap_.allocations().type_of(allocation_id::root));
    if (store_.following() != nullptr) start_following(first);
    first.unowned.reset();
    editor_.indexes().start();
    if (settings.read_only) return;
    if (!store_.takes_turns() || store_.log()->has_turn()) {
        if (first.needs_backup) store_.back_up_first();
        first.is_deferred ? store_.defer(std::move(first.obsolete))
                          : store_.start(std::move(first.rewritten), std::move(first.obsolete));
        leaks_ = first.leaks;
    }
    if (store_.takes_turns()) start_watching_turns(settings);
}

engine::~engine() {
    stop_watching_turns();
    release_memory();
}

void engine::stop_watching_turns() noexcept {
    if (process_.inherited()) return;
    locks_->has_turn = false;
    if (locks_->turn_watcher) locks_->turn_watcher->cancel();
}

engine::saving::saving(engine& file, const std::filesystem::path* destination) : file_(file) {
    file.require_idle("save");
    file.store_.begin_saving(destination);
}

bool engine::is_busy() const noexcept {
    return calls_.load(std::memory_order_relaxed) != 0 || hold::exists(*this, hold::of::beside);
}

bool engine::is_in_use() const noexcept {
    return is_busy() || hold::exists(*this) ||
           std::ranges::any_of(editor_.savepoints(), &editor::savepoint::runs_function);
}

void engine::close() {
    if (anchor_ == nullptr) return;
    if (observers_.running()) require_idle("close");
    if (is_busy()) return;
    const call closing(*this);
    stop_watching_turns();
    observers_.clear();
    allow_edits();
    if (in_transaction()) roll_back_to(0);
    history_.set_limits({.steps = 0});
    if (!store_.is_read_only() && !store_.takes_turns() && is_open()) {
        try {
            scope last(*this);
            last->free_detached(true);
            last.commit();
        } catch (const std::exception&) {
            // They are leaks then, which the next open frees.
        }
    }
    try {
        store_.close();
    } catch (...) {
        release_memory();
        throw;
    }
    release_memory();
}

void engine::release_memory() noexcept {
    if (anchor_ == nullptr) return;
    observers_.clear();
    if (in_transaction()) editor_.roll_back_to(0);
    editor_.stop_tracking();
    history_.clear();
    editor_.detached().clear();
    heap_.clear();
    release_anchor(std::exchange(anchor_, nullptr), heap_.latest_stamp(), name());
}

void engine::sync() {
    const hold syncing(*this, hold::of::beside);
    if (process_.inherited() && !store_.is_scratch()) refuse_closed();
    store_.sync();
}

void engine::compact() {
    const call compacting(*this);
    require_idle("compact");
    repack_tables();
    store_.compact();
}

void engine::change_key(const key& new_key) {
    const call changing(*this);
    require_idle("change the key");
    store_.change_key(new_key);
}

void engine::backup(const std::filesystem::path& target) {
    if (process_.inherited()) refuse_closed();
    if (const std::shared_ptr<journal> log = store_.log_to_back_up()) {
        // The path may lead to another file by now.
        if (store_.takes_turns() && !locks_->has_turn) static_cast<void>(hold(*this, hold::of::reading));
        const hold copying(*this, hold::of::beside);
        return log->backup(target);
    }
    const hold reading_memory(*this, hold::of::inspecting), copying(*this, hold::of::beside);
    require_open();
    if (store_.is_scratch()) require_idle("back up a scratch file");
    store_.backup(target);
}

void engine::require_idle(std::string_view action) const {
    require_open();
    if (observers_.running()) {
        throw error(errc::in_transaction, name(), formatted("cannot {} from within an on_change callback", action));
    }
    if (forbids_edits_) {
        throw error(errc::in_transaction, name(),
                    formatted("cannot {} from within a function given to modify; change its argument", action));
    }
    if (in_transaction()) {
        throw error(errc::in_transaction, name(), formatted("cannot {} while a transaction is open", action));
    }
}

void engine::refuse_closed() const {
    throw error(errc::closed, name(),
                anchor_ == nullptr ? "the file is closed" : "the file belongs to the parent of this forked process");
}

void engine::refuse_stale() const {
    require_open();
    throw error(errc::stale_guard, name(), "the guard's target was freed, shifted or replaced by another alternative");
}

}  // namespace tenure::detail
