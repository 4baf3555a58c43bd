#pragma once

#include <algorithm>
#include <initializer_list>
#include <iterator>
#include <tenure/detail/stored_handle.hpp>
#include <vector>

namespace tenure {

/// Contiguous elements behind one pointer, with the members and the invalidation rules of `std::vector`.
/// Inserting and erasing at either end take amortised constant time; at the front, they may lower `capacity()`.
/// `T` may be incomplete.
template <class T>
class vector {
public:
    using value_type = T;
    using size_type = std::size_t;
    using difference_type = std::ptrdiff_t;
    using reference = T&;
    using const_reference = const T&;
    using pointer = T*;
    using const_pointer = const T*;
    using iterator = T*;
    using const_iterator = const T*;
    using reverse_iterator = std::reverse_iterator<T*>;
    using const_reverse_iterator = std::reverse_iterator<const T*>;

    vector() noexcept = default;
    explicit vector(size_type count) : vector() { resize(count); }
    vector(size_type count, const T& value) : vector() { resize(count, value); }
    vector(std::initializer_list<T> values) : vector(values.begin(), values.end()) {}
    template <std::input_iterator Iterator, std::sentinel_for<Iterator> Sentinel>
    vector(Iterator first, Sentinel last) : vector() {
        if constexpr (std::sized_sentinel_for<Sentinel, Iterator>) {
            const auto count = static_cast<size_type>(last - first);
            reserve(count);
            if constexpr (std::contiguous_iterator<Iterator> && std::is_same_v<std::iter_value_t<Iterator>, T> &&
                          std::is_trivially_copyable_v<T>) {
                if (count == 0) return;
                std::uninitialized_copy_n(std::to_address(first), count, data());
                block_->count = static_cast<std::uint32_t>(count);
                return;
            }
        }
        for (; first != last; ++first) emplace_back(*first);
    }
    template <class Other, class Allocator>
        requires std::convertible_to<const Other&, T>
    vector(const std::vector<Other, Allocator>& values) : vector(values.begin(), values.end()) {}
    vector(const vector& other)
        : block_(other.block_ == nullptr ? nullptr : copy_block(other.block_, memory(), &detail::copy_elements<T>)) {}
    vector(vector&& other) noexcept : block_(std::exchange(other.block_, nullptr)) {}
    /// The source may be a part of this vector.
    template <class = void>
    vector& operator=(vector copy) {
        swap(copy);
        return *this;
    }
    void operator=(const vector&) volatile = delete;  // See detail/arguments.hpp.
    vector& operator=(vector&& other) noexcept {
        vector(std::move(other)).swap(*this);
        return *this;
    }
    ~vector() {
        if (block_ != nullptr) destroy_block(block_, memory());
    }

    template <class Other, class Allocator>
        requires std::convertible_to<const T&, Other>
    operator std::vector<Other, Allocator>() const {
        return std::vector<Other, Allocator>(begin(), end());
    }

    [[nodiscard]] size_type size() const noexcept { return block_ == nullptr ? 0 : block_->count; }
    [[nodiscard]] bool empty() const noexcept { return size() == 0; }
    [[nodiscard]] size_type capacity() const noexcept {
        return block_ == nullptr ? 0 : block_->capacity - block_->front;
    }
    [[nodiscard]] T* data() noexcept { return block_ == nullptr ? nullptr : detail::elements_in<T>(block_); }
    [[nodiscard]] const T* data() const noexcept { return const_cast<vector*>(this)->data(); }

    iterator begin() noexcept { return data(); }
    iterator end() noexcept { return data() + size(); }
    [[nodiscard]] const_iterator begin() const noexcept { return data(); }
    [[nodiscard]] const_iterator end() const noexcept { return data() + size(); }
    [[nodiscard]] const_iterator cbegin() const noexcept { return begin(); }
    [[nodiscard]] const_iterator cend() const noexcept { return end(); }
    reverse_iterator rbegin() noexcept { return reverse_iterator(end()); }
    reverse_iterator rend() noexcept { return reverse_iterator(begin()); }
    [[nodiscard]] const_reverse_iterator crbegin() const noexcept { return rbegin(); }
    [[nodiscard]] const_reverse_iterator crend() const noexcept { return rend(); }
    [[nodiscard]] const_reverse_iterator rbegin() const noexcept { return const_reverse_iterator(end()); }
    [[nodiscard]] const_reverse_iterator rend() const noexcept { return const_reverse_iterator(begin()); }

    T& operator[](size_type index) noexcept { return detail::elements_in<T>(block_)[index]; }
    const T& operator[](size_type index) const noexcept { return detail::elements_in<T>(block_)[index]; }
    T& at(size_type index) {
        if (index >= size()) detail::throw_bad_index("vector", index, size());
        return (*this)[index];
    }
    [[nodiscard]] const T& at(size_type index) const { return const_cast<vector*>(this)->at(index); }
    T& front() noexcept { return (*this)[0]; }
    T& back() noexcept { return (*this)[block_->count - 1]; }
    [[nodiscard]] const T& front() const noexcept { return (*this)[0]; }
    [[nodiscard]] const T& back() const noexcept { return (*this)[block_->count - 1]; }

