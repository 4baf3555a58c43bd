#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <tenure/schema.hpp>

namespace tenure::detail {

/// A path keeps no more than this many of its last links, after a first step of "...".
inline constexpr std::size_t longest_path = 64;

/// One step of a JSON Pointer: a slash, then the token with its `~` and `/` escaped.
std::string path_step(std::string_view token);

/// What a path calls a variant's member: its type's name, or its index where another member has that name.
std::string alternative_token(const schema& types, const descriptor& variant, std::size_t index);

/// The step into an optional, box or shared. There is one only where JSON could not tell its target from itself.
std::string_view target_step(const schema& types, const descriptor& holder);

}  // namespace tenure::detail
