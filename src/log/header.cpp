#include "log/header.hpp"

#include <algorithm>
#include <bit>
#include <tenure/core/bytes.hpp>
#include <tenure/core/error.hpp>
#include <utility>

#include "core/formatted.hpp"
#include "log/checksum.hpp"

namespace tenure::detail {
namespace {

constexpr std::array<unsigned char, 8> magic{0x89, 'T', 'e', 'n', 'u', 'r', 'e', '\n'};
constexpr std::uint32_t format_version = 1;
constexpr std::uint32_t known_features = segments_feature | encryption_feature;
/// Ends the reading of a file of another kind that never stands still.
constexpr int most_header_reads = 100;

enum field_offset : std::size_t {
    version_at = 8,
    required_features_at = 12,
    ignorable_features_at = 16,
    alignment_at = 20,
    salt_at = 24,
    generation_at = 32,
    start_offset_at = 40,
    start_position_at = 48,
    synced_position_at = 56,
    checksum_at = 64,
    // Of an encrypted file.
    start_tag_at = 72,
    synced_tag_at = 88,
    file_key_at = 104,
    mac_at = 208,
    last_checksum_at = 240,
};

struct raw_header {
    std::array<std::byte, encrypted_header_bytes> bytes{};
    friend bool operator==(const raw_header&, const raw_header&) = default;

    template <class T>
    [[nodiscard]] T at(field_offset offset) const {
        return load_little<T>(&bytes[offset]);
    }
    template <std::size_t Size>
    void get(field_offset offset, std::array<std::byte, Size>& field) const {
        std::copy_n(&bytes[offset], Size, field.begin());
    }
    [[nodiscard]] std::span<const std::byte> before(field_offset end) const { return {bytes.data(), end}; }
    [[nodiscard]] bool has_checksum_at(field_offset end) const { return at<std::uint64_t>(end) == xxh3(before(end)); }
    [[nodiscard]] bool has_magic() const { return std::memcmp(bytes.data(), magic.data(), magic.size()) == 0; }
    [[nodiscard]] std::uint32_t version() const { return at<std::uint32_t>(version_at); }
    [[nodiscard]] std::uint32_t required() const { return at<std::uint32_t>(required_features_at); }
    [[nodiscard]] bool is_encrypted() const { return (required() & encryption_feature) != 0; }
    [[nodiscard]] bool is_newer() const { return version() > format_version || (required() & ~known_features) != 0; }

    /// Returns whether it is intact.
    bool read(disk_file& disk, std::size_t copy) {
        const std::size_t count = disk.read(header_offsets[copy], bytes);
        if (count < header_bytes || !has_magic() || !has_checksum_at(checksum_at)) return false;
        if (is_encrypted() && !is_newer()) return count == bytes.size() && has_checksum_at(last_checksum_at);
        std::fill(bytes.begin() + header_bytes, bytes.end(), std::byte{0});
        return true;
    }

