#pragma once

#include <iterator>
#include <ranges>
#include <tenure/core/compiler.hpp>
#include <tenure/detail/stored_on_disk.hpp>

namespace tenure {

namespace detail {

/// The keys that a range has, and the way that it goes through them.
struct disk_bounds {
    std::string low{};
    std::optional<std::string> high{};
    bool is_reversed = false;
};

/// A position that keeps within bounds.
class TENURE_API bounded_position {
public:
    bounded_position() noexcept = default;
    /// At the end. `bounds` may be null.
    bounded_position(block* const& table, std::shared_ptr<const disk_bounds> bounds, disk_position at = {}) noexcept
        : table_(&table), bounds_(std::move(bounds)), at_(std::move(at)) {}

    /// From the end, it comes to the first entry going forwards, and to the last going back.
    void step(bool forwards) {
        if (forwards && bounds_ == nullptr && is_current()) return at_.advance(*table_);
        step_slowly(forwards);
    }
    [[nodiscard]] bool is_current() const noexcept { return !at_.is_end() && at_.is_current(*table_); }
    /// Its entry as the table has it now, or as it was if it has been erased.
    [[nodiscard]] disk_position reread() const;
    [[nodiscard]] const disk_position& at() const noexcept { return at_; }

private:
    void step_slowly(bool forwards);

    block* const* table_ = nullptr;
    std::shared_ptr<const disk_bounds> bounds_;
    disk_position at_;
};

}  // namespace detail

/// Goes both ways through a `disk_map`, and gives a copy of each entry. It lasts while the map stays at its address,
/// and sees every edit. If its own entry is erased, it still gives that, and goes on from its key.
template <class K, class V>
class disk_iterator {
public:
    using iterator_category = std::bidirectional_iterator_tag;
    using value_type = std::pair<K, V>;
    using reference = const value_type;
    using difference_type = std::ptrdiff_t;
    struct pointer {
        value_type target;
        const value_type* operator->() const noexcept { return &target; }
    };

    disk_iterator() noexcept = default;
    explicit disk_iterator(detail::bounded_position at) noexcept : position_(std::move(at)) {}

    /// It is const so that `auto&` binds to it, and so that nobody takes a change of it for an edit.
    reference operator*() const { return {key(), value()}; }  // NOLINT(readability-const-return-type)
    pointer operator->() const { return {{key(), value()}}; }
    /// Each of these decodes only its half.
    [[nodiscard]] K key() const { return detail::disk_keys<K>::unpack(entry().key()); }
    [[nodiscard]] V value() const {
        const detail::disk_position& own = entry();
        return position_.is_current() ? value_of(own) : value_of(position_.reread());
    }

    disk_iterator& operator++() { return position_.step(true), *this; }
    disk_iterator& operator--() { return position_.step(false), *this; }
    disk_iterator operator++(int) { return std::exchange(*this, ++disk_iterator(*this)); }
    disk_iterator operator--(int) { return std::exchange(*this, --disk_iterator(*this)); }
    friend bool operator==(const disk_iterator& left, const disk_iterator& right) noexcept {
        return left.position_.at() == right.position_.at();
    }

private:
    static V value_of(const detail::disk_position& at) { return std::move(*detail::unpack<V>(at.value())); }
    [[nodiscard]] const detail::disk_position& entry() const {
        if (position_.at().is_end()) detail::throw_missing_key();
        return position_.at();
    }

    detail::bounded_position position_;
};

/// Some entries of a `disk_map`, which outlives it. Nothing is read before `begin`.
template <class K, class V>
class disk_range : public std::ranges::view_interface<disk_range<K, V>> {
public:
    disk_range(detail::block* const& table, detail::disk_bounds bounds)
        : table_(&table), bounds_(std::make_shared<const detail::disk_bounds>(std::move(bounds))) {}

    [[nodiscard]] disk_iterator<K, V> begin() const { return std::move(++end()); }
    [[nodiscard]] disk_iterator<K, V> end() const noexcept { return disk_iterator<K, V>({*table_, bounds_}); }
    [[nodiscard]] disk_range reversed() const {
        return {*table_, {bounds_->low, bounds_->high, !bounds_->is_reversed}};
    }

private:
    detail::block* const* table_;
    std::shared_ptr<const detail::disk_bounds> bounds_;
};

}  // namespace tenure

template <class K, class V>
inline constexpr bool std::ranges::enable_borrowed_range<tenure::disk_range<K, V>> = true;
