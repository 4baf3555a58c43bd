#pragma once

#include <tenure/replication.hpp>
#include <tenure/value.hpp>

#include "command.hpp"

/// What the commands that work on a STORE share.
namespace cli {

/// `own`, followed by the options that say where S3 is and who asks.
std::vector<parameter> with_store_options(std::vector<parameter> own);
/// It logs each request that it repeats.
std::unique_ptr<tenure::replication::store> open_store(const arguments& given);

/// Of an option such as `--keep 7d`: a number and one of ms, s, m, h, d and w. A bare number is seconds unless it
/// `needs_unit`.
std::chrono::milliseconds duration_of(const arguments& given, const std::string& name, bool needs_unit = false);
/// RFC 3339, or a duration and "ago".
tenure::replication::time_point time_of(const arguments& given, const std::string& name);
tenure::replication::time_point time_now();
/// "0.25 s", "3.5 h"
std::string duration_text(std::chrono::milliseconds span);
double seconds_in(std::chrono::milliseconds span);

/// The lines of a command that runs on. Each has the time, and with `--json` is an object.
class event_log {
public:
    explicit event_log(const arguments& given) : as_json_(given.has("--json")), is_quiet_(given.has("--quiet")) {}

    void success(std::string_view event, const std::string& text, const tenure::value::object& facts) const;
    /// On standard error, unless it is JSON.
    void trouble(std::string_view event, const std::string& text, const tenure::value::object& facts = {}) const;

private:
    void print(std::ostream& plain_out, std::string_view event, const std::string& text,
               const tenure::value::object& facts) const;

    bool as_json_, is_quiet_;
};

/// Calls `step` once in each `--interval`, and less often while it returns false, until SIGINT or SIGTERM.
/// A second signal ends the process at once.
void repeat_until_stopped(std::chrono::milliseconds interval, const std::function<bool()>& step);
std::chrono::milliseconds interval_of(const arguments& given);

}  // namespace cli
