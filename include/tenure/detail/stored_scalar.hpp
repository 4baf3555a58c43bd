#pragma once

#include <bit>
#include <chrono>
#include <tenure/core/bytes.hpp>
#include <tenure/core/key_order.hpp>
#include <tenure/core/map_index.hpp>
#include <tenure/detail/diagnostics.hpp>
#include <tenure/detail/stored.hpp>
#include <variant>

/// The types that own nothing and have no parts.
namespace tenure::detail {

template <class T>
concept scalar_number = (std::is_integral_v<T> && sizeof(T) <= 8 && std::is_same_v<T, std::remove_cv_t<T>>) ||
                        std::is_same_v<T, float> || std::is_same_v<T, double>;

/// Whether `char` and `wchar_t` are signed differs between processors; in a file they never are.
template <class T>
using portable_number =
    std::conditional_t<std::is_same_v<T, char>, unsigned char,
                       std::conditional_t<std::is_same_v<T, wchar_t>, std::make_unsigned_t<wchar_t>, T>>;

/// A `T` whose bytes are those of a `Number`.
template <class T, class Number>
struct stored_word : stored_leaf {
    static constexpr std::uint32_t stride = sizeof(Number);
    static constexpr bool is_key = true, is_word = true, is_dense = true;
    static constexpr bool is_plain = !std::is_same_v<Number, bool> && std::endian::native == std::endian::little;

    static void encode(const T& value, std::byte* slot) noexcept { copy_little_endian<stride>(slot, &value); }
    static void decode(T& value, const std::byte* slot, loader& source) {
        if (std::is_same_v<Number, bool> && *slot > std::byte{1}) {
            source.refuse(slot, "the program's type holds only 0 or 1; store one of those there with `tenure set`");
        }
        copy_little_endian<stride>(&value, slot);
    }
    static int compare(const T& left, const T& right) noexcept {
        return int{rank(right) < rank(left)} - int{rank(left) < rank(right)};
    }
    static std::uint64_t hash(const T& value, std::uint64_t seed) noexcept {
        return hash_word(static_cast<std::uint64_t>(rank(value)), seed);
    }
    /// An integer that orders as the key does.
    static auto rank(const T& value) noexcept {
        if constexpr (std::is_floating_point_v<Number>) {
            return floating_rank(std::bit_cast<std::conditional_t<stride == 4, std::uint32_t, std::uint64_t>>(value));
        } else {
            return std::bit_cast<Number>(value);
        }
    }
};

template <class T>
struct stored_number : stored_word<T, portable_number<T>> {
    static const description& describe() {
        static constexpr description type{std::is_same_v<T, bool>                ? kind::boolean
                                          : std::is_same_v<T, char>              ? kind::character
                                          : std::is_floating_point_v<T>          ? kind::floating
                                          : std::is_signed_v<portable_number<T>> ? kind::signed_integer
                                                                                 : kind::unsigned_integer,
                                          sizeof(T)};
        return type;
    }
};

template <>
struct stored<std::monostate> : stored_leaf {
    static constexpr std::uint32_t stride = 1;
    static constexpr bool is_key = true;

