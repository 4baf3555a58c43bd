#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <tenure/core/compiler.hpp>
#include <tenure/core/slot_format.hpp>

namespace tenure::detail {

/// The header of one allocation in memory. Native elements follow it, with room to spare at either end.
struct block {
    allocation_id id;  ///< Meaningful only while a heap's table points back at this block.
    std::uint32_t count;
    std::uint32_t capacity;
    std::uint32_t front;  ///< Unused elements before the first.
};

/// A block of `count` plain bytes, not yet written. It has one byte more than `capacity`, for a string's terminator.
TENURE_API block* allocate_bytes(std::size_t count, std::size_t capacity);
TENURE_API void free_bytes(block* bytes) noexcept;

inline std::byte* bytes_of(block* bytes) noexcept { return reinterpret_cast<std::byte*>(bytes + 1) + bytes->front; }
inline const std::byte* bytes_of(const block* bytes) noexcept {
    return reinterpret_cast<const std::byte*>(bytes + 1) + bytes->front;
}

struct bytes_deleter {
    void operator()(block* bytes) const noexcept { free_bytes(bytes); }
};
using unique_bytes = std::unique_ptr<block, bytes_deleter>;

}  // namespace tenure::detail
