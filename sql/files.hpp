#pragma once

#include <map>
#include <memory>
#include <string>
#include <tenure/dynamic_file.hpp>

namespace tenure::sql {

/// One committed state of a file. A running statement keeps the one that it began with.
using snapshot = std::shared_ptr<const dynamic_file>;

/// The files that one connection reads.
class open_files {
public:
    /// The state in which it was last read. An empty path means the file that was read last.
    snapshot get(const std::string& path);
    /// Reads its newest state.
    snapshot read(const std::string& path);

private:
    std::map<std::string, snapshot> by_path_;
    snapshot last_;
};

}  // namespace tenure::sql
