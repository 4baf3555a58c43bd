#pragma once

#include <cstddef>
#include <vector>

namespace tenure::detail {

/// Empties a list that every transaction reuses. It keeps its room, unless a large transaction made that large.
template <class T>
void reset(std::vector<T>& list) noexcept {
    constexpr std::size_t kept_bytes = std::size_t{256} << 10;
    if (list.capacity() > kept_bytes / sizeof(T)) [[unlikely]] {
        list = std::vector<T>();
    } else {
        list.clear();
    }
}

/// After this, one `push_back` cannot throw.
template <class T>
void make_room(std::vector<T>& list) {
    if (list.size() == list.capacity()) list.reserve(2 * list.size() + 8);
}

}  // namespace tenure::detail
