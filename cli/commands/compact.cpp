#include <fmt/format.h>

#include <filesystem>
#include <iostream>

#include "command.hpp"
#include "files.hpp"
#include "progress.hpp"
#include "terminal.hpp"

namespace cli {
namespace {

status run_compact(const arguments& given) {
    const std::string path = given["FILE"];
    // Measured first, since opening reserves space. If that fails, opening says why.
    std::error_code unreadable;
    const std::uint64_t before = std::filesystem::file_size(path, unreadable);
    take_turn(given, [](tenure::dynamic_file& file) { with_progress("Compacting", [&] { file.compact(); }); });
    const std::uint64_t after = std::filesystem::file_size(path);
    if (given.has("--json")) {
        print_json(tenure::value::object{{"bytes_before", before}, {"bytes_after", after}});
    } else {
        std::cout << fmt::format("{}: {}, was {}\n", printable(path), size_text(after), size_text(before));
    }
    return status::success;
}

}  // namespace

command compact_command() {
    return {"compact",
            "Give the space of old values back to the file system",
            {{"FILE", "The file to shrink"}, wait_option(), json_flag()},
            "tenure compact notes.tenure",
            run_compact};
}

}  // namespace cli