    template <class... Arguments>
    T& emplace_back(Arguments&&... arguments) {
        if (size() == capacity()) return *emplace(end(), std::forward<Arguments>(arguments)...);
        T* added = ::new (static_cast<void*>(end())) T(std::forward<Arguments>(arguments)...);
        ++block_->count;
        return *added;
    }
    void push_back(const T& value) { emplace_back(value); }
    void push_back(T&& value) { emplace_back(std::move(value)); }
    void pop_back() noexcept { erase(end() - 1); }

    iterator insert(const_iterator before, detail::rvalue_of<T> value) { return emplace(before, std::move(value)); }
    template <detail::object_for<T> From>
    iterator insert(const_iterator before, From&& value) {
        return emplace(before, std::forward<From>(value));
    }
    iterator insert(const_iterator before, size_type count, const T& value) {
        return move_in(before, vector(count, value));
    }
    iterator insert(const_iterator before, std::initializer_list<T> values) { return move_in(before, vector(values)); }
    template <std::input_iterator Iterator>
    iterator insert(const_iterator before, Iterator first, Iterator last) {
        return move_in(before, vector(first, last));
    }
    template <class... Arguments>
    iterator emplace(const_iterator before, Arguments&&... arguments) {
        T made = T(std::forward<Arguments>(arguments)...);
        return ::new (static_cast<void*>(open_gap(block_, memory(), index_of(before), 1))) T(std::move(made));
    }
    void assign(size_type count, const T& value) { *this = vector(count, value); }
    void assign(std::initializer_list<T> values) { *this = vector(values); }
    template <std::input_iterator Iterator>
    void assign(Iterator first, Iterator last) {
        *this = vector(first, last);
    }

    iterator erase(const_iterator erased) noexcept { return erase(erased, erased + 1); }
    iterator erase(const_iterator first, const_iterator last) noexcept {
        const size_type index = index_of(first), count = index_of(last) - index;
        if (count != 0) {
            std::destroy_n(data() + index, count);
            close_gap(block_, memory(), index, count);
        }
        return data() + index;
    }
    /// Unlike a guard, a plain vector takes iterators. Without these, an index of 0 would pass for a null one.
    void erase(std::integral auto index, const auto&... rest) = delete;
    void insert(std::integral auto index, auto&&... rest) = delete;
    void emplace(std::integral auto index, auto&&... rest) = delete;
    /// It frees the memory too.
    void clear() noexcept { vector().swap(*this); }

    void resize(size_type count) {
        for (prepare_size(count); size() < count;) emplace_back();
    }
    void resize(size_type count, const T& value) {
        const T copy = value;  // NOLINT(performance-unnecessary-copy-initialization): it may be an element.
        for (prepare_size(count); size() < count;) emplace_back(copy);
    }
    void reserve(size_type count) {
        if (count > capacity()) reallocate(block_, memory(), count);
    }
    void shrink_to_fit() { empty() ? clear() : reallocate(block_, memory(), size()); }
    void swap(vector& other) noexcept { std::swap(block_, other.block_); }
    friend void swap(vector& left, vector& right) noexcept { left.swap(right); }

    friend bool operator==(const vector& left, const vector& right) {
        return std::equal(left.begin(), left.end(), right.begin(), right.end());
    }

private:
    friend struct detail::access;

    static const detail::layout& memory() noexcept { return detail::layout_of<T>; }
    size_type index_of(const_iterator position) const noexcept { return static_cast<size_type>(position - begin()); }
    void prepare_size(size_type count) {
        if (count < size()) erase(begin() + count, end());
        if (count > capacity()) reserve((std::max)(count, size() + size() / 2));
    }
    iterator move_in(const_iterator before, vector values) {
        const size_type index = index_of(before);
        if (values.empty()) return data() + index;
        std::byte* gap = open_gap(block_, memory(), index, values.size());
        relocate(memory().element, gap, values.data(), values.size());
        values.block_->count = 0;
        return data() + index;
    }

    detail::block* block_ = nullptr;
};

template <std::input_iterator Iterator>
vector(Iterator, Iterator) -> vector<std::iter_value_t<Iterator>>;

template <class T>
detail::ordering_of<T> operator<=>(const vector<T>& left, const vector<T>& right) {
    return std::lexicographical_compare_three_way(left.begin(), left.end(), right.begin(), right.end(),
                                                  detail::three_way{});
}

/// As `std::erase_if` and `std::erase`.
template <class T, class Predicate>
std::size_t erase_if(vector<T>& values, Predicate is_erased) {
    const std::size_t before = values.size();
    values.erase(std::remove_if(values.begin(), values.end(), is_erased), values.end());
    return before - values.size();
}
template <class T, class Other>
std::size_t erase(vector<T>& values, const Other& erased) {
    return erase_if(values, [&](const T& value) { return value == erased; });
}

namespace detail {

template <class T>
inline constexpr bool moves_as_bytes<vector<T>> = true;

template <class T>
struct stored<vector<T>> : stored_handle<vector<T>, kind::vector, T> {
    static const block_type& target() noexcept { return block_type_of<vector<T>, T, block_role::sequence>; }
};

}  // namespace detail
}  // namespace tenure
