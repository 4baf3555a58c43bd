#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "heap/cycles.hpp"
#include "heap/event_list.hpp"
#include "heap/ownership.hpp"
#include "heap/stamps.hpp"
#include "heap/table.hpp"

namespace tenure::detail {

/// Brings allocations to life and ends them, and remembers each change until its transaction is over. Only the net
/// effect reaches the file. Whatever throws here has recorded all that it did, so a rollback undoes it.
class ledger {
public:
    ledger(table& allocations, stamps& guards, std::string_view file_name) noexcept
        : table_(allocations), stamps_(guards), file_name_(file_name) {}

    /// Makes all that the values own live, under `parent`. Throws `errc::foreign_value` or `errc::limit`.
    void retain(const value_span& values, allocation_id parent);
    /// Ends all that they own. The memory stays.
    void release(const value_span& values);
    /// The same for values that still lie in `host`. If they close a dead cycle around it, the host lasts until the
    /// commit, so that the edit can finish.
    void release_from(allocation_id host, const value_span& values);
    /// For values that history puts into a dormant host, where they may close a cycle in memory alone.
    void suspect_cycles(const value_span& values);
    /// Ends a shared target that only a dead cycle owns, unless the sweep of another has.
    void sweep(allocation_id target);
    /// For live values that have moved.
    void reparent(const value_span& values, allocation_id parent) noexcept;

    /// The steps of those walks. `create` takes a free id unless it is given one.
    allocation_id create(block* elements, const block_type& type, allocation_id parent,
                         allocation_id id = allocation_id::none);
    void end(allocation_id id);
    void share(allocation_id target);
    /// Returns whether that was the last owner.
    bool unshare(allocation_id target);
    /// An allocation that the file already has. No transaction can undo it.
    entry& install(allocation_id id, block* elements, const block_type& type, allocation_id parent);

    [[nodiscard]] std::size_t position() const noexcept { return events_.size(); }
    /// A rollback has two halves, before and after the values are moved back.
    void restore_liveness(std::size_t position) noexcept;
    void discard_created(std::size_t position) noexcept;

    /// Works out the net effect and marks it as written; `abandon` takes that back.
    /// Returns whether any allocation both came to life and ended.
    bool prepare();
    void abandon() noexcept;
    [[nodiscard]] std::span<const allocation_id> created() const noexcept { return created_; }
    [[nodiscard]] std::span<const allocation_id> freed() const noexcept { return freed_; }

    /// After a commit, one of these. What ended is gone for good, or keeps its id for the steps up to `serial`.
    void finish() noexcept;
    void finish_burying(std::uint64_t serial) noexcept;
    /// Lets go of what was buried for steps before `serial`.
    void expire_before(std::uint64_t serial) noexcept;
    /// Destroys the root and lets go of everything.
    void clear() noexcept;

private:
    entry& enter(allocation_id id, block* elements, const block_type& type, allocation_id parent);
    void retain_child(block*& handle, const block_type& type, allocation_id parent);
    void retain_shared(block* target, const block_type& type);
    void revive(allocation_id id);
    void release_children(const value_span& values);
    /// Stops short of the elements of `barred`.
    void release_pending(allocation_id barred = allocation_id::none);
    void bury(allocation_id id) noexcept;
    void dispose(allocation_id id) noexcept;
    void forget_events() noexcept;

    table& table_;
    stamps& stamps_;
    std::string_view file_name_;
    event_list events_;
    std::vector<allocation_id> created_, freed_;
    std::vector<allocation_id> pending_;  ///< Of a walk.
    std::vector<allocation_id> spared_;   ///< Shared targets that `release_from` left live without an owner.
    allocation_id first_buried_ = allocation_id::none, last_buried_ = allocation_id::none;
    cycle_breaker cycles_;
};

[[noreturn]] void refuse_size(const block_type& type, std::uint64_t count, std::string_view file_name);

/// Throws `errc::limit` if so many elements are more than one allocation can hold.
inline void require_storable_size(const block_type& type, std::uint64_t count, std::string_view file_name) {
    if (count > max_allocation_bytes || count * type.element->stride > max_allocation_bytes) {
        refuse_size(type, count, file_name);
    }
}

}  // namespace tenure::detail
