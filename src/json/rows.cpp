// The columns of a table, and its rows as JSON Lines.
#include <fmt/format.h>

#include <algorithm>
#include <ostream>
#include <tenure/json/rows.hpp>

#include "json/cells.hpp"
#include "json/mapping.hpp"
#include "json/messages.hpp"

namespace tenure::json {

using namespace detail::json;

row_layout::row_layout(const schema& types, type_id element) {
    const descriptor& type = types[element];
    const bool wraps =
        is_nullable(type.kind) && type.kind != kind::weak && (type.kind != kind::shared || merges_target(types, type));
    const descriptor& held = wraps ? types[type.members.front().type] : type;
    has_fields = held.kind == kind::record;
    if (has_fields) columns = held.members;
    if (!has_fields && type.kind != kind::unit) columns.push_back({"value", element});
    const auto is_taken = [&](const member& field) { return lower_case(field.name) == key; };
    while (std::ranges::any_of(columns, is_taken)) key.insert(0, 1, '_');
}

std::optional<view> rows_in(const view& stored) {
    view held = stored;
    // A shared may lead to itself, but then by way of each type at most once.
    for (std::uint32_t steps = 0; steps <= stored.schema().size(); ++steps) {
        if (held.kind() == kind::vector || has_keys(held.kind())) return held;
        if (held.kind() != kind::value && held.kind() != kind::on_disk &&
            !(is_nullable(held.kind()) && held.has_value()))
            break;
        held = held.value();
    }
    return std::nullopt;
}

void dump_lines(std::ostream& out, const view& stored, const dump_options& settings) {
    const std::optional<view> rows = rows_in(stored);
    if (!rows) throw error(errc::schema_mismatch, "", no_rows(stored));
    const dump_options plain{.times = settings.times};
    const auto write = [&](const std::string& line) {
        if (!(out << line << '\n')) throw error(errc::io, "", "cannot write the JSON");
    };
    if (rows->kind() == kind::vector) {
        for (std::size_t index = 0; index < rows->size(); ++index) write(dump((*rows)[index], plain));
        return;
    }
    const row_layout layout(rows->schema(), rows->descriptor().members.back().type);
    for (const auto [key, held] : rows->items()) {
        std::string rest = dump(held, plain);
        if (layout.has_fields && rest != "null") {
            rest.replace(0, 1, rest == "{}" ? "" : ",");
        } else {
            const std::string_view name = layout.has_fields ? target_key : "value";
            rest = held.kind() == kind::unit ? "}" : fmt::format(",\"{}\":{}}}", name, rest);
        }
        write(fmt::format("{{\"{}\":{}{}", layout.key, dump(key, plain), rest));
    }
}

}  // namespace tenure::json
