#include <iostream>
#include <tenure/json.hpp>

#include "command.hpp"
#include "files.hpp"
#include "progress.hpp"
#include "terminal.hpp"

namespace cli {
namespace {

status run_diff(const arguments& given) {
    const tenure::dynamic_file before = open_beside(given["A"]), after = open_beside(given["B"]);
    const tenure::value patch = with_progress("Comparing", [&] { return tenure::json::diff(*before, *after); });
    tenure::json::dump(std::cout, patch, output_layout());
    std::cout << '\n';
    return patch.as_array().empty() ? status::success : status::negative;
}

}  // namespace

command diff_command() {
    return {"diff",
            "Print the JSON Patch that turns one file into another (exit status 0 the same, 1 different)",
            {{"A", "The file before"}, {"B", "The file after"}},
            "tenure diff restored.tenure notes.tenure",
            run_diff};
}

}  // namespace cli
