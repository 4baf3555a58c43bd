#include "cells.hpp"

#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <cmath>
#include <tenure/json.hpp>
#include <tenure_sql.hpp>

namespace tenure::sql {
namespace {

/// Whether this optional or pointer has a scalar for its target, which then stands for it.
bool shows_scalar(const schema& types, const descriptor& nullable) {
    if (nullable.kind == kind::weak) return false;
    const descriptor& target = types[nullable.members.front().type];
    if (target.kind == kind::on_disk) return shows_scalar(types, target);
    return target.members.empty()
               ? target.kind != kind::record && target.kind != kind::tuple && target.kind != kind::unit
               : target.kind == kind::enumeration || target.kind == kind::duration || target.kind == kind::time_point;
}

/// Past 64 signed bits, it is text.
cell whole_cell(const integer& number) {
    return number.fits_int64() ? cell(number.to_int64()) : cell(to_string(number));
}

/// Of a scalar that JSON shows as a string or a whole number.
cell by_json(const view& stored) {
    const value shown = json::parse(json::dump(stored));
    if (shown.is_string()) return std::string(shown.as_string());
    return whole_cell(shown.as_integer());
}

// SQLite would take a NaN for NULL. A float goes by its digits, so that 0.1 equals the 0.1 of a query.
cell floating_cell(const view& stored) {
    double number = stored.as_double();
    if (std::isnan(number)) return by_json(stored);
    if (stored.descriptor().stride == sizeof(float)) {
        const std::string digits = fmt::to_string(stored.as_float());
        fast_float::from_chars(digits.data(), digits.data() + digits.size(), number);
    }
    return number;
}

std::string_view text_in(const cell& text) {
    const auto* made = std::get_if<std::string>(&text);
    return made != nullptr ? *made : std::get<std::string_view>(text);
}

}  // namespace

cell cell_of(const view& stored) {
    switch (stored.kind()) {
        case kind::unit: return {};
        case kind::boolean: return std::int64_t{stored.as_bool()};
        case kind::character: return std::string(1, stored.as_char());
        case kind::string: return stored.as_string();
        case kind::signed_integer: return stored.as_int64();
        case kind::unsigned_integer:
        case kind::integer: return whole_cell(stored.as_integer());
        case kind::floating: return floating_cell(stored);
        case kind::enumeration: return by_json(stored);
        case kind::duration:
        case kind::time_point: return cell_of(stored.value());
        case kind::on_disk: {
            const view copy = stored.value();
            const cell shown = cell_of(copy);
            return std::holds_alternative<std::string_view>(shown) ? cell(std::string(text_in(shown))) : shown;
        }
        case kind::optional:
        case kind::box:
        case kind::shared:
        case kind::weak:
            if (!stored.has_value()) return {};
            if (shows_scalar(stored.schema(), stored.descriptor())) return cell_of(stored.value());
            break;
        case kind::value:
            if (stored.value().kind() == kind::unit) return {};
            break;
        case kind::record:
        case kind::tuple:
        case kind::array:
        case kind::variant:
        case kind::vector:
        case kind::map:
        case kind::sorted_map:
        case kind::disk_map: break;
    }
    return json::dump(stored);
}

std::string_view declared_type(const schema& types, type_id type) {
    const descriptor& described = types[type];
    switch (described.kind) {
        case kind::boolean: return boolean_column;
        case kind::character:
        case kind::string: return "TEXT";
        case kind::signed_integer: return "INTEGER";
        case kind::unsigned_integer: return described.stride < sizeof(std::int64_t) ? "INTEGER" : "";
        case kind::floating: return "REAL";
        case kind::unit:
        case kind::integer:
        case kind::enumeration: return "";
        case kind::duration:
        case kind::time_point:
        case kind::on_disk: return declared_type(types, described.members.front().type);
        case kind::optional:
        case kind::box:
        case kind::shared:
        case kind::weak:
            return shows_scalar(types, described) ? declared_type(types, described.members.front().type)
                                                  : nested_column;
        case kind::value: return dynamic_column;
        case kind::record:
        case kind::tuple:
        case kind::array:
        case kind::variant:
        case kind::vector:
        case kind::map:
        case kind::sorted_map:
        case kind::disk_map: break;
    }
    return nested_column;
}

std::partial_ordering compare(const cell& left, const cell& right) {
    constexpr int ranks[] = {0, 1, 1, 2, 2};
    const int rank = ranks[left.index()];
    if (rank != ranks[right.index()] || rank == 0) return rank <=> ranks[right.index()];
    if (rank == 2) return text_in(left) <=> text_in(right);
    if (left.index() == 1 && right.index() == 1) return std::get<1>(left) <=> std::get<1>(right);
    const auto as_double = [](const cell& one) {
        return one.index() == 1 ? static_cast<double>(std::get<1>(one)) : std::get<double>(one);
    };
    return as_double(left) <=> as_double(right);
}

void give(sqlite3_context* result, const cell& content) {
    if (const auto* whole = std::get_if<std::int64_t>(&content)) return sqlite3_result_int64(result, *whole);
    if (const auto* floating = std::get_if<double>(&content)) return sqlite3_result_double(result, *floating);
    if (std::holds_alternative<std::monostate>(content)) return sqlite3_result_null(result);
    const std::string_view text = text_in(content);
    sqlite3_result_text64(result, text.empty() ? "" : text.data(), text.size(), SQLITE_TRANSIENT, SQLITE_UTF8);
}

}  // namespace tenure::sql
