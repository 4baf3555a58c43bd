#include <fmt/format.h>

#include <iostream>

#include "command.hpp"
#include "files.hpp"
#include "progress.hpp"
#include "system.hpp"
#include "terminal.hpp"

namespace cli {
namespace {

/// What a compacted file could still give back, or 0 if rounding can explain that: the room of a segment is up to twice
/// its size, and at least 128 bytes.
std::uint64_t held_bytes(const tenure::dynamic_file& file) {
    const tenure::stats left = file.stats();
    const std::uint64_t slack = left.file_bytes / 2 + (256 << 10);
    const bool is_held =
        left.reclaimable_bytes > slack && left.reclaimable_bytes > slack + 128 * file.census().allocations;
    return is_held ? left.reclaimable_bytes : 0;
}

status run_compact(const arguments& given) {
    const std::string path = given["FILE"];
    // Measured first, since opening reserves space. If that fails, opening says why.
    const std::uint64_t before = examine(path).size_bytes;
    std::uint64_t held = 0;
    take_turn(given, [&](tenure::dynamic_file& file) {
        with_progress("Compacting", [&] { file.compact(); });
        held = held_bytes(file);
    });
    const std::uint64_t after = examine(path).size_bytes;
    if (given.has("--json")) {
        print_json(tenure::value::object{{"bytes_before", before}, {"bytes_after", after}});
    } else {
        std::cout << fmt::format("{}: {}, was {}\n", printable(path), size_text(after), size_text(before));
    }
    if (held != 0) {
        complain(
            fmt::format("{}: about {} was neither given back nor wiped. Another process that has the file open may "
                        "hold it; stop that, and compact again",
                        path, size_text(held)));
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
