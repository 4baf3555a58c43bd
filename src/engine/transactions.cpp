// Savepoints, commits and rollbacks, and undo and redo, which are commits too.
#include <tenure/core/error.hpp>

#include "edit/change_index.hpp"
#include "edit/tracks.hpp"
#include "engine/engine.hpp"

namespace tenure::detail {

void engine::require_editable() const {
    if (in_transaction() && !forbids_edits_) return;
    if (!is_open() || observers_.running() || forbids_edits_) require_idle("edit");
    if (store_.takes_turns() && !is_in_turn_) {
        throw error(errc::read_only, name(), "the file takes turns with other writers, so only write may edit it");
    }
    store_.require_writable();
}

void engine::forbid_edits() {
    require_editable();
    forbids_edits_ = true;
}

std::size_t engine::open_savepoint(bool runs_function, const step& described) {
    require_editable();
    if (history_.is_on() && !in_transaction()) history_.describe_next(described);
    editor_.open_savepoint(runs_function);
    return editor_.savepoints().size() - 1;
}

savepoint_id engine::begin(bool runs_function, const step& described) {
    const call beginning(*this);
    require_open();
    open_savepoint(runs_function, described);
    return {anchor_, editor_.savepoints().back().stamp};
}

void engine::commit(std::uint64_t savepoint) {
    const call committing(*this);
    require_open();
    const auto open = editor_.savepoints();
    if (!open.empty() && open.back().stamp == savepoint) return commit_savepoint();
    if (std::ranges::binary_search(open, savepoint, {}, &editor::savepoint::stamp)) {
        throw error(errc::in_transaction, name(), "cannot commit a transaction while one that began later is open");
    }
    throw error(errc::stale_guard, name(), "the transaction has already ended");
}

void engine::roll_back(std::uint64_t savepoint) noexcept {
    if (is_busy()) return;
    const call rolling_back(*this);
    const auto open = editor_.savepoints();
    const auto found = std::ranges::lower_bound(open, savepoint, {}, &editor::savepoint::stamp);
    if (found != open.end() && found->stamp == savepoint) roll_back_to(static_cast<std::size_t>(found - open.begin()));
}

void engine::roll_back_to(std::size_t depth) noexcept {
    editor_.roll_back_to(depth);
    free_dropped();
}

void engine::commit_transaction(std::optional<history::direction> taken) {
    const std::uint64_t first_stamp = editor_.savepoints().front().stamp;
    change_set changes;
    std::optional<boundary::sides> new_sides;
    try {
        // Another writer would take its allocations for leaks.
        if (store_.takes_turns()) {
            editor_.detached().end_held();
            editor_.free_detached(true);
        }
        changes = editor_.prepare();
        if (editor_.has_replaced_scope()) new_sides = editor_.sides_for(editor_.scope());
        store_.commit(changes);
    } catch (...) {
        roll_back_to(0);
        throw;
    }

    // The commit stands, and nothing from here on can fail.
    std::vector<operation>& done = editor_.end_transaction();
    const bool is_step = std::ranges::any_of(done, &operation::is_edit_in_scope);
    if (new_sides) history_.forget_steps();
    if (history_.is_on() && !new_sides) {
        history_.announce(is_step, taken);
    } else if (is_step || new_sides) {
        history_.revise();
    }
    if (new_sides) editor_.set_scope(editor_.scope(), *new_sides);
    if (tracked() != nullptr) tracked()->announce();
    notify(first_stamp, done);
    editor_.finish(history_.is_on() && history_.keep(done, changes));
    // A callback may have dropped a detached value.
    free_dropped();
    if (owed_folds_ != 0) fold_owed();
}

void engine::notify(std::uint64_t first_stamp, std::span<const operation> done) noexcept {
    if (!observers_.any() || std::ranges::none_of(done, &operation::is_visible)) return;
    change_index index(anchor_, heap_.allocations(), *types_, first_stamp, done);
    observers_.notify(index);
}

journal* engine::direct_way(allocation_id id) noexcept {
    const bool is_watched = in_transaction() || history_.is_on() || observers_.any() || forbids_edits_ ||
                            editor_.detached().has_dropped() || editor_.indexes().watches(id);
    return is_watched ? nullptr : store_.direct_way(id);
}

void engine::overwrite_scalar(const place& where, const void* value, std::uint32_t size_bytes) {
    const call editing(*this);
    std::byte* target = resolve(where);
    // A file whose ids can change under a guard never goes this way.
    if (journal* log = following_ ? nullptr : direct_way(where.id)) {
        editor_.overwrite_scalar_alone(site_of(where), target, value, size_bytes,
                                       [log](const change_set& changes) { log->commit_ahead(changes); });
        history_.revise();
        return log->clean();
    }
    scope change(*this);
    change->overwrite_scalar(site_at(where), value, size_bytes);
    change.commit();
}

void engine::splice_text(block*& handle, std::uint32_t offset_bytes, std::uint32_t removed_bytes,
                         std::span<const std::byte> inserted) {
    const call editing(*this);
    if (journal* log = removed_bytes != 0 || !inserted.empty() ? direct_way(handle->id) : nullptr) {
        log->prefetch(handle->id);
        editor_.splice_alone(handle, offset_bytes, removed_bytes, inserted,
                             [log](const change_set& changes) { log->commit_ahead(changes); });
        history_.revise();
        return log->clean();
    }
    scope change(*this);
    change->splice(handle, offset_bytes, removed_bytes, inserted);
    change.commit();
}

bool engine::replace_inline(const place& where, const slot_type& type, std::byte* old, const void* value) {
    journal* log = following_ ? nullptr : direct_way(where.id);
    if (log == nullptr) return false;
    const call editing(*this);
    editor_.replace_inline_alone(site_of(where), type, old, value,
                                 [log](const change_set& changes) { log->commit_ahead(changes); });
    history_.revise();
    log->clean();
    return true;
}

bool engine::replace_text(block*& handle, block*& text) {
    // The quarantine takes only blocks that the table still has.
    journal* log = heap_.sink() == nullptr ? direct_way(handle->id) : nullptr;
    if (log == nullptr) return false;
    const call editing(*this);
    log->prefetch(handle->id);
    editor_.replace_text_alone(handle, text, [log](const change_set& changes) { log->commit_ahead(changes); });
    history_.revise();
    log->clean();
    return true;
}

void engine::free_dropped() noexcept {
    if (!editor_.detached().has_dropped() || freeing_dropped_ || observers_.running() || forbids_edits_) return;
    freeing_dropped_ = true;
    try {
        scope freeing(*this);
        freeing->free_detached(false);
        freeing.commit();
    } catch (const std::exception&) {
        // They wait for the next commit. If none comes they are leaks, which the next open frees.
    }
    freeing_dropped_ = false;
}

bool engine::is_read_here() const noexcept { return hold::exists(*this, hold::of::reading); }

void engine::drop(cell& value) noexcept {
    // A `write` may have returned it, to a thread that now holds no lock.
    const hold alone(*this, hold::of::dropping);
    const bool is_nested = is_busy() || is_read_here();
    const call dropping(*this);
    editor_.detached().let_go(value);
    if (!is_nested) free_dropped();
}

bool engine::give_up(cell& value) noexcept {
    const hold alone(*this, hold::of::dropping);
    if (in_transaction() || history_.is_on() || is_busy() || is_read_here()) return false;
    try {
        scope freeing(*this);
        freeing->retire(value, operation::of::drop);
        freeing.commit();
        return true;
    } catch (const std::exception&) {
        return false;
    }
}

void engine::keep_history(const history_limits& limits, boundary within) {
    const call changing(*this);
    require_idle("change the history");
    if (limits.steps == 0) within = {};
    if (within != editor_.scope()) {
        const boundary::sides found = editor_.sides_for(within);
        history_.clear();
        editor_.set_scope(within, found);
    }
    history_.set_limits(limits);
}

void engine::clear_history() {
    const call clearing(*this);
    require_idle("clear the history");
    history_.clear();
}

const history& engine::steps() const {
    require_open();
    return history_;
}

tracks& engine::start_tracking(void (*tell)(track&, bool, bool)) {
    if (tracked() != nullptr) return *tracked();
    editor_.start_tracking([this, tell](track& known, bool is_leaving) {
        const bool forbade_edits = std::exchange(forbids_edits_, true);
        tell(known, is_leaving, editor_.is_mirroring());
        forbids_edits_ = forbade_edits;
    });
    return *tracked();
}

void engine::begin_step(history::direction way) {
    open_savepoint(false);
    try {
        history_.take_step(way);
        if (tracked() == nullptr) return;
        tracks::leavers ahead = tracked()->find_leavers();
        if (ahead.values.empty()) return;
        // A value that was built in place has been taken apart by now. Its trackers are to see it whole.
        editor_.roll_back_to(0);
        tracked()->dismiss(std::move(ahead));
        open_savepoint(false);
        history_.take_step(way);
    } catch (...) {
        if (in_transaction()) roll_back_to(0);
        throw;
    }
}

bool engine::take_step(history::direction way) {
    const call stepping(*this);
    require_idle(way == history::direction::undo ? "undo" : "redo");
    if (!history_.has_step(way)) return false;
    begin_step(way);
    if (folder_.is_due()) owe_folds(1);
    commit_transaction(way);
    return true;
}

}  // namespace tenure::detail
