#pragma once

#include <cstdint>
#include <span>
#include <tenure/core/place.hpp>
#include <unordered_map>
#include <vector>

#include "core/scratch_list.hpp"
#include "heap/table.hpp"

namespace tenure::detail {

/// Decides whether a guard is stale. Each place has a stamp: the latest of its allocation's birth, a shift at or
/// before its index, a replacement of its element, and a change of the alternative that it lies in. Stamps come from
/// a counter that never runs backwards, and a guard is good while its place has the stamp that it saw. A rollback
/// puts old stamps back, so older guards recover, and those that saw undone work never do.
class stamps {
public:
    explicit stamps(table& allocations) : table_(allocations) {}
    void start_at(std::uint64_t first) noexcept { clock_ = first; }

    std::uint64_t fresh() noexcept { return ++clock_; }
    [[nodiscard]] std::uint64_t latest() const noexcept { return clock_; }

    /// `payload` as in `place`.
    [[nodiscard]] std::uint64_t of(const entry& known, std::uint32_t index, std::uint32_t payload) const noexcept {
        return known.marks == 0 ? known.stamp : marked(known, index, payload);
    }

    /// All that any of its places has. No other allocation has one of them.
    [[nodiscard]] std::vector<std::uint64_t> all_of(const entry& known) const;

    /// Each of these makes guards stale, within a transaction.
    void mark_reborn(allocation_id id);
    void mark_shifted(allocation_id id, std::uint32_t first_index);
    /// For just these indexes. The runs ascend; one that ends at `UINT32_MAX` covers all later elements.
    void mark_displaced(allocation_id id, std::span<const run> runs);
    void mark_element(allocation_id id, std::uint32_t index);
    void mark_alternative(allocation_id id, std::uint32_t index, std::uint32_t payload);
    /// Notes an append, so that a rollback makes guards to the new elements stale. No note is added if the last one
    /// since the position `floor` is of an append to this allocation.
    void note_appended(allocation_id id, std::uint32_t first_index, std::size_t floor);

    [[nodiscard]] std::size_t position() const noexcept { return log_.size(); }
    void roll_back(std::size_t position) noexcept;
    void commit() noexcept { reset(log_); }

    /// Before the entry is freed.
    void forget(entry& known) noexcept;
    void clear() noexcept;

private:
    struct shift {
        std::uint32_t first_index;
        std::uint64_t stamp;
    };
    struct marks {
        std::vector<shift> shifts;                         ///< By ascending index. Each holds up to the next.
        std::vector<std::vector<std::uint64_t>> elements;  ///< In chunks, so that no mark takes long to make.
        std::unordered_map<std::uint64_t, std::uint64_t> alternatives;
        std::uint32_t next_free = 0;
    };
    struct change {
        enum class of : std::uint8_t { birth, shift_added, shift_covered, element, alternative, append } what;
        allocation_id id;
        std::uint32_t index;
        std::uint32_t payload;
        std::uint64_t before;
    };

    [[nodiscard]] std::uint64_t marked(const entry& known, std::uint32_t index, std::uint32_t payload) const noexcept;
    marks& marks_of(allocation_id id);
    /// Adds a shift, in the place of those at or past its index.
    void add_shift(allocation_id id, shift added);
    void roll_back_append(const change& undone) noexcept;

    table& table_;
    std::uint64_t clock_ = 0;
    std::deque<marks> marks_;  ///< An entry's `marks` is one more than its position here.
    std::uint32_t first_free_ = 0;
    std::vector<change> log_;
};

}  // namespace tenure::detail
