// What replication to a folder ships, and what it costs the writer.
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <tenure/replication.hpp>
#include <thread>

#include "engines/stored.hpp"
#include "engines/tenure_table.hpp"
#include "workloads/workloads.hpp"

namespace bench {
namespace {

namespace fs = std::filesystem;
using namespace tenure::replication;
using namespace std::chrono_literals;

std::string store_of(const Trial& trial) { return trial.path + ".store"; }

double stored_bytes(const Trial& trial) {
    double bytes = 0;
    for (const generation_report& one : generations(*open_store(store_of(trial))))
        bytes += static_cast<double>(one.bytes);
    return bytes;
}

void ship_once(const Trial& trial) { replicator(trial.path, *open_store(store_of(trial))).ship(); }

/// Ships once a second, as the command does, while it lives.
class ReplicatorProcess {
public:
    explicit ReplicatorProcess(const Trial& trial) : id_(fork()) {
        if (id_ != 0) return;
        const auto to = open_store(store_of(trial));
        replicator shipper(trial.path, *to);
        for (auto next = std::chrono::steady_clock::now();; std::this_thread::sleep_until(next += 1s)) shipper.ship();
    }
    ReplicatorProcess(const ReplicatorProcess&) = delete;
    ReplicatorProcess& operator=(const ReplicatorProcess&) = delete;
    ~ReplicatorProcess() {
        if (id_ > 0 && kill(id_, SIGKILL) == 0) waitpid(id_, nullptr, 0);
    }

private:
    pid_t id_;
};

void report_updates(const Trial& trial) {
    auto file = tenure::open<Store>(trial.path);
    const auto to = open_store(store_of(trial));
    replicator shipper(trial.path, *to);
    shipper.ship();
    Random random;
    for (const bool is_one_by_one : {false, true}) {
        double bytes = 0;
        for (int update = 1; update <= 400; ++update) {
            file.edit().records()[random.below(trial.records)].x() += 1;
            if (update < 400 && !is_one_by_one) continue;
            file.sync();
            bytes += static_cast<double>(shipper.ship().value().bytes);
        }
        trial.report(is_one_by_one ? ".single-updates" : ".updates", bytes);
    }
}

/// Overwrites fields with numbers that do not compress, as fast as it can or in bursts of 100 a millisecond.
/// Returns the bytes that it committed.
std::uint64_t overwrite(const Trial& trial, std::string_view figure, bool is_paced) {
    auto file = tenure::open<Store>(trial.path);
    const auto records = file.edit().records();
    Random random;
    const auto commit = [&] {
        records[random.below(trial.records)].x().set(random.below(UINT32_MAX) * 0x1p32 + random.below(UINT32_MAX));
    };
    const auto burst = [&] {
        for (int count = 0; count < 100; ++count) commit();
        if (is_paced) std::this_thread::sleep_for(1ms);
    };
    if (!is_paced) {
        CleaningGauge gauge;
        warm_up(commit, [&] { return gauge.is_cleaning(file.stats()); });
    }
    trial.report(figure, time_per_call(10 * trial.seconds, 1, burst) / 100);
    const std::uint64_t committed = file.stats().journal_bytes;
    file.close();
    return committed;
}

void verify_restored(const Trial& trial) {
    ship_once(trial);
    restore(*open_store(store_of(trial)), trial.path + ".restored");
    verify(digest(*tenure::open<Store>(trial.path + ".restored")) == digest(*tenure::open<Store>(trial.path)));
}

void run(const std::function<void()>& work) {
    isolated([&] {
        work();
        return 0;
    });
}

}  // namespace

void replicate(const Trial& trial) {
    run([&] { load_records(*trial.open(), trial.records); });
    run([&] { report_updates(trial); });
    run([&] { overwrite(trial, ".alone", false); });
    for (const bool is_paced : {false, true}) {
        run([&] { ship_once(trial); });
        const double before = stored_bytes(trial);
        std::optional<ReplicatorProcess> shipping(std::in_place, trial);
        const std::uint64_t committed =
            isolated([&] { return overwrite(trial, is_paced ? ".paced" : ".beside", is_paced); });
        shipping.reset();
        run([&] { verify_restored(trial); });
        trial.report(is_paced ? ".paced-shipped" : ".shipped", stored_bytes(trial) - before);
        trial.report(is_paced ? ".paced-committed" : ".committed", static_cast<double>(committed));
    }
}

void replica_lag(const Trial& trial) {
    run([&] {
        auto file = tenure::open<int>(trial.path);
        file.sync();
        const auto to = open_store(store_of(trial)), from = open_store(store_of(trial));
        replicator shipper(trial.path, *to);
        replica copier(*from, trial.path + ".replica");
        shipper.ship();
        copier.catch_up();
        auto follower = tenure::follow<int>(trial.path + ".replica");
        int told = 0;
        const auto telling = follower.on_change([&](const tenure::changes& /*commit*/) { told = *follower; });
        const std::chrono::duration<double> interval(trial.seconds);
        const auto repeating = [&](auto step) {
            return std::jthread([interval, step](const std::stop_token& stop) {
                for (; !stop.stop_requested(); std::this_thread::sleep_for(interval)) step();
            });
        };
        // The worst order: the replica looks just before the replicator ships.
        const std::jthread copying = repeating([&] { copier.catch_up(); }),
                           shipping = repeating([&] { shipper.ship(); });
        double worst = 0;
        for (int number = 1; number <= 10; ++number) {
            std::this_thread::sleep_for(interval * number / 10);
            file.edit().set(number);
            file.sync();
            const Stopwatch watch;
            while (told != number) {
                if (follower.wait(1s)) follower.refresh();
            }
            worst = std::max(worst, watch.seconds());
        }
        trial.report("", worst);
        trial.report(".interval", trial.seconds);
    });
}

void replicate_disk(const Trial& trial) {
    const std::uint32_t count = 20 * trial.records;
    run([&] {
        const auto table = open_tenure_table(trial.path, false);
        Random random;
        for (std::uint32_t key = 0; key < count;) {
            table->transact([&] {
                for (const std::uint32_t end = std::min(count, key + 1000); key < end; ++key)
                    table->append(key, random_text(random, 92, 92));
            });
        }
    });
    const auto measure = [&](const std::string& figure, const std::function<void()>& work) {
        run([&] {
            const Stopwatch watch;
            work();
            trial.report(figure, watch.seconds());
            trial.report(figure + "-peak", peak_resident_bytes());
        });
    };
    measure(".ship", [&] { ship_once(trial); });
    trial.report(".file", static_cast<double>(fs::file_size(trial.path)));
    fs::remove(trial.path);
    measure(".restore", [&] { restore(*open_store(store_of(trial)), trial.path); });
    run([&] {
        verify(tenure::check(trial.path).clean() && tenure::open<MessagesOnDisk>(trial.path)->size() == count);
    });
}

}  // namespace bench
