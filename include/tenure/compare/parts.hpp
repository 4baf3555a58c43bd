#pragma once

#include <iterator>
#include <tenure/box.hpp>
#include <tenure/compare/walk.hpp>
#include <tenure/detail/text.hpp>
#include <tenure/shared.hpp>
#include <tenure/value.hpp>

/// Reaching the parts of native values and twins alike. The twin's type says what they are made of.
namespace tenure::detail {

/// A document specialises this for the twins that its walks treat in a way of their own.
template <class Twin>
struct special {};

template <class Twin>
concept is_special = requires { typename special<Twin>::twin; };

template <class Twin>
inline constexpr makeup makeup_of = stored<Twin>::made_of;

/// Whether a walk that enters it may go any deeper than its type does.
template <class Twin>
inline constexpr bool nests =
    makeup_of<Twin> == makeup::sequence || makeup_of<Twin> == makeup::map || makeup_of<Twin> == makeup::box;

template <class Native, class Twin>
concept dense_pair = std::is_same_v<Native, Twin> && stored<Twin>::is_dense;

template <std::size_t I, class T>
auto& part_of(const T& whole) noexcept {
    return stored<T>::template part<I>(whole);
}
template <std::size_t I, class T>
using part_type = std::remove_reference_t<decltype(part_of<I>(std::declval<const T&>()))>;

template <std::size_t I>
using index_constant = std::integral_constant<std::size_t, I>;

/// Calls `visit(index_constant)` for each index, while that returns true.
template <std::size_t... I, class Visit>
bool all_of(std::index_sequence<I...> /*indexes*/, [[maybe_unused]] Visit visit) {
    return (visit(index_constant<I>{}) && ...);
}
template <std::size_t... I, class Visit>
void each_of(std::index_sequence<I...> /*indexes*/, [[maybe_unused]] Visit visit) {
    (visit(index_constant<I>{}), ...);
}
/// Calls it for this index, if that is one of them.
template <std::size_t... I, class Visit>
void one_of(std::index_sequence<I...> /*indexes*/, std::size_t index, Visit visit) {
    static_cast<void>(((index == I && (visit(index_constant<I>{}), true)) || ...));
}

/// The alternative that a sum holds. It is none of the indexes if the sum is empty.
template <class Sum>
std::size_t held_by(const Sum& sum) noexcept {
    return stored<Sum>::reach::tag(sum) - stored<Sum>::first_tag;
}

template <class Elements>
using element_of = std::remove_cv_t<std::ranges::range_value_t<Elements>>;

/// The elements side by side, copied if they do not lie so.
template <class Elements>
auto contiguous(const Elements& elements) {
    if constexpr (std::ranges::contiguous_range<Elements>) {
        return std::span<const element_of<Elements>>(elements);
    } else {
        return vector<element_of<Elements>>(elements.begin(), elements.end());
    }
}

/// A set's item is its key, and has no value.
template <class Map>
const auto& key_of(const typename Map::value_type& item) noexcept {
    if constexpr (requires { typename Map::mapped_type; }) {
        return item.first;
    } else {
        return item;
    }
}
template <class Map>
auto& value_of(const typename Map::value_type& item) noexcept {
    if constexpr (requires { typename Map::mapped_type; }) {
        return const_cast<typename Map::mapped_type&>(item.second);
    } else {
        static std::monostate none;
        return none;
    }
}

/// Gives a new twin the value of a native one of another type. It may leave jobs. See document/build.hpp.
template <class Native, class Twin>
void build(Twin& twin, const Native& native, walk& state);

/// Makes a twin, which `emplace(arguments...)` constructs and returns. It may leave jobs.
template <class Twin, class Native, class Emplace>
void build_new(const Native& native, walk& state, Emplace emplace) {
    if constexpr (std::is_same_v<Native, Twin>) {
        emplace(native);
    } else {
        build(emplace(), native, state);
    }
}

/// A plain twin, whole.
template <class Twin, class Native>
Twin twin_from(const Native& native, walk& state) {
    if constexpr (std::is_same_v<Native, Twin>) {
        return native;
    } else {
        Twin made = Twin();
        state.finish([&] { build(made, native, state); });
        return made;
    }
}

}  // namespace tenure::detail
