#pragma once

#include <exception>
#include <vector>

#include "journal/change_set.hpp"
#include "journal/replay.hpp"

namespace tenure::detail {

/// One committed state of a log as the source of a new file, without ever having all of it in memory. It reads the log
/// once more for each *window* of allocations, so they should be read in the order of their ids.
class log_contents final : public contents {
public:
    /// The state at the header's synced position, which the caller keeps pinned. A window takes `least_window_bytes` of
    /// memory, or a sixteenth of what everything would.
    log_contents(const std::shared_ptr<disk_file>& disk, const header& fields, std::uint32_t least_window_bytes);

    [[nodiscard]] std::span<const allocation_id> ids() const noexcept { return ids_; }
    /// Throws what any `read` could not. That one gave zeros.
    void require_sound() const;

    [[nodiscard]] std::uint32_t size_bytes(allocation_id id) const noexcept override;
    void read(allocation_id id, std::uint32_t offset_bytes, std::span<std::byte> out) const noexcept override;
    [[nodiscard]] bool has_at_hand(allocation_id id) const noexcept override { return first_.find(id) != nullptr; }
    [[nodiscard]] bool may_have_segments() const noexcept override { return places_.may_have_any(); }
    [[nodiscard]] segment_ref segment_of(allocation_id id) const override;

private:
    /// Whole allocations with consecutive ids, numbered from 1.
    struct window {
        std::uint32_t first = 1, last = 0;
        image bytes{};

        [[nodiscard]] allocation_id number_of(allocation_id id) const noexcept;
        [[nodiscard]] const block* find(allocation_id id) const noexcept;
    };
    /// A part of an allocation that is larger than a window.
    struct slice {
        allocation_id id = allocation_id::none;
        rope origins{rope::tagging::ascending};  ///< Of all its bytes.
        std::uint32_t offset_bytes = 0;
        std::vector<std::byte> bytes{};
    };

    /// The ids are cut into 64 bands, each of which is a bit.
    [[nodiscard]] std::uint64_t bands_of(allocation_id first, allocation_id last) const noexcept;
    template <class Visit>
    void for_each_record(allocation_id first, allocation_id last, Visit visit) const;
    [[nodiscard]] window load_window(allocation_id first, std::uint64_t most_bytes) const;
    void load_slice(allocation_id id, std::uint32_t offset_bytes) const;
    /// What is in memory from this byte on, which is at least that one.
    [[nodiscard]] std::span<const std::byte> bytes_from(allocation_id id, std::uint32_t offset_bytes) const;

    disk_file& disk_;
    header fields_;
    std::shared_ptr<const file_segments> segments_;
    by_segment_id<segment_place> places_;
    id_table<std::uint32_t> sizes_;
    log_cursor end_;
    std::vector<extent_start> extents_;
    mutable std::vector<std::uint64_t> bands_;  ///< Those that each extent may mention, so that most can be skipped.
    std::vector<allocation_id> ids_;
    std::uint64_t window_bytes_ = 0;

    window first_;  ///< Stays, since the spares want the schema, the root and what lies near them.
    mutable window current_;
    mutable slice slice_;
    mutable std::exception_ptr failure_;
};

}  // namespace tenure::detail
