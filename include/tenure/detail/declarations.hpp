#pragma once

#include <tenure/core/compiler.hpp>
#include <tenure/detail/stored_scalar.hpp>
#include <tuple>

/// Lets argument-dependent lookup find a macro in the global namespace, whichever namespace its type is in.
struct tenure_global_scope;

/// What the macros of record.hpp say about a type, as constants.
namespace tenure::detail {

template <class T, class = ::tenure_global_scope>
struct tag {};

/// Only named, to tell whether a field is an ordinary member.
template <class Type, class Class>
    requires std::is_object_v<Type>
void take_data_member(Type Class::*member);

/// Only named, for the class that declares a member.
template <class Type, class Class>
Class* class_of(Type Class::*member);
TENURE_API void* class_of(std::nullptr_t unreachable);

template <auto Member, class Type, bool Mutable>
struct field {
    using type = Type;
    using owner = std::remove_pointer_t<decltype(class_of(Member))>;
    static constexpr auto member = Member;
    static constexpr bool is_mutable = Mutable;
    std::string_view name;
};

/// Stands in for a field whose address cannot be taken, so that the error about it is the only one.
template <field_name Name, bool IsVisible>
struct unreachable_field : field<nullptr, int, false> {
    template <class T>
    static void refuse() {
        refuse_field<T, Name, IsVisible>();
    }
};

/// `Bases` are those that it lists in parentheses, and theirs. Their fields are among its own.
template <class T, bool Partial, class Bases, class... Fields>
struct record_declaration {
    std::string_view name;
    std::array<std::string_view, sizeof...(Fields)> field_names;
};

/// Fields, with the bases that they came from.
template <bool Partial, class Bases, class... Fields>
struct field_list {
    std::tuple<Fields...> fields;
};

template <class Field>
constexpr field_list<false, part_list<>, Field> fields_in(Field one) {
    return {one};
}
template <class Base, bool Partial, class... Bases, class... Fields>
constexpr auto fields_in([[maybe_unused]] record_declaration<Base, Partial, part_list<Bases...>, Fields...> base) {
    [[maybe_unused]] std::size_t next = 0;
    return field_list<Partial, part_list<Bases..., Base>, Fields...>{{Fields{base.field_names[next++]}...}};
}

template <class... Known, class Field>
constexpr auto unless_among([[maybe_unused]] Field one) {
    if constexpr ((std::is_same_v<Field, Known> || ...)) {
        return std::tuple();
    } else {
        return std::tuple(one);
    }
}

/// A field that comes by two ways, as that of a virtual base does, is listed once.
template <bool Partial, class... Bases, class... Fields, bool AlsoPartial, class... MoreBases, class... MoreFields>
constexpr auto operator+(field_list<Partial, part_list<Bases...>, Fields...> some,
                         [[maybe_unused]] field_list<AlsoPartial, part_list<MoreBases...>, MoreFields...> more) {
    return []<class... All>(std::tuple<All...> all) {
        return field_list < Partial || AlsoPartial, part_list<Bases..., MoreBases...>, All... > {all};
    }(std::tuple_cat(some.fields, unless_among<Fields...>(std::get<MoreFields>(more.fields))...));
}

template <class T, bool Partial, class Bases, class... Fields>
constexpr auto record_of(std::string_view name, field_list<Partial, Bases, Fields...> all) {
    using declaration = record_declaration<T, Partial, Bases, Fields...>;
    return std::apply([name](auto... fields) { return declaration{name, {fields.name...}}; }, all.fields);
}

/// Each item is a field, or the declaration of a base.
template <class T, bool Partial, class... Items>
constexpr auto make_record(std::string_view name, Items... items) {
    if constexpr ((requires { items.field_names; } || ...)) {
        return record_of<T>(name, (field_list<Partial, part_list<>>{} + ... + fields_in(items)));
    } else {
        return record_declaration<T, Partial, part_list<>, Items...>{name, {items.name...}};
    }
}

/// `Vec` for "(Vec<T, N>)".
constexpr std::string_view template_name(std::string_view spelled) {
    spelled = spelled.substr(0, spelled.find('<'));
    const std::size_t first = spelled.find_first_not_of("( ");
    return spelled.substr(first, spelled.find_last_not_of(' ') + 1 - first);
}

template <class T, class First, class... Rest>
void refuse_first_unreachable() {
    if constexpr (std::is_null_pointer_v<decltype(First::member)>) {
        First::template refuse<T>();
    } else {
        refuse_first_unreachable<T, Rest...>();
    }
}

/// What is wrong with a record in a file and in a document alike.
template <class T, bool Partial, class Bases, class... Fields>
void check_record(const record_declaration<T, Partial, Bases, Fields...>& /*declared*/) {
    if constexpr ((std::is_null_pointer_v<decltype(Fields::member)> || ...)) {
        refuse_first_unreachable<T, Fields...>();
    } else if constexpr (!Partial) {
        check_complete<T, typename Fields::type...>();
    }
}

template <std::size_t Count>
struct enumeration {
    std::string_view name;
    std::array<enumerator_description, Count> enumerators;
};

template <class... Enumerators>
constexpr enumeration<sizeof...(Enumerators)> make_enumeration(std::string_view name, Enumerators... enumerators) {
    return {name, {enumerators...}};
}

template <class T>
constexpr enumerator_description make_enumerator(std::string_view name, T value) {
    return {name, static_cast<std::int64_t>(static_cast<portable_number<std::underlying_type_t<T>>>(value))};
}

/// Each `TENURE_RENAMED` or `TENURE_DROPPED` of a type adds an overload that outranks those before it.
template <std::size_t Rank>
struct rank : rank<Rank - 1> {
    static constexpr std::size_t value = Rank;
};
template <>
struct rank<0> {};
using top_rank = rank<256>;

template <std::size_t Rank>
struct ranked_field : former_field {
    static constexpr std::size_t position = Rank;
};
template <class T>
constexpr ranked_field<0> tenure_former_field(tag<T> /*type*/, rank<0> /*position*/) {
    return {};
}

template <class T>
constexpr auto former_fields_of() {
    return []<std::size_t... I>(std::index_sequence<I...>) {
        return std::array<former_field, sizeof...(I)>{tenure_former_field(tag<T>{}, rank<I + 1>{})...};
    }(std::make_index_sequence<decltype(tenure_former_field(tag<T>{}, top_rank{}))::position>{});
}

template <std::size_t Most>
struct former_field_list {
    std::array<former_field, Most> all{};
    std::size_t count = 0;

