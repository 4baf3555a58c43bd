#include <fmt/core.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <filesystem>

#include "results.hpp"
#include "workloads/workloads.hpp"

namespace bench {
namespace {

namespace fs = std::filesystem;
using Names = std::vector<std::string>;

struct Workload {
    std::string name;
    void (*run)(const Trial&);
    Names engines;
    std::uint32_t scale = 1;
    bool is_encrypted = false;
};

const Names only_tenure{"tenure"};
const Names durable_engines{"tenure", "lmdb", "rocksdb", "sqlite"};
const Names durable_and_bare{"tenure", "lmdb", "rocksdb", "sqlite", "bare"};
const Names durable_and_standard{"tenure", "lmdb", "rocksdb", "sqlite", "std"};
const Names all_engines{"tenure", "lmdb", "rocksdb", "sqlite", "std", "bare"};

const std::vector<Workload> workloads{
    {"field", field, durable_and_bare},
    {"history", field_with_history, only_tenure},
    {"queue", queue, only_tenure},
    {"churn", churn, durable_and_bare},
    {"typing", typing, durable_and_bare},
    {"synced", synced_field, durable_and_standard},
    {"load", load_open_and_scan, all_engines},
    {"append", append_range, only_tenure},
    {"lookup", lookup, durable_and_standard},
    {"numbers", lookup_by_number, {"tenure", "std"}},
    {"field-pauses", field_without_waiting, only_tenure},
    {"churn-pauses", churn_without_waiting, only_tenure},
    {"growth", growth, {"tenure", "std"}},
    {"text", huge_text, only_tenure},
    {"tree", tree, only_tenure},
    {"upgrade", upgrade, only_tenure},
    {"document", document, {"tenure", "std"}},
    {"bodies", bodies, only_tenure},
    {"brush", brush, only_tenure},
    {"drag", drag, only_tenure},
    {"keys", changed_keys, only_tenure},
    {"indexes", indexes, {"tenure", "sqlite"}},
    {"disk", disk, durable_engines},
    {"threads", threads, {"tenure", "sqlite"}},
    {"turns", turns, {"tenure", "sqlite"}},
    {"follow", follow, only_tenure},
    {"backup", backup, only_tenure},
    {"encrypted-field", field, only_tenure, 1, true},
    {"encrypted-load", load_open_and_scan, only_tenure, 1, true},
    {"replicate", replicate, only_tenure},
    {"replica", replica_lag, only_tenure},
    {"replicate-disk", replicate_disk, only_tenure},
    {"compile", compile, only_tenure},
    {"field-10x", field, only_tenure, 10},
    {"churn-10x", churn, only_tenure, 10},
    {"load-10x", load_open_and_scan, only_tenure, 10},
    {"document-10x", document, only_tenure, 10},
    {"disk-10x", disk, durable_engines, 10},
};

struct Settings {
    Names workloads;
    Names engines = all_engines;
    int rounds = 5;
    double seconds = 2;
    std::uint32_t records = 1'000'000;
    std::string trace;
    std::string chart;
    std::string folder = ".";
};

bool has(const Names& names, std::string_view name) { return std::ranges::find(names, name) != names.end(); }

void describe(CLI::App& app, Settings& settings) {
    for (const Workload& workload : workloads) settings.workloads.push_back(workload.name);
    app.add_option("workloads", settings.workloads, "Which to run (all)")->check(CLI::IsMember(settings.workloads));
    app.add_option("-e,--engines", settings.engines, "Which to run, with commas between (all)")
        ->check(CLI::IsMember(all_engines))
        ->allow_extra_args(false)
        ->delimiter(',');
    app.option_defaults()->always_capture_default();
    app.add_option("-r,--rounds", settings.rounds, "Each figure is the median of this many")->check(CLI::Range(1, 999));
    app.add_option("-s,--seconds", settings.seconds, "How long to time commits")->check(CLI::Range(0.01, 600.0));
    app.add_option("-n,--records", settings.records, "The map has a tenth as many entries")
        ->check(CLI::Range(1000, 10'000'000));
    app.add_option("--trace", settings.trace, "An editing trace for typing, which is left out without one")
        ->check(CLI::ExistingFile);
    app.add_option("--chart", settings.chart, "Where to write an SVG chart");
    app.add_option("--folder", settings.folder, "Where the stores go: this chooses the disk")
        ->check(CLI::ExistingDirectory);
    app.footer("Example: scripts/bench field churn --engines tenure,lmdb --rounds 1");
}

void run_workload(const Workload& workload, const Settings& settings, const fs::path& scratch) {
    for (EngineKind engine : engine_kinds) {
        if (workload.is_encrypted) engine.open = open_encrypted_tenure;
        if (!has(workload.engines, engine.name) || !has(settings.engines, engine.name)) continue;
        fmt::print(stderr, " {}", engine.name);
        const fs::path folder = scratch / "trial";
        create_directory(folder);
        workload.run({.workload = workload.name,
                      .engine = engine,
                      .path = folder / "store",
                      .samples_path = scratch / "samples",
                      .trace_path = settings.trace,
                      .records = settings.records * workload.scale,
                      .seconds = settings.seconds});
        remove_all(folder);
    }
}

void run(const Settings& settings, const fs::path& scratch) {
    // Engines take turns within each round, so that a slow spell of the machine falls on all of them.
    for (int round = 1; round <= settings.rounds; ++round) {
        for (const Workload& workload : workloads) {
            if (!has(settings.workloads, workload.name) || (workload.run == typing && settings.trace.empty())) continue;
            fmt::print(stderr, "round {} of {}, {}:", round, settings.rounds, workload.name);
            const Stopwatch watch;
            run_workload(workload, settings, scratch);
            fmt::print(stderr, " ({:.0f} s)\n", watch.seconds());
        }
    }
    const Results results(scratch / "samples");
    print_tables(results);
    if (!settings.chart.empty()) draw_chart(results, settings.chart);
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
    CLI::App app("Measures Tenure beside SQLite, LMDB, RocksDB and standard containers.");
    bench::Settings settings;
    bench::describe(app, settings);
    CLI11_PARSE(app, argc, argv);
    if (settings.trace.empty() && bench::has(settings.workloads, "typing")) {
        fmt::print(stderr, "Leaving out typing: it needs --trace.\n");
    }

    const auto scratch = std::filesystem::path(settings.folder) / fmt::format("tenure-bench-{}", getpid());
    int status = 0;
    try {
        create_directory(scratch);
        bench::run(settings, scratch);
    } catch (const std::exception& failure) {
        fmt::print(stderr, "\ntenure_bench: {}\n", failure.what());
        status = 1;
    }
    remove_all(scratch);
    return status;
}
