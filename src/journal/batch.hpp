#pragma once

#include <vector>

#include "journal/piece_table.hpp"
#include "log/log_tail.hpp"
#include "log/segment_register.hpp"

namespace tenure::detail {

/// The records of some whole commits, gathered by allocation.
class batch final : public commit_sink {
public:
    void add(std::span<const std::byte> records, std::uint64_t extent_number) override;
    void end_commit() noexcept override { whole_bytes_ = bytes_.size(); }
    /// After the last `add`. It tells `pieces`, unless that is null, of each record. False if one is impossible.
    [[nodiscard]] bool gather(piece_table* pieces);
    /// After that: what its records do to the segments that are `named` before it.
    [[nodiscard]] std::vector<segment_register::naming> namings(const segment_table& named) const;
    void clear() noexcept;

    [[nodiscard]] std::size_t size_bytes() const noexcept { return bytes_.size(); }
    [[nodiscard]] bool empty() const noexcept { return records_.empty(); }
    /// Calls `visit(records, later)` for each allocation by ascending id, with its records in the order of the log, and
    /// those of the rest.
    template <class Visit>
    void for_each_allocation(Visit visit) const {
        for (auto first = records_.begin(), end = first; first != records_.end(); first = end) {
            end = std::find_if(first, records_.end(), [&](const record& one) { return one.id != first->id; });
            visit(std::span(first, end), std::span(end, records_.end()));
        }
    }

private:
    struct extent_run {
        std::size_t first_byte;
        std::uint64_t number;
    };

    void sort_by_id();

    std::vector<std::byte> bytes_;
    std::size_t whole_bytes_ = 0;
    std::vector<extent_run> extents_;
    std::vector<record> records_, sorting_;
};

}  // namespace tenure::detail
