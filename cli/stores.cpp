#include "stores.hpp"

#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <iostream>
#include <tenure/json.hpp>
#include <thread>

#include "keys.hpp"
#include "system.hpp"
#include "terminal.hpp"

namespace cli {
namespace {

using std::chrono::milliseconds;

constexpr std::pair<std::string_view, double> duration_units[] = {
    {"w", 604'800e3}, {"d", 86'400e3}, {"h", 3'600e3}, {"min", 60e3}, {"m", 60e3}, {"s", 1e3}, {"ms", 1}};

std::optional<milliseconds> read_duration(std::string_view text, bool needs_unit) {
    double count = -1;
    const char* const end = text.data() + text.size();
    std::string_view unit(fast_float::from_chars(text.data(), end, count).ptr, end);
    if (unit.starts_with(' ')) unit.remove_prefix(1);
    if (unit.empty() && !needs_unit) unit = "s";
    const auto* known = std::ranges::find(duration_units, unit, &std::pair<std::string_view, double>::first);
    // A century at most, which any clock can add.
    if (known == std::end(duration_units) || !(count >= 0) || count * known->second > 3.2e12) return std::nullopt;
    return milliseconds(static_cast<std::int64_t>(count * known->second));
}

volatile std::sig_atomic_t is_stopping = 0;

extern "C" void note_stop(int /*signal*/) {
    is_stopping = 1;
    std::signal(SIGINT, SIG_DFL);
    std::signal(SIGTERM, SIG_DFL);
}

}  // namespace

std::vector<parameter> with_store_options(std::vector<parameter> own) {
    own.insert(own.end(),
               {option("--endpoint", "URL", "Of S3 (default: AWS_ENDPOINT_URL, or else Amazon's)"),
                option("--region", "NAME", "Of S3 (default: AWS_REGION, or else us-east-1)"),
                option("--access-key-id", "ID", "For S3 (default: AWS_ACCESS_KEY_ID)"),
                option("--secret-key-file", "PATH", "Has the secret for S3 (default: AWS_SECRET_ACCESS_KEY)")});
    return own;
}

std::unique_ptr<tenure::replication::store> open_store(const arguments& given) {
    const auto on_retry = [log = event_log(given), is_report = !given.has("FILE")](const std::string& cause) {
        is_report ? complain(cause + "; trying again") : log.trouble("retry", cause + "; trying again");
    };
    return tenure::replication::open_store(
        given["STORE"],
        {.endpoint = given["--endpoint"],
         .region = given["--region"],
         .access_key_id = given["--access-key-id"],
         .secret_access_key = given.has("--secret-key-file") ? read_secret_line(given, "--secret-key-file") : "",
         .on_retry = on_retry});
}

milliseconds duration_of(const arguments& given, const std::string& name, bool needs_unit) {
    if (const std::optional<milliseconds> found = read_duration(given[name], needs_unit)) return *found;
    throw std::runtime_error(name + ": expected a number and one of ms, s, m, h, d and w, such as 7d, found " +
                             given[name]);
}

milliseconds interval_of(const arguments& given) {
    return given.has("--interval") ? std::max(duration_of(given, "--interval"), milliseconds(1)) : milliseconds(1000);
}

tenure::replication::time_point time_now() {
    return std::chrono::floor<milliseconds>(std::chrono::system_clock::now());
}

tenure::replication::time_point time_of(const arguments& given, const std::string& name) {
    const std::string text = given[name];
    if (text.ends_with(" ago")) {
        if (const auto span = read_duration(text.substr(0, text.size() - 4), true)) return time_now() - *span;
    }
    try {
        // The JSON library has the reader of such texts.
        const tenure::schema nanoseconds = tenure::json::to_schema(
            tenure::json::parse(R"({"root": {"kind": "time_point", "of": "int64", "period": [1, 1000000000]}})"));
        const std::string ticks = tenure::json::dump(*tenure::json::to_file(nanoseconds, std::string_view(text)));
        return tenure::replication::time_point(
            std::chrono::floor<milliseconds>(std::chrono::nanoseconds(std::stoll(ticks))));
    } catch (const tenure::error&) {
        throw std::runtime_error(name +
                                 ": expected a time with its seconds and its zone, such as 2026-12-25T18:30:00Z or " +
                                 "2026-12-25T19:30:00+01:00, or such as '10m ago', found " + text);
    }
}

double seconds_in(milliseconds span) { return std::chrono::duration<double>(span).count(); }

std::string duration_text(milliseconds span) {
    const auto count = static_cast<double>(span.count());
    for (const auto& [unit, length] : std::span(duration_units).subspan(1, 3)) {
        if (count >= 2 * length) return fmt::format("{:.1f} {}", count / length, unit);
    }
    return fmt::format("{:.2f} s", seconds_in(span));
}

void event_log::print(std::ostream& plain_out, std::string_view event, const std::string& text,
                      const tenure::value::object& facts) const {
    const std::string time = tenure::replication::to_string(time_now());
    if (!as_json_) return void(plain_out << time + ' ' + printable(text) + '\n' << std::flush);
    tenure::value::object line{{"time", time}, {"event", event}, {"message", text}};
    for (const auto& [name, fact] : facts) line[name] = fact;
    std::cout << tenure::json::dump(line) + '\n' << std::flush;
}

void event_log::success(std::string_view event, const std::string& text, const tenure::value::object& facts) const {
    if (!is_quiet_) print(std::cout, event, text, facts);
}

void event_log::trouble(std::string_view event, const std::string& text, const tenure::value::object& facts) const {
    print(std::cerr, event, text, facts);
}

void repeat_until_stopped(milliseconds interval, const std::function<bool()>& step) {
    using clock = std::chrono::steady_clock;
    std::signal(SIGINT, note_stop);
    std::signal(SIGTERM, note_stop);
    // Neither a server that hangs up nor a reader of the log that has gone may end a backup.
    outlive_closed_pipes();
    for (milliseconds pause = interval; is_stopping == 0;) {
        const auto start = clock::now();
        pause = step() ? interval : std::clamp(2 * pause, interval, std::max(interval, milliseconds(10'000)));
        while (is_stopping == 0 && clock::now() < start + pause)
            std::this_thread::sleep_until(std::min(start + pause, clock::now() + milliseconds(100)));
    }
}

}  // namespace cli
