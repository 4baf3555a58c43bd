#include <fmt/format.h>

#include <iostream>
#include <tenure/check.hpp>

#include "command.hpp"
#include "findings.hpp"
#include "keys.hpp"
#include "progress.hpp"
#include "terminal.hpp"

namespace cli {
namespace {

void print_check_json(const tenure::check_report& report, std::string_view verdict) {
    print_json(tenure::value::object{{"status", verdict},
                                     {"checksums_only", report.checksums_only},
                                     {"allocations", report.allocations},
                                     {"bytes", report.bytes},
                                     {"leaked_allocations", report.leaks.size()},
                                     {"leaked_bytes", report.leaked_bytes},
                                     {"discarded_bytes", report.discarded_bytes},
                                     {"errors", findings_json(report.errors)},
                                     {"unlisted_errors", report.unlisted_errors}});
}

void print_check_text(const tenure::check_report& report, const std::string& path) {
    if (print_findings(styled(style::bad, "error"), report.errors)) {
        std::cout << (report.unlisted_errors == 0
                          ? "--json lists each error.\n"
                          : fmt::format("These are the first {}; --json lists each.\n", report.errors.size()));
    }
    if (report.discarded_bytes != 0) {
        std::cout << fmt::format("The last {} belong to an unfinished commit, and are ignored.\n",
                                 counted(report.discarded_bytes, "byte"));
    }
    std::cout << printable(path) << ": ";
    if (!report.errors.empty()) {
        std::cout << fmt::format("{}, {}; `tenure salvage` saves what can still be read\n",
                                 styled(style::bad, "damaged"),
                                 counted(report.errors.size() + report.unlisted_errors, "error"));
    } else if (report.checksums_only) {
        std::cout << styled(style::good, "checksums intact")
                  << "; the file is encrypted, and without its key that is all that was checked\n";
    } else if (!report.leaks.empty()) {
        std::cout << fmt::format("{} {} ({}); `tenure gc` or the next writer frees them\n",
                                 styled(style::warning, "leaks"), counted(report.leaks.size(), "allocation"),
                                 size_text(report.leaked_bytes));
    } else {
        std::cout << fmt::format("{}, {} in {}\n", styled(style::good, "clean"), size_text(report.bytes),
                                 counted(report.allocations, "allocation"));
    }
}

status run_check(const arguments& given) {
    const std::string path = given["FILE"];
    tenure::check_report report;
    try {
        const tenure::options settings{.key = key_for(path, key_need::optional)};
        report = with_progress("Checking", [&] { return tenure::check(tenure::utf8_path(path), settings); });
    } catch (const tenure::error& failure) {
        if (given.has("--json"))
            print_check_json({.errors = {{std::nullopt, std::string(failure.cause())}}}, "unreadable");
        throw;
    }
    const status result = report.clean() ? status::success : report.errors.empty() ? status::negative : status::failure;
    if (given.has("--json")) {
        constexpr std::string_view verdicts[] = {"clean", "leaks", "damaged"};
        print_check_json(report, verdicts[static_cast<int>(result)]);
    } else {
        print_check_text(report, path);
    }
    return result;
}

}  // namespace

command check_command() {
    return {"check",
            "Verify checksums, structure and ownership (exit status 0 clean, 1 leaks, 2 damaged)",
            {{"FILE", "The file to read"}, json_flag()},
            "tenure check notes.tenure",
            run_check};
}

}  // namespace cli
