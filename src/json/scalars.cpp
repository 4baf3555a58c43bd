#include "json/scalars.hpp"

#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <cmath>
#include <limits>
#include <stdexcept>

#include "json/messages.hpp"
#include "json/numbers.hpp"
#include "json/times.hpp"

namespace tenure::detail::json {
namespace {

/// Such a double may be the rounding of some other whole number than the one that was written.
bool is_coarse(const value& content) { return content.is_double() && std::abs(content.as_double()) >= 0x1p53; }

bool set_whole(const cursor& place, const value& content) {
    if (is_coarse(content)) return false;
    const auto number = content.is_string() ? read_overlong_integer(content.as_string()) : whole_number(content);
    if (!number) return false;
    try {
        place.set_integer(*number);
    } catch (const std::out_of_range&) {
        return false;
    }
    return true;
}

template <class Floating>
std::optional<Floating> to_floating(const value& content) {
    if (content.is_string()) return read_non_finite<Floating>(content.as_string());
    if (content.is_double()) {
        const auto rounded = static_cast<Floating>(content.as_double());
        if (std::isinf(rounded) && std::isfinite(content.as_double())) return std::nullopt;
        return rounded;
    }
    if (!content.is_integer()) return std::nullopt;
    const std::string digits = to_string(content.as_integer());
    Floating nearest = 0;
    fast_float::from_chars(digits.data(), digits.data() + digits.size(), nearest);
    return std::isinf(nearest) ? std::nullopt : std::optional(nearest);
}

bool set_floating(const cursor& place, const value& content) {
    if (place->descriptor().stride == sizeof(float)) {
        const auto number = to_floating<float>(content);
        if (number) place.set_float(*number);
        return number.has_value();
    }
    const auto number = to_floating<double>(content);
    if (number) place.set_double(*number);
    return number.has_value();
}

bool set_enumeration(const cursor& place, const value& content) {
    const cursor number = place.value();
    if (!content.is_string()) return set_whole(number, content);
    for (const enumerator& named : place->descriptor().enumerators) {
        if (named.name != std::string_view(content.as_string())) continue;
        if (number->kind() == kind::signed_integer) {
            number.set_int64(named.number);
        } else {
            number.set_uint64(static_cast<std::uint64_t>(named.number));
        }
        return true;
    }
    return false;
}

std::string range_of(const descriptor& type) {
    const std::uint64_t all_ones = std::numeric_limits<std::uint64_t>::max() >> (64 - 8 * type.stride);
    if (type.kind == kind::unsigned_integer) return fmt::format("a whole number from 0 to {}", all_ones);
    return fmt::format("a whole number from -{} to {}", all_ones / 2 + 1, all_ones / 2);
}

std::string hint_for(const view& stored) {
    const descriptor& type = stored.descriptor();
    switch (type.kind) {
        case kind::unit: return "null";
        case kind::boolean: return "true or false";
        case kind::character: return "a string of one byte";
        case kind::signed_integer:
        case kind::unsigned_integer: return range_of(type);
        case kind::integer: return "a whole number";
        case kind::floating: return "a number in its range";
        case kind::duration: return "a count of ticks: " + hint_for(stored.value());
        case kind::time_point:
            return "a time such as \"2026-12-25T18:30:00Z\", or a count of ticks: " + hint_for(stored.value());
        case kind::enumeration: {
            std::string names;
            for (const enumerator& named : type.enumerators) names += fmt::format("\"{}\" or ", named.name);
            return names + hint_for(stored.value());
        }
        case kind::tuple:
        case kind::array: return fmt::format("an array of {}", stored.size());
        case kind::vector: return "an array";
        case kind::optional:
        case kind::box: return "null or an array of 1";
        case kind::string: return "text in double quotes";
        case kind::record:
        case kind::variant:
        case kind::value:
        case kind::map:
        case kind::sorted_map:
        case kind::shared:
        case kind::weak:
        case kind::on_disk:
        case kind::disk_map: break;
    }
    return "an object";
}

}  // namespace

bool set_scalar(const cursor& place, const value& content) {
    const kind of = place->kind();
    if (of == kind::unit) return content.is_null();
    if (of == kind::floating) return set_floating(place, content);
    if (of == kind::enumeration) return set_enumeration(place, content);
    if (of == kind::time_point && content.is_string()) {
        if (const auto ticks = read_time(place->schema(), place->descriptor(), content.as_string()))
            return set_scalar(place.value(), *ticks);
    }
    if (of == kind::duration || of == kind::time_point) return set_scalar(place.value(), content);
    if (of == kind::boolean) {
        if (content.is_bool()) place.set_bool(content.as_bool());
        return content.is_bool();
    }
    if (of != kind::character && of != kind::string) return set_whole(place, content);
    if (!content.is_string() || (of == kind::character && content.as_string().size() != 1)) return false;
    of == kind::string ? place.set_string(content.as_string()) : place.set_char(content.as_string()[0]);
    return true;
}

std::string misfit(const view& stored, const value& content) {
    const std::string hint = hint_for(stored);
    const bool needs_digits = is_coarse(content) && hint.find("whole number") != std::string::npos;
    std::string_view remedy = needs_digits ? "; from 2^53 on, write all its digits and no point or exponent" : "";
    if (stored.kind() == kind::time_point && content.is_string())
        remedy = time_problem(stored.descriptor(), content.as_string());
    return fmt::format("expected {} ({}), found {}{}", type_name(stored), hint, summary(content), remedy);
}

}  // namespace tenure::detail::json
