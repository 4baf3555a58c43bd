#include "packed/leaf.hpp"

#include <algorithm>

#include "journal/record.hpp"
#include "log/segment_sources.hpp"

namespace tenure::detail {
namespace {

constexpr std::size_t count_bytes = sizeof(std::uint16_t);
enum change_flag : unsigned char { erases_flag = 1, greatest_flag = 2 };

constexpr std::size_t offset_bytes_in(std::size_t segment_bytes) noexcept { return segment_bytes <= 0xFFFF ? 2 : 4; }

/// Finds the entries of a segment without decoding the others.
class segment_entries {
public:
    segment_entries(std::string_view bytes, std::string_view file_name)
        : bytes_(bytes_in(bytes)),
          file_name_(file_name),
          count_(bytes.size() < count_bytes ? 0 : load_little<std::uint16_t>(bytes_.data())) {
        if (!bytes.empty() && count_bytes + count_ * offset_bytes_ > bytes.size()) refuse_packed(file_name, "a leaf");
    }

    [[nodiscard]] std::size_t size() const noexcept { return count_; }
    [[nodiscard]] packed_entry operator[](std::size_t index) const {
        const std::size_t first = offset_of(index), end = offset_of(index + 1);
        if (first >= end || end > bytes_.size()) refuse_packed(file_name_, "a leaf");
        varint_reader numbers{&bytes_[first], bytes_.data() + end};
        const std::uint32_t key_bytes = numbers.size();
        const std::string_view rest = text_of_bytes({numbers.at, numbers.end});
        if (!numbers.ok || key_bytes > rest.size()) refuse_packed(file_name_, "a leaf");
        return {rest.substr(0, key_bytes), rest.substr(key_bytes)};
    }
    [[nodiscard]] std::size_t lower_bound(std::string_view key) const {
        std::size_t low = 0;
        for (std::size_t high = count_; low != high;) {
            const std::size_t middle = low + (high - low) / 2;
            (*this)[middle].key < key ? low = middle + 1 : high = middle;
        }
        return low;
    }

private:
    [[nodiscard]] std::size_t offset_of(std::size_t index) const noexcept {
        if (index == count_) return bytes_.size();
        const std::byte* at = &bytes_[count_bytes + index * offset_bytes_];
        return offset_bytes_ == 2 ? load_little<std::uint16_t>(at) : load_little<std::uint32_t>(at);
    }

