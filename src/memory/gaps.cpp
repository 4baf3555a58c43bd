// Making and closing room among a block's elements.
#include <algorithm>
#include <cassert>
#include <cstring>

#include "memory/block_memory.hpp"

namespace tenure::detail {
namespace {

// Every block of single bytes is kept terminated, since it may be a string's.
void terminate_text(block* elements, const layout& memory) noexcept {
    if (memory.element.size_bytes == 1) *element_at(elements, memory, elements->count) = std::byte{0};
}

// Lays the elements out in `to`, which may be `from`, from `front` on and with a gap of `gap` at `index`.
void spread(block* to, block* from, const layout& memory, std::size_t front, std::size_t index,
            std::size_t gap) noexcept {
    const std::size_t count = from->count;
    const std::size_t size_bytes = memory.element.size_bytes;
    const bool moves_up = to == from && front > from->front;
    std::byte* source = element_at(from, memory, 0);
    to->front = static_cast<std::uint32_t>(front);
    to->count = static_cast<std::uint32_t>(count + gap);
    std::byte* target = element_at(to, memory, 0);
    if (!moves_up) relocate(memory.element, target, source, index);
    relocate(memory.element, target + (index + gap) * size_bytes, source + index * size_bytes, count - index);
    if (moves_up) relocate(memory.element, target, source, index);
    terminate_text(to, memory);
}

void move_to_new_block(block*& elements, const layout& memory, std::size_t capacity, std::size_t front,
                       std::size_t index, std::size_t gap) {
    if (elements != nullptr && extend_block(elements, memory, capacity))
        return spread(elements, elements, memory, front, index, gap);
    block* fresh = allocate_block(memory, capacity);
    if (elements == nullptr) {
        spread(fresh, fresh, memory, front, index, gap);
    } else {
        fresh->id = elements->id;
        std::memcpy(fresh + 1, elements + 1, memory.header_bytes - sizeof(block));
        spread(fresh, elements, memory, front, index, gap);
        free_block(elements, memory);
    }
    elements = fresh;
}

bool moves_front(const layout& memory, std::size_t before, std::size_t after) noexcept {
    return before < after && (before == 0 || memory.moves_shorter_side);
}

// Appending wants all spare room at the back; what moves the front wants some on either side.
std::size_t front_for(const layout& memory, std::size_t spare, std::size_t index, std::size_t count) noexcept {
    return index < count && (index == 0 || memory.moves_shorter_side) ? spare / 2 : 0;
}

/// It has room for `count` more elements at `index`, of which `opened` are counted in.
void move_to_larger_block(block*& elements, const layout& memory, std::size_t index, std::size_t count,
                          std::size_t opened) {
    const std::size_t present = elements == nullptr ? 0 : elements->count;
    if (count > max_allocation_bytes - present) throw_too_many_elements();
    const std::size_t needed = present + count;
    const auto doubled = static_cast<std::size_t>(std::min<std::uint64_t>(2ULL * present, max_allocation_bytes));
    // Never less than before: a rollback or an undo counts on the room that the block once had.
    const std::size_t capacity = std::max({needed, doubled, std::size_t{elements == nullptr ? 0 : elements->capacity}});
    move_to_new_block(elements, memory, capacity, front_for(memory, capacity - needed, index, present), index, opened);
}

}  // namespace

void relocate(const native_type& type, void* to, void* from, std::size_t count) noexcept {
    if (to == from || count == 0) return;
    if (type.relocate != nullptr) {
        type.relocate(to, from, count);
    } else {
        std::memmove(to, from, count * type.size_bytes);
    }
}

void destroy(const native_type& type, void* first, std::size_t count) noexcept {
    if (type.destroy != nullptr) type.destroy(first, count, type.context);
}

void reallocate(block*& elements, const layout& memory, std::size_t capacity) {
    move_to_new_block(elements, memory, capacity, 0, elements == nullptr ? 0 : elements->count, 0);
}

std::byte* open_gap_in_place(block* elements, const layout& memory, std::size_t index, std::size_t count) noexcept {
    const std::size_t present = elements->count;
    assert(present + count <= elements->capacity);
    const std::size_t spare = elements->capacity - present - count;
    std::size_t front = front_for(memory, spare, index, present);
    if (moves_front(memory, index, present - index)) {
        if (elements->front >= count) front = elements->front - count;
    } else if (elements->front <= spare) {
        front = elements->front;
    }
    spread(elements, elements, memory, front, index, count);
    return element_at(elements, memory, index);
}

bool gap_fits(const block* elements, const layout& memory, std::size_t index, std::size_t count) noexcept {
    const std::size_t present = elements->count;
    if (count > elements->capacity - present) return false;
    const std::size_t spare = elements->capacity - present - count;
    const bool has_room =
        moves_front(memory, index, present - index) ? elements->front >= count : elements->front <= spare;
    // Sliding costs the whole length, so it has to buy room in proportion.
    return has_room || spare >= present / 4;
}

void reserve_gap(block*& elements, const layout& memory, std::size_t index, std::size_t count) {
    move_to_larger_block(elements, memory, index, count, 0);
}

std::byte* open_gap(block*& elements, const layout& memory, std::size_t index, std::size_t count) {
    if (elements != nullptr && gap_fits(elements, memory, index, count)) {
        return open_gap_in_place(elements, memory, index, count);
    }
    move_to_larger_block(elements, memory, index, count, count);
    return element_at(elements, memory, index);
}

void close_gap(block* elements, const layout& memory, std::size_t index, std::size_t count) noexcept {
    const std::size_t after = elements->count - index - count;
    if (moves_front(memory, index, after)) {
        relocate(memory.element, element_at(elements, memory, count), element_at(elements, memory, 0), index);
        elements->front += static_cast<std::uint32_t>(count);
    } else {
        relocate(memory.element, element_at(elements, memory, index), element_at(elements, memory, index + count),
                 after);
    }
    elements->count -= static_cast<std::uint32_t>(count);
    terminate_text(elements, memory);
}

}  // namespace tenure::detail
