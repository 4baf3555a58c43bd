#pragma once

#include <functional>
#include <tenure/core/backend.hpp>
#include <tenure/detached.hpp>
#include <tenure/detail/stored_declared.hpp>

namespace tenure {

template <class T>
class guard_for;

/// One place in one open file: a small, copyable value through which that place is read and changed.
/// Once its target is freed, shifted or replaced by another alternative, any use throws `errc::stale_guard`.
/// It is an alias so that a record may have a field called `guard`.
template <class T>
using guard = guard_for<T>;

namespace detail {

/// Defined in compare/update.hpp, which needs all of the stored types.
template <class T>
void store_differences(const place& where, const T& changed);

/// Calls `change(argument)`, during which the file refuses edits, and then `store()`. Returns a copy of what `change`
/// does.
template <class Change, class Argument, class Store>
auto change_then_store(const place& where, Change& change, Argument& argument, Store store) {
    struct edits_forbidden {
        explicit edits_forbidden(const place& anywhere) : file(anywhere) { forbid_edits(file); }
        ~edits_forbidden() { allow_edits(file); }
        place file;
    };
    const auto call = [&] {
        const edits_forbidden meanwhile(where);
        if constexpr (std::is_invocable_v<Change&, Argument&>) {
            return std::invoke(change, argument);
        } else {
            refuse_change<Change, Argument>();
        }
    };
    if constexpr (std::is_void_v<decltype(call())>) {
        call();
        store();
    } else {
        auto result = call();
        store();
        return result;
    }
}

/// The members of every guard.
template <class T>
class guard_base {
public:
    explicit guard_base(const place& where) noexcept : tenure_place_(where) {}

    const T& operator*() const { return *static_cast<const T*>(resolve(tenure_place_)); }
    const T* operator->() const { return static_cast<const T*>(resolve(tenure_place_)); }

    /// Stores the new value, publishes it, and only then frees the old one.
    void set(T value) const {
        if constexpr (stored<T>::is_word) {
            overwrite_scalar(tenure_place_, std::addressof(value), stored<T>::stride);
        } else {
            if constexpr (std::is_same_v<T, string>) {
                if (replace_long_text(tenure_place_, value)) return;
            }
            overwrite(tenure_place_, slot_type_of<T>, {std::addressof(value)});
        }
    }
    void set(detached<T>&& value) const {
        store_detached(tenure_place_, value, [&](incoming held) {
            overwrite(tenure_place_, slot_type_of<T>, held);
            return true;
        });
    }

    /// The same, but it hands the old value over.
    detached<T> exchange(T value) const { return exchange_at(tenure_place_, {std::addressof(value)}); }
    detached<T> exchange(detached<T>&& value) const {
        return store_detached(tenure_place_, value, [&](incoming held) { return exchange_at(tenure_place_, held); });
    }

    /// Calls `change` with a plain copy as a `T&`, and stores what differs as one edit. Returns what `change` does, by
    /// value. It takes time for the whole value, and writes only the differences.
    template <class Change>
    auto modify(Change&& change) const {
        if constexpr (takes_a_copy<std::decay_t<Change>, T>) refuse_change<Change, T>();
        const place where = tenure_place_;
        // Not on the stack, as a record may be large.
        const auto copy = std::make_unique<T>(**this);
        return change_then_store(where, change, *copy, [&] { store_differences(where, *copy); });
    }

private:
    template <class U>
    friend const place& place_of(const guard_base<U>& guarded) noexcept;

    static detached<T> exchange_at(const place& where, incoming value) {
        return access::make<detached<T>>(*detail::exchange(where, slot_type_of<T>, value));
    }

    place tenure_place_;
};

template <class T>
const place& place_of(const guard_base<T>& guarded) noexcept {
    return guarded.tenure_place_;
}

template <class Whole, class Part>
std::uint32_t offset_in(const Whole& whole, const Part& part) noexcept {
    return static_cast<std::uint32_t>(reinterpret_cast<const std::byte*>(std::addressof(part)) -
                                      reinterpret_cast<const std::byte*>(std::addressof(whole)));
}

/// For a `part` of the `whole` that lies at `where`, and `slot_offset` bytes into its slot.
template <class Whole, class Part>
guard<Part> part_guard(place where, const Whole& whole, const Part& part, std::size_t slot_offset) {
    where.native_offset += offset_in(whole, part);
    where.slot_offset += static_cast<std::uint32_t>(slot_offset);
    return guard<Part>(where);
}

template <class Whole, class Part>
guard<Part> alternative_guard(const place& where, const Whole& whole, const Part& held) {
    return guard<Part>(alternative_place(where, offset_in(whole, held)));
}

/// What the guard of a `T` offers. Each kind of type adds to the common members.
template <class T>
class guard_members : public guard_base<T> {
public:
    using guard_base<T>::guard_base;
};

template <class T>
class record_guard : public guard_base<T> {
public:
    using guard_base<T>::guard_base;

    template <auto Member>
    [[nodiscard]] auto field() const {
        constexpr std::size_t index = stored<T>::template index_of<Member>;
        static_assert(index < stored<T>::field_count, "this member is not stored: list it in the record's macro");
        return tenure_field < index < stored<T>::field_count ? index : 0 > ();
    }

protected:
    // The prefix keeps these apart from the accessors, which have the names of the user's fields.
    static constexpr std::size_t tenure_index(std::string_view name) { return stored<T>::index_named(name); }
    template <std::size_t Index>
    [[nodiscard]] auto tenure_field() const {
        // Copied before the call, so that a chain of accessors stays in registers.
        const place where = place_of(*this);
        const T& whole = **this;
        return part_guard(where, whole, stored<T>::template part<Index>(whole), stored<T>::template offset_of<Index>);
    }
};

/// `Guard`, with the accessors of each of the records.
template <class Guard, class First, class... Rest>
auto with_accessors(part_list<First, Rest...> /*records*/) {
    using extended = decltype(tenure_guard(tag<First>{}, static_cast<Guard*>(nullptr)));
    if constexpr (sizeof...(Rest) == 0) {
        return extended{};
    } else {
        return with_accessors<typename extended::type>(part_list<Rest...>{});
    }
}

template <class T>
auto choose_guard_members() {
    if constexpr (declared_record<T>) {
        return []<class... Bases>(part_list<Bases...>) {
            return with_accessors<record_guard<T>>(part_list<Bases..., T>{});
        }(typename stored<T>::bases{});
    } else {
        return std::type_identity<guard_members<T>>{};
    }
}
template <class T>
using members_of_guard = typename decltype(choose_guard_members<T>())::type;

}  // namespace detail

template <class T>
class guard_for : public detail::members_of_guard<T> {
public:
    explicit guard_for(const detail::place& where) noexcept : detail::members_of_guard<T>(where) {}
    guard_for(const guard_for&) = default;

    /// Points this guard at another place. It changes no file.
    guard_for& operator=(const guard_for&) & = default;
    template <class Other>
    void operator=(const Other& /*source*/) const&& {
        static_assert(detail::never<Other>,
                      "assigning to a temporary guard stores nothing: use a.set(value) or a.set(*b)");
    }
};

/// Whether the guard can be used: its file is open and its target still there.
template <class T>
[[nodiscard]] bool valid(const guard<T>& guarded) noexcept {
    return detail::is_valid(detail::place_of(guarded));
}

}  // namespace tenure
