#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <string_view>
#include <tenure/core/bytes.hpp>
#include <tenure/schema.hpp>

#include "core/text_bytes.hpp"
#include "memory/image.hpp"
#include "schema/ownership.hpp"

/// Reading and writing the leaves of a slot.
namespace tenure::detail {

/// Whatever ids refer to.
class allocation_source {
public:
    /// Empty if there is no such allocation.
    [[nodiscard]] virtual std::span<const std::byte> bytes(allocation_id id) const = 0;

protected:
    ~allocation_source() = default;
};

class image_source final : public allocation_source {
public:
    explicit image_source(const image& state) : state_(state) {}

    [[nodiscard]] std::span<const std::byte> bytes(allocation_id id) const override {
        const unique_bytes* found = state_.find(id);
        if (found == nullptr || !*found) return {};
        return {bytes_of(found->get()), (*found)->count};
    }

private:
    const image& state_;
};

/// A block that holds these bytes.
inline unique_bytes copy_of(std::span<const std::byte> bytes) {
    unique_bytes copy(allocate_bytes(bytes.size(), bytes.size()));
    std::memcpy(bytes_of(copy.get()), bytes.data(), bytes.size());
    return copy;
}

inline unique_bytes zero_bytes(std::size_t count) {
    unique_bytes zeros(allocate_bytes(count, count));
    std::memset(bytes_of(zeros.get()), 0, count);
    return zeros;
}

/// The allocation that a string, integer, vector, map, box or shared points at. Empty while it has none.
inline std::span<const std::byte> target_of(const descriptor& type, const std::byte* slot,
                                            const allocation_source& source) {
    const std::byte* at = pointer_in(type, slot);
    return at == nullptr ? std::span<const std::byte>() : source.bytes(load_little<allocation_id>(at));
}

/// A string's text. Whatever its tag, this stays within the slot or the allocation.
inline std::string_view text_in(const std::byte* slot, const allocation_source& source) {
    std::span<const std::byte> text(slot + tag_stride, std::min(static_cast<std::uint32_t>(*slot), max_inline_text));
    if (*slot == allocated_string_tag) text = source.bytes(load_little<allocation_id>(slot + tag_stride));
    return text_of_bytes(text);
}

/// A signed or unsigned integer of any width, extended to 64 bits as its signedness says.
inline std::uint64_t load_bits(const descriptor& type, const std::byte* slot) noexcept {
    const bool negative = type.kind == kind::signed_integer && slot[type.stride - 1] >= std::byte{0x80};
    std::uint64_t bits = negative ? UINT64_MAX : 0;
    for (std::size_t index = type.stride; index-- != 0;) bits = bits << 8 | static_cast<std::uint64_t>(slot[index]);
    return bits;
}

/// Writes as many of the low bytes as the type has.
inline void store_bits(const descriptor& type, std::byte* slot, std::uint64_t bits) noexcept {
    for (std::size_t index = 0; index < type.stride; ++index) slot[index] = static_cast<std::byte>(bits >> 8 * index);
}

/// A whole number of up to 64 bits and a sign.
struct whole_number {
    bool negative = false;  ///< Never for zero.
    std::uint64_t magnitude = 0;

    static whole_number from_bits(std::uint64_t bits, bool is_signed) noexcept {
        const bool below_zero = is_signed && static_cast<std::int64_t>(bits) < 0;
        return {below_zero, below_zero ? 0 - bits : bits};
    }
    [[nodiscard]] std::uint64_t bits() const noexcept { return negative ? 0 - magnitude : magnitude; }
    [[nodiscard]] bool fits(kind of, std::uint32_t width_bytes) const noexcept {
        const std::uint64_t highest = UINT64_MAX >> (64 - 8 * width_bytes);
        if (of == kind::unsigned_integer) return !negative && magnitude <= highest;
        return magnitude <= highest / 2 + (negative ? 1 : 0);
    }
};

/// A signed or unsigned integer or an `integer`. None past 64 bits.
inline std::optional<whole_number> load_whole(const descriptor& type, const std::byte* slot,
                                              const allocation_source& source) {
    if (type.kind != kind::integer) {
        return whole_number::from_bits(load_bits(type, slot), type.kind == kind::signed_integer);
    }
    if (pointer_in(type, slot) == nullptr) {
        return whole_number::from_bits(load_little<std::uint64_t>(slot + tag_stride), true);
    }
    const auto digits = target_of(type, slot, source);
    if (digits.size() != sizeof(std::uint64_t)) return std::nullopt;
    return whole_number{static_cast<integer_tag>(*slot) == integer_tag::negative,
                        load_little<std::uint64_t>(digits.data())};
}

inline double load_floating(const descriptor& type, const std::byte* slot) noexcept {
    if (type.stride != sizeof(float)) return load_little<double>(slot);
    // A program that was linked with -ffast-math has the processor read a subnormal float as zero.
    const auto bits = load_little<std::uint32_t>(slot);
    if ((bits & 0x7F80'0000) != 0) return load_little<float>(slot);
    return (bits & 0x007F'FFFF) * (bits >> 31 == 0 ? 0x1p-149 : -0x1p-149);
}

}  // namespace tenure::detail
