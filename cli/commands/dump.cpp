#include <iostream>
#include <optional>
#include <tenure/json.hpp>

#include "command.hpp"
#include "files.hpp"
#include "input.hpp"
#include "progress.hpp"
#include "system.hpp"
#include "terminal.hpp"

namespace cli {
namespace {

status run_dump(const arguments& given) {
    given.require_at_most_one({"--lines", "--indent"});
    const tenure::dynamic_file file = open_to_read(given["FILE"]);
    const tenure::view place = about(given["FILE"], [&] { return tenure::json::at(*file, given["POINTER"]); });
    tenure::json::dump_options layout = output_layout();
    layout.indent = given.number("--indent", layout.indent);
    layout.times = given.has("--times");

    // A pipe may lead to a pager on the same screen.
    std::optional<progress> shown;
    if (file_bytes(stdout)) shown.emplace("Writing JSON");
    try {
        if (given.has("--lines")) {
            about(given["FILE"], [&] { tenure::json::dump_lines(std::cout, place, layout); });
            return status::success;
        }
        tenure::json::dump(std::cout, place, layout);
    } catch (const tenure::error&) {
        finish_output();
        throw;
    }
    std::cout << '\n';
    return status::success;
}

}  // namespace

command dump_command() {
    return {"dump",
            "Print a file, or a part of it, as JSON",
            {{"FILE", "The file to read"},
             {"POINTER", "The part to print (default: all)", parameter::form::optional},
             number_option("--indent", 8, "Spaces per level, or 0 for one line (default: 2 on a terminal, else 0)"),
             flag("--lines", "Print a vector or map as JSON Lines, a row on each"),
             flag("--times", "Print time points as RFC 3339 text")},
            "tenure dump notes.tenure /notes/0",
            run_dump};
}

}  // namespace cli
