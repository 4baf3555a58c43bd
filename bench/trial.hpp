#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "engines/engine.hpp"
#include "engines/table.hpp"

namespace bench {

struct EngineKind {
    std::string_view name;
    std::string_view title;
    std::unique_ptr<Engine> (*open)(const std::string& path, Mode mode);
    std::unique_ptr<Table> (*open_table)(const std::string& path, bool read_only) = nullptr;
};

inline constexpr EngineKind engine_kinds[] = {{"tenure", "Tenure", open_tenure, open_tenure_table},
                                              {"lmdb", "LMDB", open_lmdb, open_lmdb_table},
                                              {"rocksdb", "RocksDB", open_rocksdb, open_rocksdb_table},
                                              {"sqlite", "SQLite", open_sqlite, open_sqlite_table},
                                              {"std", "Baseline", open_standard},
                                              {"bare", "Bare loop", open_bare}};

/// One run of one workload on one engine.
struct Trial {
    std::string_view workload;
    EngineKind engine;
    std::string path;  ///< Of the store, in an empty folder.
    std::string samples_path;
    std::string trace_path;
    std::uint32_t records = 0;
    double seconds = 0;  ///< How long to repeat an operation.

    [[nodiscard]] bool is_tenure() const { return engine.name == "tenure"; }
    [[nodiscard]] bool is_bare() const { return engine.name == "bare"; }
    [[nodiscard]] std::unique_ptr<Engine> open(Mode mode = Mode::survive_crash) const {
        return engine.open(path, mode);
    }
    /// The figure's name is the workload's, followed by `suffix`.
    void report(std::string_view suffix, double value) const;
};

/// Runs `work` in a process of its own, so that it starts with a fresh heap, and returns its result.
std::uint64_t isolated(const std::function<std::uint64_t()>& work);

/// Stops the benchmark unless the engine gave back what it should.
void verify(bool holds);

/// Touches and frees more memory than the trial will use. A virtual machine may give idle pages back to its host, and
/// whichever engine touched them first would pay for all that follow.
void wake_memory(const Trial& trial);

/// The process's resident memory now, and the most that it has been.
double resident_bytes();
double peak_resident_bytes();
/// All that the process has written to disks, or made dirty in the page cache.
double written_bytes();
/// What the allocator has handed out.
double heap_bytes();

class Stopwatch {
public:
    [[nodiscard]] double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

private:
    using Clock = std::chrono::steady_clock;
    Clock::time_point start_ = Clock::now();
};

/// Repeats `operation` for about `seconds`, and returns the time of one. The clock is read once in `batch` calls.
double time_per_call(double seconds, int batch, auto&& operation) {
    const Stopwatch watch;
    double calls = 0;
    do {
        for (int i = 0; i < batch; ++i) operation();
        calls += batch;
    } while (watch.seconds() < seconds);
    return watch.seconds() / calls;
}

/// Repeats `commit`, untimed, until `is_warm()`.
void warm_up(auto&& commit, auto&& is_warm) {
    do {
        time_per_call(0.1, 100, commit);
    } while (!is_warm());
}

/// Warms the engine up, then reports the time of one `commit`.
void report_commits(const Trial& trial, Engine& engine, auto&& commit) {
    warm_up(commit, [&] { return engine.is_warm(); });
    trial.report("", time_per_call(trial.seconds, 100, commit));
}

/// The time of the slowest of so many calls.
double worst_of(std::uint64_t count, auto&& operation) {
    double worst = 0;
    for (std::uint64_t call = 0; call != count; ++call) {
        const Stopwatch watch;
        operation();
        worst = std::max(worst, watch.seconds());
    }
    return worst;
}

/// Reports the worst of ten commits for each record, the file's size by then, and the worst pause of a loop that does
/// nothing for as long.
void report_worst(const Trial& trial, const std::function<void()>& commit);

/// Times calls one by one, and reports the 99.9th percentile and the worst.
void report_pauses(const Trial& trial, const std::function<void()>& commit);

}  // namespace bench
