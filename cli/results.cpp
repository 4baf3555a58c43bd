#include "results.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iostream>
#include <optional>
#include <tenure/json/text.hpp>
#include <tenure_sql.hpp>

#include "csv.hpp"
#include "progress.hpp"
#include "system.hpp"
#include "terminal.hpp"

namespace cli {
namespace {

using result_row = std::vector<tenure::value>;

/// Of what is neither text nor NULL.
std::string plain_cell(const tenure::value& cell) {
    if (!cell.is_array()) {
        std::string number = tenure::json::dump(cell);
        return number.starts_with('"') ? std::string(tenure::json::parse(number).as_string()) : number;
    }
    std::string hexadecimal = "x'";
    for (const tenure::value& byte : cell.as_array())
        hexadecimal += fmt::format("{:02x}", byte.as_integer().to_int64());
    return hexadecimal + '\'';
}

/// In a terminal's columns, as fmt estimates them.
std::size_t display_width(const std::string& text) {
    return 2 * text.size() - (fmt::formatted_size("{:<{}}", text, 2 * text.size()) - text.size());
}

/// The first rows settle the widths, so that a long result needs no memory. No cell is cut short.
void print_table(statement& query, const std::vector<std::string>& names, result_row& row, bool has_row) {
    constexpr std::size_t measured_rows = 1000, widest = 60;
    const auto shown = [](const tenure::value& cell) {
        return cell.is_null() ? "NULL" : cell.is_string() ? printable(cell.as_string()) : plain_cell(cell);
    };
    std::vector<result_row> first;
    for (; has_row && first.size() < measured_rows; has_row = query.next(row)) first.push_back(row);
    const result_row header(names.begin(), names.end());
    std::vector<std::size_t> widths;
    std::vector<bool> has_numbers(names.size());
    result_row rule;
    for (std::size_t at = 0; at < names.size(); ++at) {
        std::size_t width = display_width(shown(header[at]));
        for (const result_row& one : first) {
            width = std::max(width, std::min(display_width(shown(one[at])), widest));
            if (one[at].is_integer() || one[at].is_double()) has_numbers[at] = true;
        }
        rule.emplace_back(std::string(widths.emplace_back(width), '-'));
    }
    const auto print = [&](const result_row& cells, std::optional<style> how) {
        std::string line;
        for (std::size_t at = 0; at < cells.size(); ++at) {
            std::string text = shown(cells[at]);
            const std::string padding(widths[at] - std::min(widths[at], display_width(text)), ' ');
            if (how || cells[at].is_null()) text = styled(how.value_or(style::faint), text);
            line += (at == 0 ? "" : "  ") + (has_numbers[at]         ? padding + text
                                             : at + 1 < cells.size() ? text + padding
                                                                     : text);
        }
        if (!(std::cout << line << '\n')) finish_output();
    };
    print(header, style::strong);
    print(rule, style::faint);
    for (const result_row& one : first) print(one, std::nullopt);
    for (; has_row; has_row = query.next(row)) print(row, std::nullopt);
}

void print_csv_row(const result_row& cells, bool is_terminal) {
    std::string line;
    for (const tenure::value& cell : cells) {
        if (&cell != cells.data()) line += ',';
        if (cell.is_string()) {
            line += csv_cell(is_terminal ? printable(cell.as_string()) : std::string_view(cell.as_string()));
        } else if (!cell.is_null()) {
            const std::string text = plain_cell(cell);
            line += text == "-Infinity" ? csv_cell(text) : text;
        }
    }
    // An empty line would be no row.
    if (!(std::cout << (line.empty() ? "\"\"" : line) << '\n')) finish_output();
}

/// A column of SQLite's own may hold anything, so a cell must also look the part.
tenure::value as_declared(tenure::value cell, std::string_view type) {
    if (type == tenure::sql::boolean_column && (cell == 0 || cell == 1)) return cell == 1;
    if (!cell.is_string()) return cell;
    const std::string_view text = cell.as_string();
    if (type != tenure::sql::dynamic_column && !(type == tenure::sql::nested_column && text.find_first_of("[{") == 0))
        return cell;
    try {
        return tenure::json::parse(text, {.exact = true, .max_depth = SIZE_MAX});
    } catch (const tenure::error&) {
        return cell;
    }
}

void print_objects(statement& query, const std::vector<std::string>& names, result_row& row, bool has_row,
                   bool is_array) {
    const tenure::json::dump_options layout{.colour = output_layout().colour};
    std::vector<std::string> types(names.size());
    for (std::size_t at = 0; at < names.size(); ++at) types[at] = query.declared_type(at);
    if (is_array) std::cout << '[';
    for (bool is_first = true; has_row; has_row = query.next(row), is_first = false) {
        tenure::value::object fields;
        for (std::size_t at = 0; at < names.size(); ++at) {
            std::string name = names[at];
            for (int repeat = 1; fields.contains(name); ++repeat) name = fmt::format("{}:{}", names[at], repeat);
            fields[name] = as_declared(std::move(row[at]), types[at]);
        }
        std::cout << (is_array && !is_first ? ",\n" : "") << tenure::json::dump(std::move(fields), layout);
        if (!(std::cout << (is_array ? "" : "\n"))) finish_output();
    }
    if (is_array) std::cout << "]\n";
}

}  // namespace

void print_result(statement& query, result_form form) {
    result_row row;
    std::cout.flush();
    bool has_row = with_progress("Running the query", [&] { return query.next(row); });
    const std::vector<std::string> names = query.column_names();
    if (names.empty()) return;
    if (form == result_form::table) return print_table(query, names, row, has_row);
    if (form != result_form::csv) return print_objects(query, names, row, has_row, form == result_form::json);
    const bool is_on_screen = is_terminal(stdout);
    print_csv_row({names.begin(), names.end()}, is_on_screen);
    for (; has_row; has_row = query.next(row)) print_csv_row(row, is_on_screen);
}

}  // namespace cli
