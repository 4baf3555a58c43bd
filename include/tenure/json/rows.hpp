#pragma once

#include <iosfwd>
#include <memory>
#include <span>
#include <string>
#include <tenure/core/compiler.hpp>
#include <tenure/json/file.hpp>
#include <vector>

/// A vector or a map as a table, with a row for each element or entry.
namespace tenure::json {

/// The columns that hold the elements of one type.
struct TENURE_API row_layout {
    row_layout(const schema& types, type_id element);

    /// What the column of keys or indexes is called: `key`, after as many underscores as tell it from the fields.
    std::string key = "key";
    /// Whether the elements are records, or optionals, boxes or shareds of records.
    bool has_fields = false;
    /// Their fields. Any other element is one column, `value`, and the unit has none.
    std::vector<member> columns;
};

/// The vector or map that `stored` is, or that it holds as an optional, a pointer or a dynamic value.
[[nodiscard]] TENURE_API std::optional<view> rows_in(const view& stored);

/// Writes JSON Lines: an element on each line, or an object with the key and the columns. Each line has `$id`s of its
/// own. Throws `errc::schema_mismatch` if there are no `rows_in` it, and `errc::io` as soon as `out` fails.
TENURE_API void dump_lines(std::ostream& out, const view& stored, const dump_options& settings = {});

struct load_options {
    std::string key{};                   ///< The column that has a map's keys, if not that of the `row_layout`.
    std::vector<std::string> skipped{};  ///< Columns to leave out. Any other without a field is refused.
    bool replace = false;                ///< Whether a row replaces an entry that has its key, or is refused.
    char decimal_mark = '\0';  ///< Of numbers in texts: ',' or '.'. By default a point, unless that is in doubt.
};

/// Adds rows to the vector or map at a pointer. Use it within one transaction to add all of them or none.
/// A row that does not fit throws `errc::schema_mismatch`, which names the column and its type, and adds nothing.
class TENURE_API row_loader {
public:
    /// `file` outlives it.
    row_loader(dynamic_file& file, std::string_view pointer, load_options settings = {});
    ~row_loader();

    /// A row as `dump_lines` writes it.
    void add(value row);

    /// Whether `set_columns` knows this name. A dynamic value has no names of its own, and takes any.
    [[nodiscard]] bool knows_column(std::string_view name) const;
    [[nodiscard]] bool takes_any_column() const;
    /// Each name meets the field that has it, or else the one that differs only in case, spaces, `-` and `_`.
    /// Where semicolons separate the cells, 1.500 may mean thousands, and is in doubt.
    void set_columns(std::span<const std::string> names, char separator = ',');
    /// A cell for each column: null, a number, a text to be read as its field's type, or an array of bytes.
    void add_cells(std::span<const value> cells);
    /// The same for cells that are all text, in UTF-8. An empty one is an empty optional.
    void add_texts(std::span<const std::string> cells);

private:
    class state;
    std::unique_ptr<state> state_;
};

}  // namespace tenure::json
