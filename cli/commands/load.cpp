#include <filesystem>
#include <iostream>

#include "command.hpp"
#include "files.hpp"
#include "input.hpp"
#include "progress.hpp"
#include "row_sources.hpp"
#include "terminal.hpp"

namespace cli {
namespace {

text_form form_of_input(const arguments& given) {
    if (given.has("--csv") || given.has("--separator")) return text_form::csv;
    const std::filesystem::path ending = tenure::utf8_path(given["INPUT"]).extension();
    if (given.has("--lines") || ending == ".jsonl" || ending == ".ndjson") return text_form::lines;
    return ending == ".csv" || ending == ".tsv" ? text_form::csv : text_form::unknown;
}

std::string separators_of(const arguments& given) {
    if (!given.has("--separator")) return ",;\t|";
    std::string named = given["--separator"] == "\\t" ? "\t" : given["--separator"];
    if (named.size() != 1 || named.find_first_of("\"\r\n ") == 0)
        throw std::runtime_error("--separator: expected one character, or \\t for a tab, found " + named);
    return named;
}

statement prepare_query(database& source, std::string_view text) {
    std::optional<statement> query = source.prepare(text);
    if (!query || query->column_names().empty() || !query->is_read_only() || source.prepare(text))
        throw std::runtime_error("--query: expected one SELECT statement");
    return std::move(*query);
}

status run_load(const arguments& given) {
    given.require_at_most_one({"--query", "--csv", "--lines"});
    given.require_at_most_one({"--query", "--separator", "--lines"});
    given.require_at_most_one({"--decimal-comma", "--decimal-point"});
    const std::string path = given["INPUT"], name = input_name(path), separators = separators_of(given);
    const tenure::json::load_options settings{given["--key"], given.all("--skip"), given.has("--replace"),
                                              given.has("--decimal-comma")   ? ','
                                              : given.has("--decimal-point") ? '.'
                                                                             : '\0'};
    // The input is opened first, so that a wrong one costs nobody a turn.
    std::optional<database> source;
    std::optional<statement> query;
    std::optional<line_reader> text;
    about(name, [&] {
        if (!given.has("--query")) return void(text.emplace(path));
        if (path == "-") throw std::runtime_error("an SQLite database must be a file; it cannot be a stream");
        query = prepare_query(source.emplace(database::read_only(path)), given["--query"]);
    });
    row_count rows = 0;
    take_turn(given, [&](tenure::dynamic_file& file) {
        const progress shown("Loading rows", &rows);
        file.write([&](const tenure::cursor& /*root*/) {
            auto into =
                about(given["FILE"], [&] { return tenure::json::row_loader(file, given["POINTER"], settings); });
            about(name, [&] {
                query ? load_query(*query, into, rows) : load_text(*text, form_of_input(given), separators, into, rows);
            });
            if (settings.replace) file.collect();
        });
    });
    std::cout << "Loaded " << counted(rows, "row") << '\n';
    return status::success;
}

}  // namespace

command load_command() {
    return {"load",
            "Add rows from JSON Lines, CSV or SQLite, all or none",
            {{"FILE", "The file to edit"},
             {"POINTER", "The vector or map"},
             {"INPUT", "The rows, or - for standard input"},
             option("--key", "FIELD", "The column that has a map's keys (default: key)"),
             option("--query", "SQL", "The rows to take from INPUT, which is then an SQLite database"),
             repeated_option("--skip", "COLUMN", "A column to leave out"),
             flag("--replace", "Overwrite an entry that has a row's key"),
             flag("--csv", "INPUT is CSV, whatever it looks like"),
             flag("--lines", "INPUT is JSON Lines, whatever it looks like"),
             option("--separator", "CHARACTER", "Between the cells of CSV (default: the header's)"),
             flag("--decimal-comma", "Numbers are written as 1,5"),
             flag("--decimal-point", "Numbers are written as 1.5, although semicolons separate the cells"),
             wait_option()},
            "tenure load notes.tenure /notes more.csv",
            run_load};
}

}  // namespace cli
