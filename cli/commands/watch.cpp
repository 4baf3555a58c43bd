#include <iostream>
#include <tenure/json.hpp>

#include "command.hpp"
#include "files.hpp"
#include "input.hpp"
#include "keys.hpp"
#include "terminal.hpp"

namespace cli {
namespace {

void print_patch(const tenure::value& patch) {
    if (patch.as_array().empty()) return;
    tenure::json::dump(std::cout, patch, {.colour = output_layout().colour});
    std::cout << '\n';
    finish_output();
}

/// Returns when the file's types change. `shown` is what the patches so far have led to, if there were any.
void watch_until_upgrade(const arguments& given, std::optional<tenure::value>& shown) {
    tenure::dynamic_file file = tenure::dynamic_file::follow(
        tenure::utf8_path(given["FILE"]), {.upgrade = tenure::upgrade::refuse, .key = key_for(given["FILE"])});
    tenure::json::watcher part = about(given["FILE"], [&] { return tenure::json::watcher(file, given["POINTER"]); });
    if (shown) {
        print_patch(tenure::json::diff(*std::exchange(shown, std::nullopt), part.shown()));
    } else if (given.has("--initial")) {
        print_patch(
            tenure::value::array{tenure::value::object{{"op", "replace"}, {"path", ""}, {"value", part.shown()}}});
    }
    tenure::subscription printing =
        file.on_change([&](const tenure::changes& commit) { print_patch(part.patch_for(commit)); });
    for (;;) {
        try {
            if (file.wait(std::chrono::hours(1))) file.refresh();
        } catch (const tenure::error& failure) {
            if (failure.code() != tenure::errc::schema_mismatch) throw;
            shown = part.shown();
            return;
        }
        if (const std::exception_ptr failure = printing.take_exception()) std::rethrow_exception(failure);
    }
}

status run_watch(const arguments& given) {
    for (std::optional<tenure::value> shown;;) watch_until_upgrade(given, shown);
}

}  // namespace

command watch_command() {
    return {"watch",
            "Print each change as a line of JSON Patch, until interrupted",
            {{"FILE", "The file to watch"},
             {"POINTER", "The part to watch (default: all)", parameter::form::optional},
             flag("--initial", "Begin with a patch that holds all of the part")},
            "tenure watch notes.tenure /notes",
            run_watch};
}

}  // namespace cli
