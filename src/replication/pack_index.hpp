#pragma once

#include "replication/names.hpp"
#include "replication/outline.hpp"

namespace tenure::replication {

/// Which of a store's packs has each segment that a file uses.
class pack_index {
public:
    /// A segment that it knows already stays with its pack.
    void add(const dated_id& pack, std::span<const detail::segment_place> places);
    void forget(const detail::segment_place& place);
    void keep_only(const place_set& used);

    [[nodiscard]] bool has(const detail::segment_place& place) const { return homes_.contains(place); }
    /// It has each of them.
    [[nodiscard]] std::vector<dated_id> packs_of(const place_set& places) const;
    [[nodiscard]] std::vector<dated_id> all() const;
    /// Whether an eighth of them has gone out of use since this last said so.
    [[nodiscard]] bool take_much_change() noexcept;

    /// Whether a restore would fetch four times what it needs.
    [[nodiscard]] bool is_wasteful() const noexcept;
    /// Forgets the packs of which it would need less than half.
    void forget_sparse_packs();

private:
    struct usage {
        std::uint64_t cost_bytes = 0, used_bytes = 0;
    };
    using pack_map = std::map<dated_id, usage>;

    template <class Test>
    void forget_if(Test test);

    pack_map packs_;
    std::map<detail::segment_place, pack_map::iterator, by_place> homes_;
    usage all_;
    std::uint64_t dropped_bytes_ = 0;
};

}  // namespace tenure::replication
