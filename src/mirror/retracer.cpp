#include "mirror/retracer.hpp"

#include <algorithm>

#include "journal/rope.hpp"

namespace tenure::detail {
namespace {

/// Whether an edit of the value can write all of its slot: that of a container, or of a record with one field.
bool is_one_piece(const slot_type& type) noexcept {
    return type.target != nullptr || type.parts.empty() || type.parts[0]->stride == type.stride;
}

}  // namespace

retracer::~retracer() {
    for (const allocation_id id : still_) {
        if (track_group* group = tracks_.group_of(id)) group->is_still = false;
    }
}

void retracer::strike(allocation_id id, const record& change, std::uint32_t old_offset, std::uint32_t bytes,
                      const std::byte* fresh) {
    const std::uint32_t stride = table_.stride_of(table_[id]);
    const auto in_memory = [&](std::uint32_t offset) {
        return std::uint64_t{view_.entry_at(id, offset / stride)} * stride + offset % stride;
    };
    if (change.states_size()) {
        // Most often this is cleaning, which repeats what is there. Only a very large write looks the same.
        old_.resize(bytes);
        view_.read(id, old_offset, old_);
        if (std::equal(old_.begin(), old_.end(), fresh)) return;
    }
    const std::uint64_t first = in_memory(old_offset), end = in_memory(old_offset + bytes - 1) + 1;
    const auto judge = [&](track& known) {
        const std::uint64_t own_first = static_cast<std::uint64_t>(known.index()) * stride + known.slot_offset;
        const std::uint64_t own_end = own_first + known.type.stride;
        if (known.target != nullptr || own_end <= first || end <= own_first) return;
        const bool is_within = own_first <= first && end <= own_end && bytes == change.removed_bytes;
        if (change.kind == record_kind::write && is_within && (bytes < known.type.stride || is_one_piece(known.type))) {
            edited_.insert(&known);
        } else if (!change.states_size()) {
            replaced_.insert(&known);
        } else if (!edited_.contains(&known) && !(is_within && bytes < known.type.stride)) {
            const std::uint64_t from = std::max(first, own_first), to = std::min(end, own_end);
            const bool has_holes = end - first != bytes;
            if (!has_holes && std::memcmp(&old_[from - first], fresh + (from - first), to - from) != 0)
                replaced_.insert(&known);
        }
    };
    tracks_.each_among(id, static_cast<std::uint32_t>(first / stride), static_cast<std::uint32_t>((end - 1) / stride),
                       judge);
}

void retracer::read(allocation_id id, std::span<const record> records) {
    track_group* group = tracks_.group_of(id);
    if (group == nullptr) return;
    constexpr std::uint64_t new_bytes = std::uint64_t{1} << 33;
    const bool is_map = table_.type_of(id).index != nullptr;
    rope old_offsets(rope::tagging::ascending);
    old_offsets.replace(0, 0, view_.size_bytes(id), 0);
    for (const record& change : records) {
        if (change.states_size() && change.size_bytes != old_offsets.size_bytes()) {
            // A map without its dead entries, whose keys tell the reviser which is which.
            if (!is_map) replaced_.insert(group->all.begin(), group->all.end());
            return;
        }
        old_offsets.for_each(change.offset_bytes, change.removed_bytes, [&](rope::run part) {
            if (part.tag >= new_bytes) return;
            strike(id, change, static_cast<std::uint32_t>(part.tag), part.bytes,
                   change.states_size() ? change.inserted + (part.offset_bytes - change.offset_bytes) : nullptr);
        });
        if (change.kind == record_kind::splice || change.kind == record_kind::gap)
            old_offsets.replace(change.offset_bytes, change.removed_bytes, change.inserted_bytes, new_bytes);
    }
    if (is_map) return;

    still_.push_back(id);
    group->is_still = true;
    const std::uint32_t stride = table_.stride_of(table_[id]);
    old_offsets.for_each(0, old_offsets.size_bytes(), [&](rope::run part) {
        if (part.tag >= new_bytes) return;
        const auto first = static_cast<std::uint32_t>(part.tag / stride);
        tracks_.each_among(id, first, static_cast<std::uint32_t>((part.tag + part.bytes - 1) / stride),
                           [&](track& known) {
                               new_indexes_.emplace_back(&known, part.offset_bytes / stride + (known.index() - first));
                           });
    });
}

// An entry of a map stays tracked. It may be there still, rewritten with its neighbours.
void retracer::dismiss_replaced() noexcept {
    if (replaced_.empty()) return;
    try {
        tracks_.dismiss({{replaced_.begin(), replaced_.end()}, {}});
    } catch (const std::bad_alloc&) {
        for (track* known : replaced_) tracks_.lose(*known);
    }
    for (track* known : replaced_) {
        if (known->group->is_still) tracks_.lose(*known);
    }
}

void retracer::commit() noexcept {
    for (const auto& [known, index] : new_indexes_) {
        if (!known->group->is_still) continue;
        known->biased_index = index - known->group->bias;
        known->payload.reset();
    }
}

}  // namespace tenure::detail
