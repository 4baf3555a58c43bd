#pragma once

#include <deque>

#include "heap/table.hpp"
#include "memory/block_memory.hpp"

namespace tenure::detail {

/// `debug_heap`: keeps freed blocks from the allocator for a while, poisoned. A block becomes a tombstone, and its
/// elements pointers to that, so that a dangling handle leads there too. A changed poison stops the program.
class quarantine final : public block_sink {
public:
    explicit quarantine(const table& allocations) : table_(allocations) {}
    quarantine(const quarantine&) = delete;
    quarantine& operator=(const quarantine&) = delete;

    void take(block* freed, const layout& memory) noexcept override;
    /// Checks and frees them all. It must be called before the end.
    void empty() noexcept;

private:
    struct inmate {
        block* freed;
        std::size_t bytes;
        std::size_t alignment;
        const char* type_name;
    };

    void release_oldest() noexcept;

    const table& table_;
    std::deque<inmate> inmates_;
    std::size_t bytes_ = 0;
};

}  // namespace tenure::detail
