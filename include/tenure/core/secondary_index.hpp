#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <tenure/core/compiler.hpp>
#include <tenure/core/map_index.hpp>
#include <vector>

/// The indexes of an `indexed_map`. Each is a sorted list of *items*, one for each key that an entry has. Keys are
/// turned into bytes that sort as they do, so nothing here depends on their types.
///
/// An index is a cache that may lag. Whoever is about to change an entry *withdraws* it, which cannot fail, and
/// *catching up* later lists it again. An index that cannot follow a change is *dropped*, and catching up builds it
/// anew.
namespace tenure::detail {

/// Appends the parts of keys to `bytes`. No key's bytes begin with all of another's.
struct TENURE_API key_writer {
    void word(std::uint64_t rank, std::size_t size_bytes) {
        char ordered[sizeof rank];
        for (std::size_t at = size_bytes; at-- != 0; rank >>= 8) ordered[at] = static_cast<char>(rank);
        bytes.append(ordered, size_bytes);
    }
    void text(std::string_view text);
    /// The magnitude of a large integer, the lowest byte first.
    void magnitude(std::span<const std::byte> digits, bool is_negative);

    std::string& bytes;
};

/// The index keys of one entry, end to end.
struct key_list {
    struct key {
        std::size_t end;
        std::uint32_t element;  ///< Of the range that it is from.
    };
    void finish_key(std::size_t element) { keys.push_back({bytes.size(), static_cast<std::uint32_t>(element)}); }

    std::string bytes;
    std::vector<key> keys;
};

/// One index of one map type. Each function takes a live entry.
struct index_type {
    void (*list_keys)(const void* entry, key_list& out);
    /// Writes the key of one element, or nothing if that is gone. Null if it would take long: the keys are then kept.
    void (*write_key)(const void* entry, std::uint32_t element, key_writer out);
    void (*write_map_key)(const void* entry, key_writer out);
    /// The member that the keys come from. Null if they are a function's.
    std::span<const std::byte> (*member)(const void* entry) noexcept;
    /// The entry's key in the map or in the index, for a message. Null unless the index is unique.
    std::string (*print)(const void* entry, bool map_key);
};

struct index_item {
    std::uint64_t head;  ///< Eight bytes of its index key and map key, after those that all of its leaf has alike.
    std::uint32_t entry;
    std::uint32_t key;  ///< Which of the entry's: an element, or where a kept key starts.
};

/// Only an empty index has an empty leaf.
struct index_leaf {
    std::vector<index_item> items;
    std::size_t common_bytes = 0;
    index_leaf* before = nullptr;
    index_leaf* after = nullptr;
    std::string fence{};  ///< No item of its own is below these bytes, and all of the leaf before are.
};

/// An item, or the end of the last leaf.
struct index_position {
    const index_leaf* leaf = nullptr;
    std::size_t at = 0;

    [[nodiscard]] std::uint32_t entry() const noexcept { return leaf->items[at].entry; }
    void advance() noexcept {
        if (++at == leaf->items.size() && leaf->after != nullptr) *this = {leaf->after, 0};
    }
    void retreat() noexcept {
        if (at == 0) *this = {leaf->before, leaf->before->items.size()};
        --at;
    }
    friend bool operator==(const index_position&, const index_position&) = default;
};

/// The bytes of a key, or of its first parts. One that the index's type cannot hold, such as 2.5 among whole numbers,
/// lies just beside those of another.
struct sought_key {
    enum class side : std::uint8_t { before, at, after };

    std::string bytes{};
    side lies = side::at;
};

/// Reads one index of a map, which may be null. It catches up first, and may do so on several threads at once.
class TENURE_API index_reader {
public:
    index_reader(const map_type& type, const block* map, std::size_t number);

    [[nodiscard]] std::size_t size() const noexcept;
    [[nodiscard]] index_position begin() const noexcept;
    [[nodiscard]] index_position end() const noexcept;
    [[nodiscard]] index_position lower_bound(const sought_key& key) const;
    /// It looks first in the `likely` leaf.
    [[nodiscard]] index_position upper_bound(const sought_key& key, const index_leaf* likely = nullptr) const;
    [[nodiscard]] index_position find(const sought_key& key) const;
    [[nodiscard]] std::size_t count(const sought_key& key) const;
    [[nodiscard]] std::pair<index_position, index_position> between(const sought_key& low,
                                                                    const sought_key& high) const;

private:
    /// Of the items that begin with these bytes: the first, or the one after them all.
    [[nodiscard]] index_position bound(std::string_view bytes, bool is_after, const index_leaf* likely) const;

    const map_type& type_;
    const block* map_;
    std::size_t number_;
};

/// Before these bytes of an entry change, or what they own. With no bytes, before any do.
TENURE_API void withdraw_entry(const map_type& type, block* map, std::uint32_t entry,
                               std::span<const std::byte> changed = {}) noexcept;
/// After a live entry has appeared.
TENURE_API void announce_entry(block* map, std::uint32_t entry) noexcept;
/// After a change that began with `withdraw_entry`, if the indexes may have been read meanwhile.
TENURE_API void confirm_withdrawn(block* map, std::uint32_t entry) noexcept;

enum class which_indexes : std::uint8_t { all, unique, of_functions };

TENURE_API void drop_indexes(const map_type& type, block* map, which_indexes chosen = which_indexes::all) noexcept;
/// Throws `errc::constraint` if two entries have one key in a unique index, or whatever a key's function throws.
TENURE_API void catch_up(const map_type& type, block* map, which_indexes chosen, std::string_view file_name = {});

/// As a message shows a key's text.
TENURE_API std::string quoted_key(std::string_view text);
TENURE_API std::string printed_key(double number);

}  // namespace tenure::detail
