#pragma once

#include <deque>
#include <tenure/replication.hpp>

#include "replication/catalog.hpp"
#include "replication/pack_index.hpp"

namespace tenure::replication {

/// Another has written the chunk that was to be ours.
struct name_taken : std::exception {};

/// What a replicator knows of its store: the generation that it adds to, and the packs. After an exception it may be
/// wrong, and another takes its place.
class shelf {
public:
    /// Finds the newest state. `afresh`, it takes nothing from the store but the time of that.
    /// It need look no further back than a generation that is `known`.
    shelf(store& to, bool afresh, const std::optional<dated_id>& known);

    /// Where the generation's last chunk ends. Nothing without a generation that can go on, and then `hindrance` is
    /// why.
    [[nodiscard]] const std::optional<detail::log_cursor>& end() const noexcept { return end_; }
    [[nodiscard]] const std::string& hindrance() const noexcept { return hindrance_; }
    /// Of the file that it comes from.
    [[nodiscard]] std::uint64_t salt() const noexcept { return salt_; }
    /// Whether that chunk completes the state of this header.
    [[nodiscard]] bool has_state(const detail::header& fields) const noexcept;
    [[nodiscard]] std::optional<state> newest() const;
    /// How many chunks a restore of the state with this header would fetch.
    [[nodiscard]] std::size_t chunks_needed(const detail::header& fields);
    /// Whether the store still has the last chunk.
    [[nodiscard]] bool is_still_there() const;
    /// Whether it lists all the chunks and packs that the next state will need.
    [[nodiscard]] bool has_all_it_needs() const;
    /// Whether it has a state in a newer generation.
    [[nodiscard]] bool is_superseded() const;
    [[nodiscard]] pack_index& packs() noexcept { return packs_; }

    /// Begins a shipment of what was seen at about this time.
    void begin(time_point seen, std::filesystem::perms permissions);
    /// Then its chunks are those of a new generation.
    void begin_generation(const detail::extent_start& start);
    void add_pack(std::span<const detail::segment_place> places, std::string_view bytes);
    /// These throw `name_taken`.
    void add_chunk(const run_list& frames, const detail::log_cursor& end);
    shipment finish(const run_list& frames, const outline& file, const place_set& named);

private:
    void go_on_from(catalog& listed, chunk_ref newest);
    [[nodiscard]] bool put(const std::string& name, std::string_view head, std::string_view body);
    void put_chunk(const run_list& frames, const chunk_head& head);

    store& store_;
    dated_id generation_;
    std::uint64_t salt_ = 0;
    std::optional<detail::log_cursor> end_;
    std::string hindrance_ = "the store has none yet";
    std::deque<chunk_id> chunks_;  ///< The last ones, with all that are needed.
    std::optional<state_head> last_state_;
    bool lists_all_ = true;  ///< Whether the next state must.
    pack_index packs_;

    time_point time_{};  ///< Of the shipment under way, or of the latest thing in the store.
    std::filesystem::perms permissions_{};
    shipment sent_;
};

}  // namespace tenure::replication
