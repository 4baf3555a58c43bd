#pragma once

#include <functional>
#include <optional>
#include <tenure/detail/stored_handle.hpp>

namespace tenure {

/// Null, or the one owner of a `T`, which may be incomplete. It copies, compares and hashes by what it holds, and a
/// const box holds a const `T`.
template <class T>
class box {
public:
    using element_type = T;

    box() noexcept = default;
    box(std::nullptr_t) noexcept {}
    box(const box& other)
        : block_(other ? copy_block(other.block_, detail::layout_of<T>, &detail::copy_elements<T>) : nullptr) {}
    box(box&& other) noexcept : block_(std::exchange(other.block_, nullptr)) {}
    /// The source may be a part of this box.
    box& operator=(box&& other) noexcept {
        box(std::move(other)).swap(*this);
        return *this;
    }
    template <class = void>
    box& operator=(box copy) {
        swap(copy);
        return *this;
    }
    void operator=(const box&) volatile = delete;  // See detail/arguments.hpp.
    ~box() {
        if (block_ != nullptr) destroy_block(block_, detail::layout_of<T>);
    }

    explicit operator bool() const noexcept { return block_ != nullptr; }
    [[nodiscard]] bool has_value() const noexcept { return block_ != nullptr; }
    [[nodiscard]] T* get() noexcept { return block_ == nullptr ? nullptr : operator->(); }
    [[nodiscard]] const T* get() const noexcept { return block_ == nullptr ? nullptr : operator->(); }
    T* operator->() noexcept { return detail::elements_in<T>(block_); }
    const T* operator->() const noexcept { return detail::elements_in<T>(block_); }
    T& operator*() noexcept { return *operator->(); }
    const T& operator*() const noexcept { return *operator->(); }
    /// Throws `std::bad_optional_access` if null.
    T& value() { return block_ != nullptr ? **this : throw std::bad_optional_access(); }
    [[nodiscard]] const T& value() const { return const_cast<box*>(this)->value(); }

    void reset() noexcept { box().swap(*this); }
    void swap(box& other) noexcept { std::swap(block_, other.block_); }
    friend void swap(box& left, box& right) noexcept { left.swap(right); }

    friend bool operator==(const box& left, const box& right) {
        return left && right ? *left == *right : !left && !right;
    }
    friend bool operator==(const box& left, std::nullptr_t) noexcept { return !left; }

private:
    friend struct detail::access;
    explicit box(detail::block& single) noexcept : block_(&single) {}

    detail::block* block_ = nullptr;
};

template <class T, class... Arguments>
[[nodiscard]] box<T> make_box(Arguments&&... arguments) {
    return detail::access::make<box<T>>(*detail::make_single<T>(std::forward<Arguments>(arguments)...));
}
/// For `make_box<T>({.field = ...})`, and to deduce `T`.
template <class T>
[[nodiscard]] box<T> make_box(T value) {
    return detail::access::make<box<T>>(*detail::make_single<T>(std::move(value)));
}

/// Null comes first.
template <class T>
detail::ordering_of<T> operator<=>(const box<T>& left, const box<T>& right) {
    if (left && right) return detail::three_way{}(*left, *right);
    return left.has_value() <=> right.has_value();
}

namespace detail {

template <class T>
inline constexpr bool moves_as_bytes<box<T>> = true;

template <class T>
struct stored<box<T>> : stored_handle<box<T>, kind::box, T> {
    static const block_type& target() noexcept { return block_type_of<box<T>, T, block_role::single>; }
};

}  // namespace detail
}  // namespace tenure

template <class T>
struct std::hash<tenure::box<T>> {
    std::size_t operator()(const tenure::box<T>& held) const { return held ? std::hash<T>{}(*held) : 0; }
};
