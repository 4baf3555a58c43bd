#pragma once

#include <functional>
#include <optional>
#include <set>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "edit/operation.hpp"

namespace tenure::detail {

struct track;
class tracks;

/// The tracks in one allocation or in one cell, in the order of their values. One group has neither, for the lost.
struct track_group {
    struct by_position {
        using is_transparent = void;
        bool operator()(const track* left, const track* right) const noexcept;
        bool operator()(const track* left, std::int64_t index) const noexcept;
    };
    using members = std::multiset<track*, by_position>;

    tracks* owner;
    allocation_id id = allocation_id::none;
    cell* holder = nullptr;
    members all{};
    std::int64_t bias = 0;  ///< Is added to each index, so that a shift can change the shorter side.
    bool is_still = false;  ///< Whether operations leave it alone, since the log tells better where its values go.

    [[nodiscard]] members::iterator from(std::int64_t index) { return all.lower_bound(index - bias); }
};

/// Where one value is, for as long as it exists: in an allocation, or in the cell that an operation took it to.
struct track {
    const slot_type& type;
    void* client;

    track_group* group = nullptr;
    track_group::members::iterator position{};
    std::int64_t biased_index = 0;
    std::uint32_t native_offset = 0, slot_offset = 0;
    std::optional<std::uint32_t> payload{};  ///< As in `place`. It is worked out again after a move.

    block* target = nullptr;  ///< If the value is all of a shared target: one reference to that.
    const block_type* target_type = nullptr;

    const std::byte* last_address = nullptr;  ///< While its leaving is announced.
    bool is_outside = false;                  ///< Of the file, as its client was last told.
    bool is_pending = false;                  ///< Whether that may have changed.

    [[nodiscard]] std::int64_t index() const noexcept { return biased_index + group->bias; }
};

/// Keeps each `track` with its value through all that the editor does, and announces the values that leave the file
/// while they can still be read. If memory runs out, tracks are lost in place of an edit failing.
class tracks final : public life_listener {
public:
    /// Tells a track's client that its value is leaving, or has returned.
    using herald = std::function<void(track&, bool is_leaving)>;
    /// Values that are still in the file.
    struct leavers {
        std::vector<track*> values;
        std::unordered_set<const block*> targets;
    };

    tracks(const table& allocations, ledger& owners, herald announcer) noexcept;
    tracks(const tracks&) = delete;
    tracks& operator=(const tracks&) = delete;
    /// Leaves each track without a group.
    ~tracks();

    [[nodiscard]] bool any() const noexcept { return count_ != 0; }
    void add(track& added, const site& at, std::uint32_t payload);
    void remove(track& ended) noexcept;
    /// Its place, or none while it is outside.
    [[nodiscard]] std::optional<site> site_of(track& known) noexcept;

    /// Calls `visit(track)` for those of the elements from `first` to `last`.
    template <class Visit>
    void each_among(allocation_id id, std::uint32_t first, std::uint32_t last, Visit visit) {
        track_group* group = group_of(id);
        if (group == nullptr) return;
        for (auto at = group->from(first); at != group->all.end() && (*at)->index() <= last; ++at) visit(**at);
    }
    /// The same for those of a value whose leaving is being announced.
    template <class Visit>
    void each_leaving_at(const void* address, Visit visit) const {
        for (auto [at, end] = leaving_.equal_range(address); at != end; ++at) visit(*at->second);
    }
    /// Whether a shared target has lost its last owner with the values that are being announced.
    [[nodiscard]] bool is_leaving(const block* target) const noexcept { return ending_targets_.contains(target); }

    // For the editor.
    void follow(const operation& change, bool forwards) noexcept;
    /// After an edit, while its cells still have the old values.
    void announce() noexcept;

    /// Those that `announce` would find to have left.
    [[nodiscard]] leavers find_leavers() const;
    void lose_leavers() noexcept;
    /// Announces that these leave. If they have not by the next `announce`, they return.
    void dismiss(leavers ahead) noexcept;

    // For a follower.
    [[nodiscard]] track_group* group_of(allocation_id id) noexcept;
    /// Those that the root reaches only through a vector or a shared target.
    [[nodiscard]] leavers without_a_key() const;
    void lose(track& known) noexcept { move(known, &lost_, 0); }
    /// Takes those of the entries that an operation took out of a map to the entries that now have their keys.
    void follow_keys(const operation& change) noexcept;
    void renumber(allocation_id from, allocation_id to) noexcept;

    void on_life_change(allocation_id id) noexcept override;
    void on_disposal(allocation_id id) noexcept override;
    /// Its values are destroyed.
    void forget(cell& holder) noexcept { lose_all(*holder.tracked); }

private:
    [[nodiscard]] bool is_in_file(const track& known) const noexcept;
    [[nodiscard]] const std::byte* address_of(const track& known) const noexcept;
    [[nodiscard]] std::optional<std::uint32_t> find_payload(const track& known) const noexcept;

    /// These two give the group of the lost if there is no memory, or no cell.
    track_group* group_for(allocation_id id) noexcept;
    track_group* group_for(cell* holder) noexcept;
    void drop_if_empty(track_group* group) noexcept;
    /// Leaves the old group in place, even if it is empty.
    void move(track& known, track_group* to, std::int64_t index) noexcept;
    void lose_all(track_group& group) noexcept;
    void suspect(track& known) noexcept;
    void tell_leaving() noexcept;

    // In track_moves.cpp.
    void overwrite(const operation& change, track_group* host, cell* leaving, cell* arriving) noexcept;
    void take_out(std::span<const run> runs, track_group& host, cell* leaving) noexcept;
    void put_in(std::span<const run> runs, allocation_id id, cell* arriving) noexcept;

    const table& table_;
    ledger& ledger_;
    const herald announcer_;
    std::size_t count_ = 0;
    std::unordered_map<allocation_id, track_group> by_allocation_;
    std::unordered_map<const cell*, track_group> by_cell_;
    track_group lost_{this};
    // Most tracks are short-lived, so the memory of one is kept for the next.
    decltype(by_allocation_)::node_type spare_group_;
    track_group::members::node_type spare_member_;
    std::vector<track*> pending_;  ///< It has room for all.
    std::unordered_multimap<const void*, track*> leaving_;
    std::unordered_set<const block*> ending_targets_;
};

}  // namespace tenure::detail
