#pragma once

#include <cstdint>
#include <optional>
#include <tenure/tenure.hpp>

namespace disk_usage {

/// Names are bytes, as the system gives them. A symbolic link is a file of no size, and is never followed.
struct Folder {
    tenure::sorted_map<tenure::string, std::uint64_t> file_bytes{};
    tenure::sorted_map<tenure::string, Folder> folders{};
    bool unreadable = false;
};
TENURE_RECORD(Folder, file_bytes, folders, unreadable)

struct Index {
    tenure::string path{};  ///< Of the scanned folder.
    Folder root{};
    std::optional<tenure::string> resume_after{};  ///< While a scan is unfinished: the last folder that it recorded.
};
TENURE_RECORD(Index, path, root, resume_after)

}  // namespace disk_usage
