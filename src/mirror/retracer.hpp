#pragma once

#include <unordered_set>

#include "edit/thinned_maps.hpp"
#include "edit/tracks.hpp"
#include "journal/record.hpp"

namespace tenure::detail {

/// Takes tracks through another writer's commits. A `reviser` matches old and new elements by their bytes, and would
/// mistake one that was replaced for one that was edited. The records tell the two apart.
class retracer {
public:
    retracer(tracks& tracked, const table& allocations, const thinned_maps& file_view) noexcept
        : tracks_(tracked), table_(allocations), view_(file_view) {}
    retracer(const retracer&) = delete;
    retracer& operator=(const retracer&) = delete;
    ~retracer();

    /// These two come before any edit: the first for each allocation that stays.
    void read(allocation_id id, std::span<const record> records);
    void dismiss_replaced() noexcept;
    /// Once the edits stand.
    void commit() noexcept;

private:
    /// Part of a record has met these old bytes of the allocation.
    void strike(allocation_id id, const record& change, std::uint32_t old_offset, std::uint32_t bytes,
                const std::byte* fresh);

    tracks& tracks_;
    const table& table_;
    const thinned_maps& view_;
    std::unordered_set<track*> edited_, replaced_;
    std::vector<allocation_id> still_;
    std::vector<std::pair<track*, std::uint32_t>> new_indexes_;
    std::vector<std::byte> old_;
};

}  // namespace tenure::detail
