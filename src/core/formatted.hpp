#pragma once

#include <fmt/core.h>

#include <string>
#include <tenure/core/compiler.hpp>

namespace tenure::detail {

TENURE_API std::string formatted_from(fmt::string_view pattern, fmt::format_args arguments);

/// `fmt::format`, whose code takes seconds to compile, and so is compiled only once.
template <class... Arguments>
std::string formatted(fmt::format_string<const Arguments&...> pattern, const Arguments&... arguments) {
#if FMT_VERSION < 100000
    return formatted_from(pattern, fmt::make_format_args(arguments...));
#else
    return formatted_from(pattern.get(), fmt::make_format_args(arguments...));
#endif
}

}  // namespace tenure::detail
