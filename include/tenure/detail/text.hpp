#pragma once

#include <concepts>
#include <string>
#include <string_view>

namespace tenure::detail {

template <class T>
concept text = std::convertible_to<const T&, std::string_view>;

/// Whatever `std::string::append` takes.
template <class... Arguments>
concept text_arguments = std::constructible_from<std::string, const Arguments&...> && sizeof...(Arguments) > 0;

/// The text that they stand for, without a copy where there is one of them.
template <class... Arguments>
auto text_from(const Arguments&... arguments) {
    if constexpr (sizeof...(Arguments) == 1 && (text<Arguments> && ...)) {
        return std::string_view(arguments...);
    } else if constexpr (requires(std::string built) { built.append(arguments...); }) {
        std::string built;
        built.append(arguments...);
        return built;
    } else {
        return std::string(arguments...);
    }
}

}  // namespace tenure::detail
