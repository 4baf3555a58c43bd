#include "json/cells.hpp"

#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <tenure/json/text.hpp>

#include "json/mapping.hpp"
#include "json/messages.hpp"
#include "json/source_text.hpp"

namespace tenure::detail::json {
namespace {

/// Reads one cell as one type.
class cell_reader {
public:
    cell_reader(const schema& types, type_id type, const cell_rules& rules)
        : types_(types), type_(type), rules_(rules) {
        // Where JSON shows a target as itself.
        if (types[held_].kind == kind::on_disk) held_ = types[held_].members.front().type;
        const descriptor& outer = types[held_];
        is_nullable_ = is_nullable(outer.kind);
        if (is_nullable_ && outer.kind != kind::weak && target_step(types, outer).empty())
            held_ = outer.members.front().type;
        if (types[held_].kind == kind::on_disk) held_ = types[held_].members.front().type;
    }

    [[nodiscard]] value read(const value& cell) const {
        const kind of = types_[held_].kind;
        const bool is_text = of == kind::string || of == kind::character;
        if (cell.is_null()) return is_nullable_ ? value() : empty_value(cell);
        if (!cell.is_string()) return of == kind::string ? as_text(cell) : cell;
        const std::string_view text = trimmed(cell.as_string());
        if (is_text) return is_nullable_ && rules_.is_typed_text && cell.as_string().empty() ? value() : cell;
        if (text.empty()) return is_nullable_ ? value() : empty_value(cell);
        return form_of(of) == form::scalar ? read_scalar(text) : read_json(cell.as_string());
    }

private:
    [[nodiscard]] value empty_value(const value& cell) const {
        const kind of = types_[held_].kind;
        if (of == kind::vector) return value::array();
        if (has_keys(of)) return value::object();
        if (of == kind::unit || of == kind::value) return {};
        throw error(errc::schema_mismatch, "",
                    fmt::format("expected {}, found {}; only an optional may be empty", types_.name_of(type_),
                                cell.is_null() ? "NULL" : "an empty cell"));
    }

    static value as_text(const value& cell) {
        if (cell.is_integer() || cell.is_double()) return tenure::json::dump(cell);
        if (!cell.is_array()) return cell;
        std::string bytes;
        for (const value& byte : cell.as_array()) {
            if (!byte.is_integer() || byte.as_integer() < 0 || byte.as_integer() > 255) return cell;
            bytes += static_cast<char>(byte.as_integer().to_int64());
        }
        return bytes;
    }

    [[nodiscard]] value read_json(std::string_view text) const {
        try {
            return tenure::json::parse(text, {.exact = true, .max_depth = SIZE_MAX});
        } catch (const error& failure) {
            if (types_[held_].kind == kind::value && failure.code() == errc::malformed) return text;
            refuse(text, fmt::format("write it as JSON ({})", failure.cause()));
        }
    }

    [[nodiscard]] value read_scalar(std::string_view text) const {
        const descriptor& type = types_[held_];
        if (type.kind == kind::boolean) {
            const std::string word = lower_case(text);
            if (word == "true" || word == "false") return word == "true";
        }
        if (std::ranges::find(type.enumerators, text, &enumerator::name) != type.enumerators.end()) return text;
        const descriptor& number = type.members.empty() ? type : types_[type.members.front().type];
        if (number.kind != kind::floating) return read_number(text, false);
        // As C and Python print them.
        const std::string word = lower_case(text);
        if (word == "nan") return "NaN";
        if (word == "inf" || word == "-inf") return word == "inf" ? "Infinity" : "-Infinity";
        return read_number(text, true);
    }

    /// Also with a plus sign, leading zeros, or nothing on one side of the point.
    [[nodiscard]] value read_number(std::string_view written, bool is_floating) const {
        if (written.find_first_not_of("0123456789+-eE.,") != std::string_view::npos) return written;
        if (written.size() > tenure::json::max_number_length) return written;
        std::string text(written.starts_with('+') && !written.starts_with("+-") ? written.substr(1) : written);
        if (text.find(rules_.decimal_comma ? '.' : ',') != std::string::npos) {
            refuse(written, rules_.decimal_comma
                                ? "with a decimal comma, a number has no points"
                                : "leave out a separator of thousands; for a decimal comma, add --decimal-comma");
        }
        std::ranges::replace(text, ',', '.');
        const std::size_t mark = text.find_first_not_of("0123456789", text.starts_with('-') ? 1 : 0);
        if (mark == std::string::npos && text != "-" && !text.empty() && text != "-0") return integer(text);
        double number = 0;
        const auto [stop, failure] = fast_float::from_chars(text.data(), text.data() + text.size(), number);
        const bool is_past_range =
            (std::isinf(number) || number == 0) && text.find_first_of("123456789") < text.find_first_of("eE");
        if (failure != std::errc() || stop != text.data() + text.size() || is_past_range) return written;
        if (!is_floating && rules_.is_typed_text && mark != std::string::npos) {
            if (text.find_first_of("eE") != std::string::npos)
                refuse(written, "a spreadsheet may have rounded it; write all of its digits");
            if (text.size() - mark == 4) refuse(written, "that may mean thousands; write only its digits");
        }
        const std::string_view whole = std::string_view(text).substr(0, mark).substr(text.starts_with('-') ? 1 : 0);
        if (rules_.doubts_points && mark != std::string::npos && text.size() - mark == 4 && text[mark] == '.' &&
            whole.size() - 1 < 3 && whole[0] != '0')
            refuse(written, "beside semicolons that may mean thousands; if it does not, add --decimal-point");
        return number;
    }

    [[noreturn]] void refuse(std::string_view text, std::string_view remedy) const {
        throw error(errc::schema_mismatch, "",
                    fmt::format("expected {}, found {}; {}", types_.name_of(type_), in_quotes(text), remedy));
    }

    const schema& types_;
    type_id type_, held_ = type_;
    bool is_nullable_;
    const cell_rules& rules_;
};

}  // namespace

value cell_content(const schema& types, type_id type, const value& cell, const cell_rules& rules) {
    return cell_reader(types, type, rules).read(cell);
}

std::string lower_case(std::string_view text) {
    std::string lower(text);
    for (char& letter : lower) letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
    return lower;
}

std::string_view trimmed(std::string_view text) {
    text.remove_prefix(std::min(text.find_first_not_of(white_space), text.size()));
    return text.substr(0, text.find_last_not_of(white_space) + 1);
}

}  // namespace tenure::detail::json
