#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

namespace tenure::detail {

/// Empties a list that every transaction reuses. It keeps its room, unless a large transaction made that large.
template <class T>
void reset(std::vector<T>& list) noexcept {
    constexpr std::size_t kept_bytes = std::size_t{1} << 20;
    if (list.capacity() > kept_bytes / sizeof(T)) [[unlikely]] {
        list = std::vector<T>();
    } else {
        list.clear();
    }
}

/// Runs `push`, and arranges that what it adds to a walk's stack comes off first to last. Every walk then goes the way
/// that destructors and readers do, and so along the memory that an earlier one allocated.
template <class T, class Push>
void push_in_order(std::vector<T>& stack, Push&& push) {
    const auto before = static_cast<std::ptrdiff_t>(stack.size());
    push();
    if (std::ssize(stack) > before + 1) std::reverse(stack.begin() + before, stack.end());
}

/// After this, one `push_back` cannot throw.
template <class T>
void make_room(std::vector<T>& list) {
    if (list.size() == list.capacity()) list.reserve(2 * list.size() + 8);
}

}  // namespace tenure::detail
