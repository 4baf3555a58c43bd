#pragma once

#include <deque>
#include <filesystem>
#include <list>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <tenure/compare/parts.hpp>
#include <tenure/document/identities.hpp>
#include <tenure/set.hpp>
#include <tenure/weak.hpp>
#include <unordered_map>
#include <unordered_set>
#include <vector>

/// The type that a file holds for each type of a model. It has the descriptor that the `tenure::` counterpart has.
namespace tenure {
template <class K, class V, class... Indexes>
class indexed_map;
template <class K, class V>
class disk_map;
template <class T>
class on_disk;
}  // namespace tenure

namespace tenure::detail {

template <class T>
struct twin_for {};

template <class T>
struct record_twin;
template <class T>
struct proxy_twin;
/// Stands in for what cannot be stored, so that the error about it is the only one.
template <class T>
struct refused_twin {};
/// What a `Pointer` of the model leads to.
template <class Pointer>
struct target_twin;

template <class T>
auto choose_twin() {
    if constexpr (!std::is_same_v<T, std::remove_cv_t<T>>) {
        return std::type_identity<refused_twin<T>>{};
    } else if constexpr (converted<T>) {
        return std::type_identity<proxy_twin<T>>{};
    } else if constexpr (requires { typename twin_for<T>::type; }) {
        return std::type_identity<typename twin_for<T>::type>{};
    } else if constexpr (std::is_abstract_v<T>) {
        return std::type_identity<refused_twin<T>>{};
    } else if constexpr (declared_record<T>) {
        return std::type_identity<std::conditional_t<
            stored<T>::is_dense && !stored<T>::is_refused && std::is_default_constructible_v<T>, T, record_twin<T>>>{};
    } else {
        return std::type_identity<std::conditional_t<stored<T>::is_refused, refused_twin<T>, T>>{};
    }
}
template <class T>
using twin_of = typename decltype(choose_twin<T>())::type;

template <class Twin>
using twin_is = std::type_identity<Twin>;

// clang-format off
template <class Allocator> struct twin_for<std::basic_string<char, std::char_traits<char>, Allocator>> : twin_is<string> {};
template <> struct twin_for<std::filesystem::path> : twin_is<string> {};

template <class T> struct twin_for<vector<T>> : twin_is<vector<twin_of<T>>> {};
template <class T, class A> struct twin_for<std::vector<T, A>> : twin_for<vector<T>> {};
template <class T, class A> struct twin_for<std::deque<T, A>> : twin_for<vector<T>> {};
template <class T, class A> struct twin_for<std::list<T, A>> : twin_for<vector<T>> {};
template <class T, std::size_t N> struct twin_for<std::array<T, N>> : twin_is<std::array<twin_of<T>, N>> {};
template <class T, std::size_t N> struct twin_for<T[N]> : twin_for<std::array<T, N>> {};

template <class K, class V, bool Sorted> struct twin_for<basic_map<K, V, Sorted>> : twin_is<basic_map<twin_of<K>, twin_of<V>, Sorted>> {};
template <class K, class V, class... Rest> struct twin_for<indexed_map<K, V, Rest...>> : twin_for<map<K, V>> {};
template <class K, class V, class... Rest> struct twin_for<std::unordered_map<K, V, Rest...>> : twin_for<map<K, V>> {};
template <class K, class V, class... Rest> struct twin_for<std::map<K, V, Rest...>> : twin_for<sorted_map<K, V>> {};
template <class K, class... Rest> struct twin_for<std::unordered_set<K, Rest...>> : twin_for<map<K, std::monostate>> {};
template <class K, class... Rest> struct twin_for<std::set<K, Rest...>> : twin_for<sorted_map<K, std::monostate>> {};

template <class K, bool Sorted> struct twin_for<basic_set<K, Sorted>> : twin_for<basic_map<K, std::monostate, Sorted>> {};
template <class T> struct twin_for<std::optional<T>> : twin_is<std::optional<twin_of<T>>> {};
template <class... T> struct twin_for<std::variant<T...>> : twin_is<std::variant<twin_of<T>...>> {};
template <class... T> struct twin_for<std::tuple<T...>> : twin_is<std::tuple<twin_of<T>...>> {};
template <class A, class B> struct twin_for<std::pair<A, B>> : twin_is<std::pair<twin_of<A>, twin_of<B>>> {};

template <class T> struct twin_for<box<T>> : twin_is<box<target_twin<box<T>>>> {};
template <class T> struct twin_for<shared<T>> : twin_is<shared<target_twin<shared<T>>>> {};
template <class T> struct twin_for<std::unique_ptr<T>> : twin_is<box<target_twin<std::unique_ptr<std::remove_const_t<T>>>>> {};
template <class T> struct twin_for<std::shared_ptr<T>> : twin_is<shared<target_twin<std::shared_ptr<std::remove_const_t<T>>>>> {};
template <class T> struct twin_for<weak<T>> : twin_is<weak<target_twin<shared<T>>>> {};
template <class T> struct twin_for<std::weak_ptr<T>> : twin_is<weak<target_twin<std::shared_ptr<std::remove_const_t<T>>>>> {};
template <class T> struct twin_for<on_disk<T>> : twin_is<refused_twin<on_disk<T>>> {};
template <class K, class V> struct twin_for<disk_map<K, V>> : twin_is<refused_twin<disk_map<K, V>>> {};
template <class T> struct twin_for<std::weak_ptr<T[]>> {};
template <class T> struct twin_for<std::unique_ptr<T[]>> {};
template <class T> struct twin_for<std::shared_ptr<T[]>> {};
// clang-format on

/// A new root for a file: the twin of a default `T`. Defined in build.hpp.
template <class T>
block* default_twin();

template <class T>
inline constexpr root_type twin_root_of{&block_type_of<twin_of<T>, twin_of<T>, block_role::single>,
                                        &stored<twin_of<T>>::describe, &default_twin<T>};

template <std::size_t I, class Twin>
struct twin_field {
    Twin value = Twin();
};

struct twin_reach {
    template <std::size_t I, class Twin>
    static Twin& get(twin_field<I, Twin>& field) noexcept {
        return field.value;
    }
};

template <class Indexes, class Parts>
struct twin_fields;
template <std::size_t... I, class... Parts>
struct twin_fields<std::index_sequence<I...>, part_list<Parts...>> : twin_field<I, twin_of<Parts>>... {};

template <class T>
struct record_twin : twin_fields<typename stored<T>::indexes, typename stored<T>::parts> {};

template <class T, class Parts = typename stored<T>::parts>
struct stored_record_twin;
template <class T, class... Parts>
struct stored_record_twin<T, part_list<Parts...>> : stored_product<record_twin<T>, twin_reach, twin_of<Parts>...> {
    static const description& describe() {
        check_default<T>();
        return describe_record<T, &twin_root_of<T>, stored_record_twin::stride, twin_of<Parts>...>();
    }
};
template <class T>
struct stored<record_twin<T>> : stored_record_twin<T> {};

/// A twin that is stored just as its one member `value` is.
struct value_member_reach {
    template <std::size_t>
    static auto& get(auto& wrapper) noexcept {
        return wrapper.value;
    }
};
template <class Wrapper>
struct stored_wrapper : stored_product<Wrapper, value_member_reach, decltype(Wrapper::value)> {
    static constexpr bool is_dense = false;
    static const description& describe() { return stored<decltype(Wrapper::value)>::describe(); }
};

template <class T>
struct proxy_twin {
    using held = twin_of<typename stored_as<T>::type>;
    held value = held();
};
template <class T>
struct stored<proxy_twin<T>> : stored_wrapper<proxy_twin<T>> {
    static const description& describe() {
        return describe_proxy<T, &stored_wrapper<proxy_twin<T>>::describe, stored::stride>();
    }
};

template <class T>
struct stored<refused_twin<T>> : stored_refused<refused_twin<T>> {
    static const description& describe() {
        if constexpr (stored<T>::is_tied_to_file) {
            refuse_in_document<T>();
        } else {
            refuse_anywhere<T>();
        }
        return stored<std::monostate>::describe();
    }
};

/// Whether it points at a base under `TENURE_SUBCLASSES`.
template <class Pointer>
concept base_pointer = smart_pointer<Pointer> && requires { tenure_subclasses(tag<typename Pointer::element_type>{}); };

/// The types of object that a pointer may lead to, and the twin that holds one of them.
template <class Pointer>
struct targets_of {
    using base = std::remove_const_t<typename Pointer::element_type>;
    using twin = twin_of<base>;
    using indexes = std::index_sequence<0>;
    template <std::size_t>
    using object = base;

