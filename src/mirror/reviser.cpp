#include "mirror/reviser.hpp"

#include <algorithm>

#include "heap/slot_parts.hpp"
#include "mirror/entry_alignment.hpp"

namespace tenure::detail {
namespace {

/// So many changed values in a row are replaced whole, which spares each an operation of its own.
constexpr std::uint32_t long_row_count = 256;

bool owns(const slot_type& type) noexcept { return type.each_owned != nullptr; }

/// The target of a value that is a weak pointer itself, or null.
const block* weak_target_of(const slot_type& type, void* value) {
    const block* found = nullptr;
    if (type.target == nullptr) return found;
    each_child(
        {type, value, 1}, [](block*, const block_type&) {}, [&](block* target, const block_type&) { found = target; });
    return found;
}

bool owns_a_block(const slot_type& type, void* value) {
    bool any = false;
    each_child({type, value, 1}, [&](block*, const block_type&) { any = true; });
    return any;
}

}  // namespace

std::uint32_t reviser::window::next_change(std::uint32_t from) const noexcept {
    constexpr std::size_t chunk = 64;
    std::size_t at = from - offset;
    while (old.size() - at >= chunk && std::memcmp(&old[at], &fresh[at], chunk) == 0) at += chunk;
    while (at < old.size() && old[at] == fresh[at]) ++at;
    return offset + static_cast<std::uint32_t>(at);
}

std::uint32_t reviser::window::changed_in_a_row(std::uint32_t start, std::uint32_t stride,
                                                std::uint32_t most) const noexcept {
    if (start < offset) return 0;
    std::uint32_t count = 0;
    for (std::size_t at = start - offset; count < most && old.size() - at >= stride; at += stride, ++count) {
        if (std::memcmp(&old[at], &fresh[at], stride) == 0) break;
    }
    return count;
}

void reviser::begin(allocation_id id, std::uint32_t shifts_from, purpose why) {
    purpose_ = why;
    id_ = id;
    type_ = &table_.type_of(id);
    stride_ = type_->element->stride;
    old_size_bytes_ = view_.size_bytes(id);
    shifts_from_ = shifts_from - shifts_from % stride_;
    short_row_end_ = 0;
    inserted_.clear();
    length_changes_.clear();
    new_entries_.clear();
    had_changed_values_ = has_changed_values_;
    if (type_->part == disk_part::changes) tables_.before_edit({id}, 0);
}

std::span<const std::byte> reviser::old_bytes(std::uint32_t offset, std::size_t bytes) {
    if (old_.size() < bytes) old_.resize(bytes);
    if (bytes != 0) view_.read(id_, offset, {old_.data(), bytes});
    return {old_.data(), bytes};
}

void reviser::prefetch(std::uint32_t offset) const noexcept {
    if (offset >= old_size_bytes_) return;
    const std::byte* element = table_.element(table_[id_], view_.entry_at(id_, offset / stride_));
    __builtin_prefetch(element, 1);
    __builtin_prefetch(element + type_->memory->element.size_bytes - 1, 1);
}

void reviser::replace(const replacement& part) {
    const auto fresh_bytes = static_cast<std::uint32_t>(part.fresh.size());
    const std::uint32_t in_place =
        std::min({part.old_bytes, fresh_bytes, shifts_from_ - std::min(shifts_from_, part.old_offset)});
    update({part.old_offset, old_bytes(part.old_offset, in_place), part.fresh.first(in_place)});
    const replacement rest{part.old_offset + in_place, part.old_bytes - in_place, part.fresh.subspan(in_place)};
    if (rest.old_bytes != 0 && !rest.fresh.empty()) return align(rest);
    change_length(rest.old_offset / stride_, rest.old_bytes / stride_, rest.fresh);
}

void reviser::align(const replacement& part) {
    const std::span<const std::byte> old = old_bytes(part.old_offset, part.old_bytes);
    if (std::ranges::equal(old, part.fresh)) return;
    const flat_pair both{old.data(), old.size() / stride_, part.fresh.data(), part.fresh.size() / stride_, stride_};
    const alignment plan = type_->index == nullptr ? align_flat(both)
                                                   : align_entries(both, type_->element->parts[0]->stride,
                                                                   part.old_offset + part.old_bytes == old_size_bytes_);
    const std::uint32_t first = part.old_offset / stride_;
    std::uint32_t next_old = 0;
    std::span<const std::byte> fresh = part.fresh;
    for (const piece& one : plan.pieces) {
        const auto bytes = fresh.first(std::size_t{one.count} * stride_);
        fresh = fresh.subspan(bytes.size());
        if (one.what == piece::of::fresh) {
            change_length(first + next_old, 0, bytes);
            continue;
        }
        change_length(first + next_old, one.from - next_old, {});
        update(
            {part.old_offset + one.from * stride_, old.subspan(std::size_t{one.from} * stride_, bytes.size()), bytes});
        next_old = one.from + one.count;
    }
    change_length(first + next_old, static_cast<std::uint32_t>(both.old_count) - next_old, {});
}

void reviser::change_length(std::uint32_t position, std::uint32_t removed, std::span<const std::byte> inserted) {
    if (removed == 0 && inserted.empty()) return;
    length_changes_.push_back({position, removed, static_cast<std::uint32_t>(inserted.size() / stride_)});
    inserted_.insert(inserted_.end(), inserted.begin(), inserted.end());
}

std::uint32_t reviser::finish() {
    std::uint32_t first_shifted = UINT32_MAX;
    if (type_->index != nullptr) {
        if (!length_changes_.empty()) change_map_length();
        require_distinct_keys();
    } else if (!length_changes_.empty()) {
        std::vector<run> erased, added;
        std::uint32_t growth = 0;  // It wraps when the sequence shrinks.
        for (const auto& [position, removed, inserted] : length_changes_) {
            extend(erased, {position, removed});
            extend(added, {position + growth, inserted});
            growth += inserted - removed;
            if (position < old_size_bytes_ / stride_) first_shifted = std::min(first_shifted, position);
        }
        has_changed_values_ = true;
        remove(erased);
        if (!added.empty())
            editor_.insert(id_, added, {nullptr, &arrivals_.elements(*type_, inserted_), count_in(added)});
    }
    if (type_->part != disk_part::none) has_changed_values_ = had_changed_values_;
    return first_shifted;
}

void reviser::remove(std::span<const run> runs) {
    if (runs.empty()) return;
    const slot_type& type = *type_->element;
    for (const run part : type_->part == disk_part::leaves ? runs : runs.first(0))
        tables_.before_edit({id_, part.first}, part.count);
    editor_.remove(id_, runs, owns(type) ? old_values_.emplace_back(type, count_in(runs)).get() : nullptr);
}

void reviser::overwrite(const site& at, cell& values) {
    const value_span fresh = values.span();
    if (type_->part != disk_part::none) tables_.before_edit(at, static_cast<std::uint32_t>(fresh.count));
    cell* kept = owns(fresh.type) ? old_values_.emplace_back(fresh.type, fresh.count).get() : nullptr;
    editor_.overwrite(at, fresh.type, {nullptr, &values, fresh.count}, kept);
}

void reviser::update(const window& both) {
    if (purpose_ == purpose::count) return;
    if (type_->role != block_role::text) {
        for (std::uint32_t at = both.next_change(both.offset); at != both.end();) {
            at = both.next_change(update_part_at(both, at));
        }
        return;
    }
    for (const run part : changed_runs({both.old.data(), both.old.size(), both.fresh.data(), both.old.size(), 1})) {
        has_changed_values_ = true;
        overwrite({id_, both.offset + part.first},
                  arrivals_.elements(*type_, both.fresh.subspan(part.first, part.count)));
    }
}

/// A writer never writes less than a whole value.
std::span<const std::byte> reviser::slots_in(const window& both, std::uint32_t start, std::uint32_t bytes) const {
    if (start < both.offset || bytes > both.end() - start) refuse_commits(file_name_);
    return both.fresh.subspan(start - both.offset, bytes);
}

/// How many values to replace at once, or 0.
std::uint32_t reviser::long_row(const window& both, const slot_type& type, std::uint32_t start,
                                std::uint32_t most) noexcept {
    if (both.old.size() < long_row_count || start < short_row_end_ || owns(type) || type.tags != tags::none) return 0;
    const std::uint32_t count = both.changed_in_a_row(start, type.stride, most);
    if (count >= long_row_count) return count;
    if (count > 1) short_row_end_ = start + count * type.stride;
    return 0;
}

// It goes down from the element to the smallest value that has the byte. All bytes before that are as they were, so a
// value whose tag has changed is met at that tag.
std::uint32_t reviser::update_part_at(const window& both, std::uint32_t changed_byte) {
    const slot_type* type = type_->element;
    std::uint32_t start = changed_byte - changed_byte % stride_;
    site at{id_, view_.entry_at(id_, start / stride_)};
    std::byte* const element = table_.element(table_[id_], at.index);
    const auto enter = [&](const slot_part& part) {
        auto* inner = static_cast<std::byte*>(type->part(element + at.native_offset, part.index, type->native.context));
        if (inner == nullptr) refuse_commits(file_name_);
        at = {id_, at.index, static_cast<std::uint32_t>(inner - element), at.slot_offset + part.offset};
        start += part.offset;
        type = part.type;
    };
    const auto replace_row = [&](cell& values) {
        has_changed_values_ = true;
        overwrite(at, values);
        return start + static_cast<std::uint32_t>(values.span().count) * type->stride;
    };

    if (type_->index != nullptr) {
        const slot_part value = value_part_of(*type);
        if (changed_byte < start + value.offset) {
            overwrite_entry(at.index, slots_in(both, start, stride_));
            return start + stride_;
        }
        enter(value);
    } else if (const std::uint32_t count = long_row(both, *type, start, UINT32_MAX)) {
        return replace_row(arrivals_.elements(*type_, slots_in(both, start, count * stride_)));
    }
    while (type->part != nullptr) {
        const slot_part part = part_with_byte(*type, element + at.native_offset, changed_byte - start);
        if (part.type == nullptr) break;
        const std::uint32_t siblings = type->parts.size() == 1 ? (type->stride - part.offset) / part.type->stride : 1;
        enter(part);
        if (type->encode != nullptr || siblings < long_row_count) continue;
        if (const std::uint32_t count = long_row(both, *type, start, siblings)) {
            return replace_row(arrivals_.values(*type, slots_in(both, start, count * type->stride)));
        }
    }
    return update_leaf(both, at, *type, start);
}

std::uint32_t reviser::update_leaf(const window& both, const site& at, const slot_type& type, std::uint32_t start) {
    const std::span<const std::byte> slot = slots_in(both, start, type.stride);
    if (type.encode == nullptr && type.part == nullptr) {
        has_changed_values_ = true;
        editor_.overwrite_scalar(at, slot.data(), type.stride);
        return start + type.stride;
    }
    void* old = table_.element(table_[id_], at.index) + at.native_offset;
    cell& fresh = arrivals_.values(type, slot, old);
    if (!owns(type) && type.normalize != nullptr) {
        // The program's own type may make one value of two slots, and cleaning restates the one that the file has.
        std::vector<std::byte> as_kept(type.stride);
        encode_slots(type, fresh.values(), 1, as_kept.data());
        if (std::ranges::equal(as_kept, both.old.subspan(start - both.offset, type.stride))) return start + type.stride;
    }
    // A writer that opens a file zeroes the weak slots that have expired, which changes no value.
    const bool may_be_weak = type.target != nullptr && !owns_a_block(type, old) && !owns_a_block(type, fresh.values());
    if (!may_be_weak || !is_expired(weak_target_of(type, old))) {
        has_changed_values_ = true;
    } else {
        new_weak_targets_.push_back(weak_target_of(type, fresh.values()));
    }
    overwrite(at, fresh);
    return start + type.stride;
}

bool reviser::has_changed_values(bool lists_keys) {
    return tables_.conclude(editor_, lists_keys) || has_changed_values_ ||
           !std::ranges::all_of(new_weak_targets_, is_expired);
}

void reviser::release_old_values() {
    for (const cell_ref& old : old_values_) editor_.retire(*old, operation::of::retire);
}

}  // namespace tenure::detail
