#pragma once

#include <map>
#include <stdexcept>

#include "replication/objects.hpp"

namespace tenure::replication {

struct generation_listing {
    struct chunk {
        chunk_id id;
        std::uint64_t size_bytes = 0;
    };

    dated_id id;
    std::vector<chunk> chunks{};  ///< Ascending, and at least one.
    time_point first_modified = time_point::max(), last_modified = time_point::min();
};

/// With their sizes.
using pack_listing = std::map<dated_id, std::uint64_t>;

/// One chunk of a catalog.
struct chunk_ref {
    const generation_listing* generation = nullptr;
    std::size_t index = 0;

    [[nodiscard]] const chunk_id& id() const noexcept { return generation->chunks[index].id; }
    [[nodiscard]] std::string name() const { return chunk_name(generation->id, id()); }
    [[nodiscard]] chunk_ref at(std::size_t other) const noexcept { return {generation, other}; }
    [[nodiscard]] bool is_last() const noexcept { return index + 1 == generation->chunks.size(); }
};

/// An object is missing or damaged.
struct store_damage : std::runtime_error {
    /// It concerns this chunk, or what should stand before it.
    store_damage(const std::string& cause, chunk_ref first_concerned) : runtime_error(cause), chunk(first_concerned) {}
    /// It concerns the states from this time on.
    store_damage(const std::string& cause, time_point first_concerned) : runtime_error(cause), time(first_concerned) {}

    chunk_ref chunk{};
    time_point time{};
};

/// The chunks that a store had at one listing, and what they say. Whatever reads an object may throw `store_damage`.
class catalog {
public:
    /// With `after`, it has just the chunks whose names sort after that one.
    explicit catalog(store& listed, const std::string& after = "");
    catalog(const catalog&) = delete;
    catalog& operator=(const catalog&) = delete;

    [[nodiscard]] store& home() const noexcept { return store_; }
    /// Oldest first.
    [[nodiscard]] const std::vector<generation_listing>& generations() const noexcept { return generations_; }

    [[nodiscard]] chunk_head head(chunk_ref chunk);
    /// Of a chunk that completes one.
    [[nodiscard]] state_head state(chunk_ref chunk) { return head(chunk).state.value(); }
    /// Calls `visit(run)` for its frames.
    void for_each_run(chunk_ref chunk, const std::function<void(const frame_run&)>& visit);

    [[nodiscard]] std::vector<detail::segment_place> places_in(const dated_id& pack);
    /// Calls `visit(place, bytes)` for its segments, which it has verified.
    void for_each_segment(const dated_id& pack,
                          const std::function<void(const detail::segment_place&, std::span<const std::byte>)>& visit);

    /// The last state by that time, in one generation or in any. Throws if damage may hide a later one.
    [[nodiscard]] std::optional<chunk_ref> find(const generation_listing& in, time_point at);
    [[nodiscard]] std::optional<chunk_ref> find(time_point at = time_point::max());
    /// The last state of the newest generation that has any, although another replicator may have added to an older
    /// one.
    [[nodiscard]] std::optional<chunk_ref> find_in_newest();
    /// Whether a generation after this one has a state.
    [[nodiscard]] bool has_later_than(const dated_id& generation);
    /// The last state whose head can be read, before `end` and not before the chunk `first`.
    [[nodiscard]] std::optional<chunk_ref> last_state_before(chunk_ref end, std::size_t first = 0);
    /// The same among all chunks of a generation.
    [[nodiscard]] std::optional<chunk_ref> last_state(const generation_listing& in) {
        return last_state_before({&in, in.chunks.size()});
    }
    /// The first state that needs no chunk but those that are listed, and no pack but these.
    [[nodiscard]] std::optional<chunk_ref> oldest_state(const generation_listing& in, const pack_listing& packs);

    /// The chunk in which the log of a state starts. Throws unless all from there on are listed.
    [[nodiscard]] chunk_ref first_needed(chunk_ref state);
    /// They have all the segments of a state. Newest first.
    [[nodiscard]] std::vector<dated_id> packs_needed(chunk_ref state);

private:
    /// The readable states on either side of the point in a generation from which a test holds.
    struct turning_point {
        std::optional<chunk_ref> before, after;
    };

    /// Once `holds(state)` is true, it must be for all later states. The first one tried is the last before `end`.
    template <class Test>
    [[nodiscard]] turning_point bisect(const generation_listing& in, std::size_t end, Test holds);
    template <class Decode>
    auto read(const std::string& name, bool wants_body, const auto& concerned, Decode decode);
    [[nodiscard]] std::optional<state_head> readable_state(chunk_ref chunk);
    /// Unless the chunk before it is listed, or it is a generation's first.
    void require_predecessor(chunk_ref chunk);

    store& store_;
    std::vector<generation_listing> generations_;
    std::map<std::string, std::string> starts_;  ///< The first bytes of objects that were read lately.
};

/// Of this generation and those after it. Without one, or if they have no state, of all.
[[nodiscard]] std::unique_ptr<catalog> list_from(store& listed, const std::optional<dated_id>& generation);

[[nodiscard]] pack_listing list_packs(store& listed);

/// Throws `errc::not_found`.
[[noreturn]] void refuse_empty_store(const store& listed);

}  // namespace tenure::replication
