#pragma once

#include <map>
#include <memory>
#include <string>
#include <tenure/dynamic_file.hpp>
#include <vector>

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

struct table_place {
    std::string name;
    std::string pointer;
};

/// Each vector, map or dynamic value that the root reaches through records and optionals.
[[nodiscard]] std::vector<table_place> tables_in(const schema& types);

/// The type of the place at this pointer. Unlike `json::at`, it also passes through an empty optional.
[[nodiscard]] type_id type_at(const dynamic_file& file, const std::string& pointer);

}  // namespace tenure::sql
