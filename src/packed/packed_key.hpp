#pragma once

#include "packed/packed_value.hpp"

/// A packed key is bytes that sort as the key does, and that give it back. See docs/format-values.md.
namespace tenure::detail {

inline constexpr std::size_t max_key_bytes = 0xFFFF;

/// Throws `errc::limit` if every key of the type would be too long.
[[nodiscard]] key_format key_format_of(const schema& types, type_id type);

/// It asks `source` for the key's allocations in the order of their pointers.
[[nodiscard]] std::string pack_key_slot(const key_format& format, const std::byte* slot,
                                        const allocation_source& source);

}  // namespace tenure::detail
