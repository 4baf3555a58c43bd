#pragma once

#include <map>
#include <optional>

#include "journal/batch.hpp"
#include "mirror/pairing.hpp"
#include "mirror/retracer.hpp"
#include "mirror/reviser.hpp"

namespace tenure::detail {

/// Keeps a heap equal to a file that others write, down to the ids and the order of entries, so that it can become the
/// writer's. Each update is one transaction of the editor, which the caller has begun with `begin_mirroring`. It
/// follows `apply` or `replace` with `editor::prepare` and `conclude`, and calls `end` once the transaction is over.
class mirror final : unowned_source {
public:
    /// `unowned` is what loading left of the file's image.
    mirror(heap& values, editor& edits, thinned_maps& file_view, const schema& types, image unowned);

    /// These return whether any value changed. The first costs what the commits wrote. It throws `tenure::error` for
    /// whatever it cannot follow, be that damage or not. `segments` are those of the file after the commits.
    bool apply(const batch& commits, const segment_table& segments);
    /// `state` has the heap's types. What is equal stays as it is. `keeps_ids` is as for `pair_allocations`.
    bool replace(image state, bool keeps_ids);
    /// Whether those two are to find out which keys of a `disk_map` have changed, and not only whether any has.
    void list_keys(bool lists) noexcept { lists_keys_ = lists; }
    /// The last step that can fail.
    void conclude();
    /// Once the transaction stands, before the observers run.
    void announce_tracks(std::span<const operation> done) noexcept;
    /// After a rollback, only `replace` may follow.
    void end(bool was_committed) noexcept;

    /// Allocations that the file has and the root does not reach. The caller frees them.
    [[nodiscard]] std::vector<allocation_id> take_unowned();
    /// The id that the allocation with this stamp has now, if `replace` has changed that. Otherwise none.
    [[nodiscard]] allocation_id renumbered(std::uint64_t stamp) const noexcept;
    [[nodiscard]] bool has_renumbered() const noexcept { return !renumbered_.empty(); }

private:
    struct stamped_id {
        std::uint64_t stamp;
        allocation_id id;
        friend auto operator<=>(const stamped_id&, const stamped_id&) = default;
    };
    struct born {
        allocation_id id;
        unique_bytes bytes;
    };
    struct revised {
        allocation_id id;
        std::span<const record> records;
        revision::outline result;
        unique_bytes whole{};  ///< In place of records.
    };
    /// What lasts for one update.
    struct update {
        update(mirror& owner, const segment_table& of_file) noexcept;

        const segment_table& segments;

        arrivals fresh;
        reviser revising;
        std::optional<retracer> retracing{};
        std::vector<born> births{};          ///< Ascending.
        std::vector<allocation_id> freed{};  ///< By the file. They have their ids in the heap.
        std::vector<allocation_id> set_aside{};
        std::vector<std::pair<allocation_id, allocation_id>> moves{};
        std::uint32_t next_spare_id = 0;
        std::optional<std::vector<stamped_id>> renumbered_before{};
    };

    unique_bytes take(allocation_id id) noexcept override;
    [[nodiscard]] segment_ref segment_of(allocation_id id) const override;
    /// For a segment that the file has moved.
    void follow_segment(allocation_id id);
    void prefetch(std::span<const record> later) const noexcept;
    void sort_out(std::span<const record> records, std::vector<revised>& edited);
    bool revise(std::vector<revised> edited);
    void show_reviser(const revised& one, reviser::purpose why);
    [[nodiscard]] bool is_restated(const revised& text) const noexcept;
    void require_editable_text(const revised& one) const;

    /// Gives an allocation an id that the file does not use, and returns that.
    allocation_id move_aside(allocation_id id);
    void move(allocation_id from, allocation_id to);
    void renumber(allocation_id from, allocation_id to);
    void give_ids_of_image(std::span<const allocation_pair> pairs);
    /// The owner's handle of an allocation that is neither the root nor shared.
    [[nodiscard]] block*& handle_of(allocation_id id) const noexcept;
    void make_room_for(const revised& one);
    bool release();

    heap& heap_;
    table& table_ = heap_.table_;
    editor& editor_;
    thinned_maps& view_;
    const schema& types_;

    std::map<allocation_id, unique_bytes> unowned_;   ///< Another writer's detached values, or leaks.
    allocation_id highest_id_ = allocation_id::root;  ///< That the file has had.
    std::vector<stamped_id> renumbered_;              ///< Ascending. Guards that have an earlier id find theirs here.
    revision revision_;
    bool lists_keys_ = false;
    std::optional<update> now_;
};

}  // namespace tenure::detail
