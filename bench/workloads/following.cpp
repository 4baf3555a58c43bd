// What a follower and a backup cost.
#include <atomic>
#include <ctime>
#include <thread>

#include "engines/stored.hpp"
#include "workloads/workloads.hpp"

namespace bench {
namespace {

void create(const Trial& trial, std::uint32_t records) {
    isolated([&] {
        std::filesystem::remove(trial.path);
        load_records(*trial.open(), records);
        return 0;
    });
}

void report_refresh(const Trial& trial, std::string_view suffix, std::uint32_t records) {
    create(trial, records);
    isolated([&] {
        auto file = tenure::open<Store>(trial.path);
        auto view = tenure::follow<Store>(trial.path);
        Random random;
        double seconds = 0, count = 0;
        time_per_call(trial.seconds / 4, 10, [&] {
            const std::uint32_t id = random.below(records);
            file.edit().records()[id].x() += 1;
            const Stopwatch watch;
            verify(view.refresh() && view->records[id].x == file->records[id].x);
            seconds += watch.seconds();
            count += 1;
        });
        trial.report(suffix, seconds / count);
        return 0;
    });
}

/// Commits and refreshes in turn, a thousand at a time, once the writer is cleaning.
void report_keeping_up(const Trial& trial, const std::string& suffix,
                       const std::function<void(const tenure::guard<Store>&, Random&)>& commit) {
    isolated([&] {
        auto file = tenure::open<Store>(trial.path);
        const auto store = file.edit();
        Random random;
        CleaningGauge gauge;
        warm_up([&] { commit(store, random); }, [&] { return gauge.is_cleaning(file.stats()); });
        auto view = tenure::follow<Store>(trial.path);
        double writing = 0, following = 0, count = 0;
        for (; writing + following < trial.seconds; count += 1000) {
            const Stopwatch watch;
            for (int one = 0; one < 1000; ++one) commit(store, random);
            const double written = watch.seconds();
            view.refresh();
            writing += written;
            following += watch.seconds() - written;
        }
        verify(view.census() == file.census() && view->texts == file->texts);
        trial.report(suffix + "-write", writing / count);
        trial.report(suffix + "-apply", following / count);
        return 0;
    });
}

void report_memory_and_size(const Trial& trial) {
    isolated([&] {
        const double before = resident_bytes();
        const auto file = tenure::open<Store>(trial.path, {.read_only = true});
        trial.report(".open-memory", resident_bytes() - before);
        return 0;
    });
    isolated([&] {
        const double before = resident_bytes();
        auto view = tenure::follow<Store>(trial.path);
        const std::clock_t start = std::clock();
        for (const Stopwatch watch; watch.seconds() < trial.seconds;) view.wait(std::chrono::milliseconds(100));
        trial.report(".idle",
                     static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC / std::max(trial.seconds, 0.1));

        const auto write = [&](std::uint32_t commits, bool reports) {
            auto file = tenure::open<Store>(trial.path);
            Random random;
            std::uint64_t peak = 0;
            for (std::uint32_t count = 0; count < commits; ++count) {
                file.edit().records()[random.below(trial.records)].x() += 1;
                if (count % 1000 == 0) peak = std::max(peak, file.stats().file_bytes);
            }
            const tenure::census live = file.census();
            if (reports) trial.report(".file", static_cast<double>(peak));
            if (reports)
                trial.report(".file-bound", 1.7 * static_cast<double>(live.bytes + 8 * live.allocations) + (16 << 20));
            return 0;
        };
        std::atomic<bool> is_writing = true;
        const std::jthread writer([&] {
            isolated([&] { return write(3 * trial.records, false); });
            is_writing = false;
        });
        while (is_writing) {
            if (view.wait(std::chrono::milliseconds(10))) view.refresh();
        }
        trial.report(".memory", resident_bytes() - before);

        isolated([&] { return write(10 * trial.records, true); });
        const Stopwatch reloading;
        verify(view.refresh());
        trial.report(".reload", reloading.seconds());
        const Stopwatch opening;
        const auto again = tenure::open<Store>(trial.path, {.read_only = true});
        trial.report(".open", opening.seconds());
        return 0;
    });
}

}  // namespace

void follow(const Trial& trial) {
    report_refresh(trial, ".small", trial.records / 100);
    report_refresh(trial, ".large", trial.records * 10);
    create(trial, trial.records);
    report_keeping_up(trial, ".field", [&](const auto& store, Random& random) {
        store.records()[random.below(trial.records)].x() += 1;
    });
    report_memory_and_size(trial);
    create(trial, 1);
    report_keeping_up(trial, ".churn", [&](const auto& store, Random& random) {
        const std::string key(key_of(random.below(trial.records / 10)));
        random.below(8) == 0 ? void(store.texts().erase(key))
                             : void(store.texts().insert_or_assign(key, random_text(random, 50, 500)));
    });
}

void backup(const Trial& trial) {
    create(trial, trial.records);
    isolated([&] {
        auto file = tenure::open<Store>(trial.path);
        const double before = resident_bytes();
        trial.report(".live", static_cast<double>(file.census().bytes));
        std::atomic<bool> is_copying = true;
        const std::jthread copier([&] {
            const Stopwatch watch;
            file.backup(trial.path + ".copy");
            trial.report("", watch.seconds());
            is_copying = false;
        });
        double worst = 0, peak = before;
        for (Random random; is_copying; std::this_thread::sleep_for(std::chrono::milliseconds(1))) {
            const Stopwatch watch;
            file.write([&](auto store) { store.records()[random.below(trial.records)].x() += 1; });
            worst = std::max(worst, watch.seconds());
            peak = std::max(peak, resident_bytes());
        }
        trial.report(".worst", worst);
        trial.report(".memory", peak - before);
        return 0;
    });
}

}  // namespace bench
