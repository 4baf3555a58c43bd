#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "heap/cycles.hpp"
#include "heap/event_list.hpp"
#include "heap/loans.hpp"
#include "heap/ownership.hpp"
#include "heap/stamps.hpp"
#include "heap/table.hpp"

namespace tenure::detail {

/// Where values go that enter a file.
struct destination {
    allocation_id parent = allocation_id::none;
    std::uint32_t index = 0;   ///< Of the first of them.
    bool is_outside = false;   ///< Of the history's scope.
    bool mixes_sides = false;  ///< Whether a shared target may be on both, since the sides will be worked out anew.
};

/// Hears what a `ledger` does to allocations.
class life_listener {
public:
    /// It has ceased to be live, or is so again.
    virtual void on_life_change(allocation_id id) noexcept = 0;
    /// Its id is about to be free.
    virtual void on_disposal(allocation_id id) noexcept = 0;

protected:
    ~life_listener() = default;
};

/// Moves allocations through the states of `life`, and remembers each move until its transaction is over. Only the net
/// effect reaches the file. Whatever throws here has recorded all that it did, so a rollback undoes it.
class ledger {
public:
    ledger(table& allocations, stamps& guards, const std::string& file_name) noexcept
        : table_(allocations), stamps_(guards), file_name_(file_name) {}

    /// Makes all that the values own live. A weak handle whose target is gone, or is another file's, becomes null.
    /// Throws `errc::foreign_value` or `errc::limit`.
    void retain(const value_span& values, const destination& to);
    /// Ends all that they own, and keeps the memory. If that would end `host`, the allocation that is being edited,
    /// as a dead cycle can, then it stays live until the commit.
    void release(const value_span& values, allocation_id host = allocation_id::none);
    /// Ends a shared target that only a dead cycle owns, unless ending another already has.
    void end_dead(allocation_id target);
    /// For values that an undo puts into a dormant host, where they may close a cycle that exists only in memory.
    void suspect_cycles(const value_span& values);
    /// For live values that have moved.
    void reparent(const value_span& values, allocation_id parent, std::uint32_t first_index = 0) noexcept;

    /// From now until `finish`, the values come from another writer's commits: a new block has its id already, and one
    /// with a live id is a stand-in. All retaining must then come before all releasing.
    void begin_mirroring() noexcept { is_mirroring_ = true; }
    [[nodiscard]] bool is_mirroring() const noexcept { return is_mirroring_; }
    [[nodiscard]] loans& lent() noexcept { return loans_; }

    /// Gives a block a free id, without a look at its elements.
    allocation_id create(block* elements, const block_type& type, const destination& to);
    /// An allocation that the file already has. No transaction can undo it.
    entry& install(allocation_id id, block* elements, const block_type& type, allocation_id parent);

    [[nodiscard]] std::size_t position() const noexcept { return events_.size(); }
    /// A rollback has two halves, before and after the values are moved back.
    void restore_liveness(std::size_t position) noexcept;
    void discard_created(std::size_t position) noexcept;

    /// Works out the net effect, and counts it as written until `abandon` takes that back.
    /// Returns whether any allocation both came to life and ended.
    bool prepare();
    void abandon() noexcept;
    [[nodiscard]] std::span<const allocation_id> created() const noexcept { return created_; }
    [[nodiscard]] std::span<const allocation_id> freed() const noexcept { return freed_; }

    /// After a commit: calls `visit(id)` for each allocation that it left dormant, perhaps more than once.
    template <class Visit>
    void each_dormant(Visit visit) const {
        events_.for_each([&](allocation_id id, event what) {
            if ((what != event::ended && what != event::unwatched) || table_[id].state != life::dormant) return;
            if (what == event::ended || is_only_named(table_[id])) visit(id);
        });
    }
    /// Frees the id of a dormant allocation. While weak slots hold that, it lets go only of the target.
    void dispose(allocation_id id) noexcept;
    /// Forgets the transaction, and releases the memory of cycles that were disposed of.
    void finish() noexcept;
    /// Destroys the root and lets go of everything.
    void clear() noexcept;

    /// It may be null.
    void set_listener(life_listener* listener) noexcept { listener_ = listener; }
    /// Ends a reference to a shared target that no value has, and that may be the last one into a cycle.
    void drop_foreign_reference(block* target, const block_type& type) noexcept;

private:
    entry& add_entry(allocation_id id, block* elements, const block_type& type, life state);
    [[gnu::noinline]] entry& add_shared_entry(allocation_id id, shared_block* target, const block_type& type,
                                              life state);
    entry& enter(allocation_id id, block* elements, const block_type& type, allocation_id parent, life state);
    void set_live(allocation_id id, entry& known, bool live) noexcept {
        table_.set_live(known, live);
        if (listener_ != nullptr) listener_->on_life_change(id);
    }
    void revive(allocation_id id);
    void end(allocation_id id);
    void share(allocation_id target);
    /// Returns whether that was the last owner.
    bool unshare(allocation_id target);

    void retain_child(block*& handle, const block_type& type, const destination& to);
    void retain_shared(block* target, const block_type& type, const destination& to);
    void put_on_side(allocation_id id, bool is_outside);
    void watch(block*& handle, const block_type& type);
    void unwatch(block* target);
    void release_children(const value_span& values);
    [[nodiscard]] bool keeps(const block* target) const noexcept {
        return shared_header(target).keeper.load(std::memory_order_acquire) == this;
    }
    [[nodiscard]] static bool is_only_named(const entry& target) noexcept {
        return shared_header(target.elements).standing.load(std::memory_order_relaxed) == standing::named;
    }
    void keep_only_name(entry& target) noexcept;
    void drop_own_reference(const entry& target) noexcept;
    void let_go_of_target(const entry& known) noexcept;

    table& table_;
    stamps& stamps_;
    const std::string& file_name_;
    event_list events_;
    std::vector<allocation_id> created_, freed_;
    std::vector<allocation_id> pending_;    ///< Of a walk.
    std::vector<allocation_id> postponed_;  ///< Shared targets that `release` left live without an owner.
    cycle_breaker cycles_;
    loans loans_{table_};
    life_listener* listener_ = nullptr;
    bool is_mirroring_ = false;
};

/// Throws `errc::corrupt`, for commits that do not fit what a follower has. Reloading tells whether they are damaged.
[[noreturn]] void refuse_commits(std::string_view file_name);
[[noreturn]] void refuse_foreign(const block_type& type, std::string_view file_name);
[[noreturn]] void refuse_both_sides(const block_type& type, std::string_view file_name);
[[noreturn]] void refuse_size(const block_type& type, std::uint64_t count, std::string_view file_name);

/// Throws `errc::limit` if so many elements are more than one allocation can hold.
inline void require_storable_size(const block_type& type, std::uint64_t count, std::string_view file_name) {
    if (count > max_allocation_bytes || count * type.element->stride > max_allocation_bytes) {
        refuse_size(type, count, file_name);
    }
}

}  // namespace tenure::detail
