#pragma once

#include <functional>
#include <numeric>
#include <tenure/compare/update.hpp>
#include <tenure/guards/products.hpp>
#include <tenure/vector.hpp>

namespace tenure::detail {

/// A bad index throws `std::out_of_range`, and so do `front`, `back` and `pop` of an empty vector.
template <class T>
class guard_members<vector<T>> : public guard_base<vector<T>> {
public:
    using guard_members::guard_base::guard_base;

    guard<T> operator[](std::size_t index) const {
        const vector<T>& elements = **this;
        if (index >= elements.size()) throw_bad_index("vector", index, elements.size());
        return guard<T>(element_place(place_of(*this), access::block_of(elements), index));
    }
    [[nodiscard]] guard<T> at(std::size_t index) const { return (*this)[index]; }
    [[nodiscard]] guard<T> front() const { return (*this)[0]; }
    [[nodiscard]] guard<T> back() const { return (*this)[last()]; }
    [[nodiscard]] index_iterator<guard_members, T> begin() const { return {*this, 0}; }
    [[nodiscard]] index_iterator<guard_members, T> end() const { return {*this, count()}; }

    /// These return the new element's guard.
    guard<T> push_back(T value) const { return add(at_end, {std::addressof(value)}); }
    guard<T> push_back(detached<T>&& value) const { return insert(count(), std::move(value)); }
    guard<T> insert(std::size_t index, rvalue_of<T> value) const {
        require_position(index);
        return add_plain(index, std::move(value));
    }
    template <object_for<T> From>
    guard<T> insert(std::size_t index, From&& value) const {
        require_position(index);
        return add_plain(index, std::forward<From>(value));
    }
    guard<T> insert(std::size_t index, detached<T>&& value) const {
        require_position(index);
        return store_detached(place_of(*this), value, [&](incoming held) { return add(index, held); });
    }

    template <class Range>
        requires requires(Range& values) { std::ranges::begin(values); }
    void insert_range(std::size_t index, Range&& values) const {
        require_position(index);
        insert_all(index, copy_of(values));
    }
    void insert_range(std::size_t index, std::initializer_list<T> values) const {
        insert_range(index, std::span(values));
    }
    template <class Range>
        requires requires(Range& values) { std::ranges::begin(values); }
    void append(Range&& values) const {
        insert_range(count(), values);
    }
    void append(std::initializer_list<T> values) const { insert_range(count(), values); }
    void resize(std::size_t size) const {
        size <= count() ? shrink(size) : insert_all(count(), vector<T>(growth_to(size)));
    }
    void resize(std::size_t size, const T& value) const {
        size <= count() ? shrink(size) : insert_all(count(), vector<T>(growth_to(size), value));
    }

    /// Sets as many elements as there are values, from `index` on. They must all exist.
    template <class Range>
        requires requires(Range& values) { std::ranges::begin(values); }
    void overwrite(std::size_t index, Range&& values) const {
        if constexpr (std::ranges::contiguous_range<Range> && std::ranges::sized_range<Range> &&
                      dense_pair<element_of<Range>, T>) {
            overwrite_run(whole(), index,
                          {const_cast<T*>(std::ranges::data(values)), nullptr, std::ranges::size(values)});
        } else {
            vector<T> copy = copy_of(values);
            overwrite_run(whole(), index, {copy.data(), nullptr, copy.size()});
        }
    }
    void overwrite(std::size_t index, std::initializer_list<T> values) const { overwrite(index, std::span(values)); }

    using guard_members::guard_base::modify;
    /// The same for `length` elements, which `change` gets as a `std::span<T>`. It takes time only for those.
    template <class Change>
    auto modify(std::size_t first, std::size_t length, Change&& change) const {
        const run some = existing(first, length);
        const place where = place_of(*this);
        const T* const old = (*this)->data() + first;
        vector<T> copy(old, old + length);
        std::span<T> elements(copy);
        return change_then_store(where, change, elements, [&] {
            edit_twin<vector<T>>(where, [&](const vector<T>& twin, const position& at, walk& state) {
                // `change` may have rolled back the transaction that added them.
                if (guard_members(where).existing(first, length).count != 0)
                    update_elements(copy, twin, some, at, state);
            });
        });
    }

    /// Guards to the elements that move go stale; guards into what those own do not.
    void swap(std::size_t one, std::size_t other) const {
        if ((std::max)(one, other) >= count()) throw_bad_index("vector", (std::max)(one, other), count());
        const index_pair pair{static_cast<std::uint32_t>(one), static_cast<std::uint32_t>(other)};
        permute(whole(), {&pair, one == other ? 0U : 1U});
    }
    /// Stable.
    template <class Less = std::less<>>
    void sort(Less less = {}) const {
        const vector<T>& elements = **this;
        std::vector<std::uint32_t> order(elements.size());
        std::iota(order.begin(), order.end(), 0U);
        std::stable_sort(order.begin(), order.end(),
                         [&](std::uint32_t one, std::uint32_t other) { return less(elements[one], elements[other]); });
        permute(whole(), swaps_for(std::move(order)));
    }

    /// All `count` elements must exist.
    void erase(std::size_t index, std::size_t erased = 1) const {
        const run part = existing(index, erased);
        detail::erase(whole(), {&part, erased == 0 ? 0U : 1U});
    }
    /// Returns how many it erased.
    template <class Predicate>
    std::size_t erase_if(Predicate is_erased) const {
        std::vector<run> runs;
        std::uint32_t index = 0;
        for (const T& element : **this) {
            if (is_erased(element)) extend(runs, {index, 1});
            ++index;
        }
        detail::erase(whole(), runs);
        return count_in(runs);
    }
    void clear() const { shrink(0); }

    detached<T> remove(std::size_t index) const {
        if (index >= count()) throw_bad_index("vector", index, count());
        return access::make<detached<T>>(*detail::remove(whole(), index));
    }
    detached<T> pop() const { return remove(last()); }

private:
    template <class Range>
    static vector<T> copy_of(Range& values) {
        if constexpr (requires { T(*std::ranges::begin(values)); }) {
            return vector<T>(std::ranges::begin(values), std::ranges::end(values));
        } else {
            refuse_range<Range>();
            return {};
        }
    }
    [[nodiscard]] container whole() const noexcept { return {place_of(*this), slot_type_of<vector<T>>}; }
    [[nodiscard]] std::size_t count() const { return (*this)->size(); }
    [[nodiscard]] std::size_t last() const { return std::max<std::size_t>(count(), 1) - 1; }
    void require_position(std::size_t index) const {
        if (index > count()) throw_bad_index("vector", index, count());
    }
    [[nodiscard]] std::size_t growth_to(std::size_t size) const {
        require_storable(whole(), size);
        return size - count();
    }
    void shrink(std::size_t size) const { erase(size, count() - size); }
    [[nodiscard]] run existing(std::size_t first, std::size_t length) const {
        const std::size_t size = count();
        if (first > size || length > size - first) throw_bad_index("vector", (std::max)(first, size), size);
        return {static_cast<std::uint32_t>(first), static_cast<std::uint32_t>(length)};
    }
    void insert_all(std::size_t index, vector<T> values) const {
        detail::insert(whole(), index, {values.data(), nullptr, values.size()});
    }
    guard<T> add_plain(std::size_t index, T value) const { return add(index, {std::addressof(value)}); }
    guard<T> add(std::size_t index, incoming value) const { return guard<T>(detail::insert(whole(), index, value)); }
};

}  // namespace tenure::detail
