#include "edit/thinned_maps.hpp"

#include <bit>
#include <tenure/core/map_index.hpp>

#include "edit/splices.hpp"

namespace tenure::detail {
namespace {

constexpr std::uint32_t entries_per_word = 64;

std::size_t lowest_bit_of(std::size_t number) noexcept { return number & (0 - number); }

}  // namespace

thinned_maps::holes::holes(const std::vector<bool>& is_hole)
    : words_(is_hole.size() / entries_per_word + 1), sums_(words_.size() + 1) {
    for (std::uint32_t entry = 0; entry < is_hole.size(); ++entry) {
        if (!is_hole[entry]) continue;
        words_[entry / entries_per_word] |= std::uint64_t{1} << entry % entries_per_word;
        ++sums_[entry / entries_per_word + 1];
    }
    for (std::size_t node = 1; node < sums_.size(); ++node) {
        if (const std::size_t parent = node + lowest_bit_of(node); parent < sums_.size()) sums_[parent] += sums_[node];
    }
}

bool thinned_maps::holes::contains(std::uint32_t entry) const noexcept {
    const std::size_t word = entry / entries_per_word;
    return word < words_.size() && (words_[word] >> entry % entries_per_word & 1) != 0;
}

std::uint32_t thinned_maps::holes::before(std::uint32_t entry) const noexcept {
    const std::size_t word = std::min<std::size_t>(entry / entries_per_word, words_.size());
    const std::uint64_t lower_bits = (std::uint64_t{1} << entry % entries_per_word) - 1;
    std::uint32_t count = word < words_.size() ? std::popcount(words_[word] & lower_bits) : 0;
    for (std::size_t node = word; node != 0; node -= lowest_bit_of(node)) count += sums_[node];
    return count;
}

std::uint32_t thinned_maps::holes::entry_at(std::uint32_t position) const noexcept {
    std::size_t word = 0;
    for (std::size_t step = std::bit_floor(words_.size()); step != 0; step /= 2) {
        if (word + step > words_.size() || step * entries_per_word - sums_[word + step] > position) continue;
        word += step;
        position -= static_cast<std::uint32_t>(step * entries_per_word - sums_[word]);
    }
    const auto first = static_cast<std::uint32_t>(word * entries_per_word);
    if (word == words_.size()) return first + position;
    std::uint64_t kept = ~words_[word];
    for (; position != 0; --position) kept &= kept - 1;
    return first + static_cast<std::uint32_t>(std::countr_zero(kept));
}

void thinned_maps::holes::remove(std::uint32_t entry) noexcept {
    words_[entry / entries_per_word] &= ~(std::uint64_t{1} << entry % entries_per_word);
    for (std::size_t node = entry / entries_per_word + 1; node < sums_.size(); node += lowest_bit_of(node)) {
        --sums_[node];
    }
}

std::uint32_t thinned_maps::stride_of(allocation_id id) const noexcept { return table_.type_of(id).element->stride; }

std::uint32_t thinned_maps::entry_at(allocation_id map, std::uint32_t position) const noexcept {
    return has(map) ? maps_.find(map)->second.entry_at(position) : position;
}

bool thinned_maps::is_hole(allocation_id map, std::uint32_t entry) const noexcept {
    return has(map) && maps_.find(map)->second.contains(entry);
}

void thinned_maps::end_hole(allocation_id map, std::uint32_t entry) noexcept {
    if (is_hole(map, entry)) maps_.find(map)->second.remove(entry);
}

void thinned_maps::set_holes(allocation_id map, const std::vector<bool>& is_hole) {
    maps_.insert_or_assign(map, holes(is_hole));
}

void thinned_maps::thin(journal& file) {
    if (!table_.any_type([](const block_type& type) { return type.index != nullptr; })) return;
    std::map<allocation_id, holes> sparse;
    std::vector<allocation_id> ids;
    table_.for_each([&](allocation_id id, const entry& known) {
        if (!known.is_live() || table_.type_of(known).index == nullptr) return;
        const std::uint32_t live = static_cast<const map_block*>(known.elements)->live;
        if (live == 0 || live >= size_bytes(id) / stride_of(id) - live) return;
        std::vector<bool> is_dead(known.elements->count);
        for (std::uint32_t at = 0; at < is_dead.size(); ++at) {
            is_dead[at] = !table_.type_of(known).index->holds_key(table_.element(known, at));
        }
        sparse.try_emplace(id, is_dead);
        ids.push_back(id);
    });
    if (ids.empty()) return;
    // After the swap and the merge, `sparse` has just the holes that were replaced.
    maps_.swap(sparse);
    maps_.merge(sparse);
    try {
        file.commit({.created = ids});
    } catch (...) {
        for (const allocation_id id : ids) maps_.erase(id);
        maps_.merge(sparse);
        throw;
    }
}

/// A commit's edits as the file needs them.
struct thinned_maps::translation {
    std::vector<edit> edits;
    std::vector<std::byte> inserted;
    std::vector<std::pair<allocation_id, std::uint32_t>> ended_holes;
};

// Entries seldom shift but at the end of a map, so all from the first change of length on are written again.
void thinned_maps::translate(std::span<const edit> edits, translation& result) const {
    const allocation_id id = edits.front().id;
    const holes& absent = maps_.at(id);
    const std::uint32_t stride = stride_of(id);
    std::uint32_t filled = 0;
    const auto add = [&](std::uint32_t offset_bytes, std::uint32_t removed_bytes, std::uint32_t inserted_bytes) {
        const std::uint32_t skipped_bytes = (absent.before(offset_bytes / stride) - filled) * stride;
        result.edits.push_back({id, offset_bytes - skipped_bytes, removed_bytes, inserted_bytes});
        result.inserted.resize(result.inserted.size() + inserted_bytes);
        if (inserted_bytes != 0) table_.read(id, offset_bytes, std::span(result.inserted).last(inserted_bytes));
    };

    const std::uint32_t count = table_[id].elements->count;
    std::uint32_t old_bytes = count * stride, tail = count;
    std::vector<splice> overwritten;
    for (const edit& change : edits) {
        old_bytes += change.removed_bytes - change.inserted_bytes;
        if (change.removed_bytes == change.inserted_bytes) {
            overwritten.push_back({change.offset_bytes, change.inserted_bytes, change.removed_bytes});
        } else {
            tail = std::min(tail, change.offset_bytes / stride);
        }
    }

    std::uint32_t done_bytes = 0;
    for (const splice& range : net_effect(overwritten)) {
        const auto end = std::min(static_cast<std::uint32_t>(range.offset + range.inserted), tail * stride);
        for (auto at = std::max(static_cast<std::uint32_t>(range.offset), done_bytes); at < end; at = done_bytes) {
            const std::uint32_t entry = at / stride;
            done_bytes = (entry + 1) * stride;
            if (absent.contains(entry)) {
                add(entry * stride, 0, stride);
                result.ended_holes.emplace_back(id, entry);
                ++filled;
            } else {
                done_bytes = std::min(done_bytes, end);
                add(at, done_bytes - at, done_bytes - at);
            }
        }
    }

    const std::uint32_t old_count = old_bytes / stride;
    if (tail == count && tail == old_count) return;
    const std::uint32_t removed = old_count - tail - (absent.before(old_count) - absent.before(tail));
    if (removed != 0 || count != tail) add(tail * stride, removed * stride, (count - tail) * stride);
    for (std::uint32_t entry = tail; entry < old_count; ++entry) {
        if (absent.contains(entry)) result.ended_holes.emplace_back(id, entry);
    }
}

void thinned_maps::commit_translated(journal& file, const change_set& changes) {
    const auto is_thinned = [this](const edit& change) { return has(change.id); };
    change_set logged = changes;
    translation result;
    if (std::ranges::any_of(changes.edits, is_thinned)) {
        std::map<allocation_id, std::vector<edit>> by_map;
        const std::byte* bytes = changes.inserted.data();
        for (const edit& change : changes.edits) {
            if (!is_thinned(change)) {
                result.edits.push_back(change);
                result.inserted.insert(result.inserted.end(), bytes, bytes + change.inserted_bytes);
            } else if (table_[change.id].is_live()) {
                by_map[change.id].push_back(change);
            }
            bytes += change.inserted_bytes;
        }
        for (const auto& [id, edits] : by_map) translate(edits, result);
        logged.edits = result.edits;
        logged.inserted = result.inserted;
    }
    file.commit_ahead(logged);
    for (const auto& [id, entry] : result.ended_holes) maps_.find(id)->second.remove(entry);
    for (const allocation_id id : changes.freed) maps_.erase(id);
    file.clean();
}

tenure::census thinned_maps::census() const {
    tenure::census counted = table_.census();
    for (const auto& [id, absent] : maps_) {
        const entry& map = table_[id];
        if (!map.is_live()) continue;
        const std::uint32_t bytes = absent.before(map.elements->count) * stride_of(id);
        counted.bytes -= bytes;
        counted.by_type[table_.type_name(map)].bytes -= bytes;
    }
    return counted;
}

std::uint32_t thinned_maps::size_bytes(allocation_id id) const noexcept {
    if (!has(id)) return table_.size_bytes(id);
    return table_.size_bytes(id) - maps_.find(id)->second.before(table_[id].elements->count) * stride_of(id);
}

void thinned_maps::read(allocation_id id, std::uint32_t offset_bytes, std::span<std::byte> out) const noexcept {
    if (!has(id)) return table_.read(id, offset_bytes, out);
    const holes& absent = maps_.find(id)->second;
    const std::uint32_t stride = stride_of(id);
    while (!out.empty()) {
        const std::uint32_t within = offset_bytes % stride;
        const auto bytes = static_cast<std::uint32_t>(std::min<std::size_t>(out.size(), stride - within));
        table_.read(id, absent.entry_at(offset_bytes / stride) * stride + within, out.first(bytes));
        out = out.subspan(bytes);
        offset_bytes += bytes;
    }
}

}  // namespace tenure::detail
