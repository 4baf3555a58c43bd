#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <tenure/core/slot_format.hpp>
#include <tenure/schema.hpp>
#include <unordered_map>
#include <vector>

namespace tenure::detail {

class dynamic_store;

/// Finds the entries of a `dynamic_file`'s maps. A small map is searched; a larger one gets an index when it is first
/// asked. Keys are as `key_bytes` gives them, and entries are numbered from 0. The const members are thread-safe.
class map_indexes {
public:
    explicit map_indexes(dynamic_store& store) noexcept : store_(store) {}

    [[nodiscard]] std::optional<std::uint32_t> find(const descriptor& map, allocation_id id,
                                                    std::string_view key) const;
    [[nodiscard]] std::uint32_t count_keys(const descriptor& map, allocation_id id) const;
    /// A dead entry to use again, or else the number of entries.
    [[nodiscard]] std::uint32_t choose_entry(const descriptor& map, allocation_id id);

    /// Each change to a map's keys is reported here, within its transaction.
    void note_added(allocation_id id, std::string_view key, std::uint32_t entry) { note(true, id, key, entry); }
    void note_erased(allocation_id id, std::string_view key, std::uint32_t entry) { note(false, id, key, entry); }
    void note_freed(allocation_id id) noexcept { indexes_.erase(id); }
    void clear() noexcept { indexes_.clear(); }

private:
    /// Seeded, so that no set of keys is slow in every run.
    struct key_hash {
        using is_transparent = void;
        std::size_t operator()(std::string_view key) const;
    };
    struct index {
        std::uint32_t keys = 0;
        std::vector<std::uint32_t> dead;  ///< Hints: one may have come back to life or been trimmed.
        /// Empty until the first lookup, since counting needs none of it.
        std::optional<std::unordered_map<std::string, std::uint32_t, key_hash, std::equal_to<>>> entries;
    };

    index& index_of_map(const descriptor& map, allocation_id id, bool with_entries) const;
    void note(bool added, allocation_id id, std::string_view key, std::uint32_t entry);
    void update(bool added, allocation_id id, std::string_view key, std::uint32_t entry) noexcept;

    dynamic_store& store_;
    mutable std::mutex building_;
    mutable std::unordered_map<allocation_id, index> indexes_;
};

}  // namespace tenure::detail
