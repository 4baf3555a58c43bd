#include "log/seals.hpp"

#include <algorithm>
#include <tenure/core/bytes.hpp>

namespace tenure::detail {
namespace {

constexpr std::size_t place_bytes = 1 + sizeof(std::uint64_t);
constexpr std::size_t frame_context_bytes = place_bytes + sizeof(seal_tag);

std::array<std::byte, place_bytes> context_of(std::uint8_t kind, std::uint64_t place) noexcept {
    std::array<std::byte, place_bytes> context{std::byte{kind}};
    store_little(&context[1], place);
    return context;
}

void encode_context(const frame_context& place, std::byte* out) noexcept {
    std::ranges::copy(context_of(place.kind, place.position), out);
    // Without this, frames of two copies that have diverged could follow each other.
    std::ranges::copy(place.tag_before, out + place_bytes);
}

std::size_t clear_bytes_of(std::span<const std::byte> payload) noexcept {
    return load_little<std::uint16_t>(payload.last(sealed_payload::trailer_bytes).data());
}

}  // namespace

void seal_part(const file_cipher& cipher, sealed_part part, std::uint64_t place, std::span<std::byte> bytes) noexcept {
    cipher.seal(bytes.first(bytes.size() - seal_bytes), context_of(static_cast<std::uint8_t>(part), place),
                bytes.last<seal_bytes>());
}

bool open_part(const file_cipher& cipher, sealed_part part, std::uint64_t place, std::span<std::byte> bytes) noexcept {
    return bytes.size() >= seal_bytes &&
           cipher.open(bytes.first(bytes.size() - seal_bytes), context_of(static_cast<std::uint8_t>(part), place),
                       bytes.last<seal_bytes>(), bytes.data());
}

bool sealed_payload::is_well_formed() const noexcept {
    return bytes.size() >= trailer_bytes && clear_bytes_of(bytes) <= bytes.size() - trailer_bytes;
}

std::span<const std::byte> sealed_payload::encrypted() const noexcept {
    return bytes.first(bytes.size() - trailer_bytes - clear_bytes_of(bytes));
}

std::span<const std::byte> sealed_payload::clear() const noexcept {
    return bytes.subspan(encrypted().size(), clear_bytes_of(bytes));
}

seal_tag sealed_payload::tag() const noexcept {
    seal_tag found;
    std::ranges::copy(bytes.last<sizeof found>(), found.begin());
    return found;
}

frame_sealer::frame_sealer(const file_cipher& cipher) : cipher_(cipher) {
    context_.reserve(frame_context_bytes + UINT16_MAX);
    clear();
}

void frame_sealer::clear() noexcept { context_.resize(frame_context_bytes); }

void frame_sealer::add_in_clear(std::span<const std::byte> record) noexcept {
    context_.insert(context_.end(), record.begin(), record.end());
}

bool frame_sealer::has_clear_records() const noexcept { return context_.size() != frame_context_bytes; }

sealed_payload frame_sealer::seal(const frame_context& place, std::span<std::byte> records) noexcept {
    encode_context(place, context_.data());
    const auto clear = std::span(context_).subspan(frame_context_bytes);
    std::byte* const trailer = std::ranges::copy(clear, records.data() + records.size()).out;
    store_little(trailer, static_cast<std::uint16_t>(clear.size()));
    const std::span payload(records.data(), trailer + sealed_payload::trailer_bytes);
    cipher_.seal(records, context_, payload.last<seal_bytes>());
    return {payload};
}

std::optional<std::span<const std::byte>> open_frame(const file_cipher& cipher, const frame_context& place,
                                                     sealed_payload payload, std::vector<std::byte>& room) {
    const std::size_t all_bytes = frame_context_bytes + payload.bytes.size() - sealed_payload::trailer_bytes;
    if (room.size() < all_bytes) room.resize(all_bytes);
    encode_context(place, room.data());
    std::byte* const plain = std::ranges::copy(payload.clear(), room.data() + frame_context_bytes).out;
    if (!cipher.open(payload.encrypted(), {room.data(), plain}, payload.bytes.last<seal_bytes>(), plain)) {
        return std::nullopt;
    }
    return std::span(room).first(all_bytes).subspan(frame_context_bytes);
}

}  // namespace tenure::detail
