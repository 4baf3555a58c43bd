#include "row_sources.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tenure/json/text.hpp>

#include "csv.hpp"

namespace cli {
namespace {

constexpr std::string_view blanks = " \t\r\n";

/// A failure that names a file is not the input's.
[[noreturn]] void fail_in_row(const tenure::error& failure, std::string_view place, std::string_view remedy = "") {
    if (failure.cause() != failure.what()) throw failure;
    throw tenure::error(failure.code(), "", fmt::format("{}: {}{}", place, failure.cause(), remedy));
}

std::string row_name(const row_count& done, std::size_t line) {
    return fmt::format("row {} (line {})", done + 1, line);
}

tenure::value parse_line(std::string_view line) {
    try {
        return tenure::json::parse(line.substr(0, line.find_last_not_of(blanks) + 1),
                                   {.exact = true, .max_depth = SIZE_MAX});
    } catch (const tenure::error& failure) {
        constexpr std::string_view own_place = "line 1, column ";
        if (!failure.cause().starts_with(own_place)) throw;
        throw tenure::error(failure.code(), "", "character " + std::string(failure.cause().substr(own_place.size())));
    }
}

void load_lines(line_reader& input, tenure::json::row_loader& into, row_count& rows) {
    for (std::size_t number = 1; const std::optional<std::string_view> line = input.next(); ++number) {
        const std::size_t start = line->find_first_not_of(blanks);
        if (start == std::string_view::npos) continue;
        try {
            into.add(parse_line(*line));
        } catch (const tenure::error& failure) {
            const bool is_document = (*line)[start] == '[' || line->find_last_not_of(blanks) == start;
            fail_in_row(failure, row_name(rows, number),
                        rows == 0 && is_document ? "; each row needs a line of its own, as from jq -c '.[]'" : "");
        }
        ++rows;
    }
}

void load_csv(line_reader& input, const csv_header& header, tenure::json::row_loader& into, row_count& rows) {
    try {
        into.set_columns(header.names, header.dialect.separator);
    } catch (const tenure::error& failure) {
        fail_in_row(failure, fmt::format("the header (line {})", header.lines));
    }
    const auto is_blank = [](const std::string& cell) { return cell.find_first_not_of(blanks) == std::string::npos; };
    const auto named = static_cast<std::size_t>(
        header.names.rend() - std::ranges::find_if_not(header.names.rbegin(), header.names.rend(), is_blank));
    csv_rows parser(header.dialect);
    for (std::size_t number = 1, first_line = 0;; ++number) {
        const std::optional<std::string_view> line = input.next();
        if (!parser.is_within_row()) first_line = number;
        try {
            if (number > header.lines && parser.feed(line, header.names.size() == 1)) {
                std::vector<std::string>& cells = parser.row();
                if (named > 1 && cells == header.names)
                    throw tenure::error(tenure::errc::malformed, "", "this is the header again; remove it");
                // A sheet may have columns without a name or a value, in some rows or in all.
                while (cells.size() > header.names.size() && is_blank(cells.back())) cells.pop_back();
                if (cells.size() >= named && cells.size() < header.names.size()) cells.resize(header.names.size());
                into.add_texts(cells);
                ++rows;
            }
        } catch (const tenure::error& failure) {
            fail_in_row(failure, row_name(rows, first_line));
        }
        if (!line) return;
    }
}

bool is_json_line(std::string_view text) {
    try {
        static_cast<void>(parse_line(take_line(text)));
        return true;
    } catch (const tenure::error&) {
        return false;
    }
}

}  // namespace

void load_text(line_reader& input, text_form form, std::string_view separators, tenure::json::row_loader& into,
               row_count& rows) {
    const std::string_view start = input.start();
    const std::string_view text = start.substr(std::min(start.find_first_not_of(blanks), start.size()));
    const bool may_be_lines = form != text_form::csv;
    if (form == text_form::lines || (may_be_lines && (text.empty() || text.find_first_of("[{") == 0)) ||
        (may_be_lines && into.takes_any_column() && is_json_line(text))) {
        return load_lines(input, into, rows);
    }
    std::function<bool(std::string_view)> is_known;
    if (!into.takes_any_column()) is_known = [&](std::string_view name) { return into.knows_column(name); };
    const std::optional<csv_header> header = find_header(start, separators, is_known);
    // A later line of JSON may be a text that is also a column's name.
    if (may_be_lines && is_json_line(text) && !(header && header->lines == 1)) return load_lines(input, into, rows);
    if (header) return load_csv(input, *header, into, rows);
    try {
        into.set_columns({});
    } catch (const tenure::error& failure) {
        fail_in_row(failure, "found no header among the first rows");
    }
    throw tenure::error(tenure::errc::malformed, "", "found no header among the first rows: none names a field");
}

void load_query(statement& query, tenure::json::row_loader& into, row_count& rows) {
    into.set_columns(query.column_names());
    try {
        for (std::vector<tenure::value> cells; query.next(cells); ++rows) into.add_cells(cells);
    } catch (const tenure::error& failure) {
        fail_in_row(failure, fmt::format("row {}", rows + 1));
    }
}

}  // namespace cli
