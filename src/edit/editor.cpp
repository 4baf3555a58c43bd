// Each edit first does all that can fail: retaining the new values, releasing the old, stamping and logging. Only then
// does it move anything, and nothing between the move and the operation's record can throw. What `swap_elements` and
// `revive_detached` do after the move may throw, but by then the record is there for a rollback.
#include "edit/editor.hpp"

#include <tenure/core/error.hpp>
#include <tenure/core/map_index.hpp>

#include <unordered_set>
#include "edit/table_editor.hpp"
#include "edit/tracks.hpp"

namespace tenure::detail {
namespace {

std::uint32_t narrow(std::size_t number) noexcept { return static_cast<std::uint32_t>(number); }

void* first_of(incoming values) noexcept { return values.from != nullptr ? values.from->values() : values.plain; }

std::unique_ptr<operation::details> details_of(std::span<const run> runs) {
    if (runs.size() == 1) return nullptr;
    return std::make_unique<operation::details>(operation::details{.runs = {runs.begin(), runs.end()}});
}

}  // namespace

editor::editor(heap& values, std::uint32_t leaf_bytes) noexcept
    : table_(values.table_),
      stamps_(values.stamps_),
      ledger_(values.ledger_),
      file_name_(values.name_),
      leaf_bytes_(leaf_bytes) {}

editor::~editor() = default;

void editor::start_tracking(std::function<void(track&, bool)> announcer) {
    tracks_ = std::make_unique<tracks>(table_, ledger_, std::move(announcer));
}

void editor::stop_tracking() noexcept { tracks_.reset(); }

operation& editor::record(operation&& change) {
    operation& made = classify(operations_.emplace_back(std::move(change)));
    made.is_upkeep = is_upkeep_;
    if (tracks_) [[unlikely]] {
        // Another writer's log does not tell a new container from one that was emptied and filled again.
        const bool is_of_handle = made.what == operation::of::overwrite && made.type->target != nullptr;
        made.is_upkeep = made.is_upkeep || (is_of_handle && ledger_.is_mirroring());
        tracks_->follow(made, true);
    }
    return made;
}

template <class Edit>
void editor::all_or_nothing(Edit edit) {
    const mark before = position();
    try {
        edit();
    } catch (...) {
        roll_back(before);
        throw;
    }
}

void editor::log_values(const site& at, std::size_t removed, const value_span& inserted) {
    if (!logs_edits_of(at.id)) return;
    const std::size_t stride = inserted.type.stride;
    std::byte* slots = log_.add(edit_at(at, narrow(removed * stride), narrow(inserted.count * stride)));
    if (inserted.count != 0) encode_slots(inserted.type, inserted.first, inserted.count, slots);
}

void editor::refuse_cycle(cell& value, allocation_id host) {
    allocation_id top = allocation_id::none;
    each_child(value.span(), [&](block* child, const block_type&) {
        if (top == allocation_id::none) top = table_.top_of(host);
        if (child->id == top && !table_.is_shared(table_[top])) {
            throw error(errc::cycle, file_name_, "a detached value cannot be stored inside itself");
        }
    });
}

// A host that is not live belongs to a detached value or dead cycle that has been freed. Only an undo edits one.
void editor::take_in(operation& change, incoming values, bool host_is_live) {
    const value_span arriving{*change.type, first_of(values), change.count};
    change.in = cell_ref(values.from);
    change.in_was_live = values.from != nullptr && values.from->live;
    if (host_is_live && change.in_was_live) {
        refuse_cycle(*values.from, change.at.id);
    } else if (host_is_live) {
        ledger_.retain(arriving, destination_of(change.at));
    } else if (change.in_was_live) {
        ledger_.release(arriving);
    }
    if (!host_is_live) ledger_.suspect_cycles(arriving);
}

void editor::let_out(operation& change, const value_span& values, bool keep_live) {
    const bool host_is_live = table_[change.at.id].is_live();
    if (host_is_live && !keep_live) ledger_.release(values, change.at.id);
    change.out->live = host_is_live && keep_live;
    change.out->is_outside = is_outside(change.at);
}

// Values that an undo detaches from a dormant host are revived only once they have left it: they may own the host too.
void editor::revive_detached(cell& value) {
    if (value.live) return;
    ledger_.retain(value.span(), {.is_outside = value.is_outside, .mixes_sides = has_replaced_scope_});
    value.live = true;
}

void editor::overwrite_scalar(const site& at, const void* value, std::uint32_t size_bytes) {
    indexes_.before_edit(at, size_bytes);
    if (logs_edits_of(at.id)) encode_scalar(log_.add(edit_at(at, size_bytes, size_bytes)), value, size_bytes);
    operation& change = record(operation::of::scalar, at, size_bytes);
    std::byte* target = mover_.address_of(at);
    copy_scalar(&change.old_bits, target, size_bytes);
    copy_scalar(target, value, size_bytes);
}

void editor::overwrite(const site& at, const slot_type& type, incoming values, cell_ref out, bool keep_live) {
    operation change{.what = operation::of::overwrite, .at = at, .count = narrow(values.count), .type = &type};
    change.out = std::move(out);
    has_replaced_scope_ = has_replaced_scope_ || scope_.lies_within(at, change.size_bytes());
    take_in(change, values, table_[at.id].is_live());
    replace(std::move(change), values, keep_live);
}

void editor::overwrite(const site& at, const slot_type& type, incoming values, cell* kept) {
    all_or_nothing([&] {
        overwrite(at, type, values, kept != nullptr ? cell_ref(kept) : cell_ref(type, values.count), kept != nullptr);
    });
}

// Guards into an alternative go stale when it comes or goes. Either slot is null where only the other has this part.
void editor::mark_changed_tags(const site& at, const slot_type& type, const std::byte* before, const std::byte* after) {
    const auto descend = [&](const slot_type& part, std::uint32_t start, const std::byte* old, const std::byte* fresh) {
        if (part.tags == tags::none) return;
        mark_changed_tags({at.id, at.index, 0, at.slot_offset + start}, part, old != nullptr ? old + start : nullptr,
                          fresh != nullptr ? fresh + start : nullptr);
    };
    if (type.tags == tags::in_parts) {
        for (std::uint32_t start = 0; start < type.stride;) {
            for (const slot_type* part : type.parts) {
                descend(*part, start, before, after);
                start += part->stride;
            }
        }
        return;
    }
    const auto held_in = [&](const std::byte* slot) {
        if (slot == nullptr || (type.tags == tags::optional && *slot == std::byte{0})) return &byte_slot;
        return type.parts[type.tags == tags::optional ? 0 : static_cast<std::size_t>(*slot)];
    };
    if (before != nullptr && after != nullptr && *before == *after) {
        return descend(*held_in(before), tag_stride, before, after);
    }
    stamps_.mark_alternative(at.id, at.index, at.slot_offset + tag_stride);
    descend(*held_in(before), tag_stride, before, nullptr);
    descend(*held_in(after), tag_stride, nullptr, after);
}

// The new values are retained by now, so that a shared target which both own never dies in between.
void editor::replace(operation change, incoming values, bool keep_live) {
    const site& at = change.at;
    const slot_type& type = *change.type;
    void* old = mover_.address_of(at);
    indexes_.before_edit(at, std::size_t{change.count} * type.native.size_bytes);
    make_room(operations_);
    let_out(change, {type, old, change.count}, keep_live);
    if (is_map_entry(table_.type_of(at.id), type)) {
        stamps_.mark_element(at.id, at.index);
    } else if (type.tags != tags::none) {
        const std::size_t stamps_before = stamps_.position();
        slots_.resize(2 * std::size_t{change.size_bytes()});
        encode_slots(type, old, change.count, slots_.data());
        encode_slots(type, first_of(values), change.count, &slots_[change.size_bytes()]);
        for (std::uint32_t one = 0; one < change.count; ++one) {
            const std::byte* before = &slots_[one * type.stride];
            mark_changed_tags({at.id, at.index + one, 0, at.slot_offset}, type, before, before + change.size_bytes());
        }
        change.changes_tags = stamps_.position() != stamps_before;
    }
    log_values(at, change.count, {type, first_of(values), change.count});
    mover_.apply(change, values.plain);
    record(std::move(change));
    if (keep_live) revive_detached(*operations_.back().out);
}

void editor::give_block(const site& at, const slot_type& handle_type, std::size_t capacity) {
    const block_type& type = target_type(handle_type);
    require_storable_size(type, capacity, file_name_);
    operation change{.what = operation::of::overwrite, .at = at, .count = 1, .type = &handle_type};
    change.out = cell_ref(handle_type, 1);
    const upkeep same_container(*this);
    block* fresh = allocate_block(*type.memory, capacity);
    try {
        all_or_nothing([&] {
            ledger_.create(fresh, type, destination_of(at));
            replace(std::move(change), {.plain = &fresh}, false);
        });
    } catch (...) {
        destroy_block(fresh, *type.memory);
        throw;
    }
}

void editor::change_block(const site& at, const slot_type& handle_type, void* with) {
    const upkeep same_container(*this);
    overwrite(at, handle_type, {with});
}

void editor::mark_inserted(allocation_id id, std::uint32_t index) {
    const entry& host = table_[id];
    if (table_.type_of(host).role != block_role::sequence) return;
    if (index == host.elements->count) {
        // Each append has a savepoint of its own. Looking back to the one around it lets a run of them share one note.
        stamps_.note_appended(id, index, savepoints_[std::max<std::size_t>(savepoints_.size(), 2) - 2].start.stamps);
    } else {
        stamps_.mark_shifted(id, index);
    }
}

void editor::insert(block*& handle, std::uint32_t index, incoming values) {
    const site at{handle->id, index};
    const block_type& type = table_.type_of(at.id);
    const std::uint64_t needed = std::uint64_t{handle->count} + values.count;
    require_storable_size(type, needed, file_name_);
    indexes_.before_edit(at);
    make_room(operations_);
    operation change{.what = operation::of::insert, .at = at, .count = narrow(values.count), .type = type.element};
    all_or_nothing([&] {
        take_in(change, values, true);
        mark_inserted(at.id, index);
        log_values(at, 0, {*type.element, first_of(values), values.count});
        if (type.index != nullptr) reserve_entries(*type.index, handle, static_cast<std::size_t>(needed));
        open_gap(handle, *type.memory, index, values.count);
    });
    table_[at.id].elements = handle;
    mover_.fill_gap(change, values.plain);
    record(std::move(change));
}

void editor::insert(allocation_id id, std::span<const run> runs, incoming values) {
    mark_inserted(id, runs.front().first);
    put_in(id, runs, values);
}

bool editor::continue_append(block* elements, void* value) {
    const mark& floor = savepoints_.back().start;
    if (operations_.size() == floor.operations || elements->front + elements->count == elements->capacity) return false;
    operation& last = operations_.back();
    const site at{elements->id, elements->count};
    if (!last.is_plain_insert() || last.at.id != at.id || last.at.index + last.count != at.index) return false;
    const block_type& type = table_.type_of(at.id);
    if (type.index != nullptr) return false;
    require_storable_size(type, std::uint64_t{at.index} + 1, file_name_);
    indexes_.before_edit(at);
    const value_span added{*type.element, value, 1};
    const bool is_logged = logs_edits_of(at.id);
    if (is_logged || type.element->each_owned != nullptr || type.element->normalize != nullptr) {
        all_or_nothing([&] {
            ledger_.retain(added, destination_of(at));
            if (is_logged) log_values(at, 0, added);
        });
    }
    if (is_logged) log_.merge_append(floor.log);
    mover_.append(at.id, value);
    ++last.count;
    return true;
}

void editor::put_in(allocation_id id, std::span<const run> runs, incoming values) {
    const slot_type& type = *table_.type_of(id).element;
    indexes_.before_edit({id, runs.front().first});
    make_room(operations_);
    operation change{
        .what = operation::of::insert, .at = {id, runs.front().first}, .count = narrow(values.count), .type = &type};
    change.more = details_of(runs);
    take_in(change, values, table_[id].is_live());
    auto* next = static_cast<std::byte*>(first_of(values));
    for (const run part : runs) {
        log_values({id, part.first}, 0, {type, next, part.count});
        next += std::size_t{part.count} * type.native.size_bytes;
    }
    mover_.apply(change, values.plain);
    record(std::move(change));
}

void editor::take_out(allocation_id id, std::span<const run> runs, cell_ref out, bool keep_live) {
    const block_type& type = table_.type_of(id);
    indexes_.before_edit({id, runs.front().first});
    make_room(operations_);
    operation change{
        .what = operation::of::remove, .at = {id, runs.front().first}, .count = count_in(runs), .type = type.element};
    change.out = out ? std::move(out) : cell_ref(*type.element, change.count);
    change.more = details_of(runs);
    const bool empties = change.count == table_[id].elements->count;
    std::uint32_t gone = 0;
    for (const run part : runs) {
        let_out(change, {*type.element, mover_.address_of({id, part.first}), part.count}, keep_live);
        if (!empties) log_values({id, part.first - gone}, part.count, {*type.element, nullptr, 0});
        gone += part.count;
    }
    mover_.apply(change, nullptr);
    record(std::move(change));
    if (keep_live) revive_detached(*operations_.back().out);
}

void editor::remove(allocation_id id, std::span<const run> runs, cell_ref out, bool keep_live) {
    if (table_.type_of(id).role == block_role::sequence && count_in(runs) != table_[id].elements->count) {
        stamps_.mark_shifted(id, runs.front().first);
    }
    take_out(id, runs, std::move(out), keep_live);
}

void editor::remove(allocation_id id, std::span<const run> runs, cell* kept) {
    remove(id, runs, cell_ref(kept), kept != nullptr);
}

void editor::remove_dead(allocation_id map, std::span<const run> runs) {
    const upkeep same_entries(*this);
    remove(map, runs);
}

void editor::permute(allocation_id id, std::span<const index_pair> swaps) {
    std::vector<std::uint32_t> moved;
    for (const index_pair pair : swaps) moved.insert(moved.end(), {pair.first, pair.second});
    std::ranges::sort(moved);
    moved.erase(std::unique(moved.begin(), moved.end()), moved.end());
    for (const std::uint32_t index : moved) stamps_.mark_element(id, index);
    swap_elements(id, swaps, moved);
}

void editor::swap_elements(allocation_id id, std::span<const index_pair> swaps, std::span<const std::uint32_t> moved) {
    const slot_type& type = *table_.type_of(id).element;
    indexes_.before_edit({id});
    record({
        .what = operation::of::permute,
        .at = {id},
        .type = &type,
        .out = cell_ref(type, 1),
        .more = std::make_unique<operation::details>(operation::details{.swaps = {swaps.begin(), swaps.end()}}),
    });
    mover_.apply(operations_.back(), nullptr);
    for (std::size_t first = 0, end = 0; first < moved.size(); first = end) {
        for (end = first + 1; end < moved.size() && moved[end] == moved[end - 1] + 1;) ++end;
        const site at{id, moved[first]};
        log_values(at, end - first, {type, mover_.address_of(at), end - first});
    }
}

void editor::splice(block*& handle, std::uint32_t offset_bytes, std::uint32_t removed_bytes,
                    std::span<const std::byte> inserted) {
    const slot_type& type = *table_.type_of(table_[handle->id]).element;
    const std::uint32_t common = narrow(std::min<std::size_t>(removed_bytes, inserted.size()));
    auto* bytes = const_cast<std::byte*>(inserted.data());
    if (common != 0) overwrite({handle->id, offset_bytes}, type, {bytes, nullptr, common});
    if (inserted.size() > common) {
        insert(handle, offset_bytes + common, {bytes + common, nullptr, inserted.size() - common});
    } else if (removed_bytes > common) {
        const run rest{offset_bytes + common, removed_bytes - common};
        remove(handle->id, {&rest, 1});
    }
}

void editor::reserve_text(block*& text, std::uint32_t offset_bytes, std::size_t added_bytes) {
    entry& known = table_[text->id];
    __builtin_prefetch(&known, 1);
    __builtin_prefetch(bytes_of(text) + offset_bytes, 1);
    if (gap_fits(text, byte_layout, offset_bytes, added_bytes)) return;
    require_storable_size(table_.type_of(known), std::uint64_t{text->count} + added_bytes, file_name_);
    reserve_gap(text, byte_layout, offset_bytes, added_bytes);
    known.elements = text;
}

void editor::enlist(cell& value) {
    make_room(operations_);
    revive_detached(value);
    operations_.push_back({.what = operation::of::enlist, .out = cell_ref(&value)});
}

void editor::retire(cell& value, operation::of how) {
    make_room(operations_);
    ledger_.release(value.span());
    operations_.push_back({.what = how, .out = cell_ref(&value)});
    value.live = false;
}

void editor::free_detached(bool all) {
    const auto drop = [this](cell& value) { retire(value, operation::of::drop); };
    all ? custody_.each_live(drop) : custody_.free_dropped(drop);
}

void editor::collect() {
    if (!table_.any_type([](const block_type& type) { return type.role == block_role::shared; })) return;
    std::unordered_set<const block*> reached;
    const auto reach = [&](const block* child, const block_type& type) {
        return type.role != block_role::shared || reached.insert(child).second;
    };
    each_descendant(elements_of(table_[allocation_id::root].elements, table_.type_of(allocation_id::root)), reach);
    custody_.each_live([&](cell& value) { each_descendant(value.span(), reach); });
    std::vector<allocation_id> dead;
    table_.for_each([&](allocation_id id, const entry& known) {
        if (known.is_live() && table_.is_shared(known) && !reached.contains(known.elements)) dead.push_back(id);
    });
    for (const allocation_id id : dead) ledger_.end_dead(id);
}

void editor::invert(std::span<const operation> done, std::span<const allocation_id> born) {
    for (auto one = done.rbegin(); one != done.rend(); ++one) invert(*one);
    for (const operation& one : operations_) {
        if (one.out) custody_.reconsider(*one.out);
    }
    free_detached(false);
    for (const allocation_id id : born) ledger_.end_dead(id);
}

void editor::invert(const operation& done) {
    const auto source_cell = [&] { return done.in ? cell_ref(done.in.get()) : cell_ref(*done.type, done.count); };
    const upkeep as_it_was(*this, done.is_upkeep);
    run single{};
    switch (done.what) {
        case operation::of::scalar: return overwrite_scalar(done.at, &done.old_bits, done.count);
        case operation::of::overwrite:
            return overwrite(done.at, *done.type, {nullptr, done.out.get(), done.count}, source_cell(),
                             done.in_was_live);
        case operation::of::insert: return remove(done.at.id, done.runs(single), source_cell(), done.in_was_live);
        case operation::of::remove:
            // A block's capacity never shrinks, so what it once held fits again.
            return insert(done.at.id, done.runs(single), {nullptr, done.out.get(), done.count});
        case operation::of::permute:
            return permute(done.at.id, std::vector(done.more->swaps.rbegin(), done.more->swaps.rend()));
        case operation::of::enlist: return done.out->live ? retire(*done.out, operation::of::retire) : void();
        case operation::of::retire: return enlist(*done.out);
        case operation::of::entries: return restore_entries(done.at.id, entries_before(done));
        // The operation that needs a dropped value again brings it back to life.
        case operation::of::drop: return;
    }
}

}  // namespace tenure::detail
