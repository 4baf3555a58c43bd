#include "edit/table_editor.hpp"

#include <algorithm>
#include <deque>

#include "packed/packed_key.hpp"
#include "packed/table_reader.hpp"

namespace tenure::detail {
namespace {

constexpr const slot_type& entry_slot = slot_type_of<leaf_entries::entry>;

std::uint32_t distance_from(const void* whole, const void* part) noexcept {
    return static_cast<std::uint32_t>(static_cast<const std::byte*>(part) - static_cast<const std::byte*>(whole));
}

disk_leaf leaf_of_change(const packed_change& change) {
    std::string bytes;
    change.append_to(bytes);
    return {.changes = changes_of(bytes)};
}

const disk_leaf& noted_leaf(const operation& done) noexcept {
    return *reinterpret_cast<const disk_leaf*>(done.out->values());
}

}  // namespace

disk_leaf entries_before(const operation& done) {
    if (done.out) return noted_leaf(done);
    return leaf_of_change({{reinterpret_cast<const char*>(&done.old_bits), done.count}, std::nullopt});
}

std::size_t noted_change_bytes(const operation& done) noexcept {
    return done.out ? noted_leaf(done).changes.size() : 0;
}

void editor::note_entry(allocation_id table, std::string_view key, std::optional<std::string_view> before) {
    if (before || key.size() > sizeof(operation::old_bits)) return note_entries(table, leaf_of_change({key, before}));
    operation& noted = record(operation::of::entries, {table}, static_cast<std::uint32_t>(key.size()));
    key.copy(reinterpret_cast<char*>(&noted.old_bits), key.size());
}

void editor::note_entries(allocation_id table, disk_leaf before) {
    cell_ref out(slot_type_of<disk_leaf>, 1);
    ::new (out->values()) disk_leaf(std::move(before));
    out->filled = true;
    record({.what = operation::of::entries, .at = {table}, .out = std::move(out)});
}

// A table that is not live belongs to a detached value or dead cycle that has been freed. It lives for a moment.
void editor::restore_entries(allocation_id id, const disk_leaf& before) {
    const entry known = table_[id];
    block* handle = known.elements;
    const value_span whole{slot_type_of<table_handle>, &handle, 1};
    if (!known.is_live()) ledger_.retain(whole, {known.parent, known.position, known.is_outside});
    table_editor entries(*this, id);
    const loaded_leaf old(before);
    for (const auto& [key, value] : old.entries) entries.put(key, value);
    for (const std::string_view key : old.erased_keys) entries.put(key, std::nullopt);
    if (!known.is_live()) ledger_.release(whole);
}

table_editor::~table_editor() {
    for (std::string* bytes : {&scratch_.leaf, &scratch_.change}) {
        if (bytes->capacity() > 2 * std::size_t{editor_.leaf_bytes()}) std::string().swap(*bytes);
    }
}

site table_editor::site_of_leaves() const noexcept {
    return {id_, 0, distance_from(&table_, &table_.leaves), stored<disk_table>::offset_of<1>};
}

site table_editor::site_in(std::uint32_t leaf, const void* part, std::uint32_t slot_offset) const noexcept {
    return {leaves()->id, leaf, distance_from(&leaf_entries::at(leaves(), leaf), part),
            tag_stride + string_stride + slot_offset};
}

void table_editor::count_entries(std::int64_t added) {
    const std::uint64_t size = table_.size + static_cast<std::uint64_t>(added);
    if (added != 0) editor_.overwrite_scalar({id_}, &size, sizeof size);
}

std::uint32_t table_editor::add_leaf(std::string_view fence, disk_leaf&& leaf) {
    leaf_entries::entry added(std::in_place, fence, std::move(leaf));
    if (leaves() == nullptr) editor_.give_block(site_of_leaves(), slot_type_of<leaf_map>, 1);
    const std::uint32_t index = vacant_entry(leaf_entries::type, leaves());
    index == leaves()->count ? editor_.insert(leaves(), index, {&added})
                             : editor_.overwrite({leaves()->id, index}, entry_slot, {&added});
    return index;
}

void table_editor::remove_leaf(std::uint32_t leaf) {
    if (table_.leaves.size() == 1) {
        leaf_map none;
        return editor_.overwrite(site_of_leaves(), slot_type_of<leaf_map>, {&none});
    }
    leaf_entries::entry dead;
    editor_.overwrite({leaves()->id, leaf}, entry_slot, {&dead});
    if (leaf + 1 == leaves()->count) editor_.trim_at_commit(leaves()->id);
}

void table_editor::append(std::uint32_t leaf, std::string& change, std::int64_t added) {
    disk_leaf& own = leaf_at(leaf);
    block*& changes = access::block_of(own.changes);
    if (changes == nullptr) {
        editor_.give_block(site_in(leaf, &own.changes, stored<disk_leaf>::offset_of<1>), slot_type_of<change_list>,
                           change.size());
    }
    editor_.insert(changes, changes->count, {change.data(), nullptr, change.size()});
    const auto count = static_cast<std::uint32_t>(own.count + added);
    if (added != 0)
        editor_.overwrite_scalar(site_in(leaf, &own.count, stored<disk_leaf>::offset_of<2>), &count, sizeof count);
}

/// Whether one segment could hold the leaf with this new entry. It may say no where it is not sure.
bool table_editor::has_room(const disk_leaf& leaf, const packed_change& change) const noexcept {
    const std::size_t entry_bytes = bytes_in_leaf({change.key, *change.value});
    const std::size_t saved_bytes = leaf.segment() ? 0 : leaf.count * (change.size_bytes() - entry_bytes);
    return sizeof(std::uint16_t) + leaf.segment_bytes() + leaf.changes.size() + entry_bytes <=
           editor_.leaf_bytes() + saved_bytes;
}

bool table_editor::put(std::string_view key, std::optional<std::string_view> value) {
    if (value) require_storable_entry(key, *value, editor_.file_name());
    const leaf_iterator own = table_.leaf_for(key);
    if (own == table_.leaves.end() && !value) return false;
    std::uint32_t leaf = own == table_.leaves.end() ? add_leaf("", {}) : own.entry_index();
    const leaf_finding found =
        find_in_leaf((*leaf_entries::at(leaves(), leaf)).first, leaf_at(leaf), key, scratch_.leaf, keeps_old_values_);
    if (!found.value && !value) return false;

    const packed_change change{key, value, found.is_greatest};
    const std::int64_t added = int{value.has_value()} - int{found.value.has_value()};
    std::string& bytes = scratch_.change;
    bytes.clear();
    change.append_to(bytes);
    editor_.note_entry(id_, key, keeps_old_values_ ? found.value : std::nullopt);
    count_entries(added);
    if (!value) editor_.note_forsaken(2 * bytes.size() + found.value->size());
    if (leaf_at(leaf).count + added == 0) {
        remove_leaf(leaf);
        return true;
    }
    // Keys that come in order fill one leaf after another.
    if (found.follows && !has_room(leaf_at(leaf), change)) {
        const std::string fence(fence_for(key, *found.follows, true));
        replace_leaves({&leaf, 1}, loaded_leaf(leaf_at(leaf)).entries);
        leaf = add_leaf(fence, {});
    }
    const disk_leaf& now = leaf_at(leaf);
    const bool overflows = (found.follows ? 0 : now.changes.size()) + bytes.size() > editor_.leaf_bytes();
    // Neither a large value that is gone nor one that has just come is worth keeping as a change.
    const bool replaces_single = now.is_single && (*leaf_entries::at(leaves(), leaf)).first == key;
    overflows || replaces_single ? fold(leaf, bytes) : append(leaf, bytes, added);
    return found.value.has_value();
}

std::uint64_t table_editor::erase_between(std::string_view low, std::string_view high) {
    const std::uint64_t size = table_.size;
    std::vector<std::string> keys;
    std::vector<std::uint32_t> whole;
    const leaf_map& all = table_.leaves;
    leaf_iterator leaf = table_.leaf_for(low);
    for (leaf = leaf == all.end() ? all.begin() : leaf; leaf != all.end() && leaf->first < high && low < high; ++leaf) {
        const leaf_iterator next = std::next(leaf);
        const bool is_one_key = leaf->second.is_single && leaf->second.changes.empty();
        if (leaf->first >= low && (is_one_key || (next != all.end() && next->first <= high))) {
            whole.push_back(leaf.entry_index());
        } else if (!is_one_key) {
            const loaded_leaf edge(leaf->second);
            const std::size_t first = edge.bound(low, false), end = edge.bound(high, false);
            if (end - first == edge.entries.size()) whole.push_back(leaf.entry_index());
            for (std::size_t at = first; at != end && end - first != edge.entries.size(); ++at)
                keys.emplace_back(edge.entries[at].key);
        }
    }
    std::int64_t erased = 0;
    for (const std::uint32_t index : whole) {
        erased += leaf_at(index).count;
        editor_.note_entries(id_, leaf_at(index));
        remove_leaf(index);
    }
    count_entries(-erased);
    for (const std::string& key : keys) put(key, std::nullopt);
    return size - table_.size;
}

void table_editor::replace_leaves(std::span<const std::uint32_t> old, std::span<const packed_entry> entries) {
    const std::string floor((*leaf_entries::at(leaves(), old.front())).first);
    std::vector<fenced_leaf> fresh = split_into_leaves(entries, floor, false, editor_.leaf_bytes());
    std::span rest(fresh);
    if (!rest.empty() && rest.front().fence == floor) {
        editor_.overwrite(site_in(old.front(), &leaf_at(old.front()), 0), slot_type_of<disk_leaf>,
                          {&rest.front().leaf});
        old = old.subspan(1);
        rest = rest.subspan(1);
    }
    for (const std::uint32_t leaf : old) remove_leaf(leaf);
    for (fenced_leaf& one : rest) add_leaf(one.fence, std::move(one.leaf));
}

void table_editor::fold(std::uint32_t leaf, std::string_view later) {
    const disk_leaf& own = leaf_at(leaf);
    if (own.is_single) {
        // Its large entry is either replaced or stays as it is, so it is never read.
        const std::string fence((*leaf_entries::at(leaves(), leaf)).first);
        const loaded_leaf others({.changes = own.changes}, later);
        if (std::ranges::count(others.erased_keys, fence) != 0 ||
            (!others.entries.empty() && others.entries[0].key == fence))
            return replace_leaves({&leaf, 1}, others.entries);
        disk_leaf alone{.content = own.content, .count = 1, .is_single = true};
        editor_.overwrite(site_in(leaf, &own, 0), slot_type_of<disk_leaf>, {&alone});
        for (fenced_leaf& one : split_into_leaves(others.entries, fence, true, editor_.leaf_bytes()))
            add_leaf(one.fence, std::move(one.leaf));
        return;
    }

    loaded_leaf loaded(own, later);
    std::size_t bytes = 0;
    for (const packed_entry& entry : loaded.entries) bytes += bytes_in_leaf(entry);
    const std::uint32_t next = leaf_entries::after(leaves(), leaf);
    if (bytes >= editor_.leaf_bytes() / 8 * 5 || next == no_entry || leaf_at(next).is_single)
        return replace_leaves({&leaf, 1}, loaded.entries);
    const loaded_leaf neighbour(leaf_at(next));
    loaded.entries.insert(loaded.entries.end(), neighbour.entries.begin(), neighbour.entries.end());
    replace_leaves(std::array{leaf, next}, loaded.entries);
}

std::optional<std::string> table_editor::repack(std::string_view fence, std::size_t most_leaves) {
    const leaf_map& all = table_.leaves;
    const auto is_loose = [this](const leaf_map::value_type& one) {
        const disk_leaf& leaf = one.second;
        const std::size_t bytes = leaf.segment_bytes(), full = editor_.leaf_bytes();
        return !leaf.is_single && (!leaf.changes.empty() || bytes < full / 16 * 15 || bytes > full);
    };
    for (leaf_iterator first = all.lower_bound(fence); first != all.end(); ++first) {
        const bool is_run = is_loose(*first) && std::next(first) != all.end() && is_loose(*std::next(first));
        if (!is_run && first->second.changes.empty()) continue;
        std::vector<std::uint32_t> old;
        leaf_iterator end = first;
        do {
            old.push_back(end++.entry_index());
        } while (is_run && old.size() < most_leaves && end != all.end() && is_loose(*end));
        // No key has more bytes than this, so no fence lies beyond it.
        std::string next = end != all.end() ? std::string(end->first) : std::string(max_key_bytes + 1, '\xFF');

        if (first->second.is_single) {
            fold(old.front());
            return next;
        }
        std::deque<loaded_leaf> loaded;
        std::vector<packed_entry> entries;
        for (const std::uint32_t leaf : old) {
            const std::vector<packed_entry>& more = loaded.emplace_back(leaf_at(leaf)).entries;
            entries.insert(entries.end(), more.begin(), more.end());
        }
        replace_leaves(old, entries);
        return next;
    }
    return std::nullopt;
}

}  // namespace tenure::detail