    static void encode(std::monostate /*value*/, std::byte* slot) noexcept { *slot = std::byte{0}; }
    static void decode(std::monostate /*value*/, const std::byte* slot, loader& source) {
        source.require_zeros(slot, slot + stride);
    }
    static const description& describe() {
        static constexpr description type{kind::unit, stride};
        return type;
    }
};

template <class T, kind Kind, class Ticks, class Period>
struct stored_time : stored_word<T, portable_number<Ticks>> {
    static const description& describe() {
        static constexpr description type{.kind = Kind,
                                          .stride = sizeof(Ticks),
                                          .members = members_of<portable_number<Ticks>>,
                                          .period_numerator = Period::num,
                                          .period_denominator = Period::den};
        return type;
    }
};

template <scalar_number Ticks, class Period>
struct stored<std::chrono::duration<Ticks, Period>>
    : stored_time<std::chrono::duration<Ticks, Period>, kind::duration, Ticks, Period> {};

template <scalar_number Ticks, class Period>
struct stored<std::chrono::sys_time<std::chrono::duration<Ticks, Period>>>
    : stored_time<std::chrono::sys_time<std::chrono::duration<Ticks, Period>>, kind::time_point, Ticks, Period> {};

/// A type with a `stored_as`.
template <class T>
struct stored_converted : stored_leaf {
    using proxy = typename stored_as<T>::type;
    static constexpr std::uint32_t stride = stored<proxy>::stride;
    using members = part_list<proxy>;
    static constexpr bool normalizes = true, is_key = stored<proxy>::is_key;
    static constexpr bool is_refused = stored<proxy>::owns || stored<proxy>::is_refused;

    static void encode(const T& value, std::byte* slot) noexcept { stored<proxy>::encode(to(value), slot); }
    static void encode_part(const T& value, std::uint32_t offset, std::span<std::byte> out) noexcept {
        stored<proxy>::encode_part(to(value), offset, out);
    }
    static T decoded(const std::byte* slot, loader& source) {
        proxy read{};
        stored<proxy>::decode(read, slot, source);
        return stored_as<T>::from(read);
    }
    static void decode(T& value, const std::byte* slot, loader& source) { value = decoded(slot, source); }
    static void normalize(T& value) { value = stored_as<T>::from(to(value)); }
    static int compare(const T& left, const T& right) noexcept { return stored<proxy>::compare(to(left), to(right)); }
    static std::uint64_t hash(const T& value, std::uint64_t seed) noexcept {
        return stored<proxy>::hash(to(value), seed);
    }
    static const description& describe() {
        if constexpr (is_refused) {
            refuse_owning_proxy<T>();
            return stored<std::monostate>::describe();
        } else {
            return stored<proxy>::describe();
        }
    }

private:
    static proxy to(const T& value) { return stored_as<T>::to(value); }
};

/// Stands in for what cannot be stored, so that the error about it is the only one.
template <class T>
struct stored_refused : stored_leaf {
    static constexpr std::uint32_t stride = 1;
    static constexpr bool is_key = true, is_refused = true;

    static void encode(const T& /*value*/, std::byte* /*slot*/) noexcept {}
    static void decode(const T& /*value*/, const std::byte* /*slot*/, loader& /*source*/) noexcept {}
    // A document's model may have such a key in a `tenure::map`.
    static int compare([[maybe_unused]] const T& left, [[maybe_unused]] const T& right) noexcept {
        int order = 0;
        if constexpr (wide_path<T> || (standard_text<T> && std::is_convertible_v<const T&, std::string_view>)) {
            order = left.compare(right);
        } else if constexpr (standard_path<T>) {
            order = left.native().compare(right.native());
        } else if constexpr (std::is_bounded_array_v<T>) {
            for (std::size_t at = 0; at != std::extent_v<T> && order == 0; ++at)
                order = stored<std::remove_extent_t<T>>::compare(left[at], right[at]);
        }
        return order;
    }
    static std::uint64_t hash([[maybe_unused]] const T& value, std::uint64_t seed) noexcept {
        if constexpr (wide_path<T>) {
            seed = hash_word(hash_value(value), seed);
        } else if constexpr (standard_path<T>) {
            seed = hash_text(value.native(), seed);
        } else if constexpr (standard_text<T> && std::is_convertible_v<const T&, std::string_view>) {
            seed = hash_text(value, seed);
        } else if constexpr (std::is_bounded_array_v<T>) {
            for (const auto& element : value) seed = stored<std::remove_extent_t<T>>::hash(element, seed);
        }
        return seed;
    }
    static const description& describe() {
        refuse_in_file<T>();
        return stored<std::monostate>::describe();
    }
};

}  // namespace tenure::detail
