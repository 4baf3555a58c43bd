#pragma once

#include <filesystem>
#include <tenure/core/options.hpp>

#include "journal/replay.hpp"

/// What can be learnt of an encrypted file without its key.
namespace tenure::detail {

struct checksum_findings {
    std::vector<segment_place> damaged_segments;
    std::uint64_t discarded_bytes = 0;
};

/// Reads the log and every segment in use. Throws `errc::corrupt` for any damage but that within a segment.
[[nodiscard]] checksum_findings verify_checksums(const std::filesystem::path& path, const options& settings);

}  // namespace tenure::detail
