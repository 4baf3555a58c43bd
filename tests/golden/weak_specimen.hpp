// The golden files that have weak references. These types and values are as fixed as the files are.
#pragma once

#include <filesystem>

namespace golden {

/// It has a weak slot whose target was freed, and one whose target is in a dead cycle.
void write_weak(const std::filesystem::path& path);
void read_weak(const std::filesystem::path& path);
void verify_weak(const std::filesystem::path& path);

}  // namespace golden
