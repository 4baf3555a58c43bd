#pragma once

#include <tenure/detail/stored_on_disk.hpp>
#include <tenure/guard.hpp>

namespace tenure {

/// A `T` that stays in the file until `load` reads a copy of it. It may not contain a `shared`, a `weak` or another
/// type on disk. A copy copies no content, and can be read while its file is open. One that was moved from holds zeros.
template <class T>
class on_disk : detail::segment_handle {
public:
    using value_type = T;

    on_disk() : on_disk(T()) {}
    on_disk(T value) : detail::segment_handle(detail::segment_of(detail::pack(std::move(value)))) {}
    /// From whatever a `T` converts from, such as a literal for a text.
    template <class From>
        requires(!std::is_same_v<std::remove_cvref_t<From>, on_disk> && !std::is_same_v<std::remove_cvref_t<From>, T> &&
                 std::is_convertible_v<From, T>)
    // NOLINTNEXTLINE(bugprone-forwarding-reference-overload): the constraint leaves copies and moves alone.
    on_disk(From&& value) : on_disk(T(std::forward<From>(value))) {}

    /// Safe from many threads. Throws `errc::corrupt` if this value is damaged.
    [[nodiscard]] T load() const {
        std::string room;
        return std::move(*detail::unpack<T>(detail::read_packed(detail::access::block_of(*this), room)));
    }

    /// It loads both, unless one is a copy of the other.
    template <std::same_as<on_disk> Self>
    friend bool operator==(const Self& left, const on_disk& right) {
        return detail::stored<on_disk>::is_same(left, right) || left.load() == right.load();
    }

private:
    friend struct detail::access;
};

namespace detail {

template <class T>
inline constexpr bool moves_as_bytes<on_disk<T>> = true;

template <class T>
struct stored<on_disk<T>> : stored_on_disk<on_disk<T>, segment_handle, kind::on_disk, T> {};

template <class T>
class guard_members<on_disk<T>> : public guard_base<on_disk<T>> {
public:
    using guard_members::guard_base::guard_base;

    void set(T value) const { guard_base<on_disk<T>>::set(std::move(value)); }
    /// For an `on_disk`, and for a detached one.
    template <class From>
        requires(std::is_same_v<std::remove_cvref_t<From>, on_disk<T>> || std::is_same_v<From, detached<on_disk<T>>>)
    void set(From&& value) const {
        guard_base<on_disk<T>>::set(std::forward<From>(value));
    }

    /// Calls `change` with the loaded value as a `T&`, and stores that whole if it then differs.
    template <class Change>
    auto modify(Change&& change) const {
        if constexpr (takes_a_copy<std::decay_t<Change>, T>) refuse_change<Change, T>();
        const auto value = std::make_unique<T>((*this)->load());
        const guard_members self = *this;
        return change_then_store(place_of(self), change, *value, [&] {
            on_disk<T> changed(std::move(*value));
            if (!stored<on_disk<T>>::is_same(changed, *self)) self.set(std::move(changed));
        });
    }
};

}  // namespace detail
}  // namespace tenure
