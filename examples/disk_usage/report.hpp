#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "index.hpp"

namespace disk_usage {

struct Totals {
    std::uint64_t bytes = 0;
    std::uint64_t files = 0;
    std::uint64_t folders = 0;
    std::uint64_t unreadable = 0;
};

/// Of a folder and all that is under it.
Totals totals(const Folder& folder);

struct Entry {
    std::string name;  ///< A folder's ends in a slash.
    std::uint64_t bytes = 0;
    friend bool operator==(const Entry&, const Entry&) = default;
};

/// At most `count` of the folder's own entries, largest first.
std::vector<Entry> largest(const Folder& folder, std::size_t count);

/// The name as it is, or quoted and escaped if it holds control codes or is not UTF-8.
std::string printable(std::string_view name);

/// Such as "12.3 MiB".
std::string readable_size(std::uint64_t bytes);

}  // namespace disk_usage
