#include "edit/repeats.hpp"

#include <xxhash.h>

namespace tenure::detail {

std::size_t place_set::hash_of(const key& place) noexcept {
    return static_cast<std::size_t>(XXH3_64bits(&place, sizeof place));
}

// A transfer must go back the way that it came, and a map must never have one key twice.
bool repeat_filter::only_overwrites(const operation& next) const noexcept {
    if (next.what != operation::of::overwrite) return next.what == operation::of::scalar;
    return !next.in && next.out->has_one_reference() && next.out->tracked == nullptr &&
           !is_map_entry(table_.type_of(next.at.id), *next.type);
}

// It may not if another operation edited what it owns.
bool repeat_filter::may_lose_old_value(const operation& next) const {
    if (next.what == operation::of::scalar) return true;
    bool may_lose = true;
    each_descendant(next.out->span(), [&](const block* child, const block_type& type) {
        if (type.role == block_role::shared) return false;
        may_lose = may_lose && may_free_ && !overwritten_.has_met(child->id);
        return may_lose;
    });
    return may_lose;
}

bool repeat_filter::is_repeat(const operation& next, std::span<const operation> earlier) {
    if (!next.is_edit()) return false;
    if (!only_overwrites(next)) {
        overwritten_.forget(next.at.id, earlier.size());
        latest_ = {};
        return false;
    }
    const auto key_of = [](const operation& one) {
        // Undoing upkeep keeps the container, so it cannot stand in for undoing a replacement.
        return place_set::key{one.at.id, one.at.index, one.at.slot_offset, one.is_upkeep ? 0 : one.size_bytes()};
    };
    const place_set::key range = key_of(next);
    // An operation in between may have edited the alternative that this one ends, and must find it there again.
    const bool is_safe = !next.changes_tags || latest_ == range;
    const bool is_new = overwritten_.add(range, earlier.size(), [&](std::size_t at) { return key_of(earlier[at]); });
    if (!is_new && is_safe && may_lose_old_value(next)) return true;
    latest_ = range;
    return false;
}

}  // namespace tenure::detail
