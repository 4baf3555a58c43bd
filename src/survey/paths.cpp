#include "survey/paths.hpp"

#include <algorithm>
#include <tenure/integer.hpp>
#include <tenure/path_steps.hpp>

#include "core/formatted.hpp"
#include "schema/layout.hpp"

namespace tenure::detail {
namespace {

/// A map's key as it stands in an object: what JSON shows as a string stands as it is, and any other as JSON.
struct key_speller {
    const schema& types;
    const allocation_source& source;

    static std::string text(std::string_view letters, bool is_nested) {
        if (!is_nested) return std::string(letters);
        std::string quoted = "\"";
        for (const char letter : letters) {
            const std::size_t named = std::string_view("\"\\\b\f\n\r\t").find(letter);
            quoted += named != std::string_view::npos            ? std::string{'\\', "\"\\bfnrt"[named]}
                      : static_cast<unsigned char>(letter) < ' ' ? formatted("\\u{:04x}", int{letter})
                                                                 : std::string(1, letter);
        }
        return quoted + '"';
    }

    static std::string floating(const descriptor& type, const std::byte* slot, bool is_nested) {
        const double number = load_floating(type, slot);
        if (std::isnan(number)) return text("NaN", is_nested);
        if (std::isinf(number)) return text(number < 0 ? "-Infinity" : "Infinity", is_nested);
        const std::string digits =
            type.stride == sizeof(float) ? formatted("{}", load_little<float>(slot)) : formatted("{}", number);
        return digits.find_first_of(".e") == std::string::npos ? digits + ".0" : digits;
    }

    [[nodiscard]] std::string list(const descriptor& type, const std::byte* slot) const {
        const bool is_array = type.kind == kind::array, is_record = type.kind == kind::record;
        std::string all;
        for (std::size_t at = 0; at < (is_array ? type.length : type.members.size()); ++at) {
            const member& part = type.members[is_array ? 0 : at];
            all += (at == 0 ? "" : ",") + (is_record ? text(part.name, true) + ':' : "") +
                   spell(types[part.type], slot + (is_array ? at * types[part.type].stride : part.offset), true);
        }
        return is_record ? '{' + all + '}' : '[' + all + ']';
    }

    [[nodiscard]] std::string spell(const descriptor& type, const std::byte* slot, bool is_nested) const {
        switch (type.kind) {
            case kind::boolean: return *slot == std::byte{0} ? "false" : "true";
            case kind::character: return text(std::string(1, static_cast<char>(*slot)), is_nested);
            case kind::signed_integer: return std::to_string(static_cast<std::int64_t>(load_bits(type, slot)));
            case kind::unsigned_integer: return std::to_string(load_bits(type, slot));
            case kind::floating: return floating(type, slot, is_nested);
            case kind::string: return text(text_in(slot, source), is_nested);
            case kind::integer:
                if (pointer_in(type, slot) == nullptr) return std::to_string(load_little<std::int64_t>(slot + 1));
                return to_string(integer_access::make(load_little<integer_tag>(slot) == integer_tag::negative,
                                                      target_of(type, slot, source)));
            case kind::enumeration: {
                const auto number = static_cast<std::int64_t>(load_bits(types[type.members[0].type], slot));
                const auto named = std::ranges::find(type.enumerators, number, &enumerator::number);
                if (named != type.enumerators.end()) return text(named->name, is_nested);
                [[fallthrough]];
            }
            case kind::duration:
            case kind::time_point: return spell(types[type.members[0].type], slot, is_nested);
            case kind::record:
            case kind::tuple:
            case kind::array: return list(type, slot);
            case kind::unit:
            // The rest are no keys.
            case kind::optional:
            case kind::variant:
            case kind::value:
            case kind::vector:
            case kind::map:
            case kind::sorted_map:
            case kind::box:
            case kind::shared:
            case kind::weak:
            case kind::on_disk:
            case kind::disk_map: break;
        }
        return "null";
    }
};

std::string key_token(const schema& types, const allocation_source& source, const element_slot& entry,
                      std::size_t longest_bytes) {
    const type_id key = types[entry.owner].members[0].type;
    pointer_list texts;
    list_pointers(types, key, entry.bytes + tag_stride, texts);
    const bool is_readable = std::ranges::all_of(
        texts, [&](const owning_pointer& text) { return source.bytes(text.target()).size() - 1 < longest_bytes; });
    if (*entry.bytes != live_entry || !is_readable || types[key].stride > longest_bytes) {
        return formatted("(entry {})", entry.index);
    }
    return key_speller{types, source}.spell(types[key], entry.bytes + tag_stride, false);
}

/// Appends the steps from a slot down to the innermost part that holds `size` bytes from `offset` on.
void descend(const schema& types, const descriptor* type, const std::byte* slot, std::size_t offset, std::size_t size,
             std::string& path) {
    while (!type->members.empty()) {
        const member* part = type->members.data();
        std::size_t start = 0;
        std::string step;
        if (type->kind == kind::array && type->length != 0) {
            const std::size_t index = offset / types[part->type].stride;
            start = index * types[part->type].stride;
            step = '/' + std::to_string(index);
        } else if (type->kind == kind::record || type->kind == kind::tuple) {
            part = &*(std::ranges::upper_bound(type->members, offset, {}, &member::offset) - 1);
            step = path_step(type->kind == kind::record ? part->name : std::to_string(part - type->members.data()));
        } else if (shape_of(type->kind) == shape::tagged && offset != 0) {
            part = held_member(*type, slot);
            if (part == nullptr) return;
            if (type->kind == kind::optional) step = target_step(types, *type);
            if (type->kind == kind::variant) {
                step = path_step(alternative_token(types, *type, static_cast<std::size_t>(*slot)));
            }
        } else {
            return;
        }
        start += part->offset;
        type = &types[part->type];
        if (offset + size > start + type->stride) return;
        path += step;
        slot += start;
        offset -= start;
    }
}

}  // namespace

std::string key_step(const schema& types, type_id key, const unpacked& value) {
    return path_step(key_speller{types, value}.spell(types[key], value.slot(), false));
}

std::string steps_within(const schema& types, const allocation_source& source, const element_slot& element,
                         std::size_t offset_bytes, std::size_t size_bytes, std::size_t longest_key_bytes) {
    const descriptor& owner = types[element.owner];
    std::string path;
    if (element.is_root) {
        descend(types, &owner, element.bytes, offset_bytes, size_bytes, path);
        return path;
    }
    if (is_map(owner.kind)) {
        path = path_step(key_token(types, source, element, longest_key_bytes));
    } else {
        path = owner.kind == kind::vector ? '/' + std::to_string(element.index) : target_step(types, owner);
    }
    const member& held = owner.members.back();
    if (offset_bytes >= held.offset) {
        descend(types, &types[held.type], element.bytes + held.offset, offset_bytes - held.offset, size_bytes, path);
    }
    return path;
}

}  // namespace tenure::detail
