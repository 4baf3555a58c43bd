#include <algorithm>

#include "dynamic/survey.hpp"
#include "schema/layout.hpp"
#include "schema/path.hpp"

namespace tenure::detail {
namespace {

constexpr std::size_t longest_key = 1000;

std::string key_token(const descriptor& key, const std::byte* entry, std::size_t index,
                      const allocation_source& source) {
    const std::byte* slot = entry + tag_stride;
    if (*entry == live_entry) {
        if (key.kind == kind::signed_integer) return std::to_string(static_cast<std::int64_t>(load_bits(key, slot)));
        if (key.kind == kind::unsigned_integer) return std::to_string(load_bits(key, slot));
        if (key.kind == kind::string) {
            const std::string_view text = text_in(slot, source);
            if (*slot == std::byte{0} || (!text.empty() && text.size() <= longest_key)) return std::string(text);
        }
    }
    return "(entry " + std::to_string(index) + ')';
}

/// Appends the steps from a slot to the `goal` that lies `offset` bytes into it.
void descend(const schema& types, const descriptor* type, const std::byte* slot, std::size_t offset,
             const descriptor* goal, std::string& path) {
    while ((type != goal || offset != 0) && !type->members.empty()) {
        const member* part = type->members.data();
        std::size_t start = 0;
        if (type->kind == kind::array && type->length != 0) {
            const std::size_t index = offset / types[part->type].stride;
            start = index * types[part->type].stride;
            path += '/' + std::to_string(index);
        } else if (type->kind == kind::record || type->kind == kind::tuple) {
            part = &*(std::ranges::upper_bound(type->members, offset, {}, &member::offset) - 1);
            path += path_step(type->kind == kind::record ? part->name : std::to_string(part - type->members.data()));
        } else if (shape_of(type->kind) == shape::tagged) {
            part = held_member(*type, slot);
            if (part == nullptr || offset == 0 || offset > types[part->type].stride) return;
            if (type->kind == kind::optional) path += target_step(types, *type);
            if (type->kind == kind::variant) {
                path += path_step(alternative_token(types, *type, static_cast<std::size_t>(*slot)));
            }
        } else {
            return;
        }
        start += part->offset;
        slot += start;
        offset -= start;
        type = &types[part->type];
    }
}

}  // namespace

std::string survey::steps_within(const place& where) const {
    const descriptor& owner = types_[arrivals_.find(where.allocation)->owner];
    const std::byte* bytes = source_.bytes(where.allocation).data();
    std::string path;
    if (where.allocation == allocation_id::root) {
        descend(types_, &owner, bytes, where.offset_bytes, where.type, path);
        return path;
    }
    const std::size_t stride = element_stride(types_, owner);
    const std::size_t index = where.offset_bytes / stride;
    const std::size_t offset = where.offset_bytes % stride;
    const std::byte* element = bytes + index * stride;
    if (is_map(owner.kind)) {
        path = path_step(key_token(types_[owner.members[0].type], element, index, source_));
    } else {
        path = owner.kind == kind::vector ? '/' + std::to_string(index) : target_step(types_, owner);
    }
    const member& held = owner.members.back();
    if (offset >= held.offset) {
        descend(types_, &types_[held.type], element + held.offset, offset - held.offset, where.type, path);
    }
    return path;
}

std::string survey::path_of(const place& where) const {
    std::string path = steps_within(where);
    const arrival* link = arrivals_.find(where.allocation);
    for (std::size_t links = 1; link->parent != allocation_id::none; link = arrivals_.find(link->parent)) {
        if (++links > longest_path) return "/..." + path;
        path.insert(0, steps_within({link->parent, link->offset_bytes, 0, &types_[link->owner]}));
    }
    return path;
}

}  // namespace tenure::detail
