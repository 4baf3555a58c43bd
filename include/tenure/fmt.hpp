#pragma once

#include <fmt/format.h>

#include <tenure/value.hpp>

// Lets {fmt} print these three as it does text. <tenure/tenure.hpp> includes this if {fmt} was included before it.

template <>
struct fmt::formatter<tenure::string> : fmt::formatter<fmt::string_view> {
    auto format(const tenure::string& text, auto& context) const {
        return fmt::formatter<fmt::string_view>::format({text.data(), text.size()}, context);
    }
};

template <class T>
    requires std::same_as<T, tenure::integer> || std::same_as<T, tenure::value>
struct fmt::formatter<T, char> : fmt::formatter<fmt::string_view> {
    auto format(const T& shown, auto& context) const {
        return fmt::formatter<fmt::string_view>::format(tenure::to_string(shown), context);
    }
};
