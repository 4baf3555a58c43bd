#include "log/frame.hpp"

#include <algorithm>
#include <array>
#include <tenure/core/bytes.hpp>
#include <tenure/core/error.hpp>

#include "core/formatted.hpp"
#include "log/checksum.hpp"

namespace tenure::detail {
namespace {

constexpr std::size_t min_buffer_bytes = 4 << 10;
constexpr std::size_t max_buffer_bytes = 256 << 10;

std::size_t frame_bytes_of(std::span<const std::byte> head) {
    return (load_little<std::uint32_t>(head.data()) >> 8) + frame_overhead_bytes;
}

}  // namespace

std::uint64_t log_cursor::checksum_of(std::span<const std::byte> covered, std::uint64_t salt) const noexcept {
    // An extent's first frame carries its predecessor's checksum instead, so that reading can start there.
    const std::uint64_t chained = static_cast<frame_kind>(covered[0]) == frame_kind::extent ? 0 : checksum;
    return xxh3(covered, salt + position + chained);
}

void log_cursor::finish(std::byte* frame, frame_kind kind, std::size_t payload_bytes, std::uint64_t salt) noexcept {
    store_little(frame, static_cast<std::uint32_t>(payload_bytes << 8 | static_cast<std::uint8_t>(kind)));
    checksum = checksum_of({frame, frame_head_bytes + payload_bytes}, salt);
    store_little(frame + frame_head_bytes + payload_bytes, checksum);
    offset += payload_bytes + frame_overhead_bytes;
    position += payload_bytes + frame_overhead_bytes;
}

bool is_checksum_before(disk_file& disk, const log_cursor& at) {
    std::array<std::byte, frame_checksum_bytes> ending{};
    disk.read(at.offset - ending.size(), ending);
    return load_little<std::uint64_t>(ending.data()) == at.checksum;
}

frame_reader::frame_reader(disk_file& disk, const header& fields, log_cursor within_extent)
    : disk_(disk),
      salt_(fields.salt),
      alignment_bytes_(fields.alignment_bytes),
      is_encrypted_(fields.is_encrypted),
      cipher_(fields.cipher),
      cursor_(within_extent),
      expecting_(expecting::other_frame) {}

frame_reader::frame_reader(disk_file& disk, const header& fields, extent_start start)
    : frame_reader(disk, fields, log_cursor{start.offset, start.position, 0, start.tag}) {
    expecting_ = expecting::first_extent;
}

void frame_reader::move_to(log_cursor within_extent) noexcept {
    cursor_ = within_extent;
    expecting_ = expecting::other_frame;
}

std::span<const std::byte> frame_reader::peek(std::uint64_t offset, std::size_t bytes) {
    if (offset < buffer_offset_ || offset + bytes > buffer_offset_ + buffered_bytes_) [[unlikely]] {
        buffered_bytes_ = 0;
        buffer_.resize(std::max(bytes, std::clamp(buffer_.size() * 4, min_buffer_bytes, max_buffer_bytes)));
        buffer_offset_ = offset;
        buffered_bytes_ = disk_.read(offset, buffer_);
        bytes = std::min(bytes, buffered_bytes_);
    }
    return {buffer_.data() + (offset - buffer_offset_), bytes};
}

std::size_t frame_reader::claimed_bytes() {
    const auto head = peek(cursor_.offset, frame_head_bytes);
    if (std::ranges::all_of(head, [](std::byte part) { return part == std::byte{0}; })) return 0;
    if (head.size() < frame_head_bytes) return head.size();
    return peek(cursor_.offset, std::min(frame_bytes_of(head), max_payload_bytes + frame_overhead_bytes)).size();
}

bool frame_reader::fits_here(const frame& found) const noexcept {
    if ((found.kind == frame_kind::extent) == (expecting_ == expecting::other_frame)) return false;
    const auto payload = found.payload();
    const auto number = [&](std::size_t index) { return load_little<std::uint64_t>(&payload[index * 8]); };
    switch (found.kind) {
        case frame_kind::extent:
            return payload.size() == extent_payload_bytes(is_encrypted_) &&
                   (!is_encrypted_ || sealed_payload{payload}.tag() == cursor_.tag) &&
                   (expecting_ == expecting::first_extent || number(2) == cursor_.checksum);
        case frame_kind::link:
            return payload.size() == link_payload_bytes && number(0) >= first_extent_offset &&
                   number(0) < max_position && number(0) % alignment_bytes_ == 0;
        case frame_kind::segments: return payload.size() % segment_place::stride == 0;
        case frame_kind::salt: return true;
        case frame_kind::part:
        case frame_kind::commit: return !is_encrypted_ || sealed_payload{payload}.is_well_formed();
    }
    return false;
}

bool frame_reader::next(frame& found) {
    const auto head = peek(cursor_.offset, frame_head_bytes);
    if (head.size() < frame_head_bytes) return false;
    const std::size_t bytes = frame_bytes_of(head);
    if (bytes > max_payload_bytes + frame_overhead_bytes) return false;
    const auto whole = peek(cursor_.offset, bytes);
    if (whole.size() < bytes) return false;

    found = {static_cast<frame_kind>(whole[0]), cursor_.offset, whole, cursor_.position, cursor_.tag};
    const auto covered = whole.first(bytes - frame_checksum_bytes);
    const auto checksum = load_little<std::uint64_t>(&whole[covered.size()]);
    if (!fits_here(found) || checksum != cursor_.checksum_of(covered, salt_)) return false;

    const bool links = found.kind == frame_kind::link;
    cursor_.offset = links ? load_little<std::uint64_t>(found.payload().data()) : cursor_.offset + bytes;
    cursor_.position += bytes;
    cursor_.checksum = checksum;
    if (is_encrypted_ && found.has_records()) cursor_.tag = sealed_payload{found.payload()}.tag();
    expecting_ = links ? expecting::linked_extent : expecting::other_frame;
    return true;
}

bool frame_reader::open_sealed(frame& found) {
    const sealed_payload payload{found.payload()};
    const frame_context place{static_cast<std::uint8_t>(found.kind), found.position, found.tag_before};
    const auto records = cipher_ ? open_frame(*cipher_, place, payload, opened_) : payload.clear();
    found.records = records.value_or(std::span<const std::byte>());
    return records.has_value();
}

// Its checksum holds, so this is neither a torn write nor chance.
void frame_reader::refuse_altered(const frame& found) const {
    throw error(errc::corrupt, disk_.name(),
                formatted("the frame at offset {} was altered or moved by someone without the key", found.offset));
}

}  // namespace tenure::detail
