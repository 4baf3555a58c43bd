// Reading, comparing and building plain tables and segments.
#include "packed/table_reader.hpp"

#include <algorithm>
#include <tenure/core/error.hpp>
#include <tenure/disk_range.hpp>

#include "core/formatted.hpp"
#include "io/environment.hpp"
#include "log/segment_sources.hpp"
#include "packed/packed_key.hpp"

namespace tenure::detail {
namespace {

/// Goes through the entries of some leaves, with one of those in memory at a time.
class entry_stream {
public:
    explicit entry_stream(std::span<const disk_leaf* const> leaves) noexcept : leaves_(leaves) {}

    /// Null at the end.
    const packed_entry* peek() {
        while (!loaded_ || index_ == loaded_->entries.size()) {
            if (leaves_.empty()) return nullptr;
            loaded_.emplace(*leaves_.front());
            leaves_ = leaves_.subspan(1);
            index_ = 0;
        }
        return &loaded_->entries[index_];
    }
    void pop() noexcept { ++index_; }

private:
    std::span<const disk_leaf* const> leaves_;
    std::optional<loaded_leaf> loaded_;
    std::size_t index_ = 0;
};

}  // namespace

void require_storable_entry(std::string_view key, std::string_view value, std::string_view file_name) {
    if (key.size() > max_key_bytes) {
        throw error(errc::limit, file_name,
                    formatted("a key of {} bytes is past a disk_map's limit of {}", key.size(), max_key_bytes));
    }
    if (value.size() > max_allocation_bytes - 2 * max_key_bytes) refuse_large_value(file_name);
}

disk_table build_table(std::span<const packed_entry> entries) {
    for (const auto& [key, value] : entries) require_storable_entry(key, value, "");
    disk_table table{entries.size()};
    for (auto& [fence, leaf] : split_into_leaves(entries, "", false, default_leaf_bytes))
        table.leaves.try_emplace(fence, std::move(leaf));
    return table;
}

bool each_differing_key(std::span<const disk_leaf* const> old_leaves, std::span<const disk_leaf* const> new_leaves,
                        const std::function<bool(std::string_view)>& visit) {
    for (entry_stream before(old_leaves), after(new_leaves);;) {
        const packed_entry *old = before.peek(), *fresh = after.peek();
        if (old == nullptr && fresh == nullptr) return true;
        const int order = old == nullptr ? 1 : fresh == nullptr ? -1 : old->key.compare(fresh->key);
        if ((order != 0 || old->value != fresh->value) && !visit(order > 0 ? fresh->key : old->key)) return false;
        if (order <= 0) before.pop();
        if (order >= 0) after.pop();
    }
}

void each_mentioned_key(const disk_leaf& leaf, const std::function<void(std::string_view)>& visit) {
    const loaded_leaf loaded(leaf);
    for (const packed_entry& entry : loaded.entries) visit(entry.key);
    for (const std::string_view key : loaded.erased_keys) visit(key);
}

segment_handle segment_of(std::string packed) {
    return packed.empty() ? segment_handle() : handle_to(segment_in_memory(std::move(packed)));
}

packed_view read_packed(const block* segment, std::string& room) {
    const segment_ref& content = segment_in(segment);
    return content ? packed_view{content->read(room), content->source->name()} : packed_view{};
}

std::uint64_t checksum_of_segment(const block* segment) noexcept {
    return segment == nullptr ? 0
                              : segment_in(segment)->content_checksum().value_or(segment_in(segment)->place.checksum);
}

bool is_same_segment(const block* one, const block* other) {
    if (segment_in(one) == segment_in(other)) return true;
    if (one == nullptr || other == nullptr || segment_in(one)->matches(*segment_in(other)) == false) return false;
    std::string room, other_room;
    return read_packed(one, room).bytes == read_packed(other, other_room).bytes;
}

table_handle table_of(const std::vector<std::pair<std::string, std::string>>& entries) {
    if (entries.empty()) return {};
    std::vector<packed_entry> sorted;
    sorted.reserve(entries.size());
    for (const auto& [key, value] : entries) sorted.push_back({key, value});
    std::ranges::stable_sort(sorted, {}, &packed_entry::key);
    sorted.erase(std::ranges::unique(sorted, {}, &packed_entry::key).begin(), sorted.end());
    return handle_to(build_table(sorted));
}

std::uint64_t entry_count(const block* table) noexcept { return table_in(table).size; }

std::optional<packed_view> find_packed(const block* table, std::string_view key, std::string& room, bool wants_value) {
    const auto leaf = table_in(table).leaf_for(key);
    if (leaf == table_in(table).leaves.end()) return std::nullopt;
    const leaf_finding found = find_in_leaf(leaf->first, leaf->second, key, room, wants_value);
    return found.value ? std::optional<packed_view>({*found.value, leaf->second.file_name()}) : std::nullopt;
}

bool is_same_table(const block* one, const block* other) {
    const disk_table &left = table_in(one), &right = table_in(other);
    if (left.size != right.size) return false;
    std::vector<const disk_leaf*> only_left, only_right;
    auto next = right.leaves.begin();
    for (const auto& [fence, leaf] : left.leaves) {
        for (; next != right.leaves.end() && next->first < fence; ++next) only_right.push_back(&next->second);
        const bool is_copy = next != right.leaves.end() && next->second.segment() == leaf.segment() &&
                             next->second.change_bytes() == leaf.change_bytes();
        is_copy ? void(++next) : only_left.push_back(&leaf);
    }
    for (; next != right.leaves.end(); ++next) only_right.push_back(&next->second);
    return each_differing_key(only_left, only_right, [](std::string_view /*key*/) { return false; });
}

disk_position::disk_position(const block* table, std::string_view key, bool is_after) {
    const leaf_map& leaves = table_in(table).leaves;
    const auto leaf = table_in(table).leaf_for(key);
    seek(table, (leaf == leaves.end() ? leaves.begin() : leaf).entry_index(), key, is_after);
}

void disk_position::seek(const block* table, std::uint32_t leaf_entry, std::string_view key, bool is_after) {
    const block* leaves = access::block_of(table_in(table).leaves);
    for (; leaf_entry != no_entry; leaf_entry = leaf_entries::after(leaves, leaf_entry)) {
        const auto& [fence, leaf] = *leaf_entries::at(leaves, leaf_entry);
        // This spares reading a large value only to pass it by.
        if (leaf.is_single && leaf.changes.empty() && (is_after ? fence <= key : fence < key)) continue;
        auto loaded = std::make_shared<loaded_leaf>(leaf);
        const std::size_t index = loaded->bound(key, is_after);
        if (index != loaded->entries.size()) return enter(std::move(loaded), leaf_entry, index);
    }
    leaf_ = nullptr;
}

void disk_position::enter(std::shared_ptr<const loaded_leaf> leaf, std::uint32_t leaf_entry,
                          std::size_t index) noexcept {
    leaf_ = std::move(leaf);
    entries_ = leaf_->entries;
    file_name_ = leaf_->file_name;
    leaf_entry_ = leaf_entry;
    index_ = index;
}

bool disk_position::is_current(const block* table) const noexcept {
    const block* leaves = access::block_of(table_in(table).leaves);
    if (leaves == nullptr || leaf_entry_ >= leaves->count) return false;
    const leaf_entries::entry& own = leaf_entries::at(leaves, leaf_entry_);
    return own.has_value() && leaf_->is_copy_of((*own).second);
}

void disk_position::leave_leaf(const block* table) {
    if (is_end()) {
        *this = {table, ""};
    } else if (is_current(table)) {
        seek(table, leaf_entries::after(access::block_of(table_in(table).leaves), leaf_entry_), "", false);
    } else {
        *this = {table, key().bytes, true};
    }
}

void disk_position::retreat(const block* table) {
    if (!is_end() && index_ != 0) {
        --index_;
    } else {
        move_before(table, is_end() ? std::nullopt : std::optional(key().bytes));
    }
}

void disk_position::move_before(const block* table, std::optional<std::string_view> key) {
    const leaf_map& leaves = table_in(table).leaves;
    for (auto leaf = key ? leaves.lower_bound(*key) : leaves.end(); leaf != leaves.begin();) {
        --leaf;
        if (!is_end() && key == leaf_->entries.front().key && leaf_->is_copy_of(leaf->second)) continue;
        auto loaded = std::make_shared<loaded_leaf>(leaf->second);
        const std::size_t after = key ? loaded->bound(*key, false) : loaded->entries.size();
        if (after != 0) return enter(std::move(loaded), leaf.entry_index(), after - 1);
    }
    leaf_ = nullptr;
}

disk_position bounded_position::reread() const {
    disk_position now(*table_, at_.key().bytes);
    return now == at_ ? now : at_;
}

void bounded_position::step_slowly(bool forwards) {
    static const disk_bounds none;
    const auto& [low, high, is_reversed] = bounds_ != nullptr ? *bounds_ : none;
    const bool is_current = !at_.is_end() && at_.is_current(*table_);
    if (forwards != is_reversed) {
        is_current
            ? at_.advance(*table_)
            : void(at_ = at_.is_end() ? disk_position(*table_, low) : disk_position(*table_, at_.key().bytes, true));
        if (!at_.is_end() && high && at_.key().bytes >= *high) at_ = {};
    } else {
        using bound = std::optional<std::string_view>;
        is_current ? at_.retreat(*table_) : at_.move_before(*table_, at_.is_end() ? bound(high) : at_.key().bytes);
        if (!at_.is_end() && at_.key().bytes < low) at_ = {};
    }
}

}  // namespace tenure::detail
