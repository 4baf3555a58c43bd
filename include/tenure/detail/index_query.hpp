#pragma once

#include <chrono>
#include <cmath>
#include <tenure/detail/index_keys.hpp>
#include <utility>

/// What an index may be asked for.
namespace tenure::detail {

/// What a key of this type, or a part of one, is looked up by.
template <class Key>
using index_argument =
    std::conditional_t<key_text<Key> && !standard_path<Key> && !converted<Key>, std::string_view, Key>;

template <class Key, std::size_t I>
using index_argument_part = index_argument<std::remove_cvref_t<std::tuple_element_t<I, Key>>>;

/// A duration or time point with finer ticks.
template <class Given, class Argument>
concept finer_than =
    !std::is_convertible_v<const Given&, Argument> && (
                                                          requires(const Given& given) {
                                                              {
                                                                  std::chrono::floor<typename Argument::duration>(given)
                                                              } -> std::same_as<Argument>;
                                                          } ||
                                                          requires(const Given& given) {
                                                              {
                                                                  std::chrono::floor<Argument>(given)
                                                              } -> std::same_as<Argument>;
                                                          });

template <class Given, class Argument>
concept stands_for = std::is_convertible_v<const Given&, Argument> || finer_than<Given, Argument>;

template <class Key, class... Given, std::size_t... I>
constexpr bool are_first_parts(std::index_sequence<I...> /*all*/) {
    if constexpr (!key_tuple<Key> ||
                  !requires { requires sizeof...(I) != 0 && sizeof...(I) <= std::tuple_size<Key>::value; }) {
        return false;
    } else {
        return (stands_for<Given, index_argument_part<Key, I>> && ...);
    }
}
template <class Key, class... Given>
concept first_parts_of = are_first_parts<Key, Given...>(std::index_sequence_for<Given...>{});

/// A key to look for. If the index's keys are tuples, it may be just their first parts.
template <class Key>
class index_query : public sought_key {
public:
    template <stands_for<index_argument<Key>> Given>
        requires(!key_tuple<Key>)
    index_query(const Given& key) {
        add<index_argument<Key>>(key);
    }
    /// An empty one is no key, and comes before all.
    template <class Given>
        requires(std::is_convertible_v<const Given&, Key> && !std::is_convertible_v<const std::optional<Given>&, Key>)
    index_query(const std::optional<Given>& key)
        : sought_key(key ? sought_key(index_query(*key)) : sought_key{{}, side::before}) {}
    template <class... Given>
        requires(sizeof...(Given) > 1 && !key_tuple<Key> && requires(const Given&... parts) { Key{parts...}; })
    index_query(const Given&... parts) {
        add<Key>(Key{parts...});
    }
    template <class... Given>
        requires first_parts_of<Key, Given...>
    index_query(const Given&... parts) {
        [&]<std::size_t... I>(std::index_sequence<I...>) {
            (add<index_argument_part<Key, I>>(parts), ...);
        }(std::index_sequence_for<Given...>{});
    }
    template <template <class...> class Tuple, class... Given>
        requires(key_tuple<Tuple<Given...>> && first_parts_of<Key, Given...> && !first_parts_of<Key, Tuple<Given...>>)
    index_query(const Tuple<Given...>& parts)
        : index_query(std::apply([](const auto&... each) { return index_query(each...); }, parts)) {}

private:
    template <class Argument, class Given>
    void add(const Given& given) {
        constexpr bool is_whole =
            std::is_integral_v<Argument> && !std::is_same_v<Argument, bool> && !std::is_same_v<Argument, char>;
        if (lies != side::at) return;
        if constexpr (std::is_same_v<Argument, Given>) {
            write_key(given, {bytes});
        } else if constexpr (is_whole && std::is_arithmetic_v<Given>) {
            write_key(nearest_whole<Argument>(+given), {bytes});
        } else if constexpr (!finer_than<Given, Argument>) {
            write_key(static_cast<Argument>(given), {bytes});
        } else if constexpr (requires { given.time_since_epoch(); }) {
            add<typename Argument::duration>(given.time_since_epoch());
        } else {
            const auto ticks = std::chrono::floor<Argument>(given);
            write_key(ticks, {bytes});
            if (ticks != given) lies = side::after;
        }
    }

    /// It also notes on which side of that the number lies.
    template <class Whole, class Number>
    Whole nearest_whole(Number number) {
        constexpr Whole least = (std::numeric_limits<Whole>::min)(), most = (std::numeric_limits<Whole>::max)();
        bool is_below = false, is_above = false;
        if constexpr (std::is_floating_point_v<Number>) {
            is_below = number < static_cast<Number>(least);
            is_above = !(number < std::ldexp(Number{1}, std::numeric_limits<Whole>::digits));
            if (const Number whole = std::floor(number); std::exchange(number, whole) != whole) lies = side::after;
        } else {
            is_below = std::cmp_less(number, +least);
            is_above = std::cmp_greater(number, +most);
        }
        if (is_below || is_above) lies = is_below ? side::before : side::after;
        return is_below ? least : is_above ? most : static_cast<Whole>(number);
    }
};

}  // namespace tenure::detail
