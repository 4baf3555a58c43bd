#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstdint>

namespace tenure::detail {

/// Says that new memory is about to be written in full. Where it is large, huge pages then spare most page faults.
inline void expect_to_fill(void* memory, std::size_t bytes) noexcept {
    constexpr std::size_t huge_page_bytes = 2 << 20;
    if (bytes < 2 * huge_page_bytes) return;
    const std::size_t lead = -reinterpret_cast<std::uintptr_t>(memory) % huge_page_bytes;
    ::madvise(static_cast<std::byte*>(memory) + lead, (bytes - lead) / huge_page_bytes * huge_page_bytes,
              MADV_HUGEPAGE);
}

}  // namespace tenure::detail
