// Keeps a folder tree in a Tenure file and prints its largest entries. Kill it at any moment: the next run goes on.
#include <fmt/core.h>
#include <getopt.h>
#include <unistd.h>

#include <charconv>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <thread>

#include "report.hpp"
#include "scan.hpp"

namespace disk_usage {
namespace {

constexpr std::string_view usage = R"(Usage: disk_usage [OPTION...] [FOLDER]
Prints the largest entries of FOLDER (by default /usr/include), by apparent size.

  --index FILE   where the tree is kept between runs (disk_usage.tenure)
  --top COUNT    how many entries to print (10)
  --pause MS     wait after each folder, to watch the scan or interrupt it (0)
)";

struct Settings {
    std::filesystem::path folder = "/usr/include";
    std::filesystem::path index = "disk_usage.tenure";
    unsigned top = 10;
    std::chrono::milliseconds pause{};
};

unsigned number(std::string_view text) {
    unsigned value = 0;
    const char* const end = text.data() + text.size();
    const auto [stop, failure] = std::from_chars(text.data(), end, value);
    if (failure != std::errc{} || stop != end) throw std::invalid_argument(fmt::format("'{}' is not a count", text));
    return value;
}

Settings parse(int argc, char** argv) {
    const option options[] = {{"index", required_argument, nullptr, 'i'},
                              {"top", required_argument, nullptr, 't'},
                              {"pause", required_argument, nullptr, 'p'},
                              {"help", no_argument, nullptr, 'h'},
                              {}};
    Settings settings;
    for (int found = 0; (found = getopt_long(argc, argv, "h", options, nullptr)) != -1;) {
        switch (found) {
            case 'i': settings.index = optarg; break;
            case 't': settings.top = number(optarg); break;
            case 'p': settings.pause = std::chrono::milliseconds(number(optarg)); break;
            case 'h': fmt::print("{}", usage); std::exit(0);
            default: fmt::print(stderr, "{}", usage); std::exit(2);
        }
    }
    if (argc - optind > 1) throw std::invalid_argument("give one folder at a time");
    if (optind < argc) settings.folder = argv[optind];
    if (!is_directory(settings.folder)) throw std::invalid_argument(settings.folder.native() + " is not a folder");
    settings.folder = canonical(settings.folder);
    return settings;
}

/// Returns how many folders were read.
std::size_t scan_with_progress(tenure::file<Index>& file, const Settings& settings) {
    const bool on_terminal = isatty(STDERR_FILENO) == 1;
    std::size_t folders_read = 0;
    std::chrono::steady_clock::time_point shown;
    scan(file, settings.folder, [&](const std::filesystem::path& path) {
        ++folders_read;
        const auto now = std::chrono::steady_clock::now();
        if (on_terminal && now - shown > std::chrono::milliseconds(50)) {
            fmt::print(stderr, "\r\x1b[K{:>7} folders  {:.60}", folders_read, printable(path.native()));
            shown = now;
        }
        std::this_thread::sleep_for(settings.pause);
    });
    if (on_terminal) fmt::print(stderr, "\r\x1b[K");
    return folders_read;
}

void print_tree(const Index& index, std::size_t top) {
    const Totals all = totals(index.root);
    fmt::print("{}: {} in {} files and {} folders\n", printable(index.path), readable_size(all.bytes), all.files,
               all.folders);
    if (all.unreadable > 0) fmt::print("Not counted: what is in {} unreadable folders\n", all.unreadable);
    for (const Entry& entry : largest(index.root, top)) {
        fmt::print("{:>12}  {}\n", readable_size(entry.bytes), printable(entry.name));
    }
}

void run(const Settings& settings) {
    auto file = tenure::open<Index>(settings.index);
    if (file->resume_after && file->path == settings.folder.native()) {
        fmt::print("Resuming after {}\n", printable(*file->resume_after));
    }
    const std::size_t folders_read = scan_with_progress(file, settings);
    print_tree(*file, settings.top);

    const tenure::census census = file.census();
    fmt::print("Read {} folders and wrote {}. The index holds {} in {} allocations.\n", folders_read,
               readable_size(file.stats().journal_bytes), readable_size(census.bytes), census.allocations);
}

}  // namespace
}  // namespace disk_usage

int main(int argc, char** argv) {
    try {
        disk_usage::run(disk_usage::parse(argc, argv));
    } catch (const std::exception& failure) {
        fmt::print(stderr, "disk_usage: {}\n", disk_usage::printable(failure.what()));
        return 1;
    }
}
