#pragma once

#include <vector>

#include "log/header.hpp"

/// What an encrypted file seals, and the *context* that ties each part to its place. See docs/format-encryption.md.
namespace tenure::detail {

/// The first byte of a context, where that is not a frame's kind.
enum class sealed_part : std::uint8_t { segment = 16, spare = 17, synced_spare = 18 };

/// Encrypts all of `bytes` but the last `seal_bytes`, which become the seal. `place` is an offset or a position.
void seal_part(const file_cipher& cipher, sealed_part part, std::uint64_t place, std::span<std::byte> bytes) noexcept;
/// Undoes that, where the bytes are. False if they were not sealed as this part at this place.
[[nodiscard]] bool open_part(const file_cipher& cipher, sealed_part part, std::uint64_t place,
                             std::span<std::byte> bytes) noexcept;

/// The payload of a sealed frame: encrypted records, records *in the clear*, the length of those, and a seal.
/// The ones in the clear tell a reader without the key which segments are in use.
struct sealed_payload {
    static constexpr std::size_t trailer_bytes = sizeof(std::uint16_t) + seal_bytes;

    std::span<const std::byte> bytes;

    [[nodiscard]] bool is_well_formed() const noexcept;
    [[nodiscard]] std::span<const std::byte> encrypted() const noexcept;
    [[nodiscard]] std::span<const std::byte> clear() const noexcept;
    [[nodiscard]] seal_tag tag() const noexcept;
};

/// Where a sealed frame stands in the log.
struct frame_context {
    std::uint8_t kind = 0;
    std::uint64_t position = 0;
    seal_tag tag_before{};
};

/// Seals the frames of one writer.
class frame_sealer {
public:
    explicit frame_sealer(const file_cipher& cipher);

    /// Begins a frame.
    void clear() noexcept;
    /// It takes no memory, up to a frame's worth.
    void add_in_clear(std::span<const std::byte> record) noexcept;
    [[nodiscard]] bool has_clear_records() const noexcept;
    /// `records` has room after it for those in the clear and the trailer.
    sealed_payload seal(const frame_context& place, std::span<std::byte> records) noexcept;

private:
    const file_cipher& cipher_;
    std::vector<std::byte> context_;
};

/// The records of a sealed frame, those in the clear first, in `room`. Nothing if the frame was altered or moved.
[[nodiscard]] std::optional<std::span<const std::byte>> open_frame(const file_cipher& cipher,
                                                                   const frame_context& place, sealed_payload payload,
                                                                   std::vector<std::byte>& room);

}  // namespace tenure::detail
