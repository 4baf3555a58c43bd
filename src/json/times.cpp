#include "json/times.hpp"

#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cmath>

#include "json/numbers.hpp"

namespace tenure::detail::json {
namespace {

constexpr std::int64_t day_seconds = 86'400;
constexpr std::size_t date_length = 10, most_fraction_digits = 30;

/// A 0 in the shape stands for any digit.
bool has_shape(std::string_view text, std::string_view shape) {
    return std::ranges::equal(
        text, shape, [](char given, char wanted) { return wanted == '0' ? is_digit(given) : given == wanted; });
}

int number_at(std::string_view text, std::size_t first, std::size_t length = 2) {
    int number = 0;
    std::from_chars(text.data() + first, text.data() + first + length, number);
    return number;
}

/// Seconds ahead of UTC.
std::optional<int> read_offset(std::string_view text) {
    if (text == "Z" || text == "z") return 0;
    if (!has_shape(text, "+00:00") && !has_shape(text, "-00:00")) return std::nullopt;
    const int hours = number_at(text, 1), minutes = number_at(text, 4);
    if (hours > 23 || minutes > 59) return std::nullopt;
    return (text[0] == '-' ? -60 : 60) * (60 * hours + minutes);
}

bool counts_days(const descriptor& time_point) {
    return time_point.period_denominator == 1 && time_point.period_numerator % day_seconds == 0;
}

/// `scaled` is in seconds times `scale`, a power of ten.
std::optional<std::string> spell_scaled(const integer& scaled, const integer& scale) {
    using namespace std::chrono;
    constexpr std::int64_t first = sys_seconds(sys_days(0y / January / 1)).time_since_epoch().count();
    constexpr std::int64_t end = sys_seconds(sys_days(10000y / January / 1)).time_since_epoch().count();
    const integer since_first = scaled - scale * first;
    if (since_first < 0 || since_first >= scale * (end - first)) return std::nullopt;
    const sys_seconds whole(seconds((since_first / scale).to_int64() + first));
    const year_month_day date(floor<days>(whole));
    const hh_mm_ss clock(whole - floor<days>(whole));
    std::string fraction = to_string(scale + since_first % scale);
    fraction.front() = '.';
    fraction.erase(fraction.find_last_not_of(".0") + 1);
    return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}{}Z", int{date.year()}, unsigned{date.month()},
                       unsigned{date.day()}, clock.hours().count(), clock.minutes().count(), clock.seconds().count(),
                       fraction);
}

}  // namespace

std::optional<instant> read_instant(std::string_view text, bool may_be_date) {
    using namespace std::chrono;
    if (!has_shape(text.substr(0, date_length), "0000-00-00")) return std::nullopt;
    const year_month_day date = year(number_at(text, 0, 4)) / number_at(text, 5) / number_at(text, 8);
    if (!date.ok()) return std::nullopt;
    std::int64_t whole = std::int64_t{sys_days(date).time_since_epoch().count()} * day_seconds;
    text.remove_prefix(date_length);
    if (text.empty()) return may_be_date ? std::optional(instant{whole}) : std::nullopt;

    if (text.find_first_of("Tt ") != 0 || !has_shape(text.substr(1, 8), "00:00:00")) return std::nullopt;
    const int hour = number_at(text, 1), minute = number_at(text, 4), second = number_at(text, 7);
    text.remove_prefix(9);
    std::string_view fraction;
    if (text.starts_with('.')) {
        fraction = text.substr(1, text.find_first_not_of("0123456789", 1) - 1);
        if (fraction.empty() || fraction.size() > most_fraction_digits) return std::nullopt;
        text.remove_prefix(1 + fraction.size());
    }
    const std::optional<int> offset = read_offset(text);
    // A time point counts no leap seconds, so the 60th is the start of the next minute.
    if (!offset || hour > 23 || minute > 59 || second > 60) return std::nullopt;
    whole += (hour * 60 + minute) * 60 + second - *offset;
    instant found{whole};
    for (const char digit : fraction) found = {found.numerator * 10 + (digit - '0'), found.denominator * 10};
    return found;
}

std::optional<value> read_time(const schema& types, const descriptor& time_point, std::string_view text) {
    const std::optional<instant> time = read_instant(text, counts_days(time_point));
    if (!time) return std::nullopt;
    const integer above = time->numerator * time_point.period_denominator;
    const integer below = time->denominator * time_point.period_numerator;
    if (above % below == 0) return above / below;
    if (types[time_point.members.front().type].kind != kind::floating) return std::nullopt;
    // By way of its digits, so that it is rounded once.
    const std::string digits = to_string(above * integer("1" + std::string(60, '0')) / below) + "e-60";
    double ticks = 0;
    fast_float::from_chars(digits.data(), digits.data() + digits.size(), ticks);
    return ticks;
}

std::string_view time_problem(const descriptor& time_point, std::string_view text) {
    if (read_instant(text, counts_days(time_point))) return "; the type has no tick at exactly that time";
    if (read_instant(text, true)) return "; add a time of day, such as T00:00:00Z";
    if (read_instant(std::string(text) + 'Z')) return "; add Z for UTC, or an offset such as +01:00";
    if (text.size() > 5 && has_shape(text.substr(text.size() - 5), "+0000")) return "; write the offset as +01:00";
    return "";
}

std::optional<std::string> spell_time(const view& time_point) {
    const descriptor& type = time_point.descriptor();
    const view ticks = time_point.value();
    integer scale = 1;
    for (std::size_t digits = 0; digits <= 18; ++digits, scale *= 10) {
        if (ticks.kind() != kind::floating) {
            const integer scaled = ticks.as_integer() * type.period_numerator * scale;
            if (scaled % type.period_denominator == 0) return spell_scaled(scaled / type.period_denominator, scale);
            continue;
        }
        const double seconds = ticks.as_double() * static_cast<double>(type.period_numerator) /
                               static_cast<double>(type.period_denominator);
        if (!std::isfinite(seconds)) break;
        std::string rounded = fmt::format("{:.{}f}", seconds, digits);
        std::erase(rounded, '.');
        std::optional<std::string> text = spell_scaled(integer(rounded), scale);
        if (!text) break;
        const std::optional<value> back = read_time(time_point.schema(), type, *text);
        if (back && equal_scalars(*back, ticks.as_double())) return text;
    }
    return std::nullopt;
}

}  // namespace tenure::detail::json
