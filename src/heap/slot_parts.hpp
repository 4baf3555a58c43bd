#pragma once

#include <tenure/core/stored_type.hpp>

namespace tenure::detail {

/// A part of a value, and where it lies in that value's slot.
struct slot_part {
    const slot_type* type = nullptr;
    std::size_t index = 0;
    std::uint32_t offset = 0;
};

/// The field, element or held alternative that has this byte of the slot. Null for a tag or for padding.
/// The type has `part`, and is no map's entry.
inline slot_part part_with_byte(const slot_type& type, void* value, std::uint32_t byte) noexcept {
    if (type.tags == tags::optional || type.tags == tags::variant) {
        for (std::size_t index = 0; index < type.parts.size() && byte >= tag_stride; ++index) {
            if (type.part(value, index, type.native.context) == nullptr) continue;
            if (byte < tag_stride + type.parts[index]->stride) return {type.parts[index], index, tag_stride};
        }
        return {};
    }
    if (type.parts.size() == 1) {
        const std::uint32_t stride = type.parts[0]->stride;
        // An array of no elements is one zero byte.
        if (stride > type.stride) return {};
        return {type.parts[0], byte / stride, byte / stride * stride};
    }
    slot_part found;
    for (; found.index < type.parts.size(); found.offset += type.parts[found.index++]->stride) {
        if (byte < found.offset + type.parts[found.index]->stride)
            return {type.parts[found.index], found.index, found.offset};
    }
    return {};
}

/// The value in a map's entry.
inline slot_part value_part_of(const slot_type& entry) noexcept {
    return {entry.parts[1], 1, tag_stride + entry.parts[0]->stride};
}

}  // namespace tenure::detail