    constexpr void add(former_field next) {
        for (const former_field& known : listed()) {
            if (known.old_name == next.old_name && known.new_name == next.new_name) return;
        }
        all[count++] = next;
    }
    [[nodiscard]] constexpr std::span<const former_field> listed() const { return {all.data(), count}; }
};

/// A record's renames and drops, and those of each base that it lists or has a field of.
template <class T, bool Partial, class... Bases, class... Fields>
constexpr auto former_fields_with_bases(const record_declaration<T, Partial, part_list<Bases...>, Fields...>& record) {
    if constexpr (sizeof...(Bases) == 0 && (std::is_same_v<typename Fields::owner, T> && ...)) {
        constexpr auto own = former_fields_of<T>();
        return former_field_list<own.size()>{own, own.size()};
    } else {
        former_field_list<((former_fields_of<T>().size() + ... + former_fields_of<Bases>().size()) + ... +
                           former_fields_of<typename Fields::owner>().size())>
            found;
        for (const former_field& own : former_fields_of<T>()) found.add(own);
        const auto inherit = [&]<class Base>(tag<Base>) {
            for (former_field former : former_fields_of<Base>()) {
                // A field that a base dropped and a subclass has is taken to have moved there.
                std::size_t at = 0;
                const bool has_moved =
                    ((record.field_names[at++] == former.old_name && !std::is_same_v<typename Fields::owner, Base>) ||
                     ...);
                // The record need not list the new name.
                former.is_member = true;
                if (!has_moved || !former.new_name.empty()) found.add(former);
            }
        };
        (inherit(tag<Bases>{}), ...);
        (inherit(tag<typename Fields::owner>{}), ...);
        return found;
    }
}

/// Whether each rename leads to a member, or to a name that another declaration renames or drops.
constexpr bool renames_lead_on(std::span<const former_field> declared, std::span<const std::string_view> fields) {
    for (const former_field& former : declared) {
        bool leads_on = former.is_member || former.new_name.empty();
        for (const std::string_view name : fields) leads_on = leads_on || name == former.new_name;
        for (const former_field& next : declared) {
            leads_on = leads_on || (&next != &former && next.old_name == former.new_name);
        }
        if (!leads_on) return false;
    }
    return true;
}

template <class T>
inline constexpr auto former_names_of = tenure_former_names(tag<T>{});

template <class T>
constexpr declared_names names_of() {
    declared_names names;
    if constexpr (requires { tenure_stored_name(tag<T>{}); }) names.stored = tenure_stored_name(tag<T>{});
    if constexpr (requires { tenure_former_names(tag<T>{}); }) names.former = former_names_of<T>;
    return names;
}

}  // namespace tenure::detail
