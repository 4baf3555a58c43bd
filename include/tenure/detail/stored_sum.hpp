#pragma once

#include <optional>
#include <tenure/detail/stored.hpp>
#include <variant>

/// The types that hold one of their parts at a time.
namespace tenure::detail {

/// `Reach` has `tag(value)`, `get<I>(value)` and `emplace<I>(value, arguments...)`. If `FirstTag` is 1, tag 0 holds
/// nothing, which `Reach::reset(value)` brings about.
template <class T, class Reach, std::size_t FirstTag, class Indexes, class... Parts>
struct stored_alternatives;

template <class T, class Reach, std::size_t FirstTag, std::size_t... I, class... Parts>
struct stored_alternatives<T, Reach, FirstTag, std::index_sequence<I...>, Parts...> : stored_leaf {
    using parts = part_list<Parts...>;
    using indexes = std::index_sequence<I...>;
    using reach = Reach;
    static constexpr makeup made_of = makeup::sum;
    static constexpr std::size_t first_tag = FirstTag;
    static constexpr std::uint32_t stride = tag_stride + (std::max)({stored<Parts>::stride...});
    static constexpr bool owns = (stored<Parts>::owns || ...), normalizes = (stored<Parts>::normalizes || ...);
    static constexpr tags tagging = FirstTag == 0 ? tags::variant : tags::optional;

    static void each_owned(T& value, owned_visitor& visitor) {
        if constexpr (owns) {
            static_cast<void>(((holds<I>(value) && (stored<Parts>::each_owned(part<I>(value), visitor), true)) || ...));
        }
    }
    static void encode(const T& value, std::byte* slot) noexcept {
        std::memset(slot, 0, stride);
        *slot = static_cast<std::byte>(Reach::tag(value));
        static_cast<void>(((holds<I>(value) && (stored<Parts>::encode(part<I>(value), slot + 1), true)) || ...));
    }
    static void encode_part(const T& value, std::uint32_t offset, std::span<std::byte> out) noexcept {
        std::memset(out.data(), 0, out.size());
        if (offset == 0) out[0] = static_cast<std::byte>(Reach::tag(value));
        static_cast<void>(((holds<I>(value) && (encode_overlap<Parts>(part<I>(value), 1, offset, out), true)) || ...));
    }
    static void decode(T& value, const std::byte* slot, loader& source) {
        const auto tag = static_cast<std::size_t>(*slot);
        if constexpr (FirstTag != 0) {
            if (tag == 0) source.require_zeros(slot, slot + stride);
            if (tag == 0) return Reach::reset(value);
        }
        if (!((tag == FirstTag + I && (decode_as<I, Parts>(value, slot + 1, source), true)) || ...)) {
            source.refuse(slot);
        }
    }
    static void normalize(T& value) {
        if constexpr (normalizes) {
            static_cast<void>(((holds<I>(value) && (stored<Parts>::normalize(part<I>(value)), true)) || ...));
        }
    }
    template <std::size_t Index>
    static auto& part(const T& value) noexcept {
        return Reach::template get<Index>(const_cast<T&>(value));
    }
    static void* address_of_part(T& value, std::size_t index) noexcept {
        void* held = nullptr;
        static_cast<void>(((index == I && holds<I>(value) && (held = std::addressof(part<I>(value)))) || ...));
        return held;
    }

private:
    template <std::size_t Index>
    static bool holds(const T& value) noexcept {
        return Reach::tag(value) == FirstTag + Index;
    }
    template <std::size_t Index, class Part>
    static void decode_as(T& value, const std::byte* slot, loader& source) {
        source.require_zeros(slot + stored<Part>::stride, slot + stride - tag_stride);
        decode_new<Part>(slot, source, [&](auto&&... held) -> auto& {
            return Reach::template emplace<Index>(value, std::forward<decltype(held)>(held)...);
        });
    }
};

template <class T, class Reach, std::size_t FirstTag, class... Parts>
using stored_sum = stored_alternatives<T, Reach, FirstTag, std::index_sequence_for<Parts...>, Parts...>;

/// For whatever has the members of `std::optional`.
struct optional_reach {
    static std::size_t tag(const auto& value) noexcept { return value.has_value() ? 1 : 0; }
    static void reset(auto& value) noexcept { value.reset(); }
    template <std::size_t>
    static auto& get(auto& value) noexcept {
        return *value;
    }
    template <std::size_t, class... Arguments>
    static auto& emplace(auto& value, Arguments&&... arguments) {
        return value.emplace(std::forward<Arguments>(arguments)...);
    }
};

template <class T>
struct stored<std::optional<T>> : stored_sum<std::optional<T>, optional_reach, 1, T> {
    static const description& describe() {
        static constexpr description type{kind::optional, stored::stride, members_of<T>};
        return type;
    }
};

struct variant_reach {
    static std::size_t tag(const auto& value) noexcept { return value.index(); }
    template <std::size_t I>
    static auto& get(auto& value) noexcept {
        return std::get<I>(value);
    }
    template <std::size_t I, class... Arguments>
    static auto& emplace(auto& value, Arguments&&... arguments) {
        return value.template emplace<I>(std::forward<Arguments>(arguments)...);
    }
};

template <class... Parts>
struct stored<std::variant<Parts...>> : stored_sum<std::variant<Parts...>, variant_reach, 0, Parts...> {
    static constexpr bool normalizes = true;

    static void normalize(std::variant<Parts...>& value) {
        if (value.valueless_by_exception()) throw std::bad_variant_access();
        stored_sum<std::variant<Parts...>, variant_reach, 0, Parts...>::normalize(value);
    }
    static const description& describe() {
        static constexpr description type{kind::variant, stored::stride, members_of<Parts...>};
        return type;
    }
};

}  // namespace tenure::detail