    static std::size_t index_in(const twin& /*held*/) noexcept { return 0; }
    template <std::size_t>
    static twin& in(const twin& held) noexcept {
        return const_cast<twin&>(held);
    }
    template <std::size_t>
    static twin& choose(twin& held) noexcept {
        return held;
    }
};

/// Two classes with one stored name and the same types of fields have one mark.
template <class T>
constexpr std::pair<std::string_view, std::uint64_t> mark_of() {
    if constexpr (declared_record<T>) {
        const std::string_view name = names_of<T>().stored;
        return {name.empty() ? unqualified(tenure_record(tag<T>{}).name) : name,
                identity_of<typename stored<T>::parts>()};
    } else {
        return {{}, identity_of<T>()};
    }
}

template <class T, bool Partial, class... Rest>
constexpr bool is_partial(const record_declaration<T, Partial, Rest...>& /*declared*/) {
    return Partial;
}

/// False only for a list that claims to be complete, and lacks a field that the base lists.
template <class Subclass, class Base>
constexpr bool lists_base() {
    if constexpr (declared_record<Subclass> && declared_record<Base>) {
        const auto own = tenure_record(tag<Subclass>{});
        for (const std::string_view name : tenure_record(tag<Base>{}).field_names) {
            if (std::count(own.field_names.begin(), own.field_names.end(), name) == 0) return is_partial(own);
        }
    }
    return true;
}

template <class Base, class Listed>
struct subclass_targets;
template <class Base, class... Listed>
struct subclass_targets<Base, part_list<Listed...>> {
    static_assert(std::is_polymorphic_v<Base> && (std::is_base_of_v<Base, Listed> && ...),
                  "TENURE_SUBCLASSES takes a base with a virtual destructor, and then classes that derive from it");
    using base = Base;
    using twin = std::variant<twin_of<Listed>...>;
    using indexes = std::index_sequence_for<Listed...>;
    template <std::size_t I>
    using object = std::tuple_element_t<I, std::tuple<Listed...>>;

