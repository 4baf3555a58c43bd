#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <new>
#include <stdexcept>
#include <utility>

#include "io/process.hpp"
#include "memory/block_memory.hpp"

namespace tenure::detail {
namespace {

thread_local block_sink* current_sink = nullptr;

bool is_large(std::uint64_t bytes, std::size_t alignment) noexcept {
    return bytes >= large_block_bytes && alignment <= alignof(std::max_align_t);
}

void* resize_large(void* memory, std::size_t bytes) {
    void* resized = std::realloc(memory, bytes_for_huge_pages(bytes));
    if (resized == nullptr) throw std::bad_alloc();
    ask_for_huge_pages(resized, bytes_for_huge_pages(bytes));
    return resized;
}

std::size_t checked_block_bytes(const layout& memory, std::size_t capacity) {
    const std::uint64_t bytes = block_bytes(memory, capacity);
    if (capacity > max_allocation_bytes || bytes > std::uint64_t{PTRDIFF_MAX}) throw_too_many_elements();
    return static_cast<std::size_t>(bytes);
}

block* make_header(void* room, const layout& memory, std::size_t capacity) noexcept {
    auto* elements = new (room) block{allocation_id::none, 0, static_cast<std::uint32_t>(capacity), 0};
    if (memory.header_bytes > sizeof(block)) {
        std::memset(reinterpret_cast<std::byte*>(elements + 1), 0, memory.header_bytes - sizeof(block));
    }
    return elements;
}

}  // namespace

void throw_too_many_elements() { throw std::length_error("tenure: more elements than one container can hold"); }

void* allocate(std::size_t bytes, std::size_t alignment) {
    if (is_large(bytes, alignment)) [[unlikely]] {
        return resize_large(nullptr, bytes);
    }
    if (alignment <= __STDCPP_DEFAULT_NEW_ALIGNMENT__) return ::operator new(bytes);
    void* memory = ::operator new(bytes, std::align_val_t{alignment});
    ask_for_huge_pages(memory, bytes);
    return memory;
}

void deallocate(void* memory, std::size_t bytes, std::size_t alignment) noexcept {
    if (is_large(bytes, alignment)) [[unlikely]] {
        std::free(memory);
    } else if (alignment > __STDCPP_DEFAULT_NEW_ALIGNMENT__) {
        ::operator delete(memory, std::align_val_t{alignment});
    } else {
        ::operator delete(memory);
    }
}

block* allocate_block(const layout& memory, std::size_t capacity) {
    return make_header(allocate(checked_block_bytes(memory, capacity), memory.element.alignment), memory, capacity);
}

bool extend_block(block*& elements, const layout& memory, std::size_t capacity) {
    // A sink is to be given the old block.
    if (!is_large(block_bytes(memory, elements->capacity), memory.element.alignment) ||
        memory.element.relocate != nullptr || capacity < elements->capacity || current_sink != nullptr) {
        return false;
    }
    elements = static_cast<block*>(resize_large(elements, checked_block_bytes(memory, capacity)));
    elements->capacity = static_cast<std::uint32_t>(capacity);
    return true;
}

void resize_bytes(unique_bytes& bytes, std::uint32_t capacity) {
    if (capacity == bytes->capacity) return;
    const std::uint32_t count = std::min(bytes->count, capacity);
    if (is_large(block_bytes(byte_layout, std::min(capacity, bytes->capacity)), 1)) {
        auto* resized = static_cast<block*>(resize_large(bytes.get(), checked_block_bytes(byte_layout, capacity)));
        static_cast<void>(bytes.release());
        bytes.reset(resized);
        bytes->capacity = capacity;
        bytes->count = count;
    } else {
        unique_bytes resized(allocate_bytes(count, capacity));
        std::memcpy(bytes_of(resized.get()), bytes_of(bytes.get()), count);
        bytes = std::move(resized);
    }
}

bool can_lie_over(std::uint32_t bytes, const layout& memory, std::size_t capacity) noexcept {
    const std::uint64_t before = block_bytes(byte_layout, bytes), after = block_bytes(memory, capacity);
    return memory.element.alignment <=
               std::min<std::size_t>(alignof(std::max_align_t), __STDCPP_DEFAULT_NEW_ALIGNMENT__) &&
           (before == after || is_large(before, 1)) && after <= block_bytes(byte_layout, max_allocation_bytes);
}

block* block_over(unique_bytes& bytes, const layout& memory, std::size_t capacity) {
    const std::uint32_t count = bytes->count;
    resize_bytes(bytes, static_cast<std::uint32_t>(block_bytes(memory, capacity) - block_bytes(byte_layout, 0)));
    if (bytes->capacity != count) {
        std::memmove(bytes_of(bytes.get()) + (bytes->capacity - count), bytes_of(bytes.get()), count);
    }
    return make_header(bytes.release(), memory, capacity);
}

// All references to a shared target together count as one more weak one, so whoever finds zero is the last.
void free_block(block* elements, const layout& memory) noexcept {
    if (memory.is_shared && shared_header(elements).weak_references.fetch_sub(1, std::memory_order_acq_rel) != 0)
        return;
    if (current_sink != nullptr) [[unlikely]] {
        current_sink->take(elements, memory);
    } else {
        deallocate(elements, static_cast<std::size_t>(block_bytes(memory, elements->capacity)),
                   memory.element.alignment);
    }
}

void drop_weak_reference(block* target, const layout& memory) noexcept {
    require_unfreed(target, "double free");
    free_block(target, memory);
}

bool is_expired(const block* target) noexcept {
    return target == nullptr || shared_header(target).standing.load(std::memory_order_relaxed) > standing::owned ||
           shared_header(target).references.load(std::memory_order_relaxed) == 0;
}

bool lock_target(block* target) noexcept {
    if (is_expired(target)) return false;
    std::atomic<std::uint32_t>& references = shared_header(target).references;
    for (std::uint32_t seen = references.load(std::memory_order_relaxed); seen != 0;) {
        if (references.compare_exchange_weak(seen, seen + 1, std::memory_order_acq_rel)) return true;
    }
    return false;
}

block* allocate_bytes(std::size_t count, std::size_t capacity) {
    block* bytes = allocate_block(byte_layout, capacity);
    bytes->count = static_cast<std::uint32_t>(count);
    return bytes;
}

void free_bytes(block* bytes) noexcept {
    deallocate(bytes, static_cast<std::size_t>(block_bytes(byte_layout, bytes->capacity)), 1);
}

block_sink* sink_scope::exchange_sink(block_sink* sink) noexcept { return std::exchange(current_sink, sink); }

void stop_program(const char* problem, const char* type_name) noexcept {
    std::fprintf(stderr, "tenure: %s of %s\n", problem, type_name);
    std::abort();
}

void stop_at_tombstone(const block* freed, const char* problem) noexcept {
    tombstone stone;
    std::memcpy(static_cast<void*>(&stone), freed, sizeof stone);
    stop_program(problem, stone.type_name);
}

}  // namespace tenure::detail
