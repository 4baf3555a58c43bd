
#include <algorithm>
#include <atomic>
#include <cstring>
#include <mutex>
#include <tenure/core/error.hpp>
#include <tenure/core/secondary_index.hpp>

#include "core/formatted.hpp"
#include "memory/index_tree.hpp"

namespace tenure::detail {

/// It lists every live entry that is not pending, unless it is dropped.
struct index_state {
    void drop() noexcept {
        is_current.store(false, std::memory_order_relaxed);
        if (std::exchange(is_dropped, true)) return;
        tree.clear();
        kept_keys = decltype(kept_keys)();
        pending = decltype(pending)();
        is_pending = decltype(is_pending)();
    }
    [[nodiscard]] bool lacks(std::uint32_t entry) const noexcept {
        return is_dropped || (entry < is_pending.size() && is_pending[entry]);
    }
    /// Past an eighth of the entries, sorting them all is quicker than finding the place of each.
    void add_pending(std::uint32_t entry, std::size_t entries) {
        constexpr std::size_t always_few = 64;
        if (pending.size() > always_few + entries / 8) return drop();
        is_current.store(false, std::memory_order_relaxed);
        if (entry >= is_pending.size()) is_pending.resize(std::size_t{entry} + 1);
        pending.push_back(entry);
        is_pending[entry] = true;
    }

    index_tree tree;
    std::vector<std::string> kept_keys;  ///< By entry: each key after its size.
    std::vector<std::uint32_t> pending;
    std::vector<bool> is_pending;
    std::atomic<bool> is_current = false;
    bool is_dropped = true;
    bool has_repeats = false;  ///< A reader caught up with a unique index that was broken.
    key_list listed;           ///< Scratch, for whoever may change the index.
};

struct secondary_indexes::state {
    explicit state(std::size_t count) : all(count) {}

    std::vector<index_state> all;
    std::mutex catching_up;
};

secondary_indexes::secondary_indexes(std::size_t count) : held(count == 0 ? nullptr : new state(count)) {}
secondary_indexes::secondary_indexes(const secondary_indexes& other)
    : secondary_indexes(other.held == nullptr ? 0 : other.held->all.size()) {}
secondary_indexes::~secondary_indexes() { delete held; }

namespace {

std::span<index_state> indexes_of(const block* map) noexcept {
    const map_index* index = map == nullptr ? nullptr : static_cast<const map_block*>(map)->index;
    if (index == nullptr || index->secondary.held == nullptr) return {};
    return index->secondary.held->all;
}

bool overlap(std::span<const std::byte> one, std::span<const std::byte> other) noexcept {
    const std::less<> is_before;
    return is_before(one.data(), other.data() + other.size()) && is_before(other.data(), one.data() + one.size());
}

/// One index with its map.
class index_of_map final : public index_tree::speller {
public:
    index_of_map(const map_type& type, const block* map, std::size_t number) noexcept
        : map_type_(type),
          map_(const_cast<block*>(map)),
          type_(type.secondary[number]),
          state_(indexes_of(map)[number]) {}

    [[nodiscard]] bool is_among(which_indexes chosen) const noexcept {
        return chosen == which_indexes::all ||
               (chosen == which_indexes::unique ? is_unique() : type_.member == nullptr);
    }

    void spell(const index_item& item, std::string& bytes) const override {
        spell_key(item, bytes);
        type_.write_map_key(entry_at(item.entry), {bytes});
    }

    [[nodiscard]] index_position lower_bound(std::string_view key) const { return state_.tree.lower_bound(key, *this); }

    [[nodiscard]] index_position find(std::string_view key) const {
        const index_position found = lower_bound(key);
        if (found.at == found.leaf->items.size()) return found;
        const std::size_t common = found.leaf->common_bytes;
        if (key.size() > common && key.size() <= common + head_bytes) {
            // The fence and the head have all of it, which spares a look at the entry.
            const std::uint64_t differing = found.leaf->items[found.at].head ^ head_of(key, common);
            const bool is_same = differing >> 8 * (common + head_bytes - key.size()) == 0 &&
                                 key.starts_with(std::string_view(found.leaf->fence).substr(0, common));
            return is_same ? found : state_.tree.end();
        }
        std::string spelled;
        spell_key(found.leaf->items[found.at], spelled);
        return spelled.starts_with(key) ? found : state_.tree.end();
    }

    void withdraw(std::uint32_t entry, std::span<const std::byte> changed) noexcept {
        if (state_.lacks(entry)) return;
        if (!changed.empty() && type_.member != nullptr && !overlap(type_.member(entry_at(entry)), changed)) return;
        try {
            state_.add_pending(entry, map_->count);
            if (!state_.is_dropped && !erase_items(entry)) state_.drop();
        } catch (...) {
            state_.drop();
        }
    }

