#pragma once

#include <concepts>
#include <string>
#include <string_view>

namespace tenure::detail {

template <class T>
concept text = std::convertible_to<const T&, std::string_view>;

/// Whatever `std::string::append` takes.
template <class... Arguments>
concept text_arguments = requires(std::string built, const Arguments&... arguments) { built.append(arguments...); };

/// The text that they stand for, without a copy where there is one of them.
template <class... Arguments>
auto text_from(const Arguments&... arguments) {
    if constexpr (sizeof...(Arguments) == 1 && (text<Arguments> && ...)) {
        return std::string_view(arguments...);
    } else {
        std::string built;
        built.append(arguments...);
        return built;
    }
}

/// Whether they have a byte of memory in common.
bool overlap(std::string_view one, std::string_view other) noexcept;

}  // namespace tenure::detail
