// How an editor's savepoints and transactions end.
#include "edit/editor.hpp"
#include "edit/repeats.hpp"
#include "edit/tracks.hpp"

namespace tenure::detail {

// A run of appends becomes one operation and one edit, unless a savepoint that is still open lies between them.
void editor::close_savepoint() noexcept {
    if (tracks_) tracks_->announce();
    savepoints_.pop_back();
    const mark& floor = savepoints_.back().start;
    if (operations_.size() >= floor.operations + 2) {
        const operation& last = operations_.back();
        operation& before = operations_[operations_.size() - 2];
        if (last.is_plain_insert() && before.is_plain_insert() && last.at.id == before.at.id &&
            last.at.index == before.at.index + before.count) {
            before.count += last.count;
            operations_.pop_back();
        }
    }
    log_.merge_append(floor.log);
    if (operations_.size() - floor.operations >= savepoints_.back().filter_at) drop_repeats(savepoints_.back());
}

// Most long transactions have no repeats, and a look at their last few operations spares them the search.
void editor::drop_repeats(savepoint& open) noexcept {
    constexpr std::ptrdiff_t sampled = 4;
    const auto first = operations_.begin() + static_cast<std::ptrdiff_t>(open.start.operations);
    const auto last_few = operations_.end() - sampled;
    const auto is_same_place = [](const operation& one, const operation& other) {
        return one.at.index == other.at.index && one.at.id == other.at.id &&
               one.at.slot_offset == other.at.slot_offset && one.overwrites();
    };
    try {
        if (std::find_first_of(first, last_few, last_few, operations_.end(), is_same_place) != last_few) {
            repeat_filter filter(table_, false);
            std::vector<bool> is_repeat;
            for (auto one = first; one != operations_.end(); ++one)
                is_repeat.push_back(filter.is_repeat(*one, {first, one}));
            auto end = first;
            for (auto one = first; one != operations_.end(); ++one) {
                if (!is_repeat[static_cast<std::size_t>(one - first)]) std::swap(*end++, *one);
            }
            operations_.erase(end, operations_.end());
            log_.drop_overwritten(open.start.log);
        }
    } catch (const std::bad_alloc&) {
        // The repeats do no harm.
    }
    open.filter_at = std::max(open.filter_at, 2 * (operations_.size() - open.start.operations));
}

// A rollback destroys what it takes out. So first the tracks go back alone, to find those that leave. They are told
// from where they are now, while their values are whole.
void editor::roll_tracks_back(std::span<operation> undone) noexcept {
    const auto go_back = [&] {
        for (auto one = undone.rbegin(); one != undone.rend(); ++one) {
            const bool brought_values = one->what == operation::of::overwrite || one->what == operation::of::insert;
            try {
                if (brought_values && !one->in && tracks_->group_of(one->at.id) != nullptr)
                    one->in = cell_ref(*one->type, one->count);
            } catch (const std::bad_alloc&) {
                // Their tracks are lost.
            }
            tracks_->follow(*one, false);
        }
    };
    go_back();
    try {
        tracks::leavers ahead = tracks_->find_leavers();
        if (ahead.values.empty()) return;
        for (const operation& one : undone) tracks_->follow(one, true);
        tracks_->dismiss(std::move(ahead));
        go_back();
    } catch (const std::bad_alloc&) {
        tracks_->lose_leavers();
    }
}

void editor::roll_back(const mark& to) noexcept {
    ledger_.restore_liveness(to.ledger);
    if (tracks_) roll_tracks_back(std::span(operations_).subspan(to.operations));
    indexes_.before_roll_back(to.indexes, ledger_.is_mirroring());
    stamps_.roll_back(to.stamps);
    for (std::size_t at = operations_.size(); at-- > to.operations;) mover_.reverse(operations_[at]);
    if (!ledger_.lent().empty()) ledger_.lent().recall();
    for (; operations_.size() > to.operations; operations_.pop_back()) {
        if (operations_.back().in) custody_.reconsider(*operations_.back().in);
        if (operations_.back().out) custody_.reconsider(*operations_.back().out);
    }
    ledger_.discard_created(to.ledger);
    log_.roll_back(to.log);
    has_replaced_scope_ = to.has_replaced_scope;
    if (tracks_) tracks_->announce();
}

void editor::roll_back_to(std::size_t depth) noexcept {
    ledger_.abandon();
    roll_back(savepoints_[depth].start);
    savepoints_.resize(depth);
    if (depth != 0) return;
    indexes_.finish(true);
    finish(false);
}

void editor::trim_maps() {
    for (const allocation_id id : untrimmed_) {
        // A rollback may have given the id to something else.
        const entry* map = table_.find_live(id);
        if (map == nullptr || table_.type_of(*map).index == nullptr) continue;
        const std::uint32_t tail = dead_tail(*table_.type_of(*map).index, map->elements);
        const run dead{tail, map->elements->count - tail};
        if (dead.count != 0 && tail != 0) remove(id, {&dead, 1});
    }
}

change_set editor::prepare() {
    free_detached(false);
    trim_maps();
    // An allocation that came and went never reaches the file, so no record may point at it, even for a moment.
    if (ledger_.prepare()) log_.restate(table_);
    indexes_.prepare(ledger_.created(), ledger_.freed());
    return {ledger_.created(), log_.edits(), log_.inserted(), ledger_.freed(), forsaken_bytes_};
}

void editor::finish(bool keeps_dormant) noexcept {
    if (!ledger_.lent().empty()) ledger_.lent().settle();
    indexes_.finish(false);
    reset(operations_);
    reset(untrimmed_);
    reset(slots_);
    log_.clear();
    stamps_.commit();
    ledger_.each_dormant([&](allocation_id id) {
        if (!keeps_dormant || table_[id].is_outside) ledger_.dispose(id);
    });
    ledger_.finish();
    forsaken_bytes_ = 0;
    has_replaced_scope_ = false;
}

void editor::set_scope(const boundary& scope, const boundary::sides& found) noexcept {
    scope_ = scope;
    table_.for_each([this](allocation_id id, const entry& known) { table_[id].is_outside = !known.is_live(); });
    custody_.each_live([](cell& value) { value.is_outside = false; });
    for (const allocation_id id : found.allocations) table_[id].is_outside = true;
    for (cell* value : found.detached) value->is_outside = true;
}

void editor::dispose(allocation_id id) noexcept {
    if (table_[id].state == life::dormant) ledger_.dispose(id);
}

}  // namespace tenure::detail
