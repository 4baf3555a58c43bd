#include "csv.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <tenure/core/error.hpp>
#include <utility>

#include "lines.hpp"

namespace cli {
namespace {

/// Whether a spreadsheet would run it, were it not for the apostrophes that it may start with.
bool is_formula(std::string_view text) {
    text.remove_prefix(std::min(text.find_first_not_of('\''), text.size()));
    if (text.find_first_of("\t\r\n") == 0) return true;
    text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
    return text.find_first_of("=+-@") == 0;
}

bool is_filled(const std::string& cell) { return cell.find_first_not_of(" \t") != std::string::npos; }

std::ptrdiff_t filled_cells(const std::vector<std::string>& row) { return std::ranges::count_if(row, is_filled); }

struct found_row {
    std::vector<std::string> cells;
    std::size_t first_line, lines;
};

/// What Excel and PowerShell put before the header.
bool is_preamble(std::string_view line) {
    return line.starts_with("#TYPE ") || (line.starts_with("sep=") && line.find_first_of("\r\n") == 5);
}

/// A title need not be good CSV, so a line that is not is passed over.
std::vector<found_row> first_rows(std::string_view text, const csv_dialect& dialect) {
    constexpr std::size_t most_rows = 50;
    std::vector<found_row> rows;
    std::optional<csv_rows> parser(std::in_place, dialect);
    for (std::size_t lines = 1, first_line = 1; rows.size() < most_rows; ++lines) {
        const std::string_view line = take_line(text);
        if (lines == 1 && is_preamble(line)) continue;
        if (!parser->is_within_row()) first_line = lines;
        try {
            if (parser->feed(line.empty() ? std::nullopt : std::optional(line)))
                rows.push_back({parser->row(), first_line, lines});
        } catch (const tenure::error&) {
            parser.emplace(dialect);
        }
        if (line.empty()) break;
    }
    return rows;
}

/// The best row, with a score that is 0 if there is none.
std::pair<std::size_t, std::ptrdiff_t> best_row(const std::vector<found_row>& rows,
                                                const std::function<bool(std::string_view)>& is_known) {
    if (!is_known && !rows.empty()) {
        const bool has_title = rows.size() > 1 && filled_cells(rows[0].cells) == 1 && filled_cells(rows[1].cells) > 1 &&
                               rows[1].first_line > rows[0].lines + 1;
        // A separator that splits the first row is better than one that makes a title of it.
        const std::ptrdiff_t width = filled_cells(rows[has_title ? 1 : 0].cells);
        return {has_title ? 1 : 0, width + (has_title || width == 1 ? 0 : PTRDIFF_MAX / 2)};
    }
    std::pair<std::size_t, std::ptrdiff_t> best;
    for (std::size_t at = 0; at < rows.size(); ++at) {
        if (const std::ptrdiff_t known = std::ranges::count_if(rows[at].cells, is_known); known > best.second)
            best = {at, known};
    }
    return best;
}

}  // namespace

std::string csv_cell(std::string_view text) {
    std::string safe = (is_formula(text) ? "'" : "") + std::string(text);
    // Some spreadsheets keep a quoted cell as text, so one that starts as a number does is quoted too.
    const bool is_bare = !safe.empty() && safe.find_first_of("\",;|\t\r\n") == std::string::npos &&
                         safe.find_first_of(" .0123456789") != 0 && safe.back() != ' ';
    if (is_bare) return safe;
    std::string quoted(csv_write(nullptr, 0, safe.data(), safe.size()), '\0');
    csv_write(quoted.data(), quoted.size(), safe.data(), safe.size());
    return quoted;
}

csv_rows::csv_rows(const csv_dialect& dialect) {
    csv_init(&parser_, CSV_STRICT | CSV_STRICT_FINI);
    csv_set_delim(&parser_, static_cast<unsigned char>(dialect.separator));
    csv_set_blk_size(&parser_, std::size_t{1} << 20);
    const auto space = [](unsigned char byte) { return byte == ' ' ? 1 : 0; };
    const auto none = [](unsigned char /*byte*/) { return 0; };
    csv_set_space_func(&parser_, dialect.is_padded ? +space : +none);
}

bool csv_rows::feed(std::optional<std::string_view> line, bool has_one_column) {
    // libcsv would say nothing of such a line.
    if (!is_within_row_ && line && line->find_first_not_of(" \r\n") == std::string_view::npos) return false;
    if (!std::exchange(is_within_row_, true)) {
        cells_.clear();
        is_quoted_ = line && line->starts_with('"');
    }
    const auto add_cell = [](void* bytes, std::size_t size, void* context) noexcept {
        csv_rows& self = *static_cast<csv_rows*>(context);
        const std::string_view text(static_cast<const char*>(bytes), size);
        try {
            self.cells_.emplace_back(text.starts_with('\'') && is_formula(text) ? text.substr(1) : text);
        } catch (const std::bad_alloc&) {
            self.is_out_of_memory_ = true;
        }
    };
    const auto end_row = [](int /*last*/, void* context) noexcept {
        static_cast<csv_rows*>(context)->is_within_row_ = false;
    };
    const bool is_read = line ? csv_parse(&parser_, line->data(), line->size(), add_cell, end_row, this) == line->size()
                              : csv_fini(&parser_, add_cell, end_row, this) == 0;
    if (is_out_of_memory_ || (!is_read && csv_error(&parser_) != CSV_EPARSE)) throw std::bad_alloc();
    if (!is_read) {
        throw tenure::error(tenure::errc::malformed, "",
                            fmt::format("cell {} {}", cells_.size() + 1,
                                        line ? "has a stray \"; put the whole cell in quotes, and double those within"
                                             : "opens a quote that is never closed"));
    }
    return !is_within_row_ && (filled_cells(cells_) != 0 || (has_one_column && is_quoted_));
}

std::optional<csv_header> find_header(std::string_view start, std::string_view separators,
                                      const std::function<bool(std::string_view)>& is_known) {
    std::vector<found_row> rows;
    std::pair<std::size_t, std::ptrdiff_t> best;
    char separator = ',';
    for (const char tried : separators) {
        std::vector<found_row> found = first_rows(start, {tried, true});
        if (const auto row = best_row(found, is_known); row.second > best.second)
            std::tie(rows, best, separator) = std::tuple(std::move(found), row, tried);
    }
    if (best.second == 0) return std::nullopt;
    const found_row& header = rows[best.first];
    for (const found_row& above : std::span(rows).first(best.first)) {
        if (filled_cells(above.cells) < std::max<std::ptrdiff_t>(filled_cells(header.cells), 2)) continue;
        throw tenure::error(
            tenure::errc::malformed, "",
            fmt::format("line {} is as wide as the header, but comes before that on line {}; move or remove it",
                        above.first_line, header.first_line));
    }
    const auto is_header = [&](const found_row& row) { return row.lines == header.lines && row.cells == header.cells; };
    const bool is_padded = std::ranges::none_of(first_rows(start, {separator, false}), is_header);
    return csv_header{{separator, is_padded}, header.cells, header.lines};
}

}  // namespace cli
