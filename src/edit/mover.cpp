#include "edit/operation.hpp"

#include <cstring>
#include <tenure/core/map_index.hpp>

namespace tenure::detail {
namespace {

void move_plain(const value_span& target, void* source) noexcept {
    if (target.type.move != nullptr) {
        target.type.move(target.first, source, target.count, target.type.native.context);
    } else {
        // They may be the ones that just left this place, whose bytes are still here.
        std::memmove(target.first, source, target.count * target.type.native.size_bytes);
    }
}

}  // namespace

void mover::arrive(const value_span& target, cell* from, void* plain, std::size_t skipped, const site& at) noexcept {
    const native_type& native = target.type.native;
    if (from != nullptr) {
        relocate(native, target.first, from->values() + skipped * native.size_bytes, target.count);
        from->filled = false;
        ledger_.reparent(target, at.id, at.index);
        return;
    }
    move_plain(target, static_cast<std::byte*>(plain) + skipped * native.size_bytes);
}

void mover::leave(const value_span& source, cell* to, std::size_t skipped) noexcept {
    const native_type& native = source.type.native;
    if (to == nullptr) return destroy(native, source.first, source.count);
    if (to->live) ledger_.reparent(source, allocation_id::none);
    relocate(native, to->values() + skipped * native.size_bytes, source.first, source.count);
    to->filled = true;
}

void mover::attach_from(const entry& host, std::uint32_t first) noexcept {
    const block_type& type = table_.type_of(host);
    if (type.index == nullptr) return;
    for (std::uint32_t at = first; at < host.elements->count; ++at) attach_entry(*type.index, host.elements, at);
}

void mover::detach_from(const entry& host, std::uint32_t first) noexcept {
    const block_type& type = table_.type_of(host);
    if (type.index == nullptr) return;
    for (std::uint32_t at = host.elements->count; at-- > first;) detach_entry(*type.index, host.elements, at);
}

void mover::replace(operation& change, cell* leaving, cell* arriving, void* plain) noexcept {
    const entry& host = table_[change.at.id];
    const block_type& type = table_.type_of(host);
    const value_span target{*change.type, address_of(change.at), change.count};
    const bool indexed = is_map_entry(type, *change.type);
    if (indexed) detach_entry(*type.index, host.elements, change.at.index);
    leave(target, leaving, 0);
    arrive(target, arriving, plain, 0, change.at);
    if (indexed) attach_entry(*type.index, host.elements, change.at.index);
}

void mover::fill_gap(operation& change, void* plain) noexcept {
    const entry& host = table_[change.at.id];
    arrive({*change.type, address_of(change.at), change.count}, change.in.get(), plain, 0, change.at);
    table_.count_elements(host, change.count);
    attach_from(host, change.at.index);
}

void mover::append(allocation_id id, void* plain) noexcept {
    const entry& host = table_[id];
    const slot_type& type = *table_.type_of(host).element;
    std::byte* const room = table_.element(host, host.elements->count);
    ++host.elements->count;
    table_.count_elements(host, 1);
    move_plain({type, room, 1}, plain);
}

void mover::move_in(const operation& change, cell* from, void* plain) noexcept {
    const entry& host = table_[change.at.id];
    const layout& memory = *table_.type_of(host).memory;
    run single{};
    const std::span<const run> runs = change.runs(single);
    detach_from(host, runs.front().first);
    std::size_t waiting = change.count;
    std::size_t end = host.elements->count + waiting;
    const bool scattered = runs.size() > 1;
    open_gap_in_place(host.elements, memory, scattered ? host.elements->count : runs.front().first, waiting);
    for (std::size_t at = runs.size(); at-- > 0;) {
        const std::size_t kept = runs[at].first + runs[at].count;
        if (scattered) {
            relocate(memory.element, table_.element(host, kept), table_.element(host, kept - waiting), end - kept);
        }
        waiting -= runs[at].count;
        end = runs[at].first;
        arrive({*change.type, table_.element(host, end), runs[at].count}, from, plain, waiting,
               {change.at.id, runs[at].first});
    }
    table_.count_elements(host, change.count);
    attach_from(host, runs.front().first);
}

void mover::move_out(const operation& change, cell* to) noexcept {
    const entry& host = table_[change.at.id];
    const layout& memory = *table_.type_of(host).memory;
    run single{};
    const std::span<const run> runs = change.runs(single);
    detach_from(host, runs.front().first);
    const bool scattered = runs.size() > 1;
    std::size_t gone = 0;
    for (std::size_t at = 0; at < runs.size(); ++at) {
        leave({*change.type, table_.element(host, runs[at].first), runs[at].count}, to, gone);
        gone += runs[at].count;
        if (!scattered) break;
        const std::size_t kept = runs[at].first + runs[at].count;
        const std::size_t end = at + 1 < runs.size() ? runs[at + 1].first : host.elements->count;
        relocate(memory.element, table_.element(host, kept - gone), table_.element(host, kept), end - kept);
    }
    close_gap(host.elements, memory, scattered ? host.elements->count - gone : runs.front().first, gone);
    table_.count_elements(host, -static_cast<std::int64_t>(gone));
    attach_from(host, runs.front().first);
}

void mover::swap(const operation& change, index_pair pair) noexcept {
    const entry& host = table_[change.at.id];
    const native_type& native = change.type->native;
    relocate(native, change.out->values(), table_.element(host, pair.first), 1);
    relocate(native, table_.element(host, pair.first), table_.element(host, pair.second), 1);
    relocate(native, table_.element(host, pair.second), change.out->values(), 1);
    if (!host.is_live()) return;
    for (const std::uint32_t index : {pair.first, pair.second}) {
        ledger_.reparent({*change.type, table_.element(host, index), 1}, change.at.id, index);
    }
}

void mover::splice(const edit& change, std::span<const std::byte> inserted) noexcept {
    const auto [id, offset, removed, added] = change;
    block* text = table_[id].elements;
    if (added > removed) open_gap_in_place(text, byte_layout, offset + removed, added - removed);
    if (added < removed) close_gap(text, byte_layout, offset + added, removed - added);
    table_.count_elements(table_[id], std::int64_t{added} - removed);
    std::ranges::copy(inserted, bytes_of(text) + offset);
}

void mover::apply(operation& change, void* plain) noexcept {
    if (change.what == operation::of::overwrite) {
        replace(change, change.out.get(), change.in.get(), plain);
    } else if (change.what == operation::of::insert) {
        move_in(change, change.in.get(), plain);
    } else if (change.what == operation::of::remove) {
        move_out(change, change.out.get());
    } else if (change.what == operation::of::permute) {
        for (const index_pair pair : change.more->swaps) swap(change, pair);
    }
}

void mover::reverse(operation& change) noexcept {
    if (change.in) change.in->live = change.in_was_live;
    switch (change.what) {
        case operation::of::scalar: std::memcpy(address_of(change.at), &change.old_bits, change.count); break;
        case operation::of::overwrite: replace(change, change.in.get(), change.out.get(), nullptr); break;
        case operation::of::insert: move_out(change, change.in.get()); break;
        case operation::of::remove: move_in(change, change.out.get(), nullptr); break;
        case operation::of::permute:
            for (std::size_t at = change.more->swaps.size(); at-- > 0;) swap(change, change.more->swaps[at]);
            break;
        case operation::of::enlist: change.out->live = false; break;
        case operation::of::retire:
        case operation::of::drop: change.out->live = true; break;
        case operation::of::entries: break;
    }
}

}  // namespace tenure::detail
