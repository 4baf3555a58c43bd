#include <fmt/format.h>

#include "stores.hpp"
#include "terminal.hpp"

namespace cli {
namespace {

namespace replication = tenure::replication;

replication::replicator_options replicator_options_of(const arguments& given, const event_log& log) {
    replication::replicator_options settings{
        .starts_afresh = given.has("--afresh"),
        .on_notice = [&log](const std::string& line) { log.trouble("notice", line); }};
    if (given.has("--keep")) settings.keep = duration_of(given, "--keep", true);
    if (given.has("--max-growth")) settings.max_growth_bytes = std::uint64_t{given.number("--max-growth", 0)} << 20;
    return settings;
}

class shipping {
public:
    explicit shipping(const arguments& given)
        : log_(given),
          store_(open_store(given)),
          replicator_(tenure::utf8_path(given["FILE"]), *store_, replicator_options_of(given, log_)) {}

    void ship() {
        const replication::time_point start = time_now();
        const std::optional<replication::shipment> sent = replicator_.ship();
        // At the last look the store had everything, so nothing has waited for longer than this.
        const auto lag = time_now() - std::exchange(complete_at_, start);
        const bool was_in_doubt = std::exchange(is_in_doubt_, false);
        if (!sent && !was_in_doubt) return;
        const replication::state state = replicator_.shipped().value();
        const std::string time = replication::to_string(state.time);
        log_.success(sent ? "shipped" : "current",
                     sent ? fmt::format("shipped the state of {}: {} in {}, lag {}", time, size_text(sent->bytes),
                                        counted(sent->objects, "object"), duration_text(lag))
                          : "the store has all that is synced, as the state of " + time,
                     {{"state", time},
                      {"generation", state.generation},
                      {"bytes", sent ? sent->bytes : 0},
                      {"objects", sent ? sent->objects : 0},
                      {"lag_seconds", sent ? seconds_in(lag) : 0.0}});
    }

    void prune(std::chrono::milliseconds allowed) {
        if (const std::uint64_t count = replicator_.prune(allowed); count != 0)
            log_.success("pruned", "deleted " + counted(count, "object"), {{"objects", count}});
    }

    /// Returns whether it shipped all that there was.
    bool step(std::chrono::milliseconds interval) {
        bool has_shipped = false;
        try {
            ship();
            has_shipped = true;
            prune(interval / 2);
        } catch (const std::exception& failure) {
            const auto* own = dynamic_cast<const tenure::error*>(&failure);
            if (own != nullptr && own->code() == tenure::errc::not_found) {
                log_.success("waiting", failure.what(), {});
                return true;
            }
            const auto lag = time_now() - complete_at_;
            is_in_doubt_ = !has_shipped;
            log_.trouble("failed", fmt::format("failed: {}; lag {}", failure.what(), duration_text(lag)),
                         {{"lag_seconds", seconds_in(lag)}});
        }
        return has_shipped;
    }

    void mention_later_commits() const {
        if (!replicator_.has_later_commits()) return;
        log_.trouble("notice", "the file has later commits, which are shipped once a writer syncs or closes it");
    }

private:
    event_log log_;
    std::unique_ptr<replication::store> store_;
    replication::replicator replicator_;
    replication::time_point complete_at_ = time_now();
    bool is_in_doubt_ = true;
};

status run_replicate(const arguments& given) {
    given.require_at_most_one({"--once", "--interval"});
    const std::chrono::milliseconds interval = interval_of(given);
    shipping work(given);
    if (!given.has("--once")) repeat_until_stopped(interval, [&] { return work.step(interval); });
    work.ship();
    work.mention_later_commits();
    if (given.has("--once")) work.prune(std::chrono::hours(24));
    return status::success;
}

}  // namespace

command replicate_command() {
    return {"replicate",
            "Back a file up continuously to a folder or to S3, beside its program",
            with_store_options({{"FILE", "The file to read"},
                                {"STORE", "A folder, or s3://BUCKET/PREFIX"},
                                flag("--once", "Ship what is new, and end"),
                                option("--interval", "DURATION", "How often to look for new commits (default: 1s)"),
                                option("--keep", "DURATION", "Delete what only older states need (default: keep all)"),
                                number_option("--max-growth", 1U << 30,
                                              "MiB that the file may grow for a slow store's sake (default: 256)"),
                                flag("--afresh", "Begin with a generation that relies on nothing in the store"),
                                flag("--quiet", "Print only notices and failures"),
                                flag("--json", "Print each event as a line of JSON")}),
            "tenure replicate notes.tenure s3://backups/notes --keep 7d",
            run_replicate,
            false};
}

}  // namespace cli
