// Threads and processes that use one store at once, beside SQLite with a connection for each.
#include <sys/mman.h>

#include <atomic>
#include <latch>
#include <shared_mutex>
#include <thread>

#include "engines/sqlite.hpp"
#include "engines/stored.hpp"
#include "workloads/workloads.hpp"

namespace bench {
namespace {

std::uint32_t shared_records(const Trial& trial) { return trial.records / 10; }

/// What one thread does, each call as a transaction of its own.
struct Session {
    std::function<void(std::uint32_t id)> add_one;
    std::function<double(std::uint32_t id)> read_x;
};

/// The records, as one process has them open.
class SharedStore {
public:
    SharedStore(const Trial& trial, Mode mode, bool take_turns = false) : path_(trial.path), mode_(mode) {
        const auto level = mode == Mode::survive_power_cut ? tenure::durability::power : tenure::durability::process;
        if (trial.is_tenure()) file_ = tenure::open<Store>(path_, {.durability = level, .take_turns = take_turns});
    }

    Session session() {
        if (file_) {
            return {[this](std::uint32_t id) { file_->write([id](auto store) { store.records()[id].x() += 1; }); },
                    [this](std::uint32_t id) {
                        return file_->read([id](const Store& store) { return store.records[id].x; });
                    }};
        }
        struct Statements {
            Connection connection;
            Statement add{connection, "UPDATE records SET x = x + 1 WHERE id = ?"};
            Statement read{connection, "SELECT x FROM records WHERE id = ?"};
        };
        const std::string setup =
            std::string("PRAGMA mmap_size = 2000000000; PRAGMA cache_size = -2000000; PRAGMA synchronous = ") +
            (mode_ == Mode::survive_power_cut ? "FULL" : "NORMAL");
        const std::shared_ptr<Statements> own(new Statements{connect(path_, setup)});
        return {[own](std::uint32_t id) { own->add.run(id); },
                [own](std::uint32_t id) {
                    double x = 0;
                    own->read.query([&](const Statement& row) { x = row.real(0); }, id);
                    return x;
                }};
    }

private:
    std::string path_;
    Mode mode_;
    std::optional<tenure::file<Store>> file_;
};

/// Loads the records, runs `work`, and checks that the store has as many more as that says it added.
void on_records(const Trial& trial, const std::function<std::uint64_t()>& work) {
    const auto sum = [&] { return static_cast<std::uint64_t>(trial.open()->sum_x()); };
    const std::uint64_t before = isolated([&] {
        if (sum() == 0) load_records(*trial.open(), shared_records(trial));
        return sum();
    });
    const std::uint64_t added = isolated(work);
    verify(isolated(sum) == before + added);
}

struct Counts {
    std::atomic<std::uint64_t> writes = 0, reads = 0;
    double seconds = 0;
};

void keep_busy(const Trial& trial, SharedStore& store, int writers, int readers, Counts& done) {
    std::atomic<bool> stops = false;
    std::latch ready(writers + readers + 1);
    std::vector<std::jthread> threads;
    threads.reserve(writers + readers);
    for (int number = 0; number < writers + readers; ++number) {
        threads.emplace_back([&, number, session = store.session()] {
            Random random;
            for (int skipped = 0; skipped < 1000 * number; ++skipped) random.below(1);
            std::uint64_t count = 0;
            for (ready.arrive_and_wait(); !stops.load(std::memory_order_relaxed); ++count) {
                const std::uint32_t id = random.below(shared_records(trial));
                number < writers ? session.add_one(id) : verify(session.read_x(id) >= id);
            }
            (number < writers ? done.writes : done.reads) += count;
        });
    }
    ready.arrive_and_wait();
    const Stopwatch watch;
    std::this_thread::sleep_for(std::chrono::duration<double>(trial.seconds));
    stops = true;
    threads.clear();
    done.seconds = watch.seconds();
}

void report_threads(const Trial& trial, const std::string& suffix, Mode mode, int writers, int readers,
                    bool take_turns = false) {
    on_records(trial, [&] {
        SharedStore store(trial, mode, take_turns);
        Counts done;
        keep_busy(trial, store, writers, readers, done);
        trial.report(suffix + "-write", done.seconds / static_cast<double>(std::max<std::uint64_t>(done.writes, 1)));
        if (readers != 0)
            trial.report(suffix + "-read", done.seconds / static_cast<double>(std::max<std::uint64_t>(done.reads, 1)));
        return done.writes.load();
    });
}

void report_uncontended_read(const Trial& trial) {
    isolated([&] {
        // Locks are cheaper in a process that has never had a second thread.
        const auto file = tenure::open<Store>(trial.path);
        std::shared_mutex standard;
        std::size_t sum = 0;
        const auto size_of = [](const Store& store) { return store.records.size(); };
        trial.report(".read", time_per_call(trial.seconds / 4, 1000, [&] { sum += file.read(size_of); }));
        trial.report(".shared-mutex", time_per_call(trial.seconds / 4, 1000, [&] {
                         const std::shared_lock lock(standard);
                         sum += size_of(*file);
                     }));
        return sum;
    });
}

}  // namespace

void threads(const Trial& trial) {
    report_threads(trial, ".one", Mode::survive_power_cut, 1, 0);
    report_threads(trial, ".many", Mode::survive_power_cut, 32, 0);
    report_threads(trial, ".mixed", Mode::survive_crash, 1, 8);
    if (trial.is_tenure()) report_uncontended_read(trial);
}

void turns(const Trial& trial) {
    if (trial.is_tenure()) {
        report_threads(trial, ".plain", Mode::survive_crash, 1, 0);
        report_threads(trial, ".alone", Mode::survive_crash, 1, 0, true);
    }
    on_records(trial, [&] {
        struct Board {
            std::atomic<int> ready;
            std::array<std::uint64_t, 2> writes;
            std::array<double, 2> worst_wait;
        };
        auto& board =
            *new (mmap(nullptr, sizeof(Board), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0)) Board{};
        const auto work = [&](std::size_t number) {
            SharedStore store(trial, Mode::survive_crash, true);
            const Session session = store.session();
            for (++board.ready; board.ready < 2;) std::this_thread::yield();
            Random random;
            std::uint64_t writes = 0;
            double worst = 0;
            const Stopwatch watch;
            for (double last = 0; last < trial.seconds; writes += 10) {
                for (int one = 0; one < 10; ++one) session.add_one(random.below(shared_records(trial)));
                const double before = std::exchange(last, watch.seconds());
                worst = std::max(worst, last - before);
            }
            board.worst_wait.at(number) = worst;
            return board.writes.at(number) = writes;
        };
        std::jthread other([&] { isolated([&] { return work(1); }); });
        isolated([&] { return work(0); });
        other.join();
        const std::uint64_t total = board.writes[0] + board.writes[1];
        trial.report(".two", trial.seconds / static_cast<double>(total));
        trial.report(".slower", trial.seconds / static_cast<double>(std::ranges::min(board.writes)));
        trial.report(".worst-wait", std::ranges::max(board.worst_wait));
        return total;
    });
}

}  // namespace bench
