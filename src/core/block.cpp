#include <new>
#include <stdexcept>
#include <tenure/core/block.hpp>

namespace tenure::detail {

block* allocate_bytes(std::size_t count, std::size_t capacity) {
    if (capacity > max_allocation_bytes || capacity > PTRDIFF_MAX - sizeof(block) - 1) {
        throw std::length_error("tenure: more bytes than one allocation can hold");
    }
    return new (::operator new(sizeof(block) + capacity + 1))
        block{allocation_id::none, static_cast<std::uint32_t>(count), static_cast<std::uint32_t>(capacity), 0};
}

void free_bytes(block* bytes) noexcept { ::operator delete(bytes); }

}  // namespace tenure::detail