    /// With a `file_name`, it enforces a unique index.
    void catch_up(const std::string_view* file_name) {
        if (state_.has_repeats && file_name != nullptr) state_.drop();
        if (state_.is_current.load(std::memory_order_relaxed)) return;
        state_.is_dropped ? build(file_name) : list_pending(file_name);
        state_.is_current.store(true, std::memory_order_release);
    }

private:
    struct listed_key {
        std::string_view bytes;
        std::uint32_t which;
    };

    [[nodiscard]] bool is_unique() const noexcept { return type_.print != nullptr; }
    [[nodiscard]] bool keeps_keys() const noexcept { return type_.write_key == nullptr; }
    [[nodiscard]] const void* entry_at(std::uint32_t entry) const noexcept {
        return element_at(map_, *map_type_.memory, entry);
    }
    [[nodiscard]] bool is_live(std::uint32_t entry) const noexcept {
        return entry < map_->count && map_type_.holds_key(entry_at(entry));
    }

    static std::string_view kept_key(const std::string& all, std::size_t offset) noexcept {
        std::uint32_t size = 0;
        std::memcpy(&size, all.data() + offset, sizeof size);
        return {all.data() + offset + sizeof size, size};
    }
    void spell_key(const index_item& item, std::string& bytes) const {
        bytes.clear();
        if (keeps_keys()) return void(bytes = kept_key(state_.kept_keys[item.entry], item.key));
        type_.write_key(entry_at(item.entry), item.key, {bytes});
    }

    /// Fills `keys_` with the entry's distinct keys, and `map_key_`.
    void list_keys(std::uint32_t entry) {
        key_list& listed = state_.listed;
        listed.bytes.clear();
        listed.keys.clear();
        type_.list_keys(entry_at(entry), listed);
        keys_.clear();
        std::size_t start = 0;
        for (const auto [end, element] : listed.keys) {
            keys_.push_back({std::string_view(listed.bytes).substr(start, end - start), element});
            start = end;
        }
        if (keys_.size() > 1) {
            std::ranges::sort(keys_, {}, &listed_key::bytes);
            keys_.erase(std::ranges::unique(keys_, {}, &listed_key::bytes).begin(), keys_.end());
        }
        map_key_.clear();
        type_.write_map_key(entry_at(entry), {map_key_});
    }

    void keep_keys(std::uint32_t entry) {
        if (!keeps_keys()) return;
        if (entry >= state_.kept_keys.size()) state_.kept_keys.resize(map_->count);
        std::string& all = state_.kept_keys[entry];
        for (listed_key& key : keys_) {
            if (all.size() + key.bytes.size() > max_allocation_bytes)
                throw error(errc::limit, "", "the index keys of one entry are larger than an allocation can be");
            const auto size = static_cast<std::uint32_t>(key.bytes.size());
            key.which = static_cast<std::uint32_t>(all.size());
            all.append(reinterpret_cast<const char*>(&size), sizeof size).append(key.bytes);
        }
    }

    [[nodiscard]] bool erase_items(std::uint32_t entry) {
        if (keeps_keys()) {
            const std::string& all = state_.kept_keys[entry];
            for (std::size_t offset = 0; offset < all.size();
                 offset += sizeof(std::uint32_t) + keys_.back().bytes.size())
                keys_.push_back({kept_key(all, offset), static_cast<std::uint32_t>(offset)});
            type_.write_map_key(entry_at(entry), {map_key_});
        } else {
            list_keys(entry);
        }
        std::string bytes;
        for (const listed_key& key : keys_) {
            if (!state_.tree.erase(bytes.assign(key.bytes).append(map_key_), entry, key.which, *this)) return false;
        }
        if (keeps_keys()) std::string().swap(state_.kept_keys[entry]);
        return true;
    }

    void note_repeat(std::uint32_t one, std::uint32_t other, const std::string_view* file_name) {
        if (file_name == nullptr) return void(state_.has_repeats = true);
        throw error(errc::constraint, *file_name,
                    formatted("the entries {} and {} both have {} in a unique index", type_.print(entry_at(one), true),
                              type_.print(entry_at(other), true), type_.print(entry_at(one), false)));
    }

    // An entry that is refused stays pending, for whoever takes its change back.
    void list_pending(const std::string_view* file_name) {
        std::string bytes;
        for (; !state_.pending.empty(); state_.pending.pop_back()) {
            const std::uint32_t entry = state_.pending.back();
            if (is_live(entry)) {
                list_keys(entry);
                if (is_unique() && !keys_.empty()) {
                    const index_position rival = find(keys_.front().bytes);
                    if (rival != state_.tree.end()) note_repeat(rival.entry(), entry, file_name);
                }
                try {
                    keep_keys(entry);
                    for (const listed_key& key : keys_)
                        state_.tree.insert(bytes.assign(key.bytes).append(map_key_), entry, key.which, *this);
                } catch (...) {
                    state_.drop();
                    throw;
                }
            }
            state_.is_pending[entry] = false;
        }
    }

