#include "mirror/table_differ.hpp"

#include <tenure/core/error.hpp>

#include "packed/table_reader.hpp"

namespace tenure::detail {

void table_differ::copy_leaves(const entry& leaves, std::uint32_t first, std::uint32_t count) {
    for (std::uint32_t index = first; index != first + count; ++index) {
        const leaf_entries::entry& one = leaf_entries::at(leaves.elements, index);
        if (!one.has_value()) continue;
        std::optional<disk_leaf>& copy = tables_[leaves.parent].before[(*one).first];
        if (!copy) copy = (*one).second;
    }
}

void table_differ::before_edit(const site& at, std::uint32_t count) {
    const entry& host = table_[at.id];
    const disk_part part = table_.type_of(host).part;
    if (part == disk_part::leaves) return copy_leaves(host, at.index, count);
    if (part == disk_part::table) {
        const block* leaves = access::block_of(table_in(host.elements).leaves);
        if (leaves != nullptr) copy_leaves(table_[leaves->id], 0, leaves->count);
        tables_[at.id].has_new_map = true;
    }
    // Changes whose leaf has gone were copied with it.
    if (part != disk_part::changes || host.parent == allocation_id::none) return;
    const entry& leaves = table_[host.parent];
    if (leaves.parent == allocation_id::none || leaves.elements->count == 0) return;
    table_.locate(leaves, {&at.id, 1});
    if (host.position < leaves.elements->count) copy_leaves(leaves, host.position, 1);
}

void table_differ::after_adding(allocation_id map, run entries) {
    const entry& leaves = table_[map];
    if (table_.type_of(leaves).part != disk_part::leaves) return;
    for (std::uint32_t index = entries.first; index != entries.first + entries.count; ++index) {
        const leaf_entries::entry& one = leaf_entries::at(leaves.elements, index);
        if (one.has_value()) tables_[leaves.parent].before.try_emplace((*one).first);
    }
}

bool table_differ::each_key(allocation_id table, touched& leaves,
                            const std::function<bool(std::string_view)>& visit) const {
    const leaf_map& now = table_in(table_[table].elements).leaves;
    for (auto leaf = now.begin(); leaves.has_new_map && leaf != now.end(); ++leaf)
        leaves.before.try_emplace(leaf->first);
    std::vector<const disk_leaf*> old_leaves, new_leaves;
    for (const auto& [fence, old] : leaves.before) {
        const auto found = now.find(fence);
        if (old && found != now.end() && old->has_segment_of(found->second) &&
            found->second.change_bytes().starts_with(old->change_bytes())) {
            for (std::string_view added = found->second.change_bytes().substr(old->changes.size()); !added.empty();) {
                if (!visit(packed_change::take_last(added, {}).key)) return false;
            }
            continue;
        }
        if (old) old_leaves.push_back(&*old);
        if (found != now.end()) new_leaves.push_back(&found->second);
    }
    return each_differing_key(old_leaves, new_leaves, visit);
}

bool table_differ::conclude(editor& edits, bool lists_keys) {
    constexpr std::size_t most_listed_bytes = 1 << 20;
    bool has_changed = false;
    for (auto& one : tables_) {
        const allocation_id id = one.first;
        if (id == allocation_id::none) continue;
        std::string keys;
        const auto list = [&] { edits.note_entries(id, {.changes = changes_of(std::exchange(keys, {}))}); };
        bool differs = false;
        try {
            each_key(id, one.second, [&](std::string_view key) {
                if (keys.size() > most_listed_bytes) list();
                packed_change{key, std::nullopt}.append_to(keys);
                differs = true;
                return lists_keys;
            });
        } catch (const error& failure) {
            // A damaged leaf hides which keys have changed. It must not keep the rest of the file from moving on.
            if (failure.code() != errc::corrupt) throw;
            differs = true;
        }
        if (differs) list();
        has_changed = has_changed || differs;
    }
    return has_changed;
}

}  // namespace tenure::detail
