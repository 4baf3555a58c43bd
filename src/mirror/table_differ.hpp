#pragma once

#include <map>
#include <set>

#include "edit/editor.hpp"

namespace tenure::detail {

/// Finds which entries of `disk_map`s another writer's commits have changed. The log tells only of leaves, and a fold
/// looks like any other edit. So this copies each leaf before its first edit, and compares at the end.
class table_differ {
public:
    explicit table_differ(const table& allocations) noexcept : table_(allocations) {}

    /// Before an edit of so many elements from this one on, of any allocation that is a `disk_part`.
    void before_edit(const site& at, std::uint32_t count);
    /// After these entries of any map have come.
    void after_adding(allocation_id map, run entries);

    /// Returns whether any entry has changed. If it `lists_keys`, it tells the editor which.
    bool conclude(editor& edits, bool lists_keys);

private:
    struct touched {
        std::map<std::string, std::optional<disk_leaf>, std::less<>> before;  ///< By fence. None for a new leaf.
        bool has_new_map = false;
    };

    void copy_leaves(const entry& leaves, std::uint32_t first, std::uint32_t count);
    /// As `each_differing_key`.
    bool each_key(allocation_id table, touched& leaves, const std::function<bool(std::string_view)>& visit) const;

    const table& table_;
    std::map<allocation_id, touched> tables_;
};

}  // namespace tenure::detail
