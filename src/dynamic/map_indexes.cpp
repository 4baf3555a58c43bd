#include "dynamic/map_indexes.hpp"

#include <xxhash.h>

#include <new>
#include <random>

#include "dynamic/store.hpp"
#include "schema/keys.hpp"
#include "schema/layout.hpp"

namespace tenure::detail {
namespace {

constexpr std::uint32_t most_searched_entries = 8;

class entry_array {
public:
    entry_array(const dynamic_store& store, const descriptor& map, allocation_id id)
        : store_(store), key_(map.members[0]), bytes_(store.bytes(id)), stride_(element_stride(store.types(), map)) {}

    [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(bytes_.size() / stride_); }
    [[nodiscard]] bool is_live(std::uint32_t entry) const { return bytes_[entry * stride_] == live_entry; }
    /// Good until the next call.
    std::string_view key(std::uint32_t entry) {
        return key_bytes(store_.types(), key_.type, &bytes_[entry * stride_ + key_.offset], store_, scratch_);
    }

private:
    const dynamic_store& store_;
    const member& key_;
    std::span<const std::byte> bytes_;
    std::size_t stride_;
    std::string scratch_;
};

}  // namespace

std::size_t map_indexes::key_hash::operator()(std::string_view key) const {
    static const std::uint64_t seed = std::random_device()();
    return static_cast<std::size_t>(XXH3_64bits_withSeed(key.data(), key.size(), seed));
}

map_indexes::index& map_indexes::index_of_map(const descriptor& map, allocation_id id, bool with_entries) const {
    const std::lock_guard lock(building_);
    const auto found = indexes_.find(id);
    if (found != indexes_.end() && (found->second.entries || !with_entries)) return found->second;

    entry_array entries(store_, map, id);
    index built;
    if (with_entries) built.entries.emplace(entries.size());
    for (std::uint32_t entry = entries.size(); entry-- != 0;) {
        if (!entries.is_live(entry)) {
            built.dead.push_back(entry);
            continue;
        }
        ++built.keys;
        if (with_entries) built.entries->emplace(entries.key(entry), entry);
    }
    // It knows nothing of the transaction's earlier changes, so it cannot follow their rollback.
    if (store_.memory().in_transaction()) store_.memory().edits().on_rollback([this, id] { indexes_.erase(id); });
    if (found == indexes_.end()) return indexes_.emplace(id, std::move(built)).first->second;
    // Another thread may be reading the count.
    found->second.entries = std::move(built.entries);
    return found->second;
}

std::optional<std::uint32_t> map_indexes::find(const descriptor& map, allocation_id id, std::string_view key) const {
    entry_array entries(store_, map, id);
    if (entries.size() > most_searched_entries) {
        const auto& by_key = *index_of_map(map, id, true).entries;
        const auto found = by_key.find(key);
        return found == by_key.end() ? std::nullopt : std::optional(found->second);
    }
    for (std::uint32_t entry = 0; entry < entries.size(); ++entry) {
        if (entries.is_live(entry) && entries.key(entry) == key) return entry;
    }
    return std::nullopt;
}

std::uint32_t map_indexes::count_keys(const descriptor& map, allocation_id id) const {
    const entry_array entries(store_, map, id);
    if (entries.size() > most_searched_entries) return index_of_map(map, id, false).keys;
    std::uint32_t keys = 0;
    for (std::uint32_t entry = 0; entry < entries.size(); ++entry) keys += entries.is_live(entry) ? 1 : 0;
    return keys;
}

std::uint32_t map_indexes::choose_entry(const descriptor& map, allocation_id id) {
    const entry_array entries(store_, map, id);
    if (entries.size() <= most_searched_entries) {
        std::uint32_t entry = 0;
        while (entry < entries.size() && entries.is_live(entry)) ++entry;
        return entry;
    }
    for (auto& dead = index_of_map(map, id, false).dead; !dead.empty(); dead.pop_back()) {
        if (dead.back() < entries.size() && !entries.is_live(dead.back())) return dead.back();
    }
    return entries.size();
}

void map_indexes::note(bool added, allocation_id id, std::string_view key, std::uint32_t entry) {
    if (!indexes_.contains(id)) return;
    store_.memory().edits().on_rollback([=, this, kept = std::string(key)] { update(!added, id, kept, entry); });
    update(added, id, key, entry);
}

void map_indexes::update(bool added, allocation_id id, std::string_view key, std::uint32_t entry) noexcept {
    const auto found = indexes_.find(id);
    if (found == indexes_.end()) return;
    index& changed = found->second;
    try {
        if (added) {
            ++changed.keys;
            if (changed.entries) changed.entries->emplace(key, entry);
            if (!changed.dead.empty() && changed.dead.back() == entry) changed.dead.pop_back();
        } else {
            --changed.keys;
            if (changed.entries) changed.entries->erase(changed.entries->find(key));
            changed.dead.push_back(entry);
        }
    } catch (const std::bad_alloc&) {
        indexes_.erase(found);
    }
}

}  // namespace tenure::detail
