#pragma once

#include <csv.h>

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cli {

/// A text as a cell that a spreadsheet takes for text. One that it would take for a formula gets an apostrophe.
std::string csv_cell(std::string_view text);

/// How one file is written.
struct csv_dialect {
    char separator = ',';
    bool is_padded = false;  ///< Whether spaces around a cell are only layout, as they are if the header has some.
};

/// Gathers lines into rows, by libcsv. It takes off the apostrophes that `csv_cell` adds, and skips blank rows.
class csv_rows {
public:
    explicit csv_rows(const csv_dialect& dialect);
    csv_rows(const csv_rows&) = delete;
    csv_rows& operator=(const csv_rows&) = delete;
    ~csv_rows() { csv_free(&parser_); }

    /// Whether this line, or the end of the file for none, completes a row. Throws `errc::malformed`.
    /// In a file of one column, a quoted cell is never a blank row.
    bool feed(std::optional<std::string_view> line, bool has_one_column = false);
    [[nodiscard]] std::vector<std::string>& row() noexcept { return cells_; }
    [[nodiscard]] bool is_within_row() const noexcept { return is_within_row_; }

private:
    csv_parser parser_{};
    std::vector<std::string> cells_;
    bool is_within_row_ = false, is_quoted_ = false, is_out_of_memory_ = false;
};

struct csv_header {
    csv_dialect dialect;
    std::vector<std::string> names;
    std::size_t lines = 0;  ///< Its own, and those of any title above it.
};

/// Finds the row, and the separator, that give the most names for which `is_known`. Without that function, it is the
/// first row, unless that is one cell above a blank line. Empty if there is none.
std::optional<csv_header> find_header(std::string_view start, std::string_view separators,
                                      const std::function<bool(std::string_view)>& is_known);

}  // namespace cli
