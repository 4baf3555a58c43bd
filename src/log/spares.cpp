#include "log/spares.hpp"

#include <algorithm>
#include <cassert>
#include <tenure/core/bytes.hpp>

#include "log/checksum.hpp"
#include "log/seals.hpp"

namespace tenure::detail {
namespace {

enum spare_field : std::size_t { spare_position_at = 8, spare_synced_at = 16, spare_length_at = 18 };

using spare_bytes = std::array<std::byte, spare::page_share_bytes>;

std::uint64_t checksum_of_spare(const spare_bytes& bytes, std::size_t record_bytes, std::uint64_t salt) noexcept {
    return xxh3(std::span(bytes).first(spare::head_bytes + record_bytes).subspan(spare_position_at), salt);
}

sealed_part part_for(const spare& kept) noexcept {
    return kept.synced ? sealed_part::synced_spare : sealed_part::spare;
}

}  // namespace

std::optional<spare> read_spare(disk_file& disk, std::size_t copy, const header& fields) {
    spare_bytes bytes{};
    disk.read(header_offsets[copy] + spare::offset_in_page, bytes);
    const std::size_t length = load_little<std::uint16_t>(&bytes[spare_length_at]);
    if (length > spare::max_record_bytes ||
        load_little<std::uint64_t>(bytes.data()) != checksum_of_spare(bytes, length, fields.salt)) {
        return std::nullopt;
    }
    const auto records = std::span(bytes).subspan(spare::head_bytes, length);
    spare found{load_little<std::uint64_t>(&bytes[spare_position_at]),
                load_little<std::uint16_t>(&bytes[spare_synced_at]) == 1,
                {records.begin(), records.end()}};
    if (!fields.is_encrypted) return found;
    if (!open_part(*fields.cipher, part_for(found), found.position, found.records)) return std::nullopt;
    found.records.resize(length - seal_bytes);
    return found;
}

void write_spare(disk_file& disk, std::size_t copy, const header& fields, const spare& kept) {
    const std::size_t length = kept.records.size() + (fields.is_encrypted ? seal_bytes : 0);
    assert(length <= spare::max_record_bytes);
    spare_bytes bytes{};
    store_little(&bytes[spare_position_at], kept.position);
    store_little(&bytes[spare_synced_at], static_cast<std::uint16_t>(kept.synced));
    store_little(&bytes[spare_length_at], static_cast<std::uint16_t>(length));
    std::ranges::copy(kept.records, &bytes[spare::head_bytes]);
    if (fields.is_encrypted)
        seal_part(*fields.cipher, part_for(kept), kept.position, std::span(bytes).subspan(spare::head_bytes, length));
    store_little(bytes.data(), checksum_of_spare(bytes, length, fields.salt));
    disk.write(header_offsets[copy] + spare::offset_in_page, bytes);
}

}  // namespace tenure::detail
