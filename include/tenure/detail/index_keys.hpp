#pragma once

#include <functional>
#include <tenure/core/secondary_index.hpp>
#include <tenure/detail/map_entries.hpp>
#include <tenure/integer.hpp>

/// The keys of an `indexed_map`'s indexes: what they may be, and their bytes.
namespace tenure::detail {

template <class T>
inline constexpr bool is_optional = false;
template <class T>
inline constexpr bool is_optional<std::optional<T>> = true;

template <class T>
concept key_text = std::is_convertible_v<const T&, std::string_view> || standard_path<T>;
template <class T>
concept key_tuple = requires { std::tuple_size<T>::value; } && !std::ranges::range<T>;

/// Shows `out` the texts, numbers and marks that a key is made of. Keys order as these do, one after the other.
template <class T, class Out>
void each_key_part(const T& key, Out& out) {
    const auto each = [&](const auto&... parts) { (detail::each_key_part(parts, out), ...); };
    if constexpr (converted<T>) {
        each(stored_as<T>::to(key));
    } else if constexpr (key_text<T>) {
        out.text(detail::text_of(key));
    } else if constexpr (std::is_same_v<T, integer> || std::is_same_v<T, std::monostate>) {
        out.other(key);
    } else if constexpr (is_optional<T>) {
        out.mark(key.has_value());
        if (key) each(*key);
    } else if constexpr (key_tuple<T>) {
        std::apply(each, key);
    } else if constexpr (requires { key.valueless_by_exception(); }) {
        out.mark(key.index());
        std::visit(each, key);
    } else if constexpr (std::ranges::range<T> && !requires { typename T::key_type; }) {
        for (const auto& element : key) {
            out.mark(1);
            each(element);
        }
        out.mark(0);
    } else if constexpr (declared_record<T>) {
        [&]<std::size_t... I>(std::index_sequence<I...>) {
            each(stored<T>::template part<I>(key)...);
        }(typename stored<T>::indexes{});
    } else if constexpr (stored<T>::is_word) {
        out.number(key);
    } else {
        refuse_index_key<T>();
    }
}

struct key_bytes {
    void text(std::string_view text) { out.text(text); }
    void mark(std::size_t number) { out.word(number, 1); }
    template <class T>
    void number(const T& value) {
        const auto rank = stored<T>::rank(value);
        constexpr std::uint64_t sign = std::is_signed_v<decltype(rank)> ? std::uint64_t{1} << (8 * sizeof rank - 1) : 0;
        out.word(static_cast<std::uint64_t>(rank) ^ sign, sizeof rank);
    }
    void other(std::monostate /*nothing*/) { mark(0); }
    void other(const integer& value) {
        mark(value.fits_int64() ? 1 : value.sign() < 0 ? 0 : 2);
        value.fits_int64() ? number(value.to_int64())
                           : out.magnitude(integer_access::magnitude(value), value.sign() < 0);
    }

    key_writer out;
};

template <class T>
void write_key(const T& key, key_writer out) {
    key_bytes bytes{out};
    detail::each_key_part(key, bytes);
}

struct key_printer {
    void text(std::string_view text) { add(quoted_key(text)); }
    void mark(std::size_t /*number*/) {}
    template <class T>
    void number(const T& value) {
        if constexpr (requires { value.time_since_epoch(); }) {
            number(value.time_since_epoch());
        } else if constexpr (requires { value.count(); }) {
            number(value.count());
        } else {
            if constexpr (std::is_floating_point_v<T>) add(printed_key(value));
            if constexpr (!std::is_floating_point_v<T>) add(std::to_string(stored<T>::rank(value)));
        }
    }
    void other(std::monostate /*nothing*/) { add("null"); }
    void other(const integer& value) { add(value.to_string()); }
    void add(const std::string& part) { printed += parts++ == 0 ? part : ", " + part; }

