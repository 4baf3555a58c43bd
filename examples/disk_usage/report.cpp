// Reading needs no guard: these functions take a stored Folder as they would a plain one.
#include "report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

namespace disk_usage {
namespace {

void add(Totals& sum, const Folder& folder) {
    sum.folders += 1;
    sum.files += folder.file_bytes.size();
    if (folder.unreadable) sum.unreadable += 1;
    for (const auto& [name, bytes] : folder.file_bytes) sum.bytes += bytes;
    for (const auto& [name, child] : folder.folders) add(sum, child);
}

}  // namespace

Totals totals(const Folder& folder) {
    Totals sum;
    add(sum, folder);
    return sum;
}

std::vector<Entry> largest(const Folder& folder, std::size_t count) {
    std::vector<Entry> entries;
    for (const auto& [name, child] : folder.folders) entries.push_back({std::string(name) + '/', totals(child).bytes});
    for (const auto& [name, bytes] : folder.file_bytes) entries.push_back({std::string(name), bytes});
    std::ranges::stable_sort(entries, std::greater{}, &Entry::bytes);
    entries.resize(std::min(count, entries.size()));
    return entries;
}

std::string printable(std::string_view name) {
    std::string quoted = fmt::format("{:?}", name);
    return quoted.size() == name.size() + 2 ? std::string(name) : quoted;
}

std::string readable_size(std::uint64_t bytes) {
    if (bytes < 1024) return fmt::format("{} B", bytes);
    auto size = static_cast<double>(bytes) / 1024;
    const char* prefix = "KMGTPE";
    for (; size >= 1024; ++prefix) size /= 1024;
    return fmt::format("{:.1f} {}iB", size, *prefix);
}

}  // namespace disk_usage
