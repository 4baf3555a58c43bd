#pragma once

#include <string>
#include <string_view>
#include <tenure/schema.hpp>
#include <tenure/value.hpp>

/// The cells of a table, which have few types or none, as the JSON of a stored type.
namespace tenure::detail::json {

struct cell_rules {
    bool is_typed_text = false;  ///< People or spreadsheets wrote it, so that an empty text is no text.
    bool decimal_comma = false;
    bool doubts_points = false;  ///< Whether one before three digits may separate thousands.
};

/// What fits no reading stays as it is, for `fill` to refuse. Throws `errc::schema_mismatch` where it knows better why.
value cell_content(const schema& types, type_id type, const value& cell, const cell_rules& rules);

/// Of ASCII letters.
std::string lower_case(std::string_view text);
std::string_view trimmed(std::string_view text);

}  // namespace tenure::detail::json
