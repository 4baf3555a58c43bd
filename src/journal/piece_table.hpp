#pragma once

#include <limits>
#include <map>
#include <optional>
#include <vector>

#include "core/id_table.hpp"
#include "journal/record.hpp"
#include "journal/rope.hpp"

namespace tenure::detail {

/// Knows, for each live byte, the extent that replay must start from to learn it, and so what cleaning must restate
/// before an extent can go. The writer and replay feed it the same records. It takes 12 bytes an allocation.
///
/// A piece is a range of an allocation whose bytes depend on the same extent. Most allocations are one piece.
/// A call that throws leaves it fit only to be replaced.
class piece_table {
public:
    /// In the place of an extent's number, for bytes that no record has given yet.
    static constexpr std::uint64_t unknown = std::numeric_limits<std::uint64_t>::max();

    struct piece {
        allocation_id id;
        std::uint32_t offset_bytes, bytes;
    };

    /// Extents are numbered from `oldest_extent`. See `id_table::trust_below`.
    explicit piece_table(std::uint64_t oldest_extent = 0, std::uint64_t trusted_ids = 0);

    /// Whether `apply` may be given a record from a file: it lies within its allocation, or that is not known yet.
    [[nodiscard]] bool admits(const record& change) const noexcept {
        if (change.states_size() || !has(change.id)) return true;
        const std::uint64_t size = size_bytes(change.id);
        return std::uint64_t{change.offset_bytes} + change.removed_bytes <= size &&
               size - change.removed_bytes + change.inserted_bytes <= max_allocation_bytes;
    }
    /// Notes a record that lies in `extent`, which is the newest so far. A `write` changes nothing here.
    void apply(const record& change, std::uint64_t extent) {
        if (change.kind == record_kind::whole) return apply_whole(change.id, change.size_bytes, extent);
        if (change.kind == record_kind::free) return apply_free(change.id);
        if (change.kind != record_kind::write) apply_part(change, extent);
    }
    void apply_whole(allocation_id id, std::uint32_t size_bytes, std::uint64_t extent);
    void apply_free(allocation_id id) noexcept;

    [[nodiscard]] bool has(allocation_id id) const noexcept {
        const entry* found = entries_.find(id);
        return found != nullptr && found->place != absent;
    }
    /// Zero if there is no such allocation.
    [[nodiscard]] std::uint32_t size_bytes(allocation_id id) const noexcept {
        const entry* found = entries_.find(id);
        return found == nullptr ? 0 : found->size_bytes;
    }
    /// Ascending.
    [[nodiscard]] std::vector<allocation_id> ids() const;
    [[nodiscard]] std::size_t piece_count(allocation_id id) const noexcept;
    /// The extent that bytes spliced in at this offset would depend on: that of the byte before, or else the first.
    [[nodiscard]] std::uint64_t inherited_extent(allocation_id id, std::uint32_t offset_bytes) const noexcept;
    /// The pieces of an allocation, tagged with their extents.
    [[nodiscard]] std::vector<rope::run> pieces_of(allocation_id id) const;
    /// An allocation that is empty or has unknown bytes, if there is one. Between commits none may be.
    [[nodiscard]] std::optional<allocation_id> find_incomplete() const;
    /// The same without the search, and without a look at empty ones.
    [[nodiscard]] bool has_unknown_bytes() const noexcept { return unknown_.live_bytes != 0; }

    /// About what it takes to restate everything.
    [[nodiscard]] std::uint64_t live_bytes() const noexcept { return live_bytes_; }
    /// What it takes to free everything.
    [[nodiscard]] std::uint64_t freeing_bytes() const noexcept { return freeing_bytes_; }
    /// The part of `live_bytes` that depends on one extent.
    [[nodiscard]] std::uint64_t live_bytes_in(std::uint64_t extent) const noexcept {
        const std::uint64_t index = extent - first_account_;
        return index < accounts_.size() ? accounts_[static_cast<std::size_t>(index)].live_bytes : 0;
    }

    [[nodiscard]] std::uint64_t oldest_extent() const noexcept { return oldest_; }
    /// Finds a piece that depends on the oldest extent, which must have one. It stays the answer until it is restated.
    /// False if the next allocation that the extent mentions has moved on: then ask again.
    [[nodiscard]] bool next_to_clean(piece& next) noexcept;
    /// Fills some of `room` with allocations that its next `room.size()` answers are likely to name whole.
    [[nodiscard]] std::span<allocation_id> soon_to_clean(std::span<allocation_id> room) const noexcept;
    void prefetch(allocation_id id) const noexcept { __builtin_prefetch(entries_.find(id)); }
    /// Nothing may depend on it.
    void drop_oldest_extent() noexcept;

private:
    /// The place of one piece is `first_extent` plus the low 31 bits of its extent's number.
    enum place : std::uint32_t { absent, nowhere, scattered, first_extent };
    struct entry {
        std::uint32_t size_bytes = 0;
        std::uint32_t place = absent;
    };
    struct account {
        std::uint64_t live_bytes = 0;
        std::vector<allocation_id> stated;  ///< Some have since been freed or stated again.
    };

    [[nodiscard]] static std::uint32_t place_in(std::uint64_t extent) noexcept;
    [[nodiscard]] std::uint64_t extent_of(const entry& single) const noexcept;
    account& account_of(std::uint64_t extent) noexcept;
    void charge(std::uint64_t extent, std::uint64_t bytes) noexcept;
    void refund(std::uint64_t extent, std::uint64_t bytes) noexcept;
    void note_stated(allocation_id id, std::uint64_t extent);
    [[gnu::noinline]] void open_account(std::uint64_t extent);
    void apply_part(const record& change, std::uint64_t extent);
    [[gnu::noinline]] void refund_pieces(allocation_id id, std::uint32_t size_bytes) noexcept;

    void make_single(allocation_id id, entry& cleared, std::uint32_t size_bytes, std::uint64_t extent) noexcept;
    void clear(allocation_id id, entry& found) noexcept;
    void replace(const record& change, entry& found, std::uint64_t extent);

    id_table<entry> entries_;
    std::map<allocation_id, rope> scattered_;
    std::vector<account> accounts_;
    account unknown_;
    std::uint64_t first_account_;  ///< Lags behind the oldest extent, so that dropping one seldom moves the others.
    std::uint64_t oldest_;
    std::size_t cleaned_count_ = 0;  ///< Of the oldest extent's `stated`.
    std::uint64_t live_bytes_ = 0;
    std::uint64_t freeing_bytes_ = 0;
    bool has_had_empty_ = false;
};

}  // namespace tenure::detail
