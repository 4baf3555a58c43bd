// The golden files that have segments. These types and values are as fixed as the files are.
#pragma once

#include <filesystem>

namespace golden {

/// It has folded leaves, changes that are not folded, a large entry, and keys of every kind.
void write_disk(const std::filesystem::path& path);
void read_disk(const std::filesystem::path& path);
void verify_disk(const std::filesystem::path& path);

}  // namespace golden
