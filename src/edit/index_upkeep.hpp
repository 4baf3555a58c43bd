#pragma once

#include <tenure/core/secondary_index.hpp>
#include <unordered_set>

#include "edit/operation.hpp"

namespace tenure::detail {

/// Keeps the indexes of a heap's `indexed_map`s in step with edits within their entries, whoever makes them. The
/// `mover` tells them of whole entries. Keys are listed only between edits, never while a value is half changed.
class index_upkeep {
public:
    index_upkeep(const table& allocations, const std::string& file_name) noexcept
        : table_(allocations), file_name_(file_name) {}

    /// Once the heap is filled: builds every index. Throws `errc::constraint`.
    void start();
    /// Whether an edit of this allocation may concern an index.
    [[nodiscard]] bool watches(allocation_id id) const noexcept { return !watched_.empty() && is_watched(id); }

    /// Before so many native bytes are overwritten. Without any, before elements come, go or move.
    void before_edit(const site& at, std::size_t size_bytes = 0) {
        if (watches(at.id)) withdraw_above(at, size_bytes);
    }
    [[nodiscard]] std::size_t position() const noexcept { return touched_.size(); }
    /// After allocations have got their liveness back, and before values move.
    void before_roll_back(std::size_t position, bool entries_shift) noexcept;

    /// Before a commit. Throws `errc::constraint`, or whatever a key's function throws.
    void prepare(std::span<const allocation_id> created, std::span<const allocation_id> freed);
    /// After the transaction. Whatever cannot catch up with a rollback now does so when it is next read.
    void finish(bool was_rolled_back) noexcept;

private:
    struct touched {
        allocation_id map;
        std::uint32_t entry;
    };

    [[nodiscard]] bool is_watched(allocation_id id) const noexcept;
    /// Null unless it is a live map with indexes.
    [[nodiscard]] const map_type* indexed(allocation_id id) const noexcept;
    [[nodiscard]] std::span<const std::byte> handle_of(allocation_id child) const noexcept;
    void withdraw_above(const site& at, std::size_t size_bytes);
    void renew(allocation_id id, which_indexes chosen) const;
    void catch_up_all() const;

    const table& table_;
    const std::string& file_name_;
    /// By `slot_type::identity`: the elements of indexed maps, and of all that their entries lead to.
    std::unordered_set<std::uint64_t> watched_;
    /// Those entries whose keys are a function's, which could look through a `shared` or a `weak` in them.
    std::unordered_set<std::uint64_t> linked_;
    std::vector<touched> touched_;
    bool links_have_changed_ = false;
};

}  // namespace tenure::detail
