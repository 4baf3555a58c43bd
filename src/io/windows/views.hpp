#pragma once

#include <cstddef>
#include <mutex>
#include <vector>

#include "io/windows/calls.hpp"

namespace tenure::detail {

/// The mapped parts of one file. `FlushFileBuffers` covers only what `FlushViewOfFile` has handed over, which takes too
/// long for a commit. So a view that is given back is *retired*: it stays mapped until a sync has flushed it.
class mapped_views {
public:
    /// Null if it cannot be mapped.
    [[nodiscard]] std::byte* map(HANDLE file, std::uint64_t offset, std::size_t bytes) noexcept;
    void retire(const std::byte* mapped) noexcept;
    [[nodiscard]] bool is_any_in_use() noexcept;

    /// Flushes all views, and unmaps the retired ones. Once that has failed, it always does.
    DWORD flush() noexcept;

private:
    /// A writer that is never synced flushes by itself, before it has used up its address space.
    static constexpr std::size_t most_retired = 64;

    struct view {
        std::shared_ptr<void> base;
        const std::byte* handed_out = nullptr;  ///< Null once retired.
        std::uint64_t number = 0;
    };

    std::mutex mutex_;
    std::vector<view> views_;  ///< By number.
    std::uint64_t next_number_ = 0;
    DWORD failure_ = 0;
};

}  // namespace tenure::detail
