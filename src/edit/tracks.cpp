// The bookkeeping of tracks, and their announcements.
#include "edit/tracks.hpp"

#include <new>

#include "heap/slot_parts.hpp"

namespace tenure::detail {

bool track_group::by_position::operator()(const track* left, const track* right) const noexcept {
    return std::pair(left->biased_index, left->slot_offset) < std::pair(right->biased_index, right->slot_offset);
}

bool track_group::by_position::operator()(const track* left, std::int64_t index) const noexcept {
    return left->biased_index < index;
}

tracks::tracks(const table& allocations, ledger& owners, herald announcer) noexcept
    : table_(allocations), ledger_(owners), announcer_(std::move(announcer)) {
    ledger_.set_listener(this);
}

tracks::~tracks() {
    ledger_.set_listener(nullptr);
    while (!by_allocation_.empty()) lose_all(by_allocation_.begin()->second);
    while (!by_cell_.empty()) lose_all(by_cell_.begin()->second);
    pending_.clear();
    while (!lost_.all.empty()) remove(**lost_.all.begin());
}

void tracks::add(track& added, const site& at, std::uint32_t payload) {
    if (pending_.capacity() <= count_) pending_.reserve(2 * count_ + 8);
    if (!spare_member_) spare_member_ = lost_.all.extract(lost_.all.insert(&added));
    track_group& group = *group_for(at.id);
    if (&group == &lost_) throw std::bad_alloc();
    added.biased_index = at.index - group.bias;
    added.native_offset = at.native_offset;
    added.slot_offset = at.slot_offset;
    added.payload = payload;
    spare_member_.value() = &added;
    added.position = group.all.insert(std::exchange(spare_member_, {}));
    added.group = &group;
    ++count_;

    const entry& host = table_[at.id];
    if (table_.is_shared(host) && &added.type == table_.type_of(host).element) {
        add_reference(added.target = host.elements);
        added.target_type = &table_.type_of(host);
    }
    added.is_outside = !host.is_live() || (added.target != nullptr && is_leaving(added.target));
    if (added.is_outside) suspect(added);
}

void tracks::remove(track& ended) noexcept {
    if (ended.is_pending) std::erase(pending_, &ended);
    spare_member_ = ended.group->all.extract(ended.position);
    drop_if_empty(std::exchange(ended.group, nullptr));
    --count_;
    if (ended.target != nullptr)
        ledger_.drop_foreign_reference(std::exchange(ended.target, nullptr), *ended.target_type);
}

bool tracks::is_in_file(const track& known) const noexcept {
    return known.group->id != allocation_id::none && table_[known.group->id].is_live();
}

const std::byte* tracks::address_of(const track& known) const noexcept {
    const auto index = static_cast<std::size_t>(known.index());
    if (cell* holder = known.group->holder)
        return holder->values() + index * holder->type().native.size_bytes + known.native_offset;
    if (known.group == &lost_) return nullptr;
    return table_.element(table_[known.group->id], index) + known.native_offset;
}

// None if no such value is there. Another writer's log cannot always tell what became of one.
std::optional<std::uint32_t> tracks::find_payload(const track& known) const noexcept {
    const entry& host = table_[known.group->id];
    if (known.index() >= host.elements->count) return std::nullopt;
    const slot_type* type = table_.type_of(host).element;
    void* value = table_.element(host, static_cast<std::size_t>(known.index()));
    std::uint32_t start = 0, payload = 0;
    for (bool is_entry = table_.type_of(host).index != nullptr; type != &known.type || start != known.slot_offset;) {
        if (type->part == nullptr || known.slot_offset < start) return std::nullopt;
        const slot_part part = std::exchange(is_entry, false) ? value_part_of(*type)
                                                              : part_with_byte(*type, value, known.slot_offset - start);
        value = part.type == nullptr ? nullptr : type->part(value, part.index, type->native.context);
        if (value == nullptr) return std::nullopt;
        start += part.offset;
        if (type->tags == tags::optional || type->tags == tags::variant) payload = start;
        type = part.type;
    }
    return payload;
}

std::optional<site> tracks::site_of(track& known) noexcept {
    if (known.is_outside || !is_in_file(known)) return std::nullopt;
    if (!known.payload) known.payload = find_payload(known);
    if (!known.payload) return std::nullopt;
    return site{known.group->id, static_cast<std::uint32_t>(known.index()), known.native_offset, known.slot_offset};
}

track_group* tracks::group_of(allocation_id id) noexcept {
    const auto found = by_allocation_.find(id);
    return found == by_allocation_.end() ? nullptr : &found->second;
}

track_group* tracks::group_for(allocation_id id) noexcept try {
    if (track_group* known = group_of(id)) return known;
    if (!spare_group_) return &by_allocation_.emplace(id, track_group{this, id}).first->second;
    spare_group_.key() = id;
    spare_group_.mapped() = {this, id};
    return &by_allocation_.insert(std::exchange(spare_group_, {})).position->second;
} catch (const std::bad_alloc&) {
    return &lost_;
}

track_group* tracks::group_for(cell* holder) noexcept try {
    if (holder == nullptr) return &lost_;
    return holder->tracked =
               &by_cell_.try_emplace(holder, track_group{this, allocation_id::none, holder}).first->second;
} catch (const std::bad_alloc&) {
    return &lost_;
}

void tracks::drop_if_empty(track_group* group) noexcept {
    if (group == nullptr || group == &lost_ || !group->all.empty()) return;
    if (cell* holder = group->holder) {
        holder->tracked = nullptr;
        by_cell_.erase(holder);
    } else {
        spare_group_ = by_allocation_.extract(allocation_id{group->id});
    }
}

void tracks::move(track& known, track_group* to, std::int64_t index) noexcept {
    auto node = known.group->all.extract(known.position);
    known.group = to;
    known.biased_index = index - to->bias;
    known.payload.reset();
    known.position = to->all.insert(to->all.end(), std::move(node));
    if (to != &lost_ || !known.is_outside) suspect(known);
}

void tracks::lose_all(track_group& group) noexcept {
    while (!group.all.empty()) lose(**group.all.begin());
    drop_if_empty(&group);
}

void tracks::suspect(track& known) noexcept {
    if (!std::exchange(known.is_pending, true)) pending_.push_back(&known);
}

void tracks::renumber(allocation_id from, allocation_id to) noexcept {
    auto node = by_allocation_.extract(from);
    if (!node) return;
    on_disposal(to);
    node.key() = node.mapped().id = to;
    by_allocation_.insert(std::move(node));
}

void tracks::on_life_change(allocation_id id) noexcept {
    if (!any()) return;
    each_among(id, 0, UINT32_MAX, [this](track& known) { suspect(known); });
    const entry& changed = table_[id];
    if (!table_.is_shared(changed)) return;
    try {
        changed.is_live() ? void(ending_targets_.erase(changed.elements))
                          : void(ending_targets_.insert(changed.elements));
    } catch (const std::bad_alloc&) {
        // Weak pointers to it then read as expired.
    }
}

void tracks::on_disposal(allocation_id id) noexcept {
    if (track_group* group = any() ? group_of(id) : nullptr) lose_all(*group);
}

// Those to be told have a `last_address`. A client may add tracks meanwhile.
void tracks::tell_leaving() noexcept {
    const std::size_t count = pending_.size();
    for (track* known : pending_) {
        if (known->last_address == nullptr) continue;
        known->is_outside = true;
        try {
            leaving_.emplace(known->last_address, known);
        } catch (const std::bad_alloc&) {
            // It is still told, but not found as a part of another.
        }
    }
    for (std::size_t at = 0; at < count; ++at) {
        if (pending_[at]->last_address != nullptr) announcer_(*pending_[at], true);
    }
    for (track* known : pending_) known->last_address = nullptr;
    if (!leaving_.empty()) leaving_ = {};
    if (!ending_targets_.empty()) ending_targets_ = {};
}

void tracks::announce() noexcept {
    if (pending_.empty() && ending_targets_.empty()) return;
    for (track* known : pending_)
        known->last_address = known->is_outside || is_in_file(*known) ? nullptr : address_of(*known);
    tell_leaving();
    while (!pending_.empty()) {
        track& known = *pending_.back();
        pending_.pop_back();
        known.is_pending = false;
        const bool was_outside = std::exchange(known.is_outside, !is_in_file(known));
        if (was_outside && !known.is_outside) announcer_(known, false);
    }
}

tracks::leavers tracks::find_leavers() const {
    leavers found{{}, ending_targets_};
    for (track* known : pending_) {
        if (!known->is_outside && !is_in_file(*known)) found.values.push_back(known);
    }
    return found;
}

void tracks::lose_leavers() noexcept {
    for (track* known : pending_) {
        if (is_in_file(*known)) continue;
        track_group* const old = known->group;
        lose(*known);
        drop_if_empty(old);
    }
}

void tracks::dismiss(leavers ahead) noexcept {
    for (track* known : ahead.values) {
        suspect(*known);
        known->last_address = known->is_outside ? nullptr : address_of(*known);
    }
    ending_targets_ = std::move(ahead.targets);
    tell_leaving();
}

tracks::leavers tracks::without_a_key() const {
    const auto has_key = [this](allocation_id id) {
        for (; id != allocation_id::none; id = table_[id].parent) {
            const block_type& type = table_.type_of(id);
            if (type.role != block_role::single && type.index == nullptr) return false;
        }
        return true;
    };
    leavers found;
    for (const auto& [id, group] : by_allocation_) {
        if (table_[id].is_live() && !has_key(id))
            found.values.insert(found.values.end(), group.all.begin(), group.all.end());
    }
    return found;
}

}  // namespace tenure::detail
