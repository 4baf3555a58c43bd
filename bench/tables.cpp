#include <fmt/core.h>

#include <span>

#include "results.hpp"
#include "trial.hpp"

namespace bench {
namespace {

struct Figure {
    std::string_view name;
    std::string_view title;
    std::string (*format)(double) = format_seconds;
};

/// Those that other engines have too.
constexpr Figure compared_figures[] = {
    {"field", "field, per commit"},
    {"churn", "churn, per commit"},
    {"typing", "typing, per commit"},
    {"synced", "synced, per commit"},
    {"load", "load"},
    {"append", "load by `append(range)`"},
    {"lookup", "lookup, per key"},
    {"numbers.consecutive", "lookup by consecutive integers, per key"},
    {"numbers.scattered", "lookup by scattered integers, per key"},
    {"load.scan", "scan"},
    {"load.open", "open"},
    {"field.reopen", "open after field"},
    {"load.memory", "memory once open", format_bytes},
    {"load.open-peak", "peak memory in open", format_bytes},
    {"load.peak", "peak memory in load", format_bytes},
    {"growth.map", "worst insertion while a map grows to 4M"},
    {"growth.vector", "worst `push_back` to 8M"},
    {"field-pauses", "field without waiting, worst of 10M commits"},
    {"field-pauses.idle", "worst pause of an empty loop for as long"},
    {"field-pauses.file", "field without waiting, the file at its largest", format_bytes},
    {"churn-pauses", "churn without waiting, worst of 10M commits"},
    {"churn-pauses.idle", "worst pause of an empty loop for as long"},
    {"churn-pauses.file", "churn without waiting, the file at its largest", format_bytes},
    {"document.few", "document, save after 10 changed objects"},
    {"document.moves", "document, save after 10 insertions, erasures or moves"},
    {"document.all", "document, save after every object changed"},
    {"document.shuffled", "document, save after a shuffle"},
    {"document.open", "document, open"},
    {"document.memory", "document, memory once open", format_bytes},
    {"indexes.number", "lookup by an indexed number"},
    {"indexes.text", "lookup by an indexed text"},
    {"indexes.range", "range of 100 by index"},
    {"indexes.update", "update of an indexed field, per commit"},
    {"threads.one-write", "synced commits from 1 thread, each"},
    {"threads.many-write", "synced commits from 32 threads, each"},
    {"threads.mixed-read", "8 readers and a writer, per read"},
    {"threads.mixed-write", "8 readers and a writer, per write"},
    {"turns.two", "two busy processes, per commit"},
    {"turns.slower", "two busy processes, per commit of the slower"},
    {"turns.worst-wait", "two busy processes, longest wait"},
    {"follow.reload", "a follower's reload"},
    {"follow.open", "a plain open of that file"},
    {"backup", "backup"},
    {"backup.worst", "backup, worst commit beside it"},
    {"backup.memory", "backup, peak memory", format_bytes},
    {"backup.live", "backup, live bytes", format_bytes},
    {"replicate-disk.file", "a large `disk_map`, its file", format_bytes},
    {"replicate-disk.ship", "the same, replicating it"},
    {"replicate-disk.restore", "the same, restoring it"},
};

/// Those of `disk`, and of `disk-10x`.
constexpr Figure disk_figures[] = {
    {"disk.load", "load in key order, 1,000 a transaction, per record"},
    {"disk.open", "open and one lookup, after loading"},
    {"disk.lookup", "random lookup"},
    {"disk.scan", "scan, per record"},
    {"disk.append", "append, per commit"},
    {"disk.update", "random update, per commit"},
    {"disk.written", "written for each random update", format_bytes},
    {"disk.reopen", "open and one lookup, after random updates"},
    {"disk.updated-lookup", "random lookup, after random updates"},
    {"disk.loaded-file", "the file after loading", format_bytes},
    {"disk.updated-file", "the file at its largest under random updates", format_bytes},
};

enum class Bound { times_faster, times_at_most };

/// Tenure's `figure` against another figure, or with none, against `limit` itself.
struct Target {
    std::string_view title;
    std::string_view figure;
    std::string_view other_figure;
    std::string_view other_engine;
    Bound bound = Bound::times_at_most;
    double limit = 0;
    std::string (*format)(double) = format_seconds;
};

using enum Bound;

constexpr Target targets[] = {
    {"field against LMDB", "field", "field", "lmdb", times_faster, 8},
    {"field against SQLite", "field", "field", "sqlite", times_faster, 100},
    {"churn against LMDB", "churn", "churn", "lmdb", times_faster, 2},
    {"churn against SQLite", "churn", "churn", "sqlite", times_faster, 25},
    {"typing against LMDB", "typing", "typing", "lmdb", times_faster, 4},
    {"load against LMDB", "load", "load", "lmdb", times_faster, 1.25},
    {"load by `append(range)` against LMDB's load", "append", "load", "lmdb", times_faster, 1.25},
    {"lookup against LMDB", "lookup", "lookup", "lmdb", times_faster, 3},
    {"lookup against `std::unordered_map`", "lookup", "lookup", "std", times_at_most, 1.25},
    {"the same by consecutive integers", "numbers.consecutive", "numbers.consecutive", "std", times_at_most, 1.25},
    {"the same by scattered integers", "numbers.scattered", "numbers.scattered", "std", times_at_most, 1.25},
    {"scan against LMDB", "load.scan", "load.scan", "lmdb", times_faster, 3},
    {"scan against `std::vector`", "load.scan", "load.scan", "std", times_at_most, 1.25},
    {"synced against a bare sync", "synced", "synced", "std", times_at_most, 1.3},
    {"synced against SQLite", "synced", "synced", "sqlite", times_faster, 1},
    {"open against cereal", "load.open", "load.open", "std", times_at_most, 0.6},
    {"open after field against cereal", "field.reopen", "load.open", "std", times_at_most, 0.9},
    {"memory against standard containers", "load.memory", "load.memory", "std", times_at_most, 1.5, format_bytes},
    {"peak in load against the same", "load.peak", "load.memory", "std", times_at_most, 2.5, format_bytes},
    {"peak in open against memory once open", "load.open-peak", "load.memory", "tenure", times_at_most, 1.1,
     format_bytes},
    {"the same for one text of 1 GB", "text.peak", "text.memory", "tenure", times_at_most, 1.1, format_bytes},
    {"field's worst commit without waiting against its allowance", "field-pauses", "field-pauses.allowed", "tenure",
     times_at_most, 1},
    {"the same for churn", "churn-pauses", "churn-pauses.allowed", "tenure", times_at_most, 1},
    {"worst insertion against `std::unordered_map`", "growth.map", "growth.map", "std", times_at_most, 1},
    {"worst `push_back` against `std::vector`", "growth.vector", "growth.vector", "std", times_at_most, 1},
    {"field with history against without", "history", "field", "tenure", times_at_most, 2},
    {"queue operation against field", "queue", "field", "tenure", times_at_most, 3},
    {"freeing a tree against destroying it", "tree.free", "tree.destroy", "tenure", times_at_most, 3},
    {"transfer of a tree against a leaf", "tree.transfer", "tree.transfer-leaf", "tenure", times_at_most, 1.25},
    {"upgrade against a plain open", "upgrade", "upgrade.reopen", "tenure", times_at_most, 3},
    {"saving 10 changed objects against cereal", "document.few", "document.few", "std", times_faster, 4},
    {"saving all objects against cereal", "document.all", "document.all", "std", times_at_most, 2},
    {"opening a document against cereal", "document.open", "document.open", "std", times_at_most, 2.5},
    {"a document's memory against its model", "document.memory", "document.memory", "std", times_at_most, 2.5,
     format_bytes},
    {"`modify` against a `set` for each body", "bodies.modify", "bodies.set", "tenure", times_faster, 10},
    {"100 dabs by `overwrite` against byte by byte", "brush.rows", "brush.bytes", "tenure", times_faster, 30},
    {"the history of those dabs", "brush.rows-history", "", "", times_at_most, 5e6, format_bytes},
    {"the history of a drag against that of one frame", "drag.joined-history", "drag.frame-history", "tenure",
     times_at_most, 2, format_bytes},
    {"undoing that drag against one frame", "drag.joined-undo", "drag.frame", "tenure", times_at_most, 2},
    {"`keys` in a map a thousand times as large", "keys.large", "keys.small", "tenure", times_at_most, 2},
    {"written for 10 changed objects", "document.few-bytes", "", "", times_at_most, 2048, format_bytes},
    {"written for 10 insertions, erasures or moves", "document.moves-bytes", "", "", times_at_most, 8192, format_bytes},
    {"written for 10 edits in a long text", "document.text-bytes", "", "", times_at_most, 8192, format_bytes},
    {"lookup by an indexed number against SQLite", "indexes.number", "indexes.number", "sqlite", times_faster, 5},
    {"lookup by an indexed text against SQLite", "indexes.text", "indexes.text", "sqlite", times_faster, 5},
    {"range of 100 by index against SQLite", "indexes.range", "indexes.range", "sqlite", times_faster, 5},
    {"update of an indexed field against SQLite", "indexes.update", "indexes.update", "sqlite", times_faster, 15},
    {"open with three indexes against a plain open", "indexes.open", "indexes.plain-open", "tenure", times_at_most,
     2.5},
    {"memory of an index entry", "indexes.bytes", "", "", times_at_most, 24,
     [](double bytes) { return format_number(bytes) + " B"; }},
    {"32 threads of synced commits against one", "threads.many-write", "threads.one-write", "tenure", times_faster, 8},
    {"the same against SQLite", "threads.many-write", "threads.many-write", "sqlite", times_faster, 5},
    {"8 readers and a writer, reads against SQLite", "threads.mixed-read", "threads.mixed-read", "sqlite", times_faster,
     5},
    {"the same, writes against SQLite", "threads.mixed-write", "threads.mixed-write", "sqlite", times_faster, 5},
    {"an uncontended `read` against `std::shared_mutex`", "threads.read", "threads.shared-mutex", "tenure",
     times_at_most, 2},
    {"`refresh` with a thousand times the records", "follow.large", "follow.small", "tenure", times_at_most, 2},
    {"applying field's commits against making them", "follow.field-apply", "follow.field-write", "tenure", times_faster,
     1},
    {"the same for a map of strings", "follow.churn-apply", "follow.churn-write", "tenure", times_faster, 1},
    {"a follower's memory against a plain open", "follow.memory", "follow.open-memory", "tenure", times_at_most, 1.5,
     format_bytes},
    {"the file beside an idle follower against its bound", "follow.file", "follow.file-bound", "tenure", times_at_most,
     1, format_bytes},
    {"processor time in a second of idle `wait`", "follow.idle", "", "", times_at_most, 0.01},
    {"`take_turns` alone against a plain `write`", "turns.alone-write", "turns.plain-write", "tenure", times_faster,
     0.8},
    {"two busy processes against SQLite", "turns.two", "turns.two", "sqlite", times_faster, 2},
    {"encrypted field against LMDB in the clear", "encrypted-field", "field", "lmdb", times_faster, 1.5},
    {"encrypted load against one in the clear", "encrypted-load", "load", "tenure", times_at_most, 1.5},
    {"encrypted open against one in the clear", "encrypted-load.open", "load.open", "tenure", times_at_most, 1.5},
    {"shipped for 400 updates", "replicate.updates", "", "", times_at_most, 100e3, format_bytes},
    {"the same, each shipped by itself", "replicate.single-updates", "", "", times_at_most, 100e3, format_bytes},
    {"shipped against committed, at full speed", "replicate.shipped", "replicate.committed", "tenure", times_at_most,
     3.1, format_bytes},
    {"the same at 100 commits a millisecond", "replicate.paced-shipped", "replicate.paced-committed", "tenure",
     times_at_most, 3.1, format_bytes},
    {"a commit beside a replicator against one alone", "replicate.beside", "replicate.alone", "tenure", times_faster,
     0.9},
    {"from a sync to a replica's follower, worst of 10, against the interval", "replica", "replica.interval", "tenure",
     times_at_most, 3},
    {"peak memory in replicating a large `disk_map`", "replicate-disk.ship-peak", "", "", times_at_most, 256e6,
     format_bytes},
    {"peak memory in restoring it", "replicate-disk.restore-peak", "", "", times_at_most, 256e6, format_bytes},
    {"field, 99.9th percentile", "field.p999", "", "", times_at_most, 200e-6},
    {"churn, 99.9th percentile", "churn.p999", "", "", times_at_most, 200e-6},
    {"compiling the README's program", "compile", "", "", times_at_most, 5},
};

constexpr Target disk_targets[] = {
    {"open after loading against `sorted_map`", "disk.open", "disk.memory-open", "tenure", times_faster, 40},
    {"open after updates against `sorted_map`", "disk.reopen", "disk.memory-reopen", "tenure", times_faster, 10},
    {"random lookup against SQLite", "disk.lookup", "disk.lookup", "sqlite", times_faster, 1},
    {"scan against SQLite", "disk.scan", "disk.scan", "sqlite", times_faster, 1.5},
    {"load against SQLite", "disk.load", "disk.load", "sqlite", times_faster, 2},
    {"append against SQLite", "disk.append", "disk.append", "sqlite", times_faster, 10},
    {"random update against SQLite", "disk.update", "disk.update", "sqlite", times_faster, 2},
    {"the file after loading against the data", "disk.loaded-file", "disk.data", "tenure", times_at_most, 1.2,
     format_bytes},
    {"the file under updates against the data", "disk.updated-file", "disk.data", "tenure", times_at_most, 2,
     format_bytes},
    {"peak memory in loading", "disk.load-peak", "", "", times_at_most, 256e6, format_bytes},
    {"peak memory in opening and scanning", "disk.scan-peak", "", "", times_at_most, 256e6, format_bytes},
    {"peak memory in updating", "disk.update-peak", "", "", times_at_most, 256e6, format_bytes},
    {"peak memory in `check`", "disk.check-peak", "", "", times_at_most, 256e6, format_bytes},
    {"peak memory in `backup`", "disk.backup-peak", "", "", times_at_most, 256e6, format_bytes},
    {"peak memory in `dump`", "disk.dump-peak", "", "", times_at_most, 256e6, format_bytes},
    {"peak memory in `compact`", "disk.compact-peak", "", "", times_at_most, 256e6, format_bytes},
    {"peak memory in an upgrade", "disk.upgrade-peak", "", "", times_at_most, 256e6, format_bytes},
    {"erased and compacted against an empty file", "disk.erased-file", "disk.empty-file", "tenure", times_at_most, 1,
     format_bytes},
};

/// Each of these is also measured with ten times the data, by the workload of the same name and "-10x".
constexpr Figure scaled_figures[] = {
    {"field", "field, per commit"},
    {"field.p999", "field, 99.9th percentile"},
    {"field.worst", "field, worst commit"},
    {"churn", "churn, per commit"},
    {"churn.p999", "churn, 99.9th percentile"},
    {"churn.worst", "churn, worst commit"},
    {"load", "load"},
    {"load.open", "open"},
    {"field.reopen", "open after field"},
    {"load.memory", "memory once open", format_bytes},
    {"document.few", "document, save after 10 changed objects"},
    {"document.moves", "document, save after 10 insertions, erasures or moves"},
    {"document.all", "document, save after every object changed"},
    {"document.shuffled", "document, save after a shuffle"},
    {"document.open", "document, open"},
};

void print_table(std::string_view header, const std::string& rows) {
    if (rows.empty()) return;
    std::string rule = "|---|";
    for (const char letter : header) rule += letter == '|' ? "--:|" : "";
    fmt::print("| {} |\n{}\n{}\n", header, rule, rows);
}

/// The figure's name with `scale` after its workload's.
std::string at_scale(std::string_view figure, std::string_view scale) {
    return std::string(figure).insert(std::min(figure.find('.'), figure.size()), scale);
}

void print_engines(const Results& results, std::string header, std::span<const Figure> figures,
                   std::string_view scale) {
    for (const EngineKind& engine : engine_kinds) header += fmt::format(" | {}", engine.title);
    std::string rows;
    for (const Figure& figure : figures) {
        std::string cells;
        bool measured = false;
        for (const EngineKind& engine : engine_kinds) {
            const auto value = results.median(at_scale(figure.name, scale), engine.name);
            cells += value ? fmt::format(" {} |", figure.format(*value)) : " |";
            measured |= value.has_value();
        }
        if (measured) rows += fmt::format("| {} |{}\n", figure.title, cells);
    }
    print_table(header, rows);
}

/// The cells for ratio, target and verdict.
std::string judge(const Target& target, double ours, double other) {
    if (target.bound == times_faster) {
        return fmt::format("{} × as fast | at least {} | {}", format_number(other / ours), target.limit,
                           other / ours >= target.limit ? "met" : "**missed**");
    }
    return fmt::format("{} × as much | at most {} | {}", format_number(ours / other), target.limit,
                       ours / other <= target.limit ? "met" : "**missed**");
}

void print_targets(const Results& results, std::span<const Target> some, std::string_view scale) {
    std::string rows;
    for (const Target& target : some) {
        const auto ours = results.median(at_scale(target.figure, scale), "tenure");
        if (!ours) continue;
        rows += fmt::format("| {} | {} | ", target.title, target.format(*ours));
        if (target.other_figure.empty()) {
            rows += fmt::format("| under {} | {} |\n", target.format(target.limit),
                                *ours < target.limit ? "met" : "**missed**");
        } else {
            const auto other = results.median(at_scale(target.other_figure, scale), target.other_engine);
            rows += fmt::format("{} |\n", other ? judge(target, *ours, *other) : "| |");
        }
    }
    print_table("comparison | Tenure | ratio | target | verdict", rows);
}

void print_scaling(const Results& results) {
    std::string rows;
    for (const Figure& figure : scaled_figures) {
        const auto smaller = results.median(figure.name, "tenure");
        const auto larger = results.median(at_scale(figure.name, "-10x"), "tenure");
        if (!smaller && !larger) continue;
        rows += fmt::format("| {} | {} | {} | {} |\n", figure.title, smaller ? figure.format(*smaller) : "",
                            larger ? figure.format(*larger) : "",
                            smaller && larger ? format_number(*larger / *smaller) : "");
    }
    print_table("Tenure | the same data | ten times the data | ratio", rows);
}

}  // namespace

void print_tables(const Results& results) {
    print_engines(results, "workload", compared_figures, "");
    print_targets(results, targets, "");
    print_scaling(results);
    for (const std::string_view scale : {"", "-10x"}) {
        print_engines(results, at_scale("disk", scale), disk_figures, scale);
        print_targets(results, disk_targets, scale);
    }
}

}  // namespace bench
