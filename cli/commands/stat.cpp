#include <fmt/format.h>

#include <algorithm>
#include <iostream>

#include "command.hpp"
#include "files.hpp"
#include "progress.hpp"
#include "terminal.hpp"

namespace cli {
namespace {

struct file_facts {
    std::string root_type;
    std::uint64_t file_bytes = 0;
    std::uint64_t reclaimable_bytes = 0;
    tenure::census live;
};

file_facts gather(const std::string& path) {
    const tenure::dynamic_file file = open_to_read(path);
    const tenure::stats sizes = file.stats();
    return {file.schema().name_of(file.schema().root()), sizes.file_bytes, sizes.reclaimable_bytes,
            with_progress("Counting", [&] { return file.census(); })};
}

void print_stat_json(const file_facts& found) {
    tenure::value::object by_type;
    for (const auto& [name, counted] : found.live.by_type) {
        by_type[name] = tenure::value::object{{"allocations", counted.allocations}, {"bytes", counted.bytes}};
    }
    print_json(tenure::value::object{{"root_type", found.root_type},
                                     {"file_bytes", found.file_bytes},
                                     {"live_bytes", found.live.bytes},
                                     {"reclaimable_bytes", found.reclaimable_bytes},
                                     {"allocations", found.live.allocations},
                                     {"by_type", std::move(by_type)}});
}

void print_stat_text(const file_facts& found) {
    std::cout << fmt::format("root         {}\nfile         {}\nlive         {} in {}\nreclaimable  {}\n\n",
                             printable(found.root_type), size_text(found.file_bytes), size_text(found.live.bytes),
                             counted(found.live.allocations, "allocation"), size_text(found.reclaimable_bytes));
    std::vector<std::pair<std::string, tenure::census::tally>> rows(found.live.by_type.begin(),
                                                                    found.live.by_type.end());
    std::stable_sort(rows.begin(), rows.end(),
                     [](const auto& a, const auto& b) { return a.second.bytes > b.second.bytes; });
    std::cout << styled(style::strong, fmt::format("{:>10}  {:>11}  {}", "size", "allocations", "type")) << '\n';
    for (const auto& [name, counted] : rows) {
        std::cout << fmt::format("{:>10}  {:>11}  {}\n", size_text(counted.bytes), counted.allocations,
                                 printable(name));
    }
}

status run_stat(const arguments& given) {
    (given.has("--json") ? print_stat_json : print_stat_text)(gather(given["FILE"]));
    return status::success;
}

}  // namespace

command stat_command() {
    return {"stat",
            "Show the file's size, what is live in it by type, and what compact would give back",
            {{"FILE", "The file to read"}, json_flag()},
            "tenure stat notes.tenure",
            run_stat};
}

}  // namespace cli
