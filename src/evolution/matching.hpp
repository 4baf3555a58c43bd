#pragma once

#include <cstddef>
#include <optional>
#include <tenure/schema.hpp>
#include <vector>

/// Which expected member each stored one becomes. Each result has one entry per stored member, and no two are equal.
namespace tenure::detail {

using matches = std::vector<std::optional<std::size_t>>;

/// By name; a field that the file lacks takes the one under a former name, even if that name is in use again.
matches match_fields(const descriptor& stored, const descriptor& expected);

/// Records by name. The others by their position, or by their order among themselves if records have displaced them.
/// But one whose name now stands elsewhere never takes another's place.
matches match_alternatives(const schema& stored_types, const descriptor& stored, const schema& expected_types,
                           const descriptor& expected);

matches match_enumerators(const descriptor& stored, const descriptor& expected);

}  // namespace tenure::detail
