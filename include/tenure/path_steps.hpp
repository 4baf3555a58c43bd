#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <tenure/core/compiler.hpp>
#include <tenure/schema.hpp>

/// How a JSON Pointer names the parts of stored values: in errors, in `check`, in `changes::paths` and in JSON.
namespace tenure {

/// One step of a JSON Pointer: a slash, then the token with its `~` and `/` escaped.
TENURE_API std::string path_step(std::string_view token);

/// What a path calls a variant's member: its type's name, or its index where another member has that name.
TENURE_API std::string alternative_token(const schema& types, const descriptor& variant, std::size_t index);

/// Whether this is an optional, box, shared or weak, which is `null` in JSON while it is empty.
constexpr bool is_nullable(kind of) noexcept {
    return of == kind::optional || of == kind::box || of == kind::shared || of == kind::weak;
}

/// The step into one of those. There is one only where JSON could not tell its target from itself.
TENURE_API std::string_view target_step(const schema& types, const descriptor& nullable);

}  // namespace tenure
