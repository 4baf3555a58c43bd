#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <tenure/value.hpp>
#include <tenure/view.hpp>

/// Time points as RFC 3339 text.
namespace tenure::detail::json {

/// So many seconds since 1970, exactly.
struct instant {
    integer numerator;
    integer denominator = 1;

    friend bool operator==(const instant& left, const instant& right) {
        return left.numerator * right.denominator == right.numerator * left.denominator;
    }
};

/// A date alone is its start in UTC, if that `may_be_date`.
std::optional<instant> read_instant(std::string_view text, bool may_be_date = false);

/// The ticks of this type of time point. Empty if the text is no time, or lies between two whole ticks.
std::optional<value> read_time(const schema& types, const descriptor& time_point, std::string_view text);
/// What such a text lacks, for a message.
std::string_view time_problem(const descriptor& time_point, std::string_view text);

/// In UTC. Empty unless `read_time` gives the same ticks back: the year must have four digits, and the fraction end.
std::optional<std::string> spell_time(const view& time_point);

}  // namespace tenure::detail::json
