#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <tenure/core/cipher.hpp>
#include <tenure/core/compiler.hpp>

#include "io/disk.hpp"

namespace tenure::detail {

inline constexpr std::size_t header_bytes = 72, encrypted_header_bytes = 248;
inline constexpr std::array<std::uint64_t, 2> header_offsets{0, 4096};
inline constexpr std::uint64_t first_extent_offset = 8192;
inline constexpr std::uint32_t min_alignment_bytes = 128, min_encrypted_alignment_bytes = 256;
/// No offset or position in a file reaches this, so sums of them cannot overflow.
inline constexpr std::uint64_t max_position = std::uint64_t{1} << 62;

/// Where an extent lies. A position counts the log's bytes since the file was created; an offset is in the file.
struct extent_start {
    std::uint64_t offset = first_extent_offset;
    std::uint64_t position = 0;
    seal_tag tag{};  ///< In an encrypted file: of the last sealed frame before it.
    friend bool operator==(const extent_start&, const extent_start&) = default;
};

enum required_feature : std::uint32_t {
    segments_feature = 1,  ///< The log may name segments.
    encryption_feature = 2,
};

/// The end of a commit.
struct commit_end {
    std::uint64_t position = 0;
    seal_tag tag{};  ///< In an encrypted file: of its last frame.
};

struct header {
    std::uint32_t ignorable_features = 0;
    std::uint32_t alignment_bytes = 0;
    std::uint64_t salt = 0;
    std::uint64_t generation = 0;
    extent_start start{};
    std::uint64_t synced_position = 0;  ///< The end of a commit. A bad frame before it is damage.
    bool has_segments = false;

    bool is_encrypted = false;
    seal_tag synced_tag{};
    wrapped_key file_key{};
    header_mac mac{};                             ///< As it was read.
    std::shared_ptr<const file_cipher> cipher{};  ///< Null until a `keyring` has unlocked it.

    [[nodiscard]] std::size_t size_bytes() const noexcept {
        return is_encrypted ? encrypted_header_bytes : header_bytes;
    }
    void set_synced(const commit_end& end) noexcept {
        synced_position = end.position;
        synced_tag = end.tag;
    }
};

struct found_header {
    header newest;
    std::size_t copy = 0;  ///< Which of the two holds it.
    bool copies_agree = false;
};

/// Nothing if the file is empty, or its creation was cut short.
/// Throws `errc::not_a_tenure_file`, `errc::newer_format` or `errc::corrupt`.
TENURE_API std::optional<found_header> read_header(disk_file& disk);
/// An encrypted one without its cipher keeps the MAC that it was read with.
TENURE_API void write_header(disk_file& disk, std::size_t copy, const header& fields);
/// Whether an encrypted header was written by one who had this cipher.
[[nodiscard]] bool is_signed_by(const header& fields, const file_cipher& cipher) noexcept;
/// What stands in the place of the wrapped key, however damaged that copy is.
[[nodiscard]] wrapped_key read_wrapped_key(disk_file& disk, std::size_t copy);

}  // namespace tenure::detail
