#pragma once

#include <tenure/guard.hpp>

namespace tenure {

/// Refers to the target of a `shared`, and owns nothing. `T` may be incomplete.
/// Once a file has stored any pointer to a target, that counts as there only while it has an owner in the file.
template <class T>
class weak {
public:
    using element_type = const T;

    weak() noexcept = default;
    weak(std::nullptr_t) noexcept {}
    weak(const shared<T>& owner) noexcept : weak(detail::access::block_of(owner), 0) {}
    weak(const weak& other) noexcept : weak(other.block_, 0) {}
    weak(weak&& other) noexcept : block_(std::exchange(other.block_, nullptr)) {}
    weak& operator=(weak&& other) noexcept {
        weak(std::move(other)).swap(*this);
        return *this;
    }
    template <class = void>
    weak& operator=(weak copy) {
        swap(copy);
        return *this;
    }
    void operator=(const weak&) volatile = delete;  // See detail/arguments.hpp.
    ~weak() {
        if (block_ != nullptr) drop_weak_reference(block_, detail::layout_of<T, detail::shared_block>);
    }

    /// The target, or null if it is expired.
    [[nodiscard]] shared<T> lock() const noexcept {
        return detail::lock_target(block_) ? detail::access::make<shared<T>>(*block_) : shared<T>();
    }
    [[nodiscard]] bool expired() const noexcept { return detail::is_expired(block_); }

    void reset() noexcept { weak().swap(*this); }
    void swap(weak& other) noexcept { std::swap(block_, other.block_); }
    friend void swap(weak& left, weak& right) noexcept { left.swap(right); }

    /// Whether they were made from one target, expired or not.
    friend bool operator==(const weak& left, const weak& right) noexcept { return left.block_ == right.block_; }
    /// An order of the same, so that one can be the key of a `std::set`.
    friend std::strong_ordering operator<=>(const weak& left, const weak& right) noexcept {
        return std::compare_three_way{}(left.block_, right.block_);
    }
    [[nodiscard]] bool owner_before(const weak& other) const noexcept { return *this < other; }

private:
    friend struct detail::access;

    weak(detail::block* target, int /*counted*/) noexcept : block_(target) {
        if (block_ != nullptr) add_weak_reference(block_);
    }

    detail::block* block_ = nullptr;
};

namespace detail {

template <class T>
inline constexpr bool moves_as_bytes<weak<T>> = true;

template <class T>
struct stored<weak<T>> : stored_handle<weak<T>, kind::weak, T> {
    static const block_type& target() noexcept { return stored<shared<T>>::target(); }
};

template <class T>
class guard_members<weak<T>> : public guard_base<weak<T>> {
public:
    using guard_members::guard_base::guard_base;

    /// Throws `std::bad_optional_access` if it is expired.
    [[nodiscard]] guard<T> value() const {
        if ((*this)->expired()) throw std::bad_optional_access();
        return guard<T>(element_place(place_of(*this), access::block_of(**this), 0));
    }
    void reset() const { this->set(nullptr); }
};

}  // namespace detail
}  // namespace tenure

template <class T>
struct std::hash<tenure::weak<T>> {
    std::size_t operator()(const tenure::weak<T>& pointer) const noexcept {
        return std::hash<const void*>{}(tenure::detail::access::block_of(pointer));
    }
};
