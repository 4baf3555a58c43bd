#pragma once

#include <filesystem>
#include <functional>

#include "index.hpp"

namespace disk_usage {

/// Called after each folder that is read from the disk.
using Progress = std::function<void(const std::filesystem::path&)>;

/// Brings the index up to date with `folder`, writing only what differs. Goes on where an unfinished scan of the same
/// folder stopped; an index of another folder is replaced.
void scan(tenure::file<Index>& file, const std::filesystem::path& folder, const Progress& progress);

}  // namespace disk_usage
