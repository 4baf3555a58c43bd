#include "core/formatted.hpp"

#include <fmt/format.h>

namespace tenure::detail {

std::string formatted_from(fmt::string_view pattern, fmt::format_args arguments) {
    return fmt::vformat(pattern, arguments);
}

}  // namespace tenure::detail