    void build(const std::string_view* file_name) {
        state_.is_dropped = state_.has_repeats = false;
        try {
            index_batch items(static_cast<const map_block*>(map_)->live);
            for (std::uint32_t entry = 0; entry < map_->count; ++entry) {
                if (!is_live(entry)) continue;
                list_keys(entry);
                keep_keys(entry);
                for (const listed_key& key : keys_) items.add(key.bytes, map_key_, entry, key.which);
            }
            items.sort();
            if (const auto repeat = is_unique() ? items.find_repeat() : std::nullopt)
                note_repeat(repeat->first, repeat->second, file_name);
            state_.tree.assign(items);
        } catch (...) {
            state_.drop();
            throw;
        }
    }

    const map_type& map_type_;
    block* map_;
    const index_type& type_;
    index_state& state_;
    std::vector<listed_key> keys_;
    std::string map_key_;
};

}  // namespace

index_reader::index_reader(const map_type& type, const block* map, std::size_t number)
    : type_(type), map_(indexes_of(map).empty() ? nullptr : map), number_(number) {
    if (map_ == nullptr || indexes_of(map)[number].is_current.load(std::memory_order_acquire)) return;
    const std::lock_guard alone(static_cast<const map_block*>(map)->index->secondary.held->catching_up);
    index_of_map(type, map, number).catch_up(nullptr);
}

std::size_t index_reader::size() const noexcept { return map_ == nullptr ? 0 : indexes_of(map_)[number_].tree.size(); }

index_position index_reader::begin() const noexcept {
    return map_ == nullptr ? index_position{} : indexes_of(map_)[number_].tree.begin();
}

index_position index_reader::end() const noexcept {
    return map_ == nullptr ? index_position{} : indexes_of(map_)[number_].tree.end();
}

index_position index_reader::bound(std::string_view bytes, bool is_after, const index_leaf* likely) const {
    // The least bytes above all that begin with those.
    std::string above(is_after ? bytes.substr(0, bytes.find_last_not_of('\xFF') + 1) : "");
    if (map_ == nullptr || (is_after && above.empty())) return end();
    if (is_after) above.back() = static_cast<char>(static_cast<unsigned char>(above.back()) + 1);
    return indexes_of(map_)[number_].tree.lower_bound(is_after ? above : bytes, index_of_map(type_, map_, number_),
                                                      likely);
}

index_position index_reader::lower_bound(const sought_key& key) const {
    return bound(key.bytes, key.lies == sought_key::side::after, nullptr);
}

index_position index_reader::upper_bound(const sought_key& key, const index_leaf* likely) const {
    return bound(key.bytes, key.lies != sought_key::side::before, likely);
}

index_position index_reader::find(const sought_key& key) const {
    if (map_ == nullptr || key.lies != sought_key::side::at) return end();
    return index_of_map(type_, map_, number_).find(key.bytes);
}

std::pair<index_position, index_position> index_reader::between(const sought_key& low, const sought_key& high) const {
    const index_position first = lower_bound(low), last = lower_bound(high);
    const bool is_in_order = first.leaf == last.leaf ? first.at <= last.at : first.leaf->fence < last.leaf->fence;
    return {first, is_in_order ? last : first};
}

std::size_t index_reader::count(const sought_key& key) const {
    const index_position first = lower_bound(key), last = upper_bound(key, first.leaf);
    std::size_t before_last = last.at;
    for (const index_leaf* leaf = first.leaf; leaf != last.leaf; leaf = leaf->after) before_last += leaf->items.size();
    return before_last - first.at;
}

void withdraw_entry(const map_type& type, block* map, std::uint32_t entry,
                    std::span<const std::byte> changed) noexcept {
    if (entry >= map->count || !type.holds_key(element_at(map, *type.memory, entry))) return;
    for (std::size_t number = 0; number != indexes_of(map).size(); ++number)
        index_of_map(type, map, number).withdraw(entry, changed);
}

void announce_entry(block* map, std::uint32_t entry) noexcept {
    for (index_state& index : indexes_of(map)) {
        try {
            if (!index.lacks(entry)) index.add_pending(entry, map->count);
        } catch (const std::bad_alloc&) {
            index.drop();
        }
    }
}

void confirm_withdrawn(block* map, std::uint32_t entry) noexcept {
    for (index_state& index : indexes_of(map)) {
        if (!index.lacks(entry)) index.drop();
    }
}

void drop_indexes(const map_type& type, block* map, which_indexes chosen) noexcept {
    for (std::size_t number = 0; number != indexes_of(map).size(); ++number) {
        if (index_of_map(type, map, number).is_among(chosen)) indexes_of(map)[number].drop();
    }
}

void catch_up(const map_type& type, block* map, which_indexes chosen, std::string_view file_name) {
    for (std::size_t number = 0; number != indexes_of(map).size(); ++number) {
        index_of_map index(type, map, number);
        if (index.is_among(chosen)) index.catch_up(&file_name);
    }
}

}  // namespace tenure::detail
