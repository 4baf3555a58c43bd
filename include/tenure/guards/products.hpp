#pragma once

#include <tenure/detail/guard_base.hpp>

namespace tenure::detail {

template <class T>
class tuple_guard : public guard_base<T> {
public:
    using guard_base<T>::guard_base;

    template <std::size_t I>
    [[nodiscard]] guard<std::tuple_element_t<I, T>> get() const {
        const T& whole = **this;
        return part_guard(place_of(*this), whole, std::get<I>(whole), stored<T>::template offset_of<I>);
    }
};

template <class First, class Second>
class guard_members<std::pair<First, Second>> : public tuple_guard<std::pair<First, Second>> {
public:
    using guard_members::tuple_guard::tuple_guard;
};

template <class... Parts>
class guard_members<std::tuple<Parts...>> : public tuple_guard<std::tuple<Parts...>> {
public:
    using guard_members::tuple_guard::tuple_guard;
};

/// Gives the guard of each index that the container had when the loop began.
template <class Guard, class T>
class index_iterator {
public:
    using value_type = guard<T>;
    using difference_type = std::ptrdiff_t;

    index_iterator(const Guard& whole, std::size_t index) noexcept : whole_(place_of(whole)), index_(index) {}
    index_iterator() noexcept = default;

    guard<T> operator*() const { return Guard(whole_)[index_]; }
    index_iterator& operator++() noexcept {
        ++index_;
        return *this;
    }
    index_iterator operator++(int) noexcept { return std::exchange(*this, ++index_iterator(*this)); }
    friend bool operator==(const index_iterator& left, const index_iterator& right) noexcept {
        return left.index_ == right.index_;
    }

private:
    place whole_{};
    std::size_t index_ = 0;
};

template <class T, std::size_t Length>
class guard_members<std::array<T, Length>> : public guard_base<std::array<T, Length>> {
public:
    using guard_members::guard_base::guard_base;

    guard<T> operator[](std::size_t index) const {
        const std::array<T, Length>& whole = **this;
        return part_guard(place_of(*this), whole, whole.at(index), index * stored<T>::stride);
    }
    template <std::size_t I>
        requires(I < Length)
    [[nodiscard]] guard<T> get() const {
        return (*this)[I];
    }
    [[nodiscard]] index_iterator<guard_members, T> begin() const { return {*this, 0}; }
    [[nodiscard]] index_iterator<guard_members, T> end() const { return {*this, Length}; }
};

}  // namespace tenure::detail
