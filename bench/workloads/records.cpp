#include <fcntl.h>
#include <unistd.h>

#include <numeric>
#include <system_error>
#include <vector>

#include "workloads/workloads.hpp"

namespace bench {
namespace {

/// Sets x in one random record after another.
class FieldWriter {
public:
    explicit FieldWriter(std::uint32_t records) : records_(records) {}

    void step(Engine& engine) { engine.set_x(random_.below(records_), static_cast<double>(++steps_)); }

    /// Of the records after the steps so far.
    [[nodiscard]] std::uint64_t expected_digest() const {
        std::vector<double> xs(records_);
        std::iota(xs.begin(), xs.end(), 0.0);
        Random random;
        for (std::uint64_t step = 1; step <= steps_; ++step) xs[random.below(records_)] = static_cast<double>(step);
        std::uint64_t sum = 0;
        for (std::uint32_t id = 0; id < records_; ++id) {
            const auto name = name_of(id);
            RecordView record = new_record(id, name);
            record.x = xs[id];
            sum += digest(record);
        }
        return sum;
    }

private:
    std::uint32_t records_;
    Random random_;
    std::uint64_t steps_ = 0;
};

/// Loads the records, and lets `measure(engine, commit)` set fields.
void write_fields(const Trial& trial, std::uint32_t records, Mode mode, auto measure) {
    verify_reopened(trial, isolated([&] {
                        load_records(*trial.open(), records);
                        const auto engine = trial.open(mode);
                        FieldWriter writer(records);
                        measure(*engine, [&] { writer.step(*engine); });
                        return writer.expected_digest();
                    }));
}

/// The least that a synced commit can cost: the space is written beforehand, so no sync touches metadata.
double time_per_bare_sync(const Trial& trial) {
    const std::string space(1 << 20, 'x');
    constexpr std::size_t commit_bytes = 32;
    const int file = open(trial.path.c_str(), O_WRONLY | O_CREAT, 0600);
    const auto write_and_sync = [&](std::size_t bytes, std::size_t offset) {
        if (pwrite(file, space.data(), bytes, static_cast<off_t>(offset)) < 0 || fdatasync(file) != 0) {
            throw std::system_error(errno, std::generic_category(), trial.path);
        }
    };
    write_and_sync(space.size(), 0);
    std::size_t commits = 0;
    const double seconds = time_per_call(
        trial.seconds / 2, 1, [&] { write_and_sync(commit_bytes, commits++ * commit_bytes % space.size()); });
    close(file);
    return seconds;
}

}  // namespace

void load_records(Engine& engine, std::uint32_t count) {
    engine.begin();
    for (std::uint32_t id = 0; id < count; ++id) engine.add_record(new_record(id, name_of(id)));
    engine.commit();
}

void verify_reopened(const Trial& trial, std::uint64_t expected_digest) {
    if (trial.is_bare()) return;
    wake_memory(trial);
    verify(expected_digest == isolated([&] {
               const Stopwatch watch;
               const auto engine = trial.open();
               trial.report(".reopen", watch.seconds());
               return engine->contents_digest();
           }));
}

void field(const Trial& trial) {
    write_fields(trial, trial.records, Mode::survive_crash, [&](Engine& engine, auto commit) {
        report_commits(trial, engine, commit);
        if (trial.is_tenure()) report_pauses(trial, commit);
    });
}

void field_without_waiting(const Trial& trial) {
    write_fields(trial, trial.records, Mode::never_wait, [&](Engine&, auto commit) { report_worst(trial, commit); });
}

void field_with_history(const Trial& trial) {
    write_fields(trial, trial.records, Mode::keep_history,
                 [&](Engine& engine, auto commit) { report_commits(trial, engine, commit); });
}

void synced_field(const Trial& trial) {
    if (trial.engine.name == "std") return trial.report("", time_per_bare_sync(trial));
    write_fields(trial, trial.records / 100, Mode::survive_power_cut, [&](Engine&, auto commit) {
        commit();
        trial.report("", time_per_call(trial.seconds / 2, 1, commit));
    });
}

void load_open_and_scan(const Trial& trial) {
    wake_memory(trial);
    isolated([&] {
        const double before = resident_bytes();
        const auto engine = trial.open();
        const Stopwatch watch;
        load_records(*engine, trial.records);
        trial.report("", watch.seconds());
        trial.report(".peak", peak_resident_bytes() - before);
        return 0;
    });
    wake_memory(trial);
    isolated([&] {
        const double before = resident_bytes();
        const Stopwatch watch;
        const auto engine = trial.open();
        trial.report(".open", watch.seconds());
        trial.report(".memory", resident_bytes() - before);
        trial.report(".open-peak", peak_resident_bytes() - before);

        verify(engine->contents_digest() == FieldWriter(trial.records).expected_digest());
        const double sum = 0.5 * trial.records * (trial.records - 1);
        trial.report(".scan", time_per_call(trial.seconds / 10, 1, [&] { verify(engine->sum_x() == sum); }));
        return 0;
    });
}

}  // namespace bench
