#pragma once

#include "edit/table_editor.hpp"

namespace tenure::detail {

/// Decides when the leaves of a file's `disk_map`s are folded, and which. It keeps no account of its own: it goes round
/// the heap's allocations, and of the next few lists of changes it takes the longest.
class folder {
public:
    folder(const table& allocations, std::uint32_t idle_bytes) noexcept
        : table_(allocations), idle_bytes_(idle_bytes) {}

    [[nodiscard]] std::uint64_t change_bytes() const noexcept { return table_.live_bytes_of(changes_blocks); }
    /// Whether the changes take more than their share of memory.
    [[nodiscard]] bool is_due() const noexcept {
        const std::uint64_t bytes = change_bytes();
        return bytes > idle_bytes_ && bytes - idle_bytes_ > table_.live_bytes_of(segment_blocks()) / 128;
    }
    /// Some leaf must have changes.
    void fold_next(editor& edits);

private:
    const table& table_;
    std::uint32_t idle_bytes_;
    std::uint32_t hand_ = 0;
};

}  // namespace tenure::detail
