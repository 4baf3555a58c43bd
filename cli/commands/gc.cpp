#include <fmt/format.h>

#include <iostream>
#include <tenure/check.hpp>

#include "command.hpp"
#include "files.hpp"
#include "keys.hpp"
#include "progress.hpp"
#include "terminal.hpp"

namespace cli {
namespace {

status run_gc(const arguments& given) {
    const std::string path = given["FILE"];
    const bool dry_run = given.has("--dry-run");
    const tenure::options settings{.key = key_for(path)};
    const tenure::check_report before =
        with_progress("Checking", [&] { return tenure::check(tenure::utf8_path(path), settings); });
    if (!before.errors.empty()) throw tenure::error(tenure::errc::corrupt, path, before.errors.front().cause);

    std::uint64_t allocations = before.leaks.size();
    if (!dry_run) {
        take_turn(given, [&](tenure::dynamic_file& file) {
            // Each turn begins by freeing them.
            file.write([](const tenure::cursor& /*root*/) {});
            allocations = file.recovery().reclaimed_allocations;
        });
    }
    if (given.has("--json")) {
        print_json(
            tenure::value::object{{"allocations", allocations}, {"bytes", before.leaked_bytes}, {"dry_run", dry_run}});
    } else {
        std::cout << fmt::format("{}: {} {} ({})\n", printable(path), dry_run ? "would free" : "freed",
                                 counted(allocations, "leaked allocation"), size_text(before.leaked_bytes));
    }
    return status::success;
}

}  // namespace

command gc_command() {
    return {
        "gc",
        "Free the allocations that the root does not reach",
        {{"FILE", "The file to clean"}, flag("--dry-run", "Only say what would be freed"), wait_option(), json_flag()},
        "tenure gc notes.tenure --dry-run",
        run_gc};
}

}  // namespace cli
