#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "schema/slots.hpp"

namespace tenure::detail {

/// Bytes that are equal, and ordered, as the keys are. For a string that is its text; the rest are built in `scratch`.
std::string_view key_bytes(const schema& types, type_id key, const std::byte* slot, const allocation_source& source,
                           std::string& scratch);

/// The offsets of a map's live entries in key order, equal keys in stored order.
std::vector<std::uint32_t> entries_by_key(const schema& types, const descriptor& map,
                                          std::span<const std::byte> entries, const allocation_source& source);

/// The offsets of the live entries whose key an earlier one has.
std::vector<std::uint32_t> repeated_keys(const schema& types, const descriptor& map, std::span<const std::byte> entries,
                                         const allocation_source& source);

}  // namespace tenure::detail
