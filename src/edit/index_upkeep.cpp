#include "edit/index_upkeep.hpp"

#include <algorithm>

#include "core/scratch_list.hpp"

namespace tenure::detail {
namespace {

/// The types of all blocks that a value of this type can lead to.
std::vector<const block_type*> blocks_below(const slot_type& top) {
    std::vector<const block_type*> found;
    std::unordered_set<const slot_type*> seen;
    for (std::vector waiting{&top}; !waiting.empty();) {
        const slot_type* type = waiting.back();
        waiting.pop_back();
        // Types that are built at run time have no indexes.
        if (type->identity == 0 || !seen.insert(type).second) continue;
        waiting.insert(waiting.end(), type->parts.begin(), type->parts.end());
        if (type->target != nullptr) waiting.push_back(found.emplace_back(&target_type(*type))->element);
    }
    return found;
}

}  // namespace

void index_upkeep::start() {
    for (const block_type* map : blocks_below(*table_.type_of(allocation_id::root).element)) {
        if (map->index == nullptr || map->index->secondary_count == 0) continue;
        watched_.insert({map->element->identity, byte_slot.identity});
        const bool has_function = std::ranges::any_of(std::span(map->index->secondary, map->index->secondary_count),
                                                      [](const index_type& one) { return one.member == nullptr; });
        for (const block_type* below : blocks_below(*map->element)) {
            watched_.insert(below->element->identity);
            if (has_function && below->role == block_role::shared) linked_.insert(map->element->identity);
        }
    }
    if (watched_.empty()) return;
    table_.for_each([this](allocation_id id, const entry& /*known*/) { renew(id, which_indexes::all); });
}

bool index_upkeep::is_watched(allocation_id id) const noexcept {
    return watched_.contains(table_.type_of(id).element->identity);
}

const map_type* index_upkeep::indexed(allocation_id id) const noexcept {
    const entry* known = table_.find_live(id);
    const map_type* type = known == nullptr ? nullptr : table_.type_of(*known).index;
    return type != nullptr && type->secondary_count != 0 ? type : nullptr;
}

// It is empty while a follower moves the child to another owner.
std::span<const std::byte> index_upkeep::handle_of(allocation_id child) const noexcept {
    const entry& owned = table_[child];
    const entry& host = table_[owned.parent];
    std::span<const std::byte> found;
    if (host.elements->count == 0) return found;
    table_.locate(host, {&child, 1});
    if (owned.position >= host.elements->count) return found;
    each_child({*table_.type_of(host).element, table_.element(host, owned.position), 1},
               [&](block*& handle, const block_type& /*type*/) {
                   if (handle == owned.elements) found = {reinterpret_cast<const std::byte*>(&handle), 1};
               });
    return found;
}

// An undo may edit what is not live. That has no sure way up, but `prepare` renews its indexes when it comes back.
void index_upkeep::withdraw_above(const site& at, std::size_t size_bytes) {
    if (!table_[at.id].is_live()) return;
    if (const map_type* type = indexed(at.id)) {
        touched_.push_back({at.id, at.index});
        const std::byte* changed = table_.element(table_[at.id], at.index) + at.native_offset;
        if (size_bytes != 0) withdraw_entry(*type, table_[at.id].elements, at.index, {changed, size_bytes});
    }
    for (allocation_id child = at.id;; child = table_[child].parent) {
        const allocation_id host = table_[child].parent;
        if (host == allocation_id::none) {
            links_have_changed_ = links_have_changed_ || table_.is_shared(table_[child]);
            return;
        }
        if (!is_watched(host)) return;
        const map_type* type = indexed(host);
        if (const auto handle = type != nullptr ? handle_of(child) : std::span<const std::byte>(); !handle.empty()) {
            touched_.push_back({host, table_[child].position});
            withdraw_entry(*type, table_[host].elements, table_[child].position, handle);
        }
    }
}

void index_upkeep::before_roll_back(std::size_t position, bool entries_shift) noexcept {
    for (const auto [map, entry] : std::span(touched_).subspan(position)) {
        const map_type* type = indexed(map);
        if (type == nullptr) continue;
        entries_shift ? drop_indexes(*type, table_[map].elements) : withdraw_entry(*type, table_[map].elements, entry);
    }
}

void index_upkeep::renew(allocation_id id, which_indexes chosen) const {
    const map_type* type = indexed(id);
    if (type == nullptr) return;
    drop_indexes(*type, table_[id].elements, chosen);
    catch_up(*type, table_[id].elements, chosen, file_name_);
}

// Nothing tells which entries lead to a shared target. All are dropped first, since catching up may throw.
void index_upkeep::catch_up_all() const {
    const auto each_linked = [this](auto visit) {
        if (!links_have_changed_ || linked_.empty()) return;
        table_.for_each([&](allocation_id id, const entry& known) {
            const map_type* type = indexed(id);
            if (type != nullptr && linked_.contains(table_.type_of(known).element->identity))
                visit(*type, known.elements);
        });
    };
    const auto catch_up_map = [this](const map_type& type, block* map) {
        catch_up(type, map, which_indexes::all, file_name_);
    };
    each_linked([](const map_type& type, block* map) { drop_indexes(type, map, which_indexes::of_functions); });
    each_linked(catch_up_map);
    for (const touched one : touched_) {
        if (const map_type* type = indexed(one.map)) catch_up_map(*type, table_[one.map].elements);
    }
}

// Storing a value may change it, so a map that has just come into the file is indexed anew.
void index_upkeep::prepare(std::span<const allocation_id> created, std::span<const allocation_id> freed) {
    if (watched_.empty()) return;
    const auto flips_weak = [this](allocation_id id) {
        return table_.is_shared(table_[id]) && is_watched(id) && shared_header(table_[id].elements).weak_slots != 0;
    };
    links_have_changed_ =
        links_have_changed_ ||
        (!linked_.empty() && (std::ranges::any_of(freed, flips_weak) || std::ranges::any_of(created, flips_weak)));
    for (const allocation_id id : created) renew(id, which_indexes::all);
    catch_up_all();
}

void index_upkeep::finish(bool was_rolled_back) noexcept {
    try {
        if (was_rolled_back) catch_up_all();
    } catch (...) {
        // See the header.
    }
    reset(touched_);
    links_have_changed_ = false;
}

}  // namespace tenure::detail
