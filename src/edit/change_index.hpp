#pragma once

#include <functional>
#include <optional>
#include <tenure/schema.hpp>
#include <unordered_map>
#include <unordered_set>

#include "edit/operation.hpp"
#include "edit/splices.hpp"

namespace tenure::detail {

/// A finished commit's operations by allocation, while its observers run. It is built when the first question is asked.
class change_index {
public:
    /// Allocations with a later stamp than `first_stamp` were born in the commit.
    change_index(const anchor* file, const table& allocations, const schema& types, std::uint64_t first_stamp,
                 std::span<const operation> operations) noexcept
        : file_(file), table_(allocations), types_(types), first_stamp_(first_stamp), operations_(operations) {}

    /// Whether a valid place is one of this file's.
    [[nodiscard]] bool covers(const place& where) const noexcept { return where.file == file_; }
    [[nodiscard]] const block_type& type_of(const block* elements) const noexcept {
        return table_.type_of(elements->id);
    }

    [[nodiscard]] std::span<const operation* const> operations_on(allocation_id id);
    /// Of the table of a `disk_map`. A key may come several times.
    void each_changed_key(allocation_id table, const std::function<void(std::string_view)>& visit);
    /// Their net effect, in bytes of slots.
    [[nodiscard]] std::span<const splice> splices_of(allocation_id id);
    [[nodiscard]] std::size_t count_before(const block* elements);

    [[nodiscard]] bool slot_changed(const place& where, std::uint32_t stride);
    /// Whether anything that the values own changed.
    [[nodiscard]] bool changed_below(const value_span& values);
    /// The elements under which something may have changed, ascending. After an edit inside a shared target, all.
    [[nodiscard]] std::vector<run> suspect_elements(allocation_id id);

    /// What a handle pointed at before each time that it was overwritten. Nothing if that cannot be told.
    [[nodiscard]] std::optional<std::vector<block*>> former_blocks(const place& handle);

    /// For `changes::paths`.
    [[nodiscard]] std::vector<std::string> paths();

private:
    class path_lister;
    struct edited {
        std::vector<const operation*> operations;
        std::optional<std::vector<splice>> splices;
        bool has_shifted = false;  ///< Whether any of them is no overwrite.
        /// Built by the first question about a handle, so that each later one looks only at its own element.
        std::unordered_map<std::uint32_t, std::vector<const operation*>> by_element;
    };

    void build();
    [[nodiscard]] bool was_born(allocation_id id) const noexcept;
    [[nodiscard]] std::uint64_t stride_of(allocation_id id) const noexcept;

    const anchor* file_;
    const table& table_;
    const schema& types_;
    std::uint64_t first_stamp_;
    std::span<const operation> operations_;
    bool built_ = false;
    std::unordered_map<allocation_id, edited> edited_;
    std::unordered_set<allocation_id> dirty_;  ///< The edited, and their parents at any height.
    std::unordered_map<allocation_id, std::vector<allocation_id>> dirty_children_;
    bool shared_is_dirty_ = false;
    std::unordered_set<allocation_id> clean_shared_;
};

}  // namespace tenure::detail
