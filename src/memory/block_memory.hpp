#pragma once

#include <cstddef>
#include <cstdint>
#include <tenure/core/layout.hpp>

namespace tenure::detail {

/// Takes the blocks that this thread frees, in place of the allocator.
class block_sink {
public:
    virtual void take(block* freed, const layout& memory) noexcept = 0;

protected:
    ~block_sink() = default;
};

/// Sends this thread's freed blocks to `sink` while it lives. A null sink changes nothing.
class sink_scope {
public:
    explicit sink_scope(block_sink* sink) noexcept : active_(sink != nullptr) {
        if (active_) previous_ = exchange_sink(sink);
    }
    sink_scope(const sink_scope&) = delete;
    sink_scope& operator=(const sink_scope&) = delete;
    ~sink_scope() {
        if (active_) exchange_sink(previous_);
    }

private:
    static block_sink* exchange_sink(block_sink* sink) noexcept;

    bool active_;
    block_sink* previous_ = nullptr;
};

/// What a sink makes of a freed block's header, so that a later use is recognised. Its `count` reads as 0.
struct tombstone {
    static constexpr allocation_id mark{0xFFFF'FFFF};
    allocation_id id = mark;
    std::uint32_t count = 0;
    const char* type_name = nullptr;
};

/// Frees a block whose elements are gone.
void free_block(block* elements, const layout& memory) noexcept;
/// Gives memory back to the allocator, past any sink. It takes what `allocate` was given.
void deallocate(void* memory, std::size_t bytes, std::size_t alignment) noexcept;
void* allocate(std::size_t bytes, std::size_t alignment);

/// Of a block with room for so many elements. The last byte is a string's terminator.
constexpr std::uint64_t block_bytes(const layout& memory, std::size_t capacity) noexcept {
    return memory.header_bytes + std::uint64_t{capacity} * memory.element.size_bytes + 1;
}
/// Throws `std::length_error`.
[[noreturn]] void throw_too_many_elements();
/// From this size on, memory comes from `malloc`, since `realloc` can then resize it without a copy.
inline constexpr std::size_t large_block_bytes = std::size_t{1} << 20;
/// Gives a block of plain bytes room for exactly `capacity`, and keeps those that fit.
void resize_bytes(unique_bytes& bytes, std::uint32_t capacity);
/// Gives a block more room, with its elements at the same `front`. False if that would take a copy.
[[nodiscard]] bool extend_block(block*& elements, const layout& memory, std::size_t capacity);
/// Whether `block_over` can make this block of so many bytes without a copy.
[[nodiscard]] bool can_lie_over(std::uint32_t bytes, const layout& memory, std::size_t capacity) noexcept;
/// Makes an empty block in the memory of some bytes, and leaves those at the very end of its room, which holds them.
[[nodiscard]] block* block_over(unique_bytes& bytes, const layout& memory, std::size_t capacity);

/// Prints "tenure: PROBLEM of TYPE" and aborts.
[[noreturn]] void stop_program(const char* problem, const char* type_name) noexcept;
[[noreturn]] void stop_at_tombstone(const block* freed, const char* problem) noexcept;
/// Stops the program if `elements` is a tombstone.
inline void require_unfreed(const block* elements, const char* problem) noexcept {
    if (elements->id == tombstone::mark) stop_at_tombstone(elements, problem);
}

}  // namespace tenure::detail
