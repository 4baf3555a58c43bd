#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tenure/core/bytes.hpp>
#include <tenure/core/compiler.hpp>
#include <tenure/core/place.hpp>
#include <tenure/core/stored_type.hpp>
#include <utility>
#include <vector>

/// What `on_disk` and `disk_map` are whatever their types. A value is *packed* into bytes that stand alone, and a key
/// into bytes that sort as it does.
namespace tenure::detail {

struct access;
class change_index;
struct loaded_leaf;

TENURE_API const block_type& segment_blocks() noexcept;
TENURE_API const block_type& table_blocks() noexcept;

/// Null, or the one owner of a block. A copy shares the segments.
template <const block_type& (*Type)() noexcept>
class disk_handle {
public:
    static const block_type& blocks() noexcept { return Type(); }

    disk_handle() noexcept = default;
    explicit disk_handle(block* owned) noexcept : block_(owned) {}
    disk_handle(const disk_handle& other) : block_(other.block_ == nullptr ? nullptr : Type().copy(other.block_)) {}
    disk_handle(disk_handle&& other) noexcept : block_(std::exchange(other.block_, nullptr)) {}
    disk_handle& operator=(disk_handle&& other) noexcept {
        disk_handle taken(std::move(other));
        std::swap(block_, taken.block_);
        return *this;
    }
    template <class = void>
    disk_handle& operator=(disk_handle copy) {
        std::swap(block_, copy.block_);
        return *this;
    }
    void operator=(const disk_handle&) volatile = delete;  // See detail/arguments.hpp.
    ~disk_handle() {
        if (block_ != nullptr) destroy_block(block_, *Type().memory);
    }

private:
    friend struct access;
    block* block_ = nullptr;
};
using segment_handle = disk_handle<segment_blocks>;
using table_handle = disk_handle<table_blocks>;

/// Bytes that were read, and the file that they are from, for messages.
struct packed_view {
    std::string_view bytes;
    std::string_view file_name{};
};

struct packed_entry {
    std::string_view key, value;
};
/// Throws `errc::corrupt`.
[[noreturn]] TENURE_API void refuse_packed(std::string_view file_name, std::string_view what);

/// The numbers and texts of one type of key, in the order in which they count.
struct key_format {
    enum class of : std::uint8_t { natural, whole, floating, text, integer };
    struct part {
        of what;
        std::uint32_t offset, width_bytes;
    };
    std::vector<part> parts;
    std::uint32_t stride = 0;
};

/// `value` is plain, and is left fit only to be destroyed.
[[nodiscard]] TENURE_API std::string pack_value(const slot_type& type, void* value);
[[nodiscard]] TENURE_API std::string pack_key(const key_format& format, const slot_type& type, const void* key);

/// A number in a key is its rank among those of its width, big-endian.
inline void append_big_endian(std::string& out, std::uint64_t bits, std::uint32_t width_bytes) {
    std::array<std::byte, sizeof bits> bytes{};
    store_little(bytes.data(), bits);
    std::ranges::reverse(bytes);
    out.append(reinterpret_cast<const char*>(bytes.data()) + bytes.size() - width_bytes, width_bytes);
}
[[nodiscard]] inline std::uint64_t big_endian_in(std::string_view bytes) noexcept {
    std::uint64_t bits = 0;
    for (const char byte : bytes) bits = bits << 8 | static_cast<unsigned char>(byte);
    return bits;
}

/// Makes a native value, as `block_type::decode` does.
struct slot_reader {
    void* target;
    void (*read)(void* target, const std::byte* slot, loader& source);
};
/// These throw `errc::corrupt` for what no value packs to.
TENURE_API void unpack_value(const packed_view& value, std::uint32_t stride, slot_reader reader);
TENURE_API void unpack_key(const packed_view& key, const key_format& format, slot_reader reader);

// A segment's block or a table's may be null here. Reading throws `errc::corrupt`, `errc::io` or `errc::closed`.
[[nodiscard]] TENURE_API segment_handle segment_of(std::string packed);
[[nodiscard]] TENURE_API packed_view read_packed(const block* segment, std::string& room);
/// Of entries in any order. The first of a repeated key counts.
[[nodiscard]] TENURE_API table_handle table_of(const std::vector<std::pair<std::string, std::string>>& entries);
[[nodiscard]] TENURE_API std::uint64_t entry_count(const block* table) noexcept;
/// Unless it `wants_value`, the bytes may be left out.
[[nodiscard]] TENURE_API std::optional<packed_view> find_packed(const block* table, std::string_view key,
                                                                std::string& room, bool wants_value = true);
/// Whether two segments, or two tables, are stored alike. It reads only where the checksums cannot tell them apart
/// from copies.
[[nodiscard]] TENURE_API bool is_same_segment(const block* one, const block* other);
[[nodiscard]] TENURE_API bool is_same_table(const block* one, const block* other);
[[nodiscard]] TENURE_API std::uint64_t checksum_of_segment(const block* segment) noexcept;

/// An entry of a table, or the end. It holds a copy of one leaf and goes on from there by key, so no edit disturbs it.
class TENURE_API disk_position {
public:
    disk_position() noexcept = default;
    /// The first entry from `key` on, or with `is_after` the first beyond it.
    disk_position(const block* table, std::string_view key, bool is_after = false);

    [[nodiscard]] bool is_end() const noexcept { return leaf_ == nullptr; }
    [[nodiscard]] packed_view key() const noexcept { return {entries_[index_].key, file_name_}; }
    [[nodiscard]] packed_view value() const noexcept { return {entries_[index_].value, file_name_}; }
    /// Whether the table still has the leaf that this has a copy of.
    [[nodiscard]] bool is_current(const block* table) const noexcept;
    void advance(const block* table) {
        !is_end() && index_ + 1 != entries_.size() ? void(++index_) : leave_leaf(table);
    }
    /// From the end to the last entry, and from the first to the end.
    void retreat(const block* table);
    /// To the last entry before `key`, or the end.
    void move_before(const block* table, std::optional<std::string_view> key);

    friend bool operator==(const disk_position& left, const disk_position& right) noexcept {
        return left.is_end() || right.is_end() ? left.is_end() == right.is_end()
                                               : left.key().bytes == right.key().bytes;
    }

private:
    void enter(std::shared_ptr<const loaded_leaf> leaf, std::uint32_t leaf_entry, std::size_t index) noexcept;
    /// As the constructor, from this entry of the table's map on.
    void seek(const block* table, std::uint32_t leaf_entry, std::string_view key, bool is_after);
    void leave_leaf(const block* table);

    std::shared_ptr<const loaded_leaf> leaf_;
    std::span<const packed_entry> entries_;  ///< That leaf's.
    std::string_view file_name_;
    std::size_t index_ = 0;
    std::uint32_t leaf_entry_ = 0;
};

// Edits of a `disk_map` in a file, as those of backend.hpp.
/// Returns whether the key was there. Without a value, it erases.
TENURE_API bool put_entry(const place& map, std::string_view key, std::optional<std::string_view> value);
/// From `low` to before `high`. Returns how many there were.
TENURE_API std::uint64_t erase_entries(const place& map, std::string_view low, std::string_view high);
/// Ascending, each once.
[[nodiscard]] TENURE_API std::vector<std::string> changed_keys(change_index& commit, const place& given);

}  // namespace tenure::detail
