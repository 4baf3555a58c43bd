#pragma once

#include <tenure/detail/stored.hpp>
#include <tuple>

/// The types that hold all of their parts at once.
namespace tenure::detail {

/// `Reach::get<I>(T&)` gives each of the `Parts`.
template <class T, class Reach, class Indexes, class... Parts>
struct stored_parts;

template <class T, class Reach, std::size_t... I, class... Parts>
struct stored_parts<T, Reach, std::index_sequence<I...>, Parts...> : stored_leaf {
    using parts = part_list<Parts...>;
    using indexes = std::index_sequence<I...>;
    static constexpr makeup made_of = makeup::product;
    static constexpr std::uint32_t stride = std::max<std::uint32_t>((stored<Parts>::stride + ... + 0), 1);
    static constexpr bool owns = (stored<Parts>::owns || ...), normalizes = (stored<Parts>::normalizes || ...);
    static constexpr bool is_key = (stored<Parts>::is_key && ...);
    static constexpr bool is_dense = (stored<Parts>::is_dense && ...) &&
                                     (stored<Parts>::stride + ... + 0) == sizeof(T) && std::is_trivially_copyable_v<T>;
    static constexpr tags tagging = ((stored<Parts>::tagging != tags::none) || ...) ? tags::in_parts : tags::none;
    template <std::size_t Index>
    static constexpr std::uint32_t offset_of = ((I < Index ? stored<Parts>::stride : 0) + ... + 0);

    template <std::size_t Index>
    static auto& part(const T& value) noexcept {
        return Reach::template get<Index>(const_cast<T&>(value));
    }
    static void* address_of_part([[maybe_unused]] T& value, std::size_t index) noexcept {
        const void* const all[] = {std::addressof(part<I>(value))..., nullptr};
        return const_cast<void*>(all[index]);
    }

    static void each_owned([[maybe_unused]] T& value, [[maybe_unused]] owned_visitor& visitor) {
        (stored<Parts>::each_owned(part<I>(value), visitor), ...);
    }
    static void encode([[maybe_unused]] const T& value, std::byte* slot) noexcept {
        if constexpr (sizeof...(I) == 0) *slot = std::byte{0};
        (stored<Parts>::encode(part<I>(value), slot + offset_of<I>), ...);
    }
    static void encode_part(const T& value, std::uint32_t offset, std::span<std::byte> out) noexcept {
        (encode_overlap<Parts>(part<I>(value), offset_of<I>, offset, out), ...);
    }
    static void decode([[maybe_unused]] T& value, const std::byte* slot, loader& source) {
        if constexpr (sizeof...(I) == 0) source.require_zeros(slot, slot + stride);
        (stored<Parts>::decode(part<I>(value), slot + offset_of<I>, source), ...);
    }
    static void normalize([[maybe_unused]] T& value) { (stored<Parts>::normalize(part<I>(value)), ...); }
    static int compare([[maybe_unused]] const T& left, [[maybe_unused]] const T& right) noexcept {
        int order = 0;
        static_cast<void>((((order = stored<Parts>::compare(part<I>(left), part<I>(right))) == 0) && ...));
        return order;
    }
    static std::uint64_t hash([[maybe_unused]] const T& value, std::uint64_t seed) noexcept {
        ((seed = stored<Parts>::hash(part<I>(value), seed)), ...);
        return seed;
    }
};

template <class T, class Reach, class... Parts>
using stored_product = stored_parts<T, Reach, std::index_sequence_for<Parts...>, Parts...>;

struct tuple_reach {
    template <std::size_t I, class T>
    static auto& get(T& value) noexcept {
        return std::get<I>(value);
    }
};

template <class T, class... Parts>
struct stored_tuple : stored_product<T, tuple_reach, Parts...> {
    static const description& describe() {
        static constexpr description type{kind::tuple, stored_tuple::stride, members_of<Parts...>};
        return type;
    }
};

template <class First, class Second>
struct stored<std::pair<First, Second>> : stored_tuple<std::pair<First, Second>, First, Second> {};
template <class... Parts>
struct stored<std::tuple<Parts...>> : stored_tuple<std::tuple<Parts...>, Parts...> {};

template <class T, std::size_t Length>
struct stored<std::array<T, Length>> : stored_leaf {
    using array = std::array<T, Length>;
    using each = stored<T>;
    using parts = part_list<T>;
    static constexpr std::uint32_t stride = Length == 0 ? 1 : each::stride * Length;
    static constexpr bool owns = each::owns, normalizes = each::normalizes, is_key = each::is_key;
    static constexpr tags tagging = each::tagging != tags::none && Length != 0 ? tags::in_parts : tags::none;
    static constexpr bool is_plain = each::is_plain && Length != 0, is_dense = each::is_dense && Length != 0;
    static constexpr makeup made_of = makeup::array;

    static void* address_of_part(array& values, std::size_t index) noexcept {
        return index < Length ? values.data() + index : nullptr;
    }
    static void each_owned(array& values, owned_visitor& visitor) {
        if constexpr (owns) {
            for (T& value : values) each::each_owned(value, visitor);
        }
    }
    static void encode(const array& values, std::byte* slot) noexcept {
        if constexpr (Length == 0) *slot = std::byte{0};
        for (const T& value : values) each::encode(value, std::exchange(slot, slot + each::stride));
    }
    static void encode_part(const array& values, std::uint32_t offset, std::span<std::byte> out) noexcept {
        for (std::uint32_t at = offset / each::stride; at < Length && at * each::stride < offset + out.size(); ++at) {
            encode_overlap<T>(values[at], at * each::stride, offset, out);
        }
    }
    static void decode(array& values, const std::byte* slot, loader& source) {
        if constexpr (Length == 0) source.require_zeros(slot, slot + stride);
        for (T& value : values) each::decode(value, std::exchange(slot, slot + each::stride), source);
    }
    static void normalize(array& values) {
        if constexpr (normalizes) {
            for (T& value : values) each::normalize(value);
        }
    }
    static int compare(const array& left, const array& right) noexcept {
        int order = 0;
        for (std::size_t at = 0; at != Length && order == 0; ++at) order = each::compare(left[at], right[at]);
        return order;
    }
    static std::uint64_t hash(const array& values, std::uint64_t seed) noexcept {
        for (const T& value : values) seed = each::hash(value, seed);
        return seed;
    }
    static const description& describe() {
        static constexpr description type{
            .kind = kind::array, .stride = stride, .members = members_of<T>, .length = Length};
        return type;
    }
};

}  // namespace tenure::detail
