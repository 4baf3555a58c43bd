#include <fmt/format.h>

#include <iostream>
#include <tenure/check.hpp>

#include "keys.hpp"
#include "progress.hpp"
#include "stores.hpp"
#include "system.hpp"
#include "terminal.hpp"

namespace cli {
namespace {

namespace replication = tenure::replication;

class temporary_folder {
public:
    temporary_folder() : path_(make_temporary_folder()) {}
    temporary_folder(const temporary_folder&) = delete;
    temporary_folder& operator=(const temporary_folder&) = delete;
    ~temporary_folder() {
        std::error_code ignored;
        std::filesystem::remove_all(tenure::utf8_path(path_), ignored);
    }

    [[nodiscard]] std::string operator/(const std::string& name) const { return path_ + '/' + name; }

private:
    std::string path_;
};

/// Restores and checks its newest state. Returns how far that could look, and notes any damage.
std::string_view verify(replication::store& in, replication::generation_report& generation) {
    const temporary_folder folder;
    const std::string path = folder / "restored";
    try {
        replication::restore(in, tenure::utf8_path(path), {.generation = generation.name});
    } catch (const replication::damaged_store& damage) {
        generation.damage = damage.cause();
        return "";
    }
    tenure::check_report report;
    try {
        report = tenure::check(tenure::utf8_path(path),
                               {.key = tenure::is_encrypted(tenure::utf8_path(path)) ? given_key() : nullptr});
    } catch (const tenure::error& failure) {
        // The file may have had another key then.
        if (failure.code() != tenure::errc::wrong_key) throw;
        complain(generation.name + ": " + std::string(failure.cause()));
        report = tenure::check(tenure::utf8_path(path));
    }
    if (!report.errors.empty()) generation.damage = report.errors.front().cause;
    return report.checksums_only ? "checksums intact" : "verified";
}

tenure::value time_or_null(const std::optional<replication::time_point>& time) {
    return time ? tenure::value(replication::to_string(*time)) : tenure::value();
}

void print_generation(const replication::generation_report& one, std::string_view verdict) {
    std::cout << fmt::format("{}  {} in {}, {}\n", styled(style::strong, one.name), size_text(one.bytes),
                             counted(one.objects, "object"),
                             styled(one.damage.empty() ? style::good : style::bad, verdict));
    if (one.oldest && one.newest) {
        std::cout << fmt::format("  from {} to {}, lag {}\n", replication::to_string(*one.oldest),
                                 replication::to_string(*one.newest), duration_text(time_now() - *one.newest));
    }
    if (!one.damage.empty()) std::cout << "  " << printable(one.damage) << '\n';
}

status run_generations(const arguments& given) {
    const std::unique_ptr<replication::store> in = open_store(given);
    status result = status::success;
    std::optional<std::string_view> last_verdict;  // Of the newest generation that has a state.
    tenure::value::array reports;
    for (replication::generation_report& one :
         with_progress("Listing", [&] { return replication::generations(*in); })) {
        std::string_view verdict = one.newest ? "listed" : "unfinished";
        if (one.newest && one.damage.empty() && given.has("--verify"))
            verdict = with_progress("Verifying", [&] { return verify(*in, one); });
        if (!one.damage.empty()) {
            verdict = "damaged";
            result = status::failure;
        }
        if (one.newest) last_verdict = verdict;
        if (!given.has("--json")) print_generation(one, verdict);
        reports.push_back(tenure::value::object{
            {"generation", one.name},
            {"status", verdict},
            {"oldest", time_or_null(one.oldest)},
            {"newest", time_or_null(one.newest)},
            {"lag_seconds", one.newest ? tenure::value(seconds_in(time_now() - *one.newest)) : tenure::value()},
            {"objects", one.objects},
            {"bytes", one.bytes},
            {"damage", one.damage.empty() ? tenure::value() : tenure::value(one.damage)}});
    }
    if (given.has("--json")) print_json(reports);
    if (!last_verdict) complain(in->name() + ": there is no such store, or it has no state yet");
    if (last_verdict == "damaged")
        complain("the newest generation is damaged; tenure replicate --afresh ships a sound one");
    if (given_key() != nullptr && last_verdict == "checksums intact") result = status::failure;
    return last_verdict ? result : status::failure;
}

}  // namespace

command generations_command() {
    return {"generations", "List what can be restored from a store",
            with_store_options({{"STORE", "A folder, or s3://BUCKET/PREFIX"},
                                flag("--verify", "Restore the newest state of each to a temporary file, and check it"),
                                json_flag()}),
            "tenure generations s3://backups/notes --verify", run_generations};
}

}  // namespace cli
