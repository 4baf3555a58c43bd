#pragma once

#include "log/extent_pool.hpp"
#include "log/segment_register.hpp"

namespace tenure::detail {

/// The part of a file that a writer's segments take up. One of more than half a unit of the pool has whole units.
/// Smaller ones share a unit, in *granules* of a 32nd of it.
class segment_space {
public:
    /// Takes the space of the register's segments from the pool. Throws `errc::corrupt` if a named one has none.
    segment_space(disk_file& disk, extent_pool& pool, segment_register& segments, std::uint64_t opening_position);

    [[nodiscard]] std::uint64_t room_for(std::uint32_t size_bytes) const noexcept;
    /// The offset of the lowest room for a segment that starts within the bounds.
    [[nodiscard]] std::optional<std::uint64_t> take(std::uint32_t size_bytes, offset_bounds within = {});
    void give_back(const segment_place& place) noexcept;

    void note_departure(const segment_place& place) noexcept { waiting_bytes_ += room_for(place.size_bytes); }
    /// Frees the departed segments that nobody can read any more. Both headers have passed `settled_position`.
    void reclaim(std::uint64_t settled_position);

    /// All its units.
    [[nodiscard]] std::uint64_t taken_bytes() const noexcept { return taken_bytes_; }
    /// What has departed since the headers were last found to have passed.
    [[nodiscard]] std::uint64_t waiting_bytes() const noexcept { return waiting_bytes_; }
    [[nodiscard]] bool has_shared_units() const noexcept { return !units_.empty(); }
    [[nodiscard]] std::uint64_t highest_end() const noexcept;
    /// Calls `visit(range)` for the free granules.
    void for_each_unused(const std::function<void(file_range)>& visit) const;

private:
    /// A bit for each granule. What was unused at opening is held for as long as the pool's own space is.
    struct shared_unit {
        std::uint32_t free = 0, held = 0;
    };
    using unit_map = std::map<std::uint64_t, shared_unit>;

    [[nodiscard]] bool is_small(std::uint32_t size_bytes) const noexcept { return size_bytes <= unit_bytes_ / 2; }
    [[nodiscard]] std::uint32_t granules_of(const segment_place& place) const noexcept;
    [[nodiscard]] bool claim(const segment_place& place);
    unit_map::iterator add_unit(std::uint64_t offset, shared_unit state);
    void set_free(unit_map::iterator unit, std::uint32_t free) noexcept;

    disk_file& disk_;
    extent_pool& pool_;
    segment_register& segments_;
    const std::uint64_t opening_position_;
    const std::uint64_t unit_bytes_ = pool_.align(1), granule_bytes_ = unit_bytes_ / 32;
    unit_map units_;
    std::set<std::pair<int, std::uint64_t>> by_longest_run_;  ///< Each of `units_`.
    bool is_holding_ = true;
    std::uint64_t taken_bytes_ = 0, waiting_bytes_ = 0;
};

}  // namespace tenure::detail