    std::span<const std::byte> bytes_;
    std::string_view file_name_;
    std::size_t count_, offset_bytes_ = offset_bytes_in(bytes_.size());
};

/// The last change of each key, ascending.
std::vector<packed_change> net_changes(std::string_view changes, std::string_view file_name) {
    std::vector<packed_change> all;
    all.reserve(std::min<std::size_t>(changes.size() / packed_change::overhead_bytes, 128));
    while (!changes.empty()) all.push_back(packed_change::take_last(changes, file_name));
    if (std::ranges::all_of(all, &packed_change::is_greatest)) {
        std::ranges::reverse(all);
        return all;
    }
    std::ranges::stable_sort(all, {}, &packed_change::key);
    all.erase(std::ranges::unique(all, {}, &packed_change::key).begin(), all.end());
    return all;
}

}  // namespace

void packed_change::append_to(std::string& changes) const {
    std::array<std::byte, overhead_bytes> ending{};
    store_little(ending.data(), static_cast<std::uint32_t>(value.value_or("").size()));
    store_little(&ending[4], static_cast<std::uint16_t>(key.size()));
    ending[6] = static_cast<std::byte>((value ? 0 : erases_flag) | (is_greatest ? greatest_flag : 0));
    changes.reserve(changes.size() + size_bytes());
    changes.append(key).append(value.value_or("")).append(text_of_bytes(ending));
}

packed_change packed_change::take_last(std::string_view& changes, std::string_view file_name) {
    if (changes.size() < overhead_bytes) refuse_packed(file_name, "a change of a leaf");
    const std::span<const std::byte> ending = bytes_in(changes).last(overhead_bytes);
    const std::uint64_t value_bytes = load_little<std::uint32_t>(ending.data());
    const std::size_t key_bytes = load_little<std::uint16_t>(&ending[4]);
    if (value_bytes + key_bytes > changes.size() - overhead_bytes) refuse_packed(file_name, "a change of a leaf");
    const auto flags = static_cast<unsigned char>(ending[6]);
    changes.remove_suffix(static_cast<std::size_t>(value_bytes) + key_bytes + overhead_bytes);
    const char* const start = changes.data() + changes.size();
    const std::string_view value(start + key_bytes, static_cast<std::size_t>(value_bytes));
    return {{start, key_bytes},
            (flags & erases_flag) != 0 ? std::nullopt : std::optional(value),
            (flags & greatest_flag) != 0};
}

leaf_finding find_in_leaf(std::string_view fence, const disk_leaf& leaf, std::string_view key, std::string& room,
                          bool wants_value) {
    bool is_greatest = true;
    for (std::string_view changes = leaf.change_bytes(); !changes.empty();) {
        const bool is_newest = changes.size() == leaf.changes.size();
        const packed_change change = packed_change::take_last(changes, {});
        const int order = key.compare(change.key);
        if (order == 0) return {change.value};
        // Whatever came before that change is smaller still.
        if (order > 0 && change.is_greatest)
            return {std::nullopt, is_greatest, is_newest ? std::optional(change.key) : std::nullopt};
        is_greatest = is_greatest && order > 0;
    }
    if (!leaf.segment() || (leaf.is_single && key != fence)) return {std::nullopt, is_greatest};
    if (leaf.is_single && !wants_value) return {""};

    const segment_entries entries(leaf.segment()->read(room), leaf.file_name());
    const std::size_t index = entries.lower_bound(key);
    if (index == entries.size()) return {std::nullopt, is_greatest};
    const packed_entry found = entries[index];
    return found.key == key ? leaf_finding{found.value} : leaf_finding{};
}

loaded_leaf::loaded_leaf(const disk_leaf& leaf, std::string_view later)
    : file_name(leaf.file_name()), content_(leaf.segment()), changes_(leaf.change_bytes()) {
    const segment_entries old(content_ ? content_->read(room_) : "", file_name);
    const std::vector<packed_change> changes = net_changes(changes_ += later, file_name);
    entries.reserve(old.size() + changes.size());
    auto change = changes.begin();
    const auto apply = [&] {
        change->value ? entries.push_back({change->key, *change->value}) : erased_keys.push_back(change->key);
        ++change;
    };
    std::size_t index = 0;
    for (; index != old.size() && change != changes.end(); ++index) {
        const packed_entry entry = old[index];
        while (change != changes.end() && change->key < entry.key) apply();
        change != changes.end() && change->key == entry.key ? apply() : entries.push_back(entry);
    }
    while (change != changes.end()) apply();
    const std::size_t merged = entries.size();
    entries.resize(merged + old.size() - index);
    for (packed_entry& entry : std::span(entries).subspan(merged)) entry = old[index++];
}

std::size_t loaded_leaf::bound(std::string_view key, bool is_after) const noexcept {
    const auto is_before = [&](const packed_entry& one) { return is_after ? one.key <= key : one.key < key; };
    return static_cast<std::size_t>(std::partition_point(entries.begin(), entries.end(), is_before) - entries.begin());
}

std::size_t bytes_in_leaf(const packed_entry& entry) noexcept {
    return offset_bytes_in(0) + varint_bytes(entry.key.size()) + entry.key.size() + entry.value.size();
}

std::string leaf_bytes_of(std::span<const packed_entry> entries) {
    std::size_t size = count_bytes;
    for (const packed_entry& entry : entries) size += bytes_in_leaf(entry);
    const std::size_t offset_bytes = offset_bytes_in(size);
    std::string bytes;
    bytes.reserve(size + (offset_bytes - offset_bytes_in(0)) * entries.size());
    bytes.resize(count_bytes + entries.size() * offset_bytes);
    const auto at = [&](std::size_t offset) { return reinterpret_cast<std::byte*>(&bytes[offset]); };
    store_little(at(0), static_cast<std::uint16_t>(entries.size()));
    for (std::size_t index = 0; index != entries.size(); ++index) {
        std::byte* const offset = at(count_bytes + index * offset_bytes);
        offset_bytes == 2 ? store_little(offset, static_cast<std::uint16_t>(bytes.size()))
                          : store_little(offset, static_cast<std::uint32_t>(bytes.size()));
        append_varint(bytes, entries[index].key.size());
        bytes.append(entries[index].key).append(entries[index].value);
    }
    return bytes;
}

std::string_view fence_for(std::string_view key, std::string_view floor, bool is_above) noexcept {
    const auto common = static_cast<std::size_t>(std::ranges::mismatch(key, floor).in1 - key.begin());
    return key.substr(0, common == floor.size() && !is_above ? common : common + 1);
}

std::vector<fenced_leaf> split_into_leaves(std::span<const packed_entry> entries, std::string_view floor, bool is_above,
                                           std::size_t leaf_bytes) {
    std::size_t left_bytes = count_bytes;
    for (const packed_entry& entry : entries) left_bytes += bytes_in_leaf(entry);
    const auto is_large = [&](const packed_entry& entry) { return count_bytes + bytes_in_leaf(entry) > leaf_bytes; };
    std::vector<fenced_leaf> leaves;
    while (!entries.empty()) {
        // The halves of a leaf that has only just overflowed would each waste half their room in the file.
        const std::size_t most_bytes =
            left_bytes <= leaf_bytes + leaf_bytes / 2 ? left_bytes : std::min(left_bytes / 2, leaf_bytes);
        const bool is_single = is_large(entries[0]);
        std::size_t count = 1, bytes = count_bytes + bytes_in_leaf(entries[0]);
        for (; !is_single && count != entries.size() && !is_large(entries[count]) &&
               bytes + bytes_in_leaf(entries[count]) <= most_bytes;
             ++count)
            bytes += bytes_in_leaf(entries[count]);
        leaves.push_back({std::string(is_single ? entries[0].key : fence_for(entries[0].key, floor, is_above)),
                          {.content = handle_to(segment_in_memory(leaf_bytes_of(entries.first(count)))),
                           .count = static_cast<std::uint32_t>(count),
                           .is_single = is_single}});
        floor = entries[count - 1].key;
        is_above = true;
        left_bytes -= bytes - count_bytes;
        entries = entries.subspan(count);
    }
    return leaves;
}

}  // namespace tenure::detail
