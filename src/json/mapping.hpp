#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tenure/schema.hpp>
#include <tenure/value.hpp>
#include <tenure/view.hpp>
#include <vector>

/// How stored types appear in JSON: the rules that dumping, filling and pointers share. See docs/json.md.
namespace tenure::detail::json {

inline constexpr std::string_view id_key = "$id", reference_key = "$ref", target_key = "$value";

/// Null unless `content` is an object with this key.
const value* member_of(const value& content, std::string_view key);

/// An optional, box or shared, which is `null` while it is empty.
bool is_nullable(kind of);

/// Whether this optional or box has a target that can itself be `null`, and so is written `[target]`.
bool brackets_target(const schema& types, const descriptor& holder);

/// Whether this shared has its `$id` among its target's fields, and not beside a `$value`.
bool merges_target(const schema& types, const descriptor& shared);

/// Whether this map is looked up by text.
bool has_string_keys(const view& map);

/// A map's key as the key of a JSON object.
std::string key_text(const view& key);

/// What the alternatives of variants are called, worked out once for each type.
class alternative_names {
public:
    const std::vector<std::string>& of(const view& variant);
    std::optional<std::size_t> find(const view& variant, std::string_view name);

private:
    std::map<const descriptor*, std::vector<std::string>> known_;
};

}  // namespace tenure::detail::json
