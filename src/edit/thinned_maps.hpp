#pragma once

#include <map>
#include <vector>

#include "heap/table.hpp"
#include "journal/journal.hpp"

namespace tenure::detail {

/// Leaves the dead entries of sparse maps out of the file. In memory they stay, so no guard, reference or step of
/// history is disturbed. All commits pass through here, and so does whatever the journal reads.
class thinned_maps final : public contents {
public:
    explicit thinned_maps(const table& allocations) noexcept : table_(allocations) {}

    /// Rewrites each map that the file has with more dead entries than live ones. Not within a transaction.
    void thin(journal& file);
    /// Commits `changes`, whose offsets are those in memory.
    void commit(journal& file, const change_set& changes) {
        maps_.empty() ? file.commit(changes) : commit_translated(file, changes);
    }
    [[nodiscard]] bool has(allocation_id id) const noexcept { return !maps_.empty() && maps_.contains(id); }
    /// For a new file that has every entry.
    void forget() noexcept { maps_.clear(); }
    void forget(allocation_id map) noexcept { maps_.erase(map); }

    // A *hole* is an entry that the file lacks. A follower keeps them in step with what another writer does.
    /// The entry that the file has at `position`.
    [[nodiscard]] std::uint32_t entry_at(allocation_id map, std::uint32_t position) const noexcept;
    [[nodiscard]] bool is_hole(allocation_id map, std::uint32_t entry) const noexcept;
    /// It does nothing unless that is one.
    void end_hole(allocation_id map, std::uint32_t entry) noexcept;
    void set_holes(allocation_id map, const std::vector<bool>& is_hole);

    /// The table's, less the bytes that the file lacks.
    [[nodiscard]] tenure::census census() const;

    [[nodiscard]] std::uint32_t size_bytes(allocation_id id) const noexcept override;
    void read(allocation_id id, std::uint32_t offset_bytes, std::span<std::byte> out) const noexcept override;
    void prefetch(std::span<const allocation_id> ids) const noexcept override { table_.prefetch(ids); }
    [[nodiscard]] bool may_have_segments() const noexcept override { return table_.may_have_segments(); }
    [[nodiscard]] segment_ref segment_of(allocation_id id) const override { return table_.segment_of(id); }

private:
    /// The entries of one map that the file lacks. Each call is logarithmic.
    class holes {
    public:
        explicit holes(const std::vector<bool>& is_hole);

        [[nodiscard]] bool contains(std::uint32_t entry) const noexcept;
        [[nodiscard]] std::uint32_t before(std::uint32_t entry) const noexcept;
        /// The entry that the file has at `position`.
        [[nodiscard]] std::uint32_t entry_at(std::uint32_t position) const noexcept;
        void remove(std::uint32_t entry) noexcept;

    private:
        std::vector<std::uint64_t> words_;  ///< A bit for each entry.
        std::vector<std::uint32_t> sums_;   ///< A Fenwick tree of the words' set bits, from index 1.
    };
    struct translation;

    void commit_translated(journal& file, const change_set& changes);
    void translate(std::span<const edit> edits, translation& result) const;
    [[nodiscard]] std::uint32_t stride_of(allocation_id id) const noexcept;

    const table& table_;
    std::map<allocation_id, holes> maps_;
};

}  // namespace tenure::detail
