#pragma once

#include <concepts>
#include <string>
#include <string_view>
#include <tenure/core/compiler.hpp>

namespace tenure::detail {

template <class T>
concept text = std::convertible_to<const T&, std::string_view>;

template <class T>
concept standard_path = requires { T::preferred_separator; };
/// As on Windows.
template <class T>
concept wide_path = standard_path<T> && !std::same_as<typename T::value_type, char>;

/// What a file holds for a text or a path. A wide path becomes UTF-8 with slashes, which any system can use.
template <class Text>
auto text_of(const Text& given) {
    if constexpr (wide_path<Text>) {
        // MinGW's `generic_u8string` would turn the two backslashes before a server's name into one slash.
        const std::u8string native = given.u8string();
        std::string portable(native.begin(), native.end());
        for (char& letter : portable) letter = letter == '\\' ? '/' : letter;
        return portable;
    } else if constexpr (standard_path<Text>) {
        return std::string_view(given.native());
    } else {
        return std::string_view(given);
    }
}

/// The reverse of `text_of`.
template <class Text>
void assign_text(Text& target, std::string_view held) {
    if constexpr (wide_path<Text>) {
        target = std::u8string(held.begin(), held.end());
        target.make_preferred();
    } else {
        target = held;
    }
}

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
TENURE_API bool overlap(std::string_view one, std::string_view other) noexcept;

}  // namespace tenure::detail
