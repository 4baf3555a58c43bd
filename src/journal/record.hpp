#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <tenure/core/slot_format.hpp>

#include "memory/segment.hpp"

/// The records in a frame's payload. See docs/format.md.
namespace tenure::detail {

enum class record_kind : std::uint8_t {
    whole = 0,   ///< The allocation is exactly these bytes.
    put = 1,     ///< The allocation has this size, and these are its bytes at this offset.
    write = 2,   ///< Overwrites bytes.
    splice = 3,  ///< Replaces bytes by more or fewer.
    gap = 4,     ///< A splice whose new bytes follow in `put` records.
    free = 5,
    segment = 6,  ///< The allocation names a segment, whose place is its bytes.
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
    [[nodiscard]] bool states_size() const noexcept { return kind <= record_kind::put || kind == record_kind::segment; }
    /// The segment that its allocation names afterwards. Without one, the size is 0.
    [[nodiscard]] segment_place place() const noexcept {
        return kind == record_kind::segment ? segment_place::decoded(inserted) : segment_place{};
    }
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
    if (change.kind >= record_kind::free) return out;
    if (change.kind == record_kind::put) add(change.size_bytes);
    if (change.kind != record_kind::whole) add(change.offset_bytes);
    if (change.kind == record_kind::splice || change.kind == record_kind::gap) add(change.removed_bytes);
    add(change.inserted_bytes);
    return out;
}

/// Keeps track of which allocations name segments.
inline void note_place(by_segment_id<segment_place>& places, const record& change) {
    change.kind == record_kind::segment ? void(places[change.id] = change.place()) : places.erase(change.id);
}

/// Reads varints of up to five bytes. After one that is cut off or too large, `ok` stays false.
struct varint_reader {
    const std::byte* at;
    const std::byte* end;
    bool ok = true;

    std::uint64_t wide() noexcept {
        std::uint64_t number = 0;
        for (unsigned shift = 0; shift < 35 && at != end; shift += 7) {
            const auto part = static_cast<std::uint64_t>(*at++);
            number |= (part & 0x7F) << shift;
            if (part < 0x80) return number;
        }
        ok = false;
        return 0;
    }

    std::uint32_t size() noexcept {
        const std::uint64_t number = wide();
        if (number > max_allocation_bytes) ok = false;
        return static_cast<std::uint32_t>(number);
    }
};

/// Takes the first record off `payload`. False if that is malformed, or contradicts itself.
inline bool decode_record(std::span<const std::byte>& payload, record& found) noexcept {
    varint_reader numbers{payload.data(), payload.data() + payload.size()};
    const std::uint64_t first = numbers.wide();
    found = {static_cast<record_kind>(first % (1U << record_kind_bits)),
             allocation_id{static_cast<std::uint32_t>(first >> record_kind_bits)}};
    switch (found.kind) {
        case record_kind::whole: found.size_bytes = found.removed_bytes = found.inserted_bytes = numbers.size(); break;
        case record_kind::put: found.size_bytes = numbers.size(); [[fallthrough]];
        case record_kind::write:
            found.offset_bytes = numbers.size();
            found.removed_bytes = found.inserted_bytes = numbers.size();
            break;
        case record_kind::splice:
        case record_kind::gap:
            found.offset_bytes = numbers.size();
            found.removed_bytes = numbers.size();
            found.inserted_bytes = numbers.size();
            break;
        case record_kind::free: break;
        case record_kind::segment:
            found.size_bytes = found.removed_bytes = found.inserted_bytes = segment_place::stride;
            break;
        default: return false;
    }
    if (!numbers.ok || found.id == allocation_id::none) return false;
    if (found.states_size() && std::uint64_t{found.offset_bytes} + found.inserted_bytes > found.size_bytes)
        return false;
    if (found.kind != record_kind::gap && found.kind != record_kind::free) {
        if (found.inserted_bytes > static_cast<std::size_t>(numbers.end - numbers.at)) return false;
        found.inserted = numbers.at;
        numbers.at += found.inserted_bytes;
    }
    payload = {numbers.at, numbers.end};
    return found.kind != record_kind::segment || found.place().size_bytes - 1 < max_allocation_bytes;
}

}  // namespace tenure::detail
