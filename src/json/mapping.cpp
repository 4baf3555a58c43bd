#include "json/mapping.hpp"

#include <algorithm>
#include <ostream>
#include <tenure/json/file.hpp>
#include <tenure/path_steps.hpp>

namespace tenure::detail::json {

const value* member_of(const value& content, std::string_view key) {
    if (!content.is_object()) return nullptr;
    const auto found = content.as_object().find(key);
    return found == content.as_object().end() ? nullptr : &found->second;
}

bool merges_target(const schema& types, const descriptor& shared) {
    const descriptor& target = types[shared.members.front().type];
    return target.kind == kind::record && std::none_of(target.members.begin(), target.members.end(),
                                                       [](const member& field) { return field.name.starts_with('$'); });
}

bool has_string_keys(const view& map) {
    return map.schema()[map.descriptor().members.front().type].kind == kind::string;
}

std::string key_text(const view& key, bool times) {
    if (key.kind() == kind::string) return std::string(key.as_string());
    const std::string text = tenure::json::dump(key, {.times = times});
    return text.starts_with('"') ? std::string(tenure::json::parse(text).as_string()) : text;
}

const std::vector<std::string>& alternative_names::of(const view& variant) {
    std::vector<std::string>& names = known_[&variant.descriptor()];
    if (!names.empty()) return names;
    for (std::size_t index = 0; index < variant.descriptor().members.size(); ++index) {
        names.push_back(alternative_token(variant.schema(), variant.descriptor(), index));
    }
    return names;
}

std::optional<std::size_t> alternative_names::find(const view& variant, std::string_view name) {
    const std::vector<std::string>& names = of(variant);
    const auto found = std::find(names.begin(), names.end(), name);
    if (found == names.end()) return std::nullopt;
    return static_cast<std::size_t>(found - names.begin());
}

value to_tree(const view& stored, bool times) {
    return tenure::json::parse(tenure::json::dump(stored, {.times = times}), {.exact = true, .max_depth = SIZE_MAX});
}

bool dumps_more_than(const view& stored, std::uint64_t most_bytes) {
    struct too_long : std::exception {};
    struct counter final : std::streambuf {
        std::streamsize xsputn(const char* /*text*/, std::streamsize count) override {
            if (static_cast<std::uint64_t>(count) > left_bytes) throw too_long();
            left_bytes -= static_cast<std::uint64_t>(count);
            return count;
        }
        std::uint64_t left_bytes = 0;
    } counted;
    counted.left_bytes = most_bytes;
    std::ostream out(&counted);
    out.exceptions(std::ios::badbit);
    try {
        tenure::json::dump(out, stored);
        return false;
    } catch (const too_long&) {
        return true;
    }
}

}  // namespace tenure::detail::json
