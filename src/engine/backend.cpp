#include <tenure/core/backend.hpp>
#include <tenure/core/error.hpp>
#include <tenure/core/map_index.hpp>
#include <tenure/detail/native.hpp>
#include <tenure/string.hpp>

#include "engine/engine.hpp"

namespace tenure::detail {
namespace {

engine& checked_engine(const place& where) {
    engine& file = engine_of(where);
    file.resolve(where);
    return file;
}

site site_at(const place& where) noexcept { return where.file->owner->site_at(where); }

block*& handle_at(const place& where) { return *static_cast<block**>(resolve(where)); }

/// A hint that what these values own is about to be freed.
void prefetch_owned(const engine& file, const value_span& values) noexcept {
    each_child(values, [&](const block* child, const block_type&) {
        __builtin_prefetch(file.values().allocations().find(child->id));
        file.stored().prefetch(child->id);
    });
}

void drop_block(const engine::scope& change, const container& whole) {
    block* none = nullptr;
    change->change_block(site_at(whole.handle), whole.handle.file->owner->own(whole.type), &none);
}

void remove_runs(const engine::scope& change, const container& from, const block* elements, std::span<const run> runs,
                 cell* kept) {
    change->remove(elements->id, runs, kept);
    if (elements->count == 0) drop_block(change, from);
}

/// One edit, in which `fill(scope, cell)` gives a new cell its value. The cell is held first, or the commit would find
/// it dropped.
template <class Fill>
cell* detach(const place& anywhere, const slot_type& type, Fill fill) {
    engine& file = checked_engine(anywhere);
    const cell_ref out(type, 1);
    engine::scope change(file);
    change->detached().hold(*out, anywhere.file);
    try {
        fill(change, *out);
        change.commit();
    } catch (...) {
        file.drop(*out);
        throw;
    }
    return out.get();
}

void transfer(const engine::scope& change, const slot_type& type, const site& from, const site& to, void* zero) {
    const cell_ref moved(type, 1);
    change->overwrite(from, type, {zero}, moved.get());
    change->overwrite(to, type, {.from = moved.get()});
}

error empty_error(const cell* held) {
    return {
        errc::stale_guard, held != nullptr && held->file != nullptr ? held->file->owner->name() : "",
        "the detached value is empty: it was stored or moved from, its removal was rolled back, or its turn is over"};
}

allocation_id holder_in(cell& holder) noexcept { return (*reinterpret_cast<block**>(holder.values()))->id; }

}  // namespace

void* resolve(const place& where) { return engine_of(where).resolve(where); }

bool is_valid(const place& where) noexcept {
    const engine* file = find_engine(where.file, where.stamp);
    return file != nullptr && file->is_open() && file->find(where) != nullptr;
}

allocation_id current_id(const place& where) noexcept { return site_at(where).id; }

std::uint64_t element_stamp(anchor* file, allocation_id id, std::uint32_t index) noexcept {
    return file->owner->place_of(id, index).stamp;
}

place alternative_place(const place& sum, std::size_t native_offset) {
    const heap& values = sum.file->owner->values();
    place held = sum;
    held.id = current_id(sum);
    held.native_offset += static_cast<std::uint32_t>(native_offset);
    held.payload = held.slot_offset += tag_stride;
    held.stamp = values.stamp_of(values.allocations()[held.id], sum.index, held.payload);
    return held;
}

void prefetch_text(const string& text) noexcept { __builtin_prefetch(stored<string>::long_text(text)); }

bool replace_long_text(const place& where, string& text) {
    engine& file = engine_of(where);
    auto& old = *reinterpret_cast<string*>(file.resolve(where));
    return stored<string>::long_text(old) != nullptr && stored<string>::long_text(text) != nullptr &&
           file.replace_text(access::block_of(old), access::block_of(text));
}

bool replace_inline(const place& where, const slot_type& type, void* value) {
    engine& file = engine_of(where);
    std::byte* old = file.resolve(where);
    bool owns = false;
    for (void* one : {value, static_cast<void*>(old)})
        each_child({type, one, 1}, [&](const block*, const block_type&) { owns = true; });
    return !owns && file.replace_inline(where, type, old, value);
}

void overwrite_scalar(const place& where, const void* value, std::uint32_t size_bytes) {
    engine_of(where).overwrite_scalar(where, value, size_bytes);
}

void overwrite(const place& where, const slot_type& given, incoming values) {
    engine& file = engine_of(where);
    const slot_type& type = file.own(given);
    prefetch_owned(file, {type, file.resolve(where), 1});
    engine::scope change(file);
    change->overwrite(site_at(where), type, values);
    change.commit();
}

cell* exchange(const place& where, const slot_type& given, incoming value) {
    const slot_type& type = engine_of(where).own(given);
    return detach(where, type, [&](auto& change, cell& out) { change->overwrite(site_at(where), type, value, &out); });
}

void require_storable(const container& whole, std::size_t count) {
    require_storable_size(target_type(whole.type), count, engine_of(whole.handle).name());
}

place insert(const container& into, std::size_t index, incoming values) {
    block*& handle = handle_at(into.handle);
    engine& file = *into.handle.file->owner;
    if (index == at_end) index = handle == nullptr ? 0 : handle->count;
    const auto position = static_cast<std::uint32_t>(index);
    const bool appends_one = handle != nullptr && index == handle->count && values.count == 1 && values.from == nullptr;
    if (appends_one && file.continue_append(handle, values.plain)) return file.place_of(handle->id, position);
    engine::scope change(file);
    place first{};
    if (values.count != 0) {
        if (handle == nullptr) change->give_block(site_at(into.handle), file.own(into.type), values.count);
        change->insert(handle, position, values);
        first = file.place_of(handle->id, position);
    }
    change.commit();
    return first;
}

void overwrite_run(const container& within, std::size_t index, incoming values) {
    block* elements = handle_at(within.handle);
    const std::size_t size = elements == nullptr ? 0 : elements->count;
    if (index > size || values.count > size - index) throw_bad_index("vector", std::max(index, size), size);
    engine& file = *within.handle.file->owner;
    engine::scope change(file);
    if (values.count != 0) {
        const block_type& type = file.values().allocations().type_of(elements->id);
        // The old values are read last, and the rows of an image are seldom in the cache.
        __builtin_prefetch(element_at(elements, *type.memory, index), 1);
        __builtin_prefetch(element_at(elements, *type.memory, index + values.count) - 1, 1);
        change->overwrite({elements->id, static_cast<std::uint32_t>(index)}, *type.element, values);
    }
    change.commit();
}

void erase(const container& from, std::span<const run> runs) {
    const block* elements = handle_at(from.handle);
    engine::scope change(*from.handle.file->owner);
    if (!runs.empty()) remove_runs(change, from, elements, runs, nullptr);
    change.commit();
}

cell* remove(const container& from, std::size_t index) {
    const block* elements = handle_at(from.handle);
    const run single{static_cast<std::uint32_t>(index), 1};
    return detach(from.handle, *engine_of(from.handle).values().allocations().type_of(elements->id).element,
                  [&](auto& change, cell& out) {
                      remove_runs(change, from, elements, {&single, 1}, &out);
                  });
}

std::uint32_t insert_entry(const container& map, void* live) {
    const block* entries = handle_at(map.handle);
    const block_type& type = target_type(map.type);
    const std::uint32_t entry = vacant_entry(*type.index, entries);
    if (entries == nullptr || entry == entries->count) {
        insert(map, entry, {live});
    } else {
        overwrite(element_place(map.handle, entries, entry), *type.element, {live});
    }
    return entry;
}

std::uint32_t append_entry(const container& map, void* live) {
    // So many that the cost of removing them is spread thin.
    constexpr std::uint32_t few_dead = 16;
    block* entries = handle_at(map.handle);
    const std::uint32_t count = entries == nullptr ? 0 : entries->count;
    const std::uint32_t live_count = entries == nullptr ? 0 : static_cast<const map_block*>(entries)->live;
    if (live_count == 0 || count - live_count <= live_count + few_dead) return insert(map, count, {live}).index;

    const block_type& type = target_type(map.type);
    std::vector<run> dead;
    for (std::uint32_t entry = 0; entry < count; ++entry) {
        if (!type.index->holds_key(element_at(entries, *type.memory, entry))) extend(dead, {entry, 1});
    }
    engine::scope change(*map.handle.file->owner);
    change->remove_dead(entries->id, dead);
    change->insert(handle_at(map.handle), live_count, {live});
    change.commit();
    return live_count;
}

void replace_content(const container& whole, void* with) {
    engine& file = checked_engine(whole.handle);
    engine::scope change(file);
    change->change_block(site_at(whole.handle), file.own(whole.type), with);
    change.commit();
}

// A long run of dead entries is left for the commit to trim, or each rollback of this would cost their number.
void erase_entry(const container& map, std::uint32_t entry, void* dead) {
    constexpr std::uint32_t short_run = 32;
    block* entries = handle_at(map.handle);
    engine& file = *map.handle.file->owner;
    const block_type& type = file.values().allocations().type_of(entries->id);
    const std::uint32_t tail = dead_tail(*type.index, entries, entry, short_run);
    const run trimmed{tail, entries->count - tail};
    if (tail <= entry && trimmed.count < short_run) return erase(map, {&trimmed, 1});

    prefetch_owned(file, {*type.element, element_at(entries, *type.memory, entry), 1});
    engine::scope change(file);
    change->overwrite({entries->id, entry}, *type.element, {dead});
    if (static_cast<const map_block*>(entries)->live == 0) {
        drop_block(change, map);
    } else if (trimmed.count == short_run) {
        change->trim_at_commit(entries->id);
    }
    change.commit();
}

void require_unique(const place& map) {
    block* entries = handle_at(map);
    if (entries == nullptr) return;
    const heap& values = map.file->owner->values();
    catch_up(*values.allocations().type_of(entries->id).index, entries, which_indexes::unique, values.name());
}

void permute(const container& within, std::span<const index_pair> swaps) {
    const block* elements = handle_at(within.handle);
    engine::scope change(*within.handle.file->owner);
    if (!swaps.empty()) change->permute(elements->id, swaps);
    change.commit();
}

void rearrange(const container& within, run replaced, std::span<const piece> pieces, void* fresh) {
    block*& handle = handle_at(within.handle);
    engine::scope change(*within.handle.file->owner);
    change->rearrange(handle, replaced, pieces, fresh);
    change.commit();
}

void splice_text(const place& handle, std::size_t offset_bytes, std::size_t removed_bytes,
                 std::span<const std::byte> inserted) {
    engine_of(handle).splice_text(handle_at(handle), static_cast<std::uint32_t>(offset_bytes),
                                  static_cast<std::uint32_t>(removed_bytes), inserted);
}

savepoint_id begin(const place& anywhere) { return checked_engine(anywhere).begin(); }

void commit(savepoint_id open) {
    if (open.file == nullptr) throw error(errc::stale_guard, "", "the transaction has already ended");
    engine_of(open.file, open.stamp).commit(open.stamp);
}

void roll_back(savepoint_id open) noexcept {
    if (engine* file = find_engine(open.file, open.stamp)) file->roll_back(open.stamp);
}

bool in_transaction(const place& anywhere) { return engine_of(anywhere).in_transaction(); }

void forbid_edits(const place& anywhere) { checked_engine(anywhere).forbid_edits(); }

void allow_edits(const place& anywhere) noexcept {
    if (engine* file = find_engine(anywhere.file, anywhere.stamp)) file->allow_edits();
}

void refuse_value(const place& anywhere, std::string_view cause) {
    throw error(errc::schema_mismatch, anywhere.file == nullptr ? "" : engine_of(anywhere).name(), cause);
}

bool is_filled(const cell* held) noexcept { return held != nullptr && held->filled && !held->has_ended; }

void* detached_value_in(cell* held) { return is_filled(held) ? held->values() : throw empty_error(held); }

bool may_transfer_to(const cell* held, const place& where) {
    const engine& file = engine_of(where);
    return held->file != nullptr && held->file->owner == &file && file.is_on_side_of(*held, where);
}

bool give_up(cell* held) noexcept { return held->file == nullptr || held->file->owner->give_up(*held); }

void drop(cell* held) noexcept { held->file == nullptr ? held->release() : held->file->owner->drop(*held); }

cell* make_holder(const place& where, const slot_type& type, void* plain, void* zero) {
    return detach(where, type, [&](auto& change, cell& out) {
        type.move(out.values(), plain, 1, type.native.context);
        out.filled = true;
        change->enlist(out);
        if (zero != nullptr) transfer(change, *target_type(type).element, site_at(where), {holder_in(out)}, zero);
    });
}

place place_in_holder(const place& anywhere, cell* holder) {
    if (holder != nullptr) engine_of(anywhere).require_open();
    if (holder == nullptr || !holder->live) throw empty_error(holder);
    return anywhere.file->owner->place_of(holder_in(*holder), 0);
}

void store_from_holder(const place& where, cell& holder, void* zero) {
    engine::scope change(checked_engine(where));
    change->refuse_cycle(holder, current_id(where));
    transfer(change, *target_type(holder.type()).element, {holder_in(holder)}, site_at(where), zero);
    change->retire(holder, operation::of::retire);
    change.commit();
}

}  // namespace tenure::detail
