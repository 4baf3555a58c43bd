#include "replication/names.hpp"

#include <charconv>

#include "core/formatted.hpp"
#include "io/disk.hpp"

namespace tenure::replication {
namespace {

using detail::formatted;
using namespace std::chrono;

/// What it cannot read is 0. The callers spell the result again, and compare.
template <class Number = int>
Number number_at(std::string_view text, std::size_t first, std::size_t count, int base = 10) {
    Number number = 0;
    if (first + count <= text.size()) std::from_chars(&text[first], text.data() + first + count, number, base);
    return number;
}

constexpr std::size_t dated_id_bytes = 37;

}  // namespace

time_point now() noexcept { return floor<milliseconds>(system_clock::now()); }

std::string to_string(time_point time) {
    const year_month_day date(floor<days>(time));
    const hh_mm_ss clock(time - floor<days>(time));
    return formatted("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:03}Z", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()), clock.hours().count(),
                     clock.minutes().count(), clock.seconds().count(), clock.subseconds().count());
}

dated_id dated_id::make(time_point time) { return {time, detail::system_files().random()}; }

std::string dated_id::text() const {
    std::string compact = to_string(time);
    std::erase_if(compact, [](char letter) { return letter == '-' || letter == ':'; });
    return formatted("{}-{:016x}", compact, random);
}

std::optional<dated_id> dated_id::parse(std::string_view text) {
    const year_month_day date(year(number_at(text, 0, 4)), month(number_at<unsigned>(text, 4, 2)),
                              day(number_at<unsigned>(text, 6, 2)));
    const dated_id found{sys_days(date) + hours(number_at(text, 9, 2)) + minutes(number_at(text, 11, 2)) +
                             seconds(number_at(text, 13, 2)) + milliseconds(number_at(text, 16, 3)),
                         number_at<std::uint64_t>(text, 21, 16, 16)};
    return date.ok() && found.text() == text ? std::optional(found) : std::nullopt;
}

std::string pack_name(const dated_id& pack) { return pack_folder + pack.text(); }

std::string chunk_name(const dated_id& generation, const chunk_id& chunk) {
    return formatted("{}{}/{:012}-{:016x}-{:016x}", chunk_folder, generation.text(), chunk.number, chunk.position,
                     chunk.checksum);
}

std::optional<dated_id> parse_pack_name(std::string_view name) {
    const std::string_view folder = pack_folder;
    return name.starts_with(folder) ? dated_id::parse(name.substr(folder.size())) : std::nullopt;
}

std::optional<std::pair<dated_id, chunk_id>> parse_chunk_name(std::string_view name) {
    const std::string_view folder = chunk_folder;
    if (!name.starts_with(folder)) return std::nullopt;
    const std::optional<dated_id> generation = dated_id::parse(name.substr(folder.size(), dated_id_bytes));
    const std::size_t first = folder.size() + dated_id_bytes + 1;
    const chunk_id chunk{number_at<std::uint64_t>(name, first, 12), number_at<std::uint64_t>(name, first + 13, 16, 16),
                         number_at<std::uint64_t>(name, first + 30, 16, 16)};
    if (!generation || chunk_name(*generation, chunk) != name) return std::nullopt;
    return std::pair(*generation, chunk);
}

}  // namespace tenure::replication
