#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "io/disk.hpp"

namespace tenure::detail {

inline constexpr std::size_t header_bytes = 72;
inline constexpr std::array<std::uint64_t, 2> header_offsets{0, 4096};
inline constexpr std::uint64_t first_extent_offset = 8192;
inline constexpr std::uint32_t min_alignment_bytes = 128;
/// No offset or position in a file reaches this, so sums of them cannot overflow.
inline constexpr std::uint64_t max_position = std::uint64_t{1} << 62;

/// Where an extent lies. A position counts the log's bytes since the file was created; an offset is in the file.
struct extent_start {
    std::uint64_t offset = first_extent_offset;
    std::uint64_t position = 0;
    friend bool operator==(const extent_start&, const extent_start&) = default;
};

/// The required feature of a file whose log may name segments.
inline constexpr std::uint32_t segments_feature = 1;

struct header {
    std::uint32_t ignorable_features = 0;
    std::uint32_t alignment_bytes = 0;
    std::uint64_t salt = 0;
    std::uint64_t generation = 0;
    extent_start start{};
    std::uint64_t synced_position = 0;  ///< The end of a commit. A bad frame before it is damage.
    bool has_segments = false;
    friend bool operator==(const header&, const header&) = default;
};

struct found_header {
    header newest;
    std::size_t copy = 0;  ///< Which of the two holds it.
    bool copies_agree = false;
};

/// Nothing if the file is empty, or its creation was cut short.
/// Throws `errc::not_a_tenure_file`, `errc::newer_format` or `errc::corrupt`.
std::optional<found_header> read_header(disk_file& disk);
void write_header(disk_file& disk, std::size_t copy, const header& fields);

}  // namespace tenure::detail
