#pragma once

#include <unordered_map>

#include "heap/table.hpp"

namespace tenure::detail {

/// The allocations that another writer's commits have moved to a new owner, while a follower does the same.
///
/// The new owner is decoded with a *stand-in*, a plain block that has the allocation's id. Retaining it swaps that for
/// the real block, so for a while two handles point there. Releasing the old owner then spares the block. In the end
/// one of the two handles gets the stand-in, or null, and so can be destroyed.
class loans {
public:
    explicit loans(table& allocations) noexcept : table_(allocations) {}

    [[nodiscard]] bool empty() const noexcept { return all_.empty(); }
    /// `handle` has a stand-in. It must lie at this address again when the loans are recalled. False for a second loan.
    [[nodiscard]] bool lend(block*& handle, allocation_id parent, std::uint32_t index);
    /// Returns whether the block stays for a new owner. If so, `handle` must not move until the loans are settled.
    [[nodiscard]] bool hand_over(block*& handle) noexcept;
    /// Gives each its new parent. False if an old owner has not let go, or an allocation would own itself.
    [[nodiscard]] bool complete();

    /// Before the old values are destroyed, and before the new ones are after a rollback.
    void settle() noexcept;
    void recall() noexcept;

private:
    struct owner {
        block** handle;
        allocation_id parent;
        std::uint32_t position;
    };
    struct loan {
        owner before, after;
        block* stand_in;
    };

    void set_owner(allocation_id id, const owner& to) noexcept;
    void disown(allocation_id id, const loan& ended, block*& handle) noexcept;

    table& table_;
    std::unordered_map<allocation_id, loan> all_;
};

}  // namespace tenure::detail
