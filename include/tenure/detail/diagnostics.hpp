#pragma once

#include <cstddef>
#include <tenure/stored_as.hpp>
#include <type_traits>
#include <utility>

/// The compile errors. Each is in a function of its own that nothing depends on, so it comes once and alone.
namespace tenure::detail {

template <class...>
inline constexpr bool never = false;

template <class T>
concept converted = requires { typename stored_as<T>::type; };

template <class T>
concept standard_text = requires { typename T::traits_type; };
template <class T>
concept standard_container = requires { typename T::allocator_type; };
template <class T>
concept standard_map = standard_container<T> && requires { typename T::mapped_type; };
template <class T>
concept smart_pointer = requires { typename T::deleter_type; } || requires { typename T::weak_type; };

template <class T>
void refuse_to_store() {
    if constexpr (standard_text<T>) {
        static_assert(never<T>, "std::string and std::string_view cannot be stored: use tenure::string");
    } else if constexpr (standard_map<T>) {
        static_assert(never<T>, "a standard map cannot be stored: use tenure::map or tenure::sorted_map");
    } else if constexpr (standard_container<T>) {
        static_assert(never<T>,
                      "std::vector and its kin cannot be stored: use tenure::vector (for a set, tenure::map)");
    } else if constexpr (std::is_pointer_v<T> || smart_pointer<T>) {
        static_assert(never<T>, "a pointer cannot be stored: use tenure::box, tenure::shared or an index");
    } else if constexpr (std::is_array_v<T>) {
        static_assert(never<T>, "a built-in array cannot be stored: use std::array");
    } else if constexpr (std::is_const_v<T> || std::is_volatile_v<T>) {
        static_assert(never<T>, "a const or volatile member cannot be stored: remove the qualifier");
    } else if constexpr (std::is_arithmetic_v<T>) {
        static_assert(never<T>, "this number differs between processors: use double or tenure::integer");
    } else {
        static_assert(never<T>,
                      "this type cannot be stored: list its fields in TENURE_RECORD, or specialise stored_as");
    }
}

/// Refuses what no later `TENURE_RECORD` could make storable. The rest is checked when a file is opened.
template <class T, bool Mutable>
void check_field() {
    static_assert(!Mutable,
                  "a mutable member cannot be stored: remove `mutable`, or omit it from TENURE_PARTIAL_RECORD");
    if constexpr (standard_text<T> || standard_container<T> || std::is_pointer_v<T> || smart_pointer<T>) {
        if constexpr (!converted<T>) refuse_to_store<T>();
    }
}

/// Initialises one member of an aggregate, and lets a base's members be counted one by one.
template <class Aggregate, std::size_t>
struct any_member {
    template <class Member>
        requires(!std::is_base_of_v<Member, Aggregate>)
    operator Member() const&&;
};

template <class T, std::size_t... I>
constexpr bool has_members(std::index_sequence<I...> /*count*/) {
    return requires { T{any_member<T, I>{}...}; } || requires { T{{}, any_member<T, I>{}...}; };
}

template <class T, class... Listed>
void check_complete() {
    if constexpr (std::is_aggregate_v<T>) {
        static_assert(!has_members<T>(std::make_index_sequence<sizeof...(Listed) + 1>{}),
                      "a member is missing from TENURE_RECORD: list it, or use TENURE_PARTIAL_RECORD");
    } else {
        static_assert(sizeof(T) == (sizeof(Listed) + ... + 0),
                      "a member may be missing from TENURE_RECORD, as this is no aggregate: use TENURE_PARTIAL_RECORD");
    }
}

template <class T, bool Owns>
void check_record_lifetime() {
    static_assert(std::is_default_constructible_v<T>, "a record needs a default value: give each member one");
    static_assert(!Owns || std::is_nothrow_move_constructible_v<T>,
                  "a record must move without copying: remove its destructor and its copy operations");
}

template <class K, bool IsKey>
void check_key() {
    static_assert(IsKey,
                  "a map's key must be a scalar, string or integer, or an array, pair, tuple or record of these");
}

}  // namespace tenure::detail
