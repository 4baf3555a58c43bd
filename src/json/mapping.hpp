#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tenure/path_steps.hpp>
#include <tenure/value.hpp>
#include <tenure/view.hpp>
#include <vector>

/// How stored types appear in JSON: the rules that dumping, filling and pointers share. See docs/json.md.
namespace tenure::detail::json {

inline constexpr std::string_view id_key = "$id", reference_key = "$ref", target_key = "$value";

/// Null unless `content` is an object with this key.
const value* member_of(const value& content, std::string_view key);

/// What a value of each kind is in JSON.
enum class form {
    scalar,    ///< It has no parts.
    record,    ///< An object of its fields.
    list,      ///< An array of its elements.
    map,       ///< An object of its entries.
    variant,   ///< An object of one key.
    nullable,  ///< `null`, or its target.
    dynamic,   ///< What it holds.
    held,      ///< Likewise, but of one type.
};

constexpr form form_of(kind of) noexcept {
    switch (of) {
        case kind::unit:
        case kind::boolean:
        case kind::character:
        case kind::signed_integer:
        case kind::unsigned_integer:
        case kind::floating:
        case kind::enumeration:
        case kind::duration:
        case kind::time_point:
        case kind::string:
        case kind::integer: break;
        case kind::record: return form::record;
        case kind::tuple:
        case kind::array:
        case kind::vector: return form::list;
        case kind::map:
        case kind::sorted_map:
        case kind::disk_map: return form::map;
        case kind::variant: return form::variant;
        case kind::optional:
        case kind::box:
        case kind::shared:
        case kind::weak: return form::nullable;
        case kind::value: return form::dynamic;
        case kind::on_disk: return form::held;
    }
    return form::scalar;
}

constexpr bool has_keys(kind of) noexcept { return form_of(of) == form::map; }

/// Whether its target may have an `$id`, and is called `$value`.
constexpr bool has_identity(kind of) noexcept { return of == kind::shared || of == kind::weak; }

/// Whether this shared has its `$id` among its target's fields, and not beside a `$value`.
bool merges_target(const schema& types, const descriptor& shared);

/// Whether this map is looked up by text.
bool has_string_keys(const view& map);

/// A map's key as the key of a JSON object.
std::string key_text(const view& key, bool times = false);

/// What the alternatives of variants are called, worked out once for each type.
class alternative_names {
public:
    const std::vector<std::string>& of(const view& variant);
    std::optional<std::size_t> find(const view& variant, std::string_view name);

private:
    std::map<const descriptor*, std::vector<std::string>> known_;
};

/// What a dump of it reads back as.
value to_tree(const view& stored, bool times = false);
/// Whether that dump is longer than this. It reads no further.
bool dumps_more_than(const view& stored, std::uint64_t most_bytes);

}  // namespace tenure::detail::json
