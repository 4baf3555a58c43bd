#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <tenure/core/slot_format.hpp>

/// The records in a frame's payload. See docs/format.md.
namespace tenure::detail {

enum class record_kind : std::uint8_t {
    whole = 0,   ///< The allocation is exactly these bytes.
    put = 1,     ///< The allocation has this size, and these are its bytes at this offset.
    write = 2,   ///< Overwrites bytes.
    splice = 3,  ///< Replaces bytes by more or fewer.
    gap = 4,     ///< A splice whose new bytes follow in `put` records.
    free = 5,
};

/// Every kind but `free` replaces `removed_bytes` at `offset_bytes` by `inserted_bytes`.
struct record {
    record_kind kind{};
    allocation_id id{};
    std::uint32_t size_bytes = 0;  ///< Of the allocation, for the kinds that state it.
    std::uint32_t offset_bytes = 0;
    std::uint32_t removed_bytes = 0;
    std::uint32_t inserted_bytes = 0;
    const std::byte* inserted = nullptr;  ///< Null for `gap` and `free`.

    /// Whether it can begin an allocation's history.
    [[nodiscard]] bool states_size() const noexcept { return kind == record_kind::whole || kind == record_kind::put; }
};

inline constexpr unsigned record_kind_bits = 3;
/// No record has more than this before its inserted bytes.
inline constexpr std::size_t max_record_head_bytes = 20;

constexpr std::uint32_t varint_bytes(std::uint64_t number) noexcept {
    return (static_cast<std::uint32_t>(std::bit_width(number | 1)) + 6) / 7;
}
constexpr std::uint32_t free_record_bytes(allocation_id id) noexcept {
    return varint_bytes(std::uint64_t{static_cast<std::uint32_t>(id)} << record_kind_bits);
}
constexpr std::uint64_t whole_record_bytes(allocation_id id, std::uint32_t size_bytes) noexcept {
    return std::uint64_t{size_bytes} + free_record_bytes(id) + varint_bytes(size_bytes);
}

/// Writes all of a record but its inserted bytes, and returns where those go.
inline std::byte* encode_head(std::byte* out, const record& change) noexcept {
    const auto add = [&out](std::uint64_t number) {
        for (; number >= 0x80; number >>= 7) *out++ = static_cast<std::byte>(number | 0x80);
        *out++ = static_cast<std::byte>(number);
    };
    add(std::uint64_t{static_cast<std::uint32_t>(change.id)} << record_kind_bits |
        static_cast<std::uint8_t>(change.kind));
    if (change.kind == record_kind::free) return out;
    if (change.kind == record_kind::put) add(change.size_bytes);
    if (change.kind != record_kind::whole) add(change.offset_bytes);
    if (change.kind == record_kind::splice || change.kind == record_kind::gap) add(change.removed_bytes);
    add(change.inserted_bytes);
    return out;
}

/// Takes the first record off `payload`. False if that is malformed, or contradicts itself.
bool decode_record(std::span<const std::byte>& payload, record& found) noexcept;

}  // namespace tenure::detail
