#pragma once

#include <compare>
#include <memory>
#include <new>
#include <tenure/core/compiler.hpp>
#include <tenure/core/layout.hpp>
#include <tenure/detail/arguments.hpp>
#include <type_traits>
#include <utility>

/// Blocks of C++ objects of any type, storable or not.
namespace tenure::detail {

/// The library's way past the private parts of its own types.
struct access {
    /// The first member of every owning type.
    template <class Handle>
    static auto& block_of(Handle& handle) noexcept {
        return handle.block_;
    }
    template <class Handle, class Derived>
    static Handle& handle_of(Derived& derived) noexcept {
        return derived;
    }
    static auto* cell_of(const auto& detached) noexcept { return detached.cell_; }
    template <class T, class... Arguments>
    static T make(Arguments&&... arguments) {
        return T(std::forward<Arguments>(arguments)...);
    }
};

/// Whether copying the bytes and forgetting the original is a move.
template <class T>
inline constexpr bool moves_as_bytes = std::is_trivially_copyable_v<T>;

template <class T>
void relocate_objects(void* to, void* from, std::size_t count) noexcept {
    auto* target = static_cast<T*>(to);
    auto* source = static_cast<T*>(from);
    const bool backwards = reinterpret_cast<std::uintptr_t>(to) > reinterpret_cast<std::uintptr_t>(from);
    for (std::size_t step = 0; step < count; ++step) {
        const std::size_t at = backwards ? count - 1 - step : step;
        ::new (static_cast<void*>(target + at)) T(std::move(source[at]));
        std::destroy_at(source + at);
    }
}

template <class T>
void destroy_objects(void* first, std::size_t count, const void* /*context*/) noexcept {
    std::destroy_n(static_cast<T*>(first), count);
}

template <class T>
inline constexpr native_type native_type_of{sizeof(T), alignof(T), moves_as_bytes<T> ? nullptr : &relocate_objects<T>,
                                            std::is_trivially_destructible_v<T> ? nullptr : &destroy_objects<T>};

template <class T, class Header>
inline constexpr std::uint32_t header_bytes_of = (sizeof(Header) + alignof(T) - 1) / alignof(T) * alignof(T);

template <class T, class Header = block, void (*Finish)(block*) noexcept = nullptr>
inline constexpr layout layout_of{native_type_of<T>, header_bytes_of<T, Header>, Finish, false,
                                  std::is_same_v<Header, shared_block>};

template <class T, class Header = block>
T* elements_in(const block* elements) noexcept {
    auto* room = reinterpret_cast<std::byte*>(const_cast<block*>(elements)) + header_bytes_of<T, Header>;
    return reinterpret_cast<T*>(room) + elements->front;
}

/// A `fill_function`.
template <class T, class Header = block>
void copy_elements(block* to, const block* from) {
    T* target = elements_in<T, Header>(to);
    const T* source = elements_in<T, Header>(from);
    if constexpr (std::is_trivially_copyable_v<T>) {
        std::uninitialized_copy_n(source, from->count, target);
        to->count = from->count;
    } else {
        for (; to->count < from->count; ++to->count)
            ::new (static_cast<void*>(target + to->count)) T(source[to->count]);
    }
}

/// A block of one `T`.
template <class T, class Header = block, class... Arguments>
block* make_single(Arguments&&... arguments) {
    block* single = allocate_block(layout_of<T, Header>, 1);
    try {
        void* room = elements_in<T, Header>(single);
        ::new (room) T(std::forward<Arguments>(arguments)...);
    } catch (...) {
        destroy_block(single, layout_of<T, Header>);
        throw;
    }
    single->count = 1;
    return single;
}

/// `<=>`, or its likeness made from `<`, as the standard containers order their elements.
struct three_way {
    template <class T>
        requires requires(const T& one) { one < one; }
    auto operator()(const T& left, const T& right) const {
        if constexpr (std::three_way_comparable<T>) {
            return left <=> right;
        } else {
            using order = std::weak_ordering;
            return left < right ? order::less : right < left ? order::greater : order::equivalent;
        }
    }
};
template <class T>
using ordering_of = std::invoke_result_t<three_way, const T&, const T&>;

[[noreturn]] TENURE_API void throw_bad_index(const char* container, std::size_t index, std::size_t size);
[[noreturn]] TENURE_API void throw_missing_key();

}  // namespace tenure::detail
