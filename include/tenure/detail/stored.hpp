#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <tenure/detail/description.hpp>
#include <tenure/detail/native.hpp>

namespace tenure::detail {

/// The one statement of what a `T` holds. Each storable type has a few lines that name its category (leaf, product,
/// sum or handle) and its parts; the category derives all of these from the parts:
///
///     parts                             the types within its slot
///     address_of_part(value, index)     if it has parts
///     stride                            the size of its slot
///     owns, each_owned(value, visitor)  whether it can hold a handle; each that it does
///     encode(value, slot)               and `encode_part`, if the slot is long
///     decode(value, slot, loader)       over any earlier value
///     normalizes, normalize(value)      what storing does to it
///     tagging                           where its slot has tags
///     is_key, compare, hash
///     describe()
template <class T>
struct stored;

template <class... Parts>
struct part_list {};

/// How a comparison takes a value apart.
enum class makeup { whole, text, product, array, sum, sequence, map, box };

/// What holds unless a category says otherwise.
struct stored_leaf {
    using parts = part_list<>;
    using members = part_list<>;  ///< The types that it holds outside its slot, or is stored as.
    static constexpr makeup made_of = makeup::whole;
    static constexpr bool owns = false, normalizes = false, is_key = false;
    static constexpr tags tagging = tags::none;
    static constexpr bool is_word = false;     ///< Its bytes are those of one number, which is its slot.
    static constexpr bool is_plain = false;    ///< Its bytes are its slot, and any bytes will do.
    static constexpr bool is_dense = false;    ///< All of its bytes are stored, and nothing else is.
    static constexpr bool is_refused = false;  ///< A file cannot store it, whatever its parts are.
    static constexpr bool is_tied_to_file =
        false;  ///< It means nothing apart from the file, so no segment can hold it.

    static void each_owned(auto& /*value*/, owned_visitor& /*visitor*/) noexcept {}
    static void normalize(auto& /*value*/) noexcept {}
    static int compare(const auto& /*left*/, const auto& /*right*/) noexcept { return 0; }
    static std::uint64_t hash(const auto& /*value*/, std::uint64_t seed) noexcept { return seed; }
};

template <class... Parts>
inline constexpr std::array<member_description, sizeof...(Parts)> members_of{{{&stored<Parts>::describe}...}};

/// Writes what lies of `part`, which starts at `start` in a slot, within the slot's bytes from `offset` on.
template <class Part>
void encode_overlap(const auto& part, std::uint32_t start, std::uint32_t offset, std::span<std::byte> out) noexcept {
    constexpr std::uint32_t stride = stored<Part>::stride;
    const std::uint32_t first = (std::max)(start, offset);
    const std::uint32_t end = (std::min)(start + stride, offset + static_cast<std::uint32_t>(out.size()));
    if (first >= end) return;
    out = out.subspan(first - offset, end - first);
    if constexpr (stride > short_slot_bytes) {
        stored<Part>::encode_part(part, first - start, out);
    } else {
        std::array<std::byte, stride> slot;
        stored<Part>::encode(part, slot.data());
        std::memcpy(out.data(), slot.data() + (first - start), out.size());
    }
}

/// Decodes a new `T`, which `emplace(arguments...)` constructs and returns.
template <class T, class Emplace>
void decode_new(const std::byte* slot, loader& source, Emplace emplace) {
    if constexpr (requires { stored<T>::decoded(slot, source); }) {
        emplace(stored<T>::decoded(slot, source));
    } else {
        stored<T>::decode(emplace(), slot, source);
    }
}

}  // namespace tenure::detail
