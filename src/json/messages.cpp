#include "json/messages.hpp"

#include <fmt/format.h>

#include <tenure/json/text.hpp>

#include "json/source_text.hpp"

namespace tenure::detail::json {

std::string place_name(std::string_view pointer) {
    constexpr std::size_t kept = 200;
    if (pointer.empty()) return "the root";
    std::string name = pointer.size() <= 2 * kept
                           ? std::string(pointer)
                           : fmt::format("{}...{}", pointer.substr(0, kept), pointer.substr(pointer.size() - kept));
    // `what()` would end at a zero byte.
    return name.find('\0') == std::string::npos ? name : tenure::json::dump(value(name));
}

std::string in_quotes(std::string_view text) { return tenure::json::dump(value(abbreviated(text))); }

std::string type_name(const view& stored) { return stored.schema().name_of(stored.type()); }

std::string no_such_field(const view& record, std::string_view name) {
    std::string names;
    for (const member& field : record.descriptor().members) names += (names.empty() ? "" : ", ") + field.name;
    return fmt::format("has no field {}; it has {}", in_quotes(name), names.empty() ? "none" : names);
}

std::string no_rows(const view& stored) {
    const view held = stored.kind() == kind::value ? stored.value() : stored;
    return fmt::format("only a vector or a map has rows, and this is of type {}; give a pointer to one",
                       type_name(held));
}

std::string summary(const value& content) {
    if (content.is_object()) return "an object";
    if (content.is_array()) return fmt::format("an array of {}", content.as_array().size());
    if (content.is_string()) return in_quotes(content.as_string());
    return abbreviated(tenure::json::dump(content));
}

}  // namespace tenure::detail::json
