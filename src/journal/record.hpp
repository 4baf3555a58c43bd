#pragma once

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
    // Some processors take longer to find the highest bit.
    return 1U + (number >> 7 != 0 ? 1 : 0) + (number >> 14 != 0 ? 1 : 0) + (number >> 21 != 0 ? 1 : 0) +
           (number >> 28 != 0 ? 1 : 0);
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

    [[gnu::always_inline]] std::uint64_t wide() noexcept {
        std::uint64_t number = 0;
        for (unsigned shift = 0; shift < 35 && at != end; shift += 7) {
            const auto part = static_cast<std::uint64_t>(*at++);
            number |= (part & 0x7F) << shift;
            if (part < 0x80) return number;
        }
        ok = false;
        return 0;
    }

    [[gnu::always_inline]] std::uint32_t size() noexcept {
        const std::uint64_t number = wide();
        if (number > max_allocation_bytes) ok = false;
        return static_cast<std::uint32_t>(number);
    }
};

/// Takes the first record off `payload`. False if that is malformed, or contradicts itself.
[[gnu::always_inline]] inline bool decode_record(std::span<const std::byte>& payload, record& found) noexcept {
    varint_reader numbers{payload.data(), payload.data() + payload.size()};
    const std::uint64_t first = numbers.wide();
    const auto kind = static_cast<record_kind>(first % (1U << record_kind_bits));
    const allocation_id id{static_cast<std::uint32_t>(first >> record_kind_bits)};
    std::uint32_t size = 0, offset = 0, removed = 0, inserted = 0;
    if (kind == record_kind::whole) {
        size = removed = inserted = numbers.size();
    } else if (kind <= record_kind::gap) {
        if (kind == record_kind::put) size = numbers.size();
        offset = numbers.size();
        removed = numbers.size();
        inserted = kind >= record_kind::splice ? numbers.size() : removed;
        if (kind == record_kind::put && std::uint64_t{offset} + inserted > size) return false;
    } else if (kind == record_kind::segment) {
        size = removed = inserted = segment_place::stride;
    } else if (kind != record_kind::free) {
        return false;
    }
    const bool has_bytes = kind != record_kind::gap && kind != record_kind::free;
    const std::size_t given_bytes = has_bytes ? inserted : 0;
    if (!numbers.ok || id == allocation_id::none || given_bytes > static_cast<std::size_t>(numbers.end - numbers.at))
        return false;
    found = {kind, id, size, offset, removed, inserted, has_bytes ? numbers.at : nullptr};
    payload = {numbers.at + given_bytes, numbers.end};
    return kind != record_kind::segment || found.place().size_bytes - 1 < max_allocation_bytes;
}

}  // namespace tenure::detail