    std::string printed;
    int parts = 0;
};

template <class T>
std::string print_key(const T& key) {
    key_printer printer;
    detail::each_key_part(key, printer);
    return printer.parts == 1 ? printer.printed : '(' + printer.printed + ')';
}

template <class T>
struct unwrapped : std::type_identity<T> {};
template <class T>
struct unwrapped<std::optional<T>> : std::type_identity<T> {};

enum class index_kind : std::uint8_t { by, each, unique };

template <auto Name>
struct index_name {};

template <auto Name, index_kind Kind>
struct index_declaration {
    using name = index_name<Name>;
};

/// One index over the entries of a map from `K` to `V`.
template <class K, class V, auto Name, index_kind Kind>
struct index_hooks {
    static constexpr bool is_member = std::is_member_object_pointer_v<decltype(Name)>;

    static const auto& item(const void* entry) noexcept { return **static_cast<const map_entry<K, V>*>(entry); }
    static decltype(auto) source(const void* entry) {
        if constexpr (std::is_invocable_v<decltype(Name), const V&>) {
            return std::invoke(Name, item(entry).second);
        } else {
            refuse_index_name<V>();
            return std::array<int, 1>{};
        }
    }
    using whole = typename unwrapped<std::remove_cvref_t<decltype(source(nullptr))>>::type;
    static constexpr bool is_range = Kind == index_kind::each && std::ranges::range<const whole> && !key_text<whole>;
    using key_type = typename unwrapped<std::remove_cvref_t<typename decltype([] {
        if constexpr (is_range) return std::type_identity<std::ranges::range_value_t<const whole>>{};
        if constexpr (!is_range) return std::type_identity<whole>{};
    }())::type>>::type;

    /// Calls `use` with the value, or with what an optional holds.
    template <class T, class Use>
    static void if_present(const T& value, Use use) {
        if constexpr (is_optional<T>) {
            if (value) use(*value);
        } else {
            use(value);
        }
    }

    static void list_keys(const void* entry, key_list& out) {
        check_index_each<whole, is_range || Kind != index_kind::each>();
        std::size_t element = 0;
        const auto add = [&](const key_type& key) {
            detail::write_key(key, {out.bytes});
            out.finish_key(element);
        };
        if_present(source(entry), [&](const whole& all) {
            if constexpr (is_range) {
                for (const auto& one : all) {
                    if_present(one, add);
                    ++element;
                }
            } else {
                if_present(all, add);
            }
        });
    }
    static void write_key(const void* entry, [[maybe_unused]] std::uint32_t element, key_writer out) {
        const auto add = [&](const key_type& key) { detail::write_key(key, out); };
        if_present(source(entry), [&](const whole& all) {
            if constexpr (!is_range) {
                if_present(all, add);
            } else if (element < std::ranges::size(all)) {
                if_present(std::ranges::begin(all)[element], add);
            }
        });
    }
    static void write_map_key(const void* entry, key_writer out) { detail::write_key(item(entry).first, out); }
    static std::span<const std::byte> member(const void* entry) noexcept {
        return std::as_bytes(std::span(std::addressof(source(entry)), 1));
    }
    static std::string print(const void* entry, bool map_key) {
        return map_key ? print_key(item(entry).first) : print_key(source(entry));
    }

    static constexpr index_type type() {
        index_type made{&list_keys, nullptr, &write_map_key, nullptr, nullptr};
        if constexpr (is_member && std::is_invocable_v<decltype(Name), const V&>) made.member = &member;
        if constexpr (is_member && (!is_range || std::ranges::random_access_range<const whole>))
            made.write_key = &write_key;
        if constexpr (Kind == index_kind::unique) made.print = &print;
        return made;
    }
};

template <class K, class V, auto Name, index_kind Kind>
index_hooks<K, V, Name, Kind> hooks_for(index_declaration<Name, Kind> /*index*/);

template <class K, class V, class Index>
using hooks_of_index = decltype(hooks_for<K, V>(Index{}));

}  // namespace tenure::detail
