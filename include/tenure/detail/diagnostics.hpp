#pragma once

#include <cstddef>
#include <tenure/detail/text.hpp>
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
concept weak_pointer = requires(const T& pointer) { pointer.lock().use_count(); };

/// For what neither a file nor a document can store.
template <class T>
void refuse_anywhere() {
    if constexpr (std::is_const_v<T> || std::is_volatile_v<T>) {
        static_assert(never<T>, "a const or volatile member cannot be stored: remove the qualifier, or do not list it");
    } else if constexpr (std::is_pointer_v<T>) {
        static_assert(never<T>,
                      "a pointer cannot be stored: use tenure::box, tenure::shared or an index, or leave it out of a "
                      "TENURE_PARTIAL_RECORD");
    } else if constexpr (std::is_arithmetic_v<T>) {
        static_assert(never<T>, "this number differs between processors: use double or tenure::integer");
    } else if constexpr (std::is_abstract_v<T>) {
        static_assert(never<T>,
                      "an abstract class cannot be stored: list the classes that derive from it in TENURE_SUBCLASSES, "
                      "and use a standard pointer to it in a document");
    } else if constexpr (standard_text<T> || standard_container<T> || smart_pointer<T> || weak_pointer<T>) {
        static_assert(never<T>,
                      "a document cannot store this container, text or pointer: use one that the manual lists, or "
                      "specialise tenure::stored_as");
    } else {
        static_assert(never<T>,
                      "this type cannot be stored: list its fields in TENURE_RECORD, or specialise stored_as");
    }
}

template <class T>
void refuse_in_file() {
    if constexpr (standard_text<T> || standard_path<T>) {
        static_assert(never<T>,
                      "a file cannot store a standard string or path: use tenure::string, or tenure::open_document");
    } else if constexpr (standard_map<T>) {
        static_assert(never<T>,
                      "a file cannot store a standard map: use tenure::map or tenure::sorted_map, or "
                      "tenure::open_document");
    } else if constexpr (standard_container<T>) {
        static_assert(never<T>,
                      "a file cannot store std::vector and its kin: use tenure::vector or tenure::set, or "
                      "tenure::open_document");
    } else if constexpr (smart_pointer<T> || weak_pointer<T>) {
        static_assert(never<T>,
                      "a file cannot store a standard smart pointer: use tenure::box, shared or weak, or "
                      "tenure::open_document");
    } else if constexpr (std::is_array_v<T>) {
        static_assert(never<T>, "a file cannot store a built-in array: use std::array, or tenure::open_document");
    } else {
        refuse_anywhere<T>();
    }
}

template <class T>
void refuse_owning_proxy() {
    static_assert(never<T>,
                  "in a file, stored_as<T>::type must own nothing: make the member a tenure:: type or a "
                  "TENURE_RECORD, or use tenure::open_document");
}

/// A field's name as a template argument, which is how the compiler comes to print it.
template <std::size_t Size>
struct field_name {
    constexpr field_name(const char (&name)[Size]) {
        for (std::size_t at = 0; at != Size; ++at) text[at] = name[at];
    }
    char text[Size]{};
};

template <class T, field_name Name, bool IsVisible>
void refuse_field() {
    if constexpr (IsVisible) {
        static_assert(never<T>,
                      "a bit-field, reference or static member cannot be stored: make it an ordinary member, or leave "
                      "it out of a TENURE_PARTIAL_RECORD");
    } else {
        static_assert(never<T>,
                      "a listed field is private, protected or misspelt: for the first two, put TENURE_MEMBERS inside "
                      "its class, and list a base that has its own as (Base)");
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

/// A built-in array takes an initialiser for each of its elements.
template <class Member>
inline constexpr std::size_t initialisers_of = sizeof(Member) / sizeof(std::remove_all_extents_t<Member>);

/// The compiler can count only the members of an aggregate, and only so many quickly.
template <class T, class... Listed>
void check_complete() {
    constexpr std::size_t listed = (initialisers_of<Listed> + ... + 0), most_counted = 1024;
    if constexpr (std::is_aggregate_v<T> && listed <= most_counted) {
        static_assert(!has_members<T>(std::make_index_sequence<listed + 1>{}),
                      "a member is missing from the record's macro: list it, or use TENURE_PARTIAL_RECORD "
                      "(inside a class, TENURE_PARTIAL_MEMBERS)");
    }
}

template <class T>
void check_default() {
    static_assert(
        std::is_default_constructible_v<T>,
        "a record needs a default value: give it a public default constructor, or specialise tenure::stored_as");
}

template <class T, bool Moves, bool HasMutable>
void check_record_in_file() {
    check_default<T>();
    static_assert(!HasMutable,
                  "a file cannot store a mutable member: remove `mutable`, or omit it from TENURE_PARTIAL_RECORD");
    static_assert(Moves,
                  "a record in a file must move without copying: remove its destructor and its copy operations, or "
                  "use tenure::open_document");
}

template <class Base, bool AreToldApart>
void check_subclasses() {
    static_assert(AreToldApart,
                  "a file could tell two of these subclasses only by their order: give each a TENURE_STORED_NAME");
}

template <class Base, class Subclass, bool ListsBase>
void check_subclass() {
    static_assert(ListsBase,
                  "this subclass would lose fields of its base: add (Base), with the base's name, to its list, or use "
                  "TENURE_PARTIAL_RECORD or TENURE_PARTIAL_MEMBERS");
}

/// Only named, to tell whether a function takes a `T` by value.
template <class T, class Result>
void take_by_value(Result (*function)(T));
template <class T, class Result, class Class>
void take_by_value(Result (Class::*function)(T));
template <class T, class Result, class Class>
void take_by_value(Result (Class::*function)(T) const);

template <class Change, class T>
concept takes_a_copy = requires(Change change) { take_by_value<T>(change); } ||
                       requires { take_by_value<T>(&Change::operator()); } || requires(Change change, T& value) {
                           change.template operator()<T>(value);
                           take_by_value<T>(&Change::template operator()<T>);
                       };

template <class Change, class Argument>
void refuse_change() {
    static_assert(never<Change>, "modify takes a function of the value as a T&, or with a count, of a std::span<T>");
}

template <class Range>
void refuse_range() {
    static_assert(never<Range>, "the vector's elements cannot be made from this range's: for a guard g, pass *g");
}

template <class K, bool IsKey>
void check_key() {
    static_assert(IsKey,
                  "a map's key must be a scalar, string or integer, or an array, pair, tuple or record of these");
}

template <class T, bool StandsAlone>
void check_value_on_disk() {
    static_assert(StandsAlone,
                  "a value in an on_disk or a disk_map cannot contain a shared, weak, on_disk or disk_map: refer to "
                  "that by a key, and keep it outside");
}

template <class T>
void refuse_in_document() {
    static_assert(never<T>, "a document cannot store an on_disk or a disk_map: use tenure::open");
}

template <class Key>
void refuse_index_key() {
    static_assert(never<Key>,
                  "an index's key must be a scalar, text or integer, or a tuple, record, optional, variant or "
                  "sequence of these: index by a function that returns one");
}

template <class Value>
void refuse_index_name() {
    static_assert(never<Value>, "an index is named by a member of the map's value, or by a function of it as a const&");
}

template <class Source, bool IsRange>
void check_index_each() {
    static_assert(IsRange, "index_each takes a range of keys: for a single one, use index_by");
}

template <std::ptrdiff_t Count>
void check_index_named() {
    static_assert(Count != 0, "the map has no index with this name: list it in the indexed_map's type");
    static_assert(Count <= 1, "the map has two indexes with this name: name one of them by a function");
}

}  // namespace tenure::detail
