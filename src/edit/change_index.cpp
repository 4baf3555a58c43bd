#include "edit/change_index.hpp"

#include <algorithm>

#include "edit/table_editor.hpp"
#include "packed/table_reader.hpp"

namespace tenure::detail {
namespace {

void add_splices(const operation& done, std::uint64_t stride, std::vector<splice>& splices) {
    if (done.overwrites()) {
        splices.push_back({done.at.index * stride + done.at.slot_offset, done.size_bytes(), done.size_bytes()});
    } else if (done.what == operation::of::permute) {
        for (const index_pair pair : done.more->swaps) {
            splices.push_back({pair.first * stride, stride, stride});
            splices.push_back({pair.second * stride, stride, stride});
        }
    } else {
        run single{};
        std::uint64_t gone = 0;
        for (const run part : done.runs(single)) {
            if (done.what == operation::of::insert) {
                splices.push_back({part.first * stride, part.count * stride, 0});
            } else {
                splices.push_back({(part.first - gone) * stride, 0, part.count * stride});
                gone += part.count;
            }
        }
    }
}

}  // namespace

void change_index::build() {
    if (built_) return;
    edited_.clear();
    dirty_.clear();
    dirty_children_.clear();
    for (const operation& done : operations_) {
        if (!done.is_visible()) continue;
        edited& host = edited_[done.at.id];
        host.operations.push_back(&done);
        host.has_shifted = host.has_shifted || !done.overwrites();
        for (allocation_id id = done.at.id; id != allocation_id::none;) {
            const entry* known = table_.find_live(id);
            if (known == nullptr || !dirty_.insert(id).second) break;
            shared_is_dirty_ = shared_is_dirty_ || table_.is_shared(*known);
            dirty_children_[known->parent].push_back(id);
            id = known->parent;
        }
    }
    built_ = true;
}

bool change_index::was_born(allocation_id id) const noexcept { return table_[id].stamp > first_stamp_; }

std::uint64_t change_index::stride_of(allocation_id id) const noexcept { return table_.type_of(id).element->stride; }

std::span<const operation* const> change_index::operations_on(allocation_id id) {
    build();
    const auto found = edited_.find(id);
    if (found == edited_.end()) return {};
    return found->second.operations;
}

void change_index::each_changed_key(allocation_id table, const std::function<void(std::string_view)>& visit) {
    for (const operation* done : operations_on(table)) each_mentioned_key(entries_before(*done), visit);
}

std::span<const splice> change_index::splices_of(allocation_id id) {
    if (operations_on(id).empty()) return {};
    edited& found = edited_.at(id);
    if (!found.splices) {
        std::vector<splice> in_sequence;
        for (const operation* done : found.operations) add_splices(*done, stride_of(id), in_sequence);
        found.splices = net_effect(in_sequence);
    }
    return *found.splices;
}

std::size_t change_index::count_before(const block* elements) {
    std::uint64_t size_bytes = elements->count * stride_of(elements->id);
    for (const splice& change : splices_of(elements->id)) size_bytes += change.removed - change.inserted;
    return static_cast<std::size_t>(size_bytes / stride_of(elements->id));
}

bool change_index::slot_changed(const place& where, std::uint32_t stride) {
    if (was_born(where.id)) return true;
    const std::uint64_t start = where.index * stride_of(where.id) + where.slot_offset;
    const std::span<const splice> splices = splices_of(where.id);
    const auto next = std::ranges::partition_point(
        splices, [&](const splice& change) { return change.offset + change.inserted <= start; });
    return next != splices.end() && next->offset < start + stride;
}

std::vector<run> change_index::suspect_elements(allocation_id id) {
    build();
    if (shared_is_dirty_ && table_.type_of(id).element->each_owned != nullptr) return {{0, table_[id].elements->count}};
    const auto found = dirty_children_.find(id);
    if (found == dirty_children_.end()) return {};
    table_.locate(table_[id], found->second);
    std::vector<std::uint32_t> indexes;
    for (const allocation_id child : found->second) indexes.push_back(table_[child].position);
    std::ranges::sort(indexes);
    indexes.erase(std::unique(indexes.begin(), indexes.end()), indexes.end());
    std::vector<run> runs;
    for (const std::uint32_t index : indexes) extend(runs, {index, 1});
    return runs;
}

// A shared target has no parent that `build` could mark dirty, so if any has changed, this has to search for it.
bool change_index::changed_below(const value_span& values) {
    build();
    bool found = false;
    std::unordered_set<allocation_id> entered;
    each_descendant(values, [&](const block* child, const block_type& type) {
        found = found || dirty_.contains(child->id);
        if (found || !shared_is_dirty_) return false;
        return type.role != block_role::shared ||
               (!clean_shared_.contains(child->id) && entered.insert(child->id).second);
    });
    if (!found) clean_shared_.merge(entered);
    return found;
}

std::optional<std::vector<block*>> change_index::former_blocks(const place& handle) {
    std::vector<block*> former;
    if (!slot_changed(handle, pointer_stride)) return former;
    if (was_born(handle.id)) return std::nullopt;
    edited& host = edited_.at(handle.id);
    if (host.has_shifted) return std::nullopt;
    if (host.by_element.empty()) {
        decltype(host.by_element) built;
        for (const operation* done : host.operations) built[done->at.index].push_back(done);
        host.by_element = std::move(built);
    }
    for (const operation* done : host.by_element[handle.index]) {
        const std::uint32_t start = done->at.slot_offset;
        if (start > handle.slot_offset || start + done->size_bytes() <= handle.slot_offset) continue;
        if (done->size_bytes() != pointer_stride || !done->out || !done->out->filled) return std::nullopt;
        former.push_back(nullptr);
        each_child({*done->type, done->out->values(), 1}, [&](block* old, const block_type&) { former.back() = old; });
    }
    return former;
}

}  // namespace tenure::detail
