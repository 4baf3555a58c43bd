// What each operation does to tracks, as the `mover` does it to values.
#include "edit/tracks.hpp"

namespace tenure::detail {
namespace {

/// Whether a slot of the first type begins with one of the second.
bool begins_with(const slot_type* outer, const slot_type& inner) noexcept {
    while (outer != &inner && !outer->parts.empty()) outer = outer->parts[0];
    return outer == &inner;
}

/// Adds to the indexes from `first` on. It costs the shorter side, so that either end of a queue is cheap.
void shift_tracks(track_group& group, track_group::members::iterator first, std::int64_t distance) noexcept {
    auto back = first, on = first;
    for (; back != group.all.begin() && on != group.all.end(); ++on) --back;
    if (on == group.all.end()) {
        std::for_each(first, on, [distance](track* known) { known->biased_index += distance; });
    } else {
        std::for_each(back, first, [distance](track* known) { known->biased_index -= distance; });
        group.bias += distance;
    }
}

void swap_tracks(track_group& group, index_pair pair) noexcept {
    track_group::members swapped;
    for (const auto& [from, to] : {pair, index_pair{pair.second, pair.first}}) {
        for (auto at = group.from(from); at != group.all.end() && (*at)->index() == from;) {
            auto node = group.all.extract(at++);
            node.value()->biased_index = to - group.bias;
            swapped.insert(std::move(node));
        }
    }
    while (!swapped.empty()) {
        const auto position = group.all.insert(swapped.extract(swapped.begin()));
        (*position)->position = position;
    }
}

}  // namespace

// In a cell, a track's index and offsets count from the first value there.
void tracks::overwrite(const operation& change, track_group* host, cell* leaving, cell* arriving) noexcept {
    const site& at = change.at;
    const bool is_of_elements = change.type->stride == table_.stride_of(table_[at.id]);
    const std::int64_t end_index = std::int64_t{at.index} + (is_of_elements ? change.count : 1);
    const std::uint32_t size_bytes = is_of_elements ? change.type->stride : change.size_bytes();
    const auto is_replaced = [&](const track& known) {
        if (known.target != nullptr || known.slot_offset < at.slot_offset) return false;
        if (known.slot_offset + known.type.stride > at.slot_offset + size_bytes) return false;
        // A record of one field has the bytes of that field.
        return known.type.stride < size_bytes || begins_with(change.type, known.type);
    };
    if (host != nullptr) {
        for (auto next = host->from(at.index); next != host->all.end() && (*next)->index() < end_index;) {
            track& known = **next++;
            if (!is_replaced(known)) continue;
            known.slot_offset -= at.slot_offset;
            known.native_offset -= at.native_offset;
            move(known, group_for(leaving), known.index() - at.index);
        }
    }
    if (arriving == nullptr || arriving->tracked == nullptr) return;
    for (const track_group::members& all = arriving->tracked->all; !all.empty();) {
        track& known = **all.begin();
        known.slot_offset += at.slot_offset;
        known.native_offset += at.native_offset;
        move(known, group_for(at.id), known.index() + at.index);
    }
}

void tracks::take_out(std::span<const run> runs, track_group& host, cell* leaving) noexcept {
    std::int64_t gone = 0;
    auto next = host.from(runs.front().first);
    for (const run part : runs) {
        while (next != host.all.end() && (*next)->index() < std::int64_t{part.first} + part.count) {
            track& known = **next++;
            known.index() < part.first ? void(known.biased_index -= gone)
                                       : move(known, group_for(leaving), gone + known.index() - part.first);
        }
        gone += part.count;
    }
    shift_tracks(host, next, -gone);
}

void tracks::put_in(std::span<const run> runs, allocation_id id, cell* arriving) noexcept {
    if (track_group* host = group_of(id)) {
        std::int64_t added = 0;
        auto next = host->from(runs.front().first);
        for (const run part : runs) {
            for (; next != host->all.end() && (*next)->index() + added < part.first; ++next)
                (*next)->biased_index += added;
            added += part.count;
        }
        shift_tracks(*host, next, added);
    }
    if (arriving == nullptr || arriving->tracked == nullptr) return;
    const track_group::members& all = arriving->tracked->all;
    std::int64_t passed = 0;
    for (const run part : runs) {
        while (!all.empty() && (*all.begin())->index() < passed + part.count)
            move(**all.begin(), group_for(id), (*all.begin())->index() - passed + part.first);
        passed += part.count;
    }
}

void tracks::follow_keys(const operation& change) noexcept {
    if (!change.is_edit() || !change.out || change.out->tracked == nullptr) return;
    const entry& map = table_[change.at.id];
    const block_type& type = table_.type_of(map);
    if (!map.is_live() || !is_map_entry(type, *change.type)) return;
    const void* const context = type.memory->element.context;
    track_group* const taken_out = change.out->tracked;
    for (auto next = taken_out->all.begin(); next != taken_out->all.end();) {
        track& known = **next++;
        const std::byte* old = change.out->values() + known.index() * type.memory->element.size_bytes;
        const std::uint32_t found = find_entry(
            *type.index, map.elements,
            [&](std::uint32_t entry) { return type.index->compare(table_.element(map, entry), old, context); },
            [&](std::uint64_t seed) { return type.index->hash(old, seed, context); });
        if (found == no_entry) continue;
        const std::int64_t index = known.index();
        move(known, group_for(change.at.id), found);
        // The key may have a value of another kind now.
        if (known.group != &lost_ && !find_payload(known)) move(known, taken_out, index);
    }
    drop_if_empty(taken_out);
    drop_if_empty(group_of(change.at.id));
}

void tracks::follow(const operation& change, bool forwards) noexcept {
    if (!any() || !change.is_edit()) return;
    cell* const leaving = (forwards ? change.out : change.in).get();
    cell* const arriving = (forwards ? change.in : change.out).get();
    track_group* const host = group_of(change.at.id);
    if (host != nullptr ? host->is_still : arriving == nullptr || arriving->tracked == nullptr) return;

    run single{};
    if (change.what == operation::of::overwrite) {
        if (!change.is_upkeep) overwrite(change, host, leaving, arriving);
    } else if (change.what == (forwards ? operation::of::insert : operation::of::remove)) {
        put_in(change.runs(single), change.at.id, arriving);
    } else if (host != nullptr && change.what == (forwards ? operation::of::remove : operation::of::insert)) {
        take_out(change.runs(single), *host, leaving);
    } else if (host != nullptr && change.what == operation::of::permute) {
        const std::vector<index_pair>& swaps = change.more->swaps;
        for (std::size_t at = 0; at < swaps.size(); ++at)
            swap_tracks(*host, swaps[forwards ? at : swaps.size() - 1 - at]);
    }
    drop_if_empty(host);
    if (arriving != nullptr) drop_if_empty(arriving->tracked);
}

}  // namespace tenure::detail
