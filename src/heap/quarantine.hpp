#pragma once

#include <deque>

#include "core/block_memory.hpp"
#include "heap/table.hpp"

namespace tenure::detail {

/// `debug_heap`: keeps freed blocks from the allocator for a while, poisoned. A block becomes a tombstone, and its
/// elements pointers to that, so that a dangling handle leads there too. A changed poison stops the program.
class quarantine final : public block_sink {
public:
    explicit quarantine(table& allocations) noexcept : table_(allocations) {}
    quarantine(const quarantine&) = delete;
    quarantine& operator=(const quarantine&) = delete;
    ~quarantine();

    void take(block* freed, const layout& memory) noexcept override;

private:
    struct inmate {
        block* freed;
        std::size_t bytes;
        std::size_t alignment;
        const char* type_name;
    };

    void release_oldest() noexcept;

    table& table_;
    std::deque<inmate> inmates_;
    std::size_t bytes_ = 0;
};

}  // namespace tenure::detail