    static constexpr bool are_told_apart() {
        std::array marks{mark_of<Listed>()...};
        std::sort(marks.begin(), marks.end());
        return std::adjacent_find(marks.begin(), marks.end()) == marks.end();
    }
    static void check() {
        check_subclasses<Base, are_told_apart()>();
        (check_subclass<Base, Listed, lists_base<Listed, Base>()>(), ...);
    }
    static std::size_t index_in(const twin& held) noexcept { return held.index(); }
    template <std::size_t I>
    static auto& in(const twin& held) noexcept {
        return part_of<I>(held);
    }
    template <std::size_t I>
    static auto& choose(twin& held) {
        return held.template emplace<I>();
    }
};
template <base_pointer Pointer>
struct targets_of<Pointer> : subclass_targets<typename Pointer::element_type,
                                              decltype(tenure_subclasses(tag<typename Pointer::element_type>{}))> {};

template <class Pointer>
struct target_twin {
    using held = typename targets_of<Pointer>::twin;
    link own;
    held value = held();
};
template <class Pointer>
struct stored<target_twin<Pointer>> : stored_wrapper<target_twin<Pointer>> {
    static const description& describe() {
        if constexpr (base_pointer<Pointer>) targets_of<Pointer>::check();
        return stored_wrapper<target_twin<Pointer>>::describe();
    }
};

}  // namespace tenure::detail
