#include <fmt/format.h>

#include <algorithm>
#include <tenure_sql.hpp>

#include "command.hpp"
#include "input.hpp"
#include "keys.hpp"
#include "progress.hpp"
#include "results.hpp"
#include "system.hpp"

namespace cli {
namespace {

result_form chosen_form(const arguments& given) {
    const std::pair<std::string_view, result_form> forms[] = {{"--table", result_form::table},
                                                              {"--csv", result_form::csv},
                                                              {"--json", result_form::json},
                                                              {"--lines", result_form::lines}};
    given.require_at_most_one({"--table", "--csv", "--json", "--lines"});
    for (const auto& [name, form] : forms) {
        if (given.has(name)) return form;
    }
    return is_terminal(stdout) ? result_form::table : result_form::csv;
}

void attach(database& all, const std::string& named) {
    const std::size_t equals = named.find('=');
    if (equals == 0 || equals == std::string::npos || equals + 1 == named.size())
        throw std::runtime_error("--attach: expected NAME=DATABASE, found " + named);
    const std::string path = named.substr(equals + 1);
    about(path, [&] { return all.run("ATTACH ? AS ?", {database_path(path), named.substr(0, equals)}); });
}

status run_sql(const arguments& given) {
    const result_form form = chosen_form(given);
    const std::string text = given["QUERY"] == "-"
                                 ? about(input_name("-"), [] { return read_text("-", "Reading the query"); })
                                 : given["QUERY"];
    database all = database::for_tenure();
    if (const tenure::key* key = key_for(given["FILE"])) {
        tenure::sql::use_key(given["FILE"], *key);
        // Without this, SQLite would spill a large sort or a temporary table to a file, in the clear.
        all.run("PRAGMA temp_store = MEMORY", {});
    }
    const tenure::value tables =
        with_progress("Loading the file", [&] { return all.run("SELECT tenure_open(?)", {given["FILE"]}); });
    for (const std::string& named : given.all("--attach")) attach(all, named);
    std::string_view rest = text;
    try {
        std::optional<statement> next = all.prepare(rest);
        if (!next) throw std::runtime_error("the query is empty");
        for (; next; next = all.prepare(rest)) print_result(*next, form);
    } catch (const tenure::error& failure) {
        if (!failure.cause().starts_with("no such table")) throw;
        const auto is_in = [&](const std::string& named) {
            return failure.cause().starts_with("no such table: " + named.substr(0, named.find('=')) + '.');
        };
        if (std::ranges::any_of(given.all("--attach"), is_in)) throw;
        const std::string_view names = tables.as_string();
        throw std::runtime_error(fmt::format("{}; {} has {}{}tenure_each('/POINTER')", failure.cause(), given["FILE"],
                                             names, names.empty() ? "only " : " and "));
    }
    if (all.in_transaction())
        throw std::runtime_error("the query has a BEGIN without a COMMIT, so that was rolled back");
    return status::success;
}

}  // namespace

command sql_command() {
    return {"sql",
            "Query a file with SQLite's SQL",
            {{"FILE", "The file to read. Its vectors and maps are tables, named by their paths"},
             {"QUERY", "One or more statements, or - for standard input"},
             repeated_option("--attach", "NAME=DB", "An SQLite database to join with, or to write; it may be new"),
             flag("--table", "Print a table (default on a terminal)"),
             flag("--csv", "Print CSV (default elsewhere)"),
             flag("--json", "Print an array of objects"),
             flag("--lines", "Print an object on each line")},
            "tenure sql notes.tenure 'SELECT key, title FROM notes WHERE due IS NULL'",
            run_sql};
}

}  // namespace cli
