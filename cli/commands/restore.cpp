#include <fmt/format.h>

#include <iostream>

#include "files.hpp"
#include "progress.hpp"
#include "stores.hpp"
#include "terminal.hpp"

namespace cli {
namespace {

namespace replication = tenure::replication;

void report_state(const event_log& log, const replication::state& state) {
    const std::string time = replication::to_string(state.time);
    const auto age = std::max(time_now() - state.time, std::chrono::milliseconds(0));
    log.success(
        "restored",
        fmt::format("restored the state of {}, {} ago, from generation {}", time, duration_text(age), state.generation),
        {{"state", time}, {"generation", state.generation}, {"lag_seconds", seconds_in(age)}});
}

status follow_store(const arguments& given, replication::store& from) {
    const event_log log(given);
    replication::replica copy(from, tenure::utf8_path(given["FILE"]), given.has("--force"));
    repeat_until_stopped(interval_of(given), [&] {
        try {
            if (const std::optional<replication::state> reached = copy.catch_up()) report_state(log, *reached);
            return true;
        } catch (const tenure::error& failure) {
            const tenure::errc code = failure.code();
            if (code == tenure::errc::constraint || code == tenure::errc::not_a_tenure_file)
                throw std::runtime_error(std::string(failure.what()) + "; add --force to replace it");
            if (code == tenure::errc::locked) throw;
            log.trouble("failed", std::string("failed: ") + failure.what());
            // A store that has nothing yet is not in trouble.
            return code == tenure::errc::not_found;
        }
    });
    return status::success;
}

status run_restore(const arguments& given) {
    given.require_at_most_one({"--follow", "--at"});
    given.require_at_most_one({"--follow", "--generation"});
    if (given.has("--interval") && !given.has("--follow")) throw std::runtime_error("--interval is for --follow");
    replication::restore_options wanted{.generation = given["--generation"]};
    if (given.has("--at")) wanted.at = time_of(given, "--at");
    require_target(given["FILE"], {}, given.has("--force") || given.has("--follow"));
    const std::unique_ptr<replication::store> from = open_store(given);
    if (given.has("--follow")) return follow_store(given, *from);
    try {
        report_state(event_log(given), with_progress("Restoring", [&] {
                         return replication::restore(*from, tenure::utf8_path(given["FILE"]), wanted);
                     }));
    } catch (const replication::damaged_store& damage) {
        complain(damage.what());
        const std::optional<replication::time_point> earlier = damage.earlier();
        std::cerr << (earlier
                          ? "For the newest state that can be restored, add: --at " + replication::to_string(*earlier)
                          : "No earlier state can be restored.")
                  << '\n';
        return status::failure;
    }
    return status::success;
}

}  // namespace

command restore_command() {
    return {
        "restore",
        "Make a file from a store, as it was last or at some time, or keep it current",
        with_store_options({{"STORE", "A folder, or s3://BUCKET/PREFIX"},
                            {"FILE", "The file to create"},
                            option("--at", "TIME", "Such as 2026-12-25T18:30:00Z or '10m ago' (default: the newest)"),
                            option("--generation", "NAME", "Look only in this one"),
                            flag("--follow", "Keep FILE current, until interrupted"),
                            option("--interval", "DURATION", "How often to look for more (default: 1s)"),
                            flag("--force", "Replace FILE if it exists"),
                            flag("--quiet", "Print only failures"),
                            flag("--json", "Print each event as a line of JSON")}),
        "tenure restore s3://backups/notes notes.tenure --at '10m ago'",
        run_restore,
        false};
}

}  // namespace cli
