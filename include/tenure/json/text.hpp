#pragma once

#include <cstddef>
#include <iosfwd>
#include <string>
#include <string_view>
#include <tenure/core/compiler.hpp>
#include <tenure/core/error.hpp>
#include <tenure/value.hpp>

namespace tenure::json {

/// `parse` refuses a longer text, or a longer number, with `errc::limit`.
inline constexpr std::size_t max_text_bytes = 4'000'000'000;
inline constexpr std::size_t max_number_length = 10'000;

struct parse_options {
    /// Whether to read back the numbers that `dump` has to write as marked strings, such as NaN.
    bool exact = false;
    /// How deep arrays and objects may nest. No depth costs stack.
    std::size_t max_depth = 10'000;
};

struct dump_options {
    unsigned indent = 0;  ///< Spaces per level; 0 gives one line without spaces.
    bool colour = false;  ///< Highlight with a terminal's escape codes.
    bool times = false;   ///< Write a time point as RFC 3339 text, wherever that is exact.
};

/// Reads one JSON text in UTF-8. Keys keep their order, and the last of a repeated key gives its value. A number
/// with neither fraction nor exponent is an `integer`. Throws `errc::malformed` or `errc::limit` with line and column.
[[nodiscard]] TENURE_API value parse(std::string_view text, const parse_options& settings = {});
/// The same, for a large text: it takes that much less memory.
[[nodiscard]] TENURE_API value parse_and_free(std::string text, const parse_options& settings = {});

/// Writes valid JSON without control characters, from which an `exact` parse gives back every bit.
[[nodiscard]] TENURE_API std::string dump(const value& tree, const dump_options& settings = {});
/// The same in pieces. Throws `errc::io` as soon as `out` fails.
TENURE_API void dump(std::ostream& out, const value& tree, const dump_options& settings = {});

}  // namespace tenure::json
