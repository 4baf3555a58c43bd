#include <tenure/check.hpp>
#include <tenure/crypto.hpp>

#include "journal/journal.hpp"
#include "journal/without_key.hpp"
#include "log/segment_sources.hpp"
#include "survey/disk_survey.hpp"

namespace tenure {
namespace {

using namespace detail;

constexpr std::size_t most_errors = 1000;

template <class Make>
void add_error(check_report& report, Make make_finding) {
    report.errors.size() < most_errors ? report.errors.push_back(make_finding()) : void(++report.unlisted_errors);
}

void check_into(check_report& report, const std::filesystem::path& path, options settings) {
    settings.read_only = true;
    image state;
    const auto log = journal::open(path, settings, state);
    report.discarded_bytes = log->discarded_bytes();
    const schema types = schema_in(state, log->name());

    const survey::fault_handler record = [&](const survey& walk, const survey::spot& where, std::string_view cause) {
        add_error(report, [&] { return finding{walk.path_of(where), std::string(cause)}; });
    };
    const survey walk(types, state, record);
    for_each_allocation(state, [&](allocation_id id, std::uint32_t size_bytes) {
        if (const segment_ref* content = state.segments.find(id))
            size_bytes = std::max(size_bytes + (*content)->content_bytes(), (*content)->content_bytes());
        ++report.allocations;
        report.bytes += size_bytes;
        if (walk.reaches(id)) return;
        report.leaks.push_back({static_cast<std::uint32_t>(id), size_bytes});
        report.leaked_bytes += size_bytes;
    });
    survey_segments(types, state, walk, [&](const finding& found) { add_error(report, [&] { return found; }); });
    log->require_separate_segments();
}

void check_without_key(check_report& report, const std::filesystem::path& path, const options& settings) {
    report.checksums_only = true;
    const checksum_findings found = verify_checksums(path, settings);
    report.discarded_bytes = found.discarded_bytes;
    for (const segment_place& place : found.damaged_segments) {
        add_error(report, [&] { return finding{std::nullopt, segment_problem(place)}; });
    }
}

}  // namespace

check_report check(const std::filesystem::path& path, const options& settings) {
    check_report report;
    try {
        settings.key == nullptr&& is_encrypted(path, settings) ? check_without_key(report, path, settings)
                                                               : check_into(report, path, settings);
    } catch (const error& failure) {
        if (failure.code() != errc::corrupt) throw;
        report.errors.push_back({std::nullopt, std::string(failure.cause())});
    }
    return report;
}

}  // namespace tenure