    /// Whether a torn first write over zeros can have left this.
    [[nodiscard]] bool half_written() const {
        const auto written_or_not = [](unsigned char expected, std::byte found) {
            return found == std::byte{expected} || found == std::byte{0};
        };
        return std::equal(magic.begin(), magic.end(), bytes.begin(), written_or_not) && version() <= format_version &&
               at<std::uint64_t>(generation_at) == 0 && at<std::uint64_t>(synced_position_at) == 0;
    }
};

[[noreturn]] void refuse_version(const disk_file& disk, std::uint32_t version) {
    throw error(errc::newer_format, disk.name(),
                formatted("the file has format version {}, and this Tenure reads up to {}", version, format_version));
}

header decode(const disk_file& disk, const raw_header& raw, std::uint64_t offset) {
    if (raw.version() > format_version) refuse_version(disk, raw.version());
    if (raw.is_newer()) {
        throw error(errc::newer_format, disk.name(),
                    formatted("the file needs features ({:#x}) of a newer Tenure", raw.required() & ~known_features));
    }
    header fields{raw.at<std::uint32_t>(ignorable_features_at),
                  raw.at<std::uint32_t>(alignment_at),
                  raw.at<std::uint64_t>(salt_at),
                  raw.at<std::uint64_t>(generation_at),
                  {raw.at<std::uint64_t>(start_offset_at), raw.at<std::uint64_t>(start_position_at)},
                  raw.at<std::uint64_t>(synced_position_at),
                  (raw.required() & segments_feature) != 0,
                  raw.is_encrypted()};
    raw.get(start_tag_at, fields.start.tag);
    raw.get(synced_tag_at, fields.synced_tag);
    raw.get(file_key_at, fields.file_key);
    raw.get(mac_at, fields.mac);
    const std::uint32_t least_alignment = fields.is_encrypted ? min_encrypted_alignment_bytes : min_alignment_bytes;
    const bool aligned = std::has_single_bit(fields.alignment_bytes) && fields.alignment_bytes >= least_alignment &&
                         fields.alignment_bytes <= 4096 && fields.start.offset % fields.alignment_bytes == 0;
    const bool ordered =
        fields.synced_position == 0 ? fields.start == extent_start{} : fields.start.position < fields.synced_position;
    if (raw.version() == 0 || !aligned || !ordered || fields.start.offset < first_extent_offset ||
        std::max({fields.start.offset, fields.synced_position, fields.generation}) >= max_position) {
        throw error(errc::corrupt, disk.name(), formatted("the header at offset {} contradicts itself", offset));
    }
    return fields;
}

/// All but what an encrypted one ends with: its MAC and a checksum.
raw_header encode(const header& fields) noexcept {
    raw_header raw;
    std::memcpy(raw.bytes.data(), magic.data(), magic.size());
    store_little(&raw.bytes[version_at], format_version);
    store_little(&raw.bytes[required_features_at],
                 (fields.has_segments ? segments_feature : 0U) | (fields.is_encrypted ? encryption_feature : 0U));
    store_little(&raw.bytes[ignorable_features_at], fields.ignorable_features);
    store_little(&raw.bytes[alignment_at], fields.alignment_bytes);
    store_little(&raw.bytes[salt_at], fields.salt);
    store_little(&raw.bytes[generation_at], fields.generation);
    store_little(&raw.bytes[start_offset_at], fields.start.offset);
    store_little(&raw.bytes[start_position_at], fields.start.position);
    store_little(&raw.bytes[synced_position_at], fields.synced_position);
    store_little(&raw.bytes[checksum_at], xxh3(raw.before(checksum_at)));
    std::ranges::copy(fields.start.tag, &raw.bytes[start_tag_at]);
    std::ranges::copy(fields.synced_tag, &raw.bytes[synced_tag_at]);
    std::ranges::copy(fields.file_key, &raw.bytes[file_key_at]);
    return raw;
}

[[noreturn]] void refuse(const disk_file& disk, const std::array<raw_header, 2>& copies) {
    if (!copies[0].has_magic() && !copies[1].has_magic()) {
        throw error(errc::not_a_tenure_file, disk.name(), "not a Tenure file");
    }
    // A later version may have moved the checksum.
    if (copies[0].version() > format_version && copies[0].version() == copies[1].version()) {
        refuse_version(disk, copies[0].version());
    }
    throw error(errc::corrupt, disk.name(), "both copies of the header, at offsets 0 and 4096, are damaged or cut off");
}

}  // namespace

std::optional<found_header> read_header(disk_file& disk) {
    std::array<raw_header, 2> copies;
    // A live writer can tear our view of one copy and then of the other. Damage looks the same twice in a row.
    for (int attempt = 0; attempt < most_header_reads; ++attempt) {
        const std::uint64_t file_bytes = disk.size();
        if (file_bytes == 0) return std::nullopt;
        std::optional<found_header> found;
        const auto before = std::exchange(copies, {});
        for (std::size_t copy = 0; copy < copies.size(); ++copy) {
            if (!copies[copy].read(disk, copy)) continue;
            const header fields = decode(disk, copies[copy], header_offsets[copy]);
            if (!found || fields.generation > found->newest.generation) found = {fields, copy};
        }
        if (found) {
            found->copies_agree = copies[0].bytes == copies[1].bytes;
            return found;
        }
        const bool is_one_header = file_bytes >= header_bytes && file_bytes <= encrypted_header_bytes;
        if (is_one_header && copies[0].half_written()) return std::nullopt;
        if (attempt > 0 && copies == before) break;
    }
    refuse(disk, copies);
}

void write_header(disk_file& disk, std::size_t copy, const header& fields) {
    raw_header raw = encode(fields);
    if (fields.is_encrypted) {
        std::ranges::copy(fields.cipher ? fields.cipher->sign(raw.before(mac_at)) : fields.mac, &raw.bytes[mac_at]);
        store_little(&raw.bytes[last_checksum_at], xxh3(raw.before(last_checksum_at)));
    }
    disk.write(header_offsets[copy], std::span(raw.bytes).first(fields.size_bytes()));
}

bool is_signed_by(const header& fields, const file_cipher& cipher) noexcept {
    return cipher.verify(encode(fields).before(mac_at), fields.mac);
}

wrapped_key read_wrapped_key(disk_file& disk, std::size_t copy) {
    wrapped_key found{};
    disk.read(header_offsets[copy] + file_key_at, found);
    return found;
}

}  // namespace tenure::detail
