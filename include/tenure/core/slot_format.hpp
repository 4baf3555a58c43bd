#pragma once

#include <cstddef>
#include <cstdint>

/// The constants of the file's slots, which the typed and the descriptor-driven side share. See docs/format.md.
namespace tenure::detail {

/// An allocation's number in its file. An owning pointer is one of these, little-endian.
enum class allocation_id : std::uint32_t { none = 0, schema = 1, root = 2 };

inline constexpr std::uint32_t pointer_stride = 4;
inline constexpr std::uint32_t tag_stride = 1;
inline constexpr std::uint32_t max_allocation_bytes = 0xFFFF'FFFE;

/// A string is a tag, then its text and zeros. The tag is the length, or `allocated_string_tag` before an id.
inline constexpr std::uint32_t string_stride = 16;
inline constexpr std::uint32_t max_inline_text = 15;
inline constexpr std::byte allocated_string_tag{0xFF};

/// An integer is a tag, then an `int64_t`, or the id of its magnitude: little-endian bytes, the last not zero.
inline constexpr std::uint32_t integer_stride = 9;
enum class integer_tag : std::uint8_t { word = 0, positive = 1, negative = 2 };

/// A dynamic value is laid out as a variant of these alternatives.
enum class value_tag : std::uint8_t { null, boolean, integer, floating, string, array, object };

}  // namespace tenure::detail
