#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <tenure/value.hpp>

/// The numbers that JSON cannot carry, which are spelled in strings: NaN, the infinities and very long integers.
namespace tenure::detail::json {

/// "Infinity", "-Infinity", "NaN", "-NaN", or "NaN:" and the bits in hexadecimal. For `float` and `double`.
template <class Floating>
std::string spell_non_finite(Floating number);
template <class Floating>
std::optional<Floating> read_non_finite(std::string_view text);

inline bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
/// Whether `text` is an integer as JSON writes one, whatever its length.
bool is_integer_text(std::string_view text);
std::optional<integer> read_overlong_integer(std::string_view text);

/// The integer that is exactly this number, if there is one.
std::optional<integer> whole_number(const value& number);

/// As `==`, but numbers are compared by their value, and a NaN equals itself.
bool equal_scalars(const value& left, const value& right);

}  // namespace tenure::detail::json
