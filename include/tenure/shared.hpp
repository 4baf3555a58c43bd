#pragma once

#include <functional>
#include <optional>
#include <tenure/detail/stored_handle.hpp>

namespace tenure {

/// Null, or a share of a `T`, which may be incomplete. Copies have one target, compare by identity, and are counted
/// atomically. The target changes only through a guard, and then for all of them.
template <class T>
class shared {
public:
    using element_type = const T;

    shared() noexcept = default;
    shared(std::nullptr_t) noexcept {}
    shared(const shared& other) noexcept : block_(other.block_) {
        if (block_ != nullptr) add_reference(block_);
    }
    shared(shared&& other) noexcept : block_(std::exchange(other.block_, nullptr)) {}
    shared& operator=(shared&& other) noexcept {
        shared(std::move(other)).swap(*this);
        return *this;
    }
    template <class = void>
    shared& operator=(shared copy) {
        swap(copy);
        return *this;
    }
    void operator=(const shared&) volatile = delete;  // See detail/arguments.hpp.
    ~shared() {
        if (block_ != nullptr) drop_reference(block_, detail::layout_of<T, detail::shared_block>);
    }

    explicit operator bool() const noexcept { return block_ != nullptr; }
    [[nodiscard]] bool has_value() const noexcept { return block_ != nullptr; }
    [[nodiscard]] const T* get() const noexcept { return block_ == nullptr ? nullptr : operator->(); }
    const T* operator->() const noexcept { return detail::elements_in<T, detail::shared_block>(block_); }
    const T& operator*() const noexcept { return *operator->(); }
    /// Throws `std::bad_optional_access` if null.
    [[nodiscard]] const T& value() const { return block_ != nullptr ? **this : throw std::bad_optional_access(); }

    void reset() noexcept { shared().swap(*this); }
    void swap(shared& other) noexcept { std::swap(block_, other.block_); }
    friend void swap(shared& left, shared& right) noexcept { left.swap(right); }

    friend bool operator==(const shared& left, const shared& right) noexcept { return left.block_ == right.block_; }
    friend std::strong_ordering operator<=>(const shared& left, const shared& right) noexcept {
        return std::compare_three_way{}(left.block_, right.block_);
    }

private:
    friend struct detail::access;
    explicit shared(detail::block& target) noexcept : block_(&target) {}

    detail::block* block_ = nullptr;
};

namespace detail {

template <class T, class... Arguments>
block* make_target(Arguments&&... arguments) {
    block* target = make_single<T, shared_block>(std::forward<Arguments>(arguments)...);
    add_reference(target);
    return target;
}

template <class T>
inline constexpr bool moves_as_bytes<shared<T>> = true;

template <class T>
struct stored<shared<T>> : stored_handle<shared<T>, kind::shared, T> {
    static const block_type& target() noexcept {
        static constexpr block_type type{block_role::shared,
                                         &layout_of<T, shared_block>,
                                         &slot_type_of<T>,
                                         nullptr,
                                         &hooks<T>::template decode<shared_block>,
                                         &hooks<shared<T>>::name,
                                         &copy};
        return type;
    }
    static block* copy(const block* original) {
        return make_target<T>(std::as_const(*elements_in<T, shared_block>(original)));
    }
};

}  // namespace detail

template <class T, class... Arguments>
[[nodiscard]] shared<T> make_shared(Arguments&&... arguments) {
    return detail::access::make<shared<T>>(*detail::make_target<T>(std::forward<Arguments>(arguments)...));
}
/// For `make_shared<T>({.field = ...})`, and to deduce `T`.
template <class T>
[[nodiscard]] shared<T> make_shared(T value) {
    return detail::access::make<shared<T>>(*detail::make_target<T>(std::move(value)));
}

}  // namespace tenure

template <class T>
struct std::hash<tenure::shared<T>> {
    std::size_t operator()(const tenure::shared<T>& share) const noexcept { return std::hash<const T*>{}(share.get()); }
};
