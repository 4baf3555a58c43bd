#pragma once

#include <array>
#include <tenure/core/disk.hpp>

#include "core/text_bytes.hpp"
#include "schema/image_edit.hpp"

/// A *packed* value is its slot and all that it owns, in one run of bytes. See docs/format-values.md.
namespace tenure::detail {

/// The first id within a packed value.
inline constexpr std::uint32_t first_packed_id = static_cast<std::uint32_t>(allocation_id::root) + 1;

void append_varint(std::string& out, std::uint64_t number);

/// Room for one slot, which starts as zeros.
class slot_buffer {
public:
    explicit slot_buffer(std::uint32_t stride) : stride_(stride) {
        // Zeroing a length that is known here takes a few instructions.
        if (stride <= 32) {
            std::fill_n(small_.data(), 32, std::byte{0});
        } else if (stride <= small_.size()) {
            small_ = {};
        } else {
            large_.resize(stride);
        }
    }
    [[nodiscard]] std::span<std::byte> get() noexcept {
        return {large_.empty() ? small_.data() : large_.data(), stride_};
    }

private:
    std::uint32_t stride_;
    std::array<std::byte, 96> small_;
    std::vector<std::byte> large_;
};

/// Is given a slot, and then each allocation in the order of their ids.
class value_packer {
public:
    explicit value_packer(std::span<const std::byte> slot, std::size_t expected_bytes = 0);
    /// Room for the next allocation. It lasts until the next call.
    [[nodiscard]] std::span<std::byte> add(std::size_t size_bytes);
    [[nodiscard]] std::string finish() && noexcept { return std::move(bytes_); }

private:
    std::string bytes_;
};

/// A packed value or key as a small image, whose root is its slot. It refers to the bytes that it was made from.
class unpacked final : public allocation_source {
public:
    /// These throw `errc::corrupt`. They do not look at what the slots mean.
    unpacked(const packed_view& value, std::uint32_t stride);
    unpacked(const packed_view& key, const key_format& format);
    unpacked(const unpacked&) = delete;
    unpacked& operator=(const unpacked&) = delete;

    [[nodiscard]] const std::byte* slot() const noexcept { return slot_.get().data(); }
    [[nodiscard]] std::span<const std::byte> bytes(allocation_id id) const override;
    /// Without the slot.
    [[nodiscard]] std::uint32_t count() const noexcept { return count_; }

private:
    allocation_id add(std::span<const std::byte> allocation);
    void unpack_text(std::string_view& rest, bool is_last, std::byte* slot);
    void unpack_integer(std::string_view& rest, std::byte* slot);

    std::string_view file_name_;
    mutable slot_buffer slot_;
    std::uint32_t count_ = 0;
    std::array<std::span<const std::byte>, 4> first_;
    std::vector<std::span<const std::byte>> rest_;
    std::string texts_;  ///< Of a key.
};

/// Of a sound value. Each call of `source` may end the bytes of the last.
[[nodiscard]] std::string pack_slot(const schema& types, type_id type, const std::byte* slot,
                                    const allocation_source& source);
/// Writes a sound value to `slot`, and adds what it owns to an image.
void add_to_image(const schema& types, type_id type, const unpacked& value, std::byte* slot, image_edit& into);

}  // namespace tenure::detail
