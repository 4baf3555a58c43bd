#include "table_places.hpp"

#include <deque>
#include <set>
#include <tenure/json.hpp>
#include <tenure/path_steps.hpp>

#include "row_walk.hpp"
#include "sqlite.hpp"

namespace tenure::sql {
namespace {

/// A few types can nest into any number of places.
constexpr std::size_t most_places = 100'000, most_tables = 2'000;

struct typed_place {
    table_place place;
    type_id type;
};

/// The shallowest first.
std::vector<typed_place> containers_in(const schema& types) {
    std::vector<typed_place> found;
    std::deque<typed_place> waiting{{{}, types.root()}};
    for (std::size_t places = 0; !waiting.empty() && found.size() < most_tables; waiting.pop_front()) {
        auto [place, type] = std::move(waiting.front());
        if (types[type].kind == kind::optional && target_step(types, types[type]).empty())
            type = types[type].members.front().type;
        if (types[type].kind == kind::on_disk) type = types[type].members.front().type;
        const kind of = types[type].kind;
        if (of == kind::vector || has_keys(of) || of == kind::value) {
            found.push_back({{place.pointer.empty() ? "root" : place.name, place.pointer}, type});
        } else if (of == kind::record) {
            for (const member& field : types[type].members) {
                if (!types.owns(field.type) || ++places > most_places) continue;
                const std::string name = place.pointer.empty() ? field.name : place.name + '_' + field.name;
                waiting.push_back({{name, place.pointer + path_step(field.name)}, field.type});
            }
        }
    }
    return found;
}

}  // namespace

// SQLite takes names that differ in case for one, and keeps those that start with "sqlite_".
std::vector<table_place> tables_in(const schema& types) {
    const auto is_before = [](const std::string& one, const std::string& other) {
        return sqlite3_stricmp(one.c_str(), other.c_str()) < 0;
    };
    std::set<std::string, decltype(is_before)> taken({"", "tenure_each"}, is_before);
    std::vector<table_place> tables;
    for (auto& [place, type] : containers_in(types)) {
        if (sqlite3_strnicmp(place.name.c_str(), "sqlite_", 7) == 0 || taken.contains(place.name))
            place.name = place.pointer;
        while (!taken.insert(place.name).second) place.name += '_';
        tables.push_back(std::move(place));
    }
    return tables;
}

type_id type_at(const dynamic_file& file, const std::string& pointer) {
    for (const auto& [place, type] : containers_in(file.schema())) {
        if (place.pointer == pointer) return type;
    }
    const view found = json::at(*file, pointer);
    if (const std::optional<view> rows = json::rows_in(found)) return rows->type();
    throw error(
        errc::schema_mismatch, file.name(),
        "at " + pointer + ": a table is a vector or a map, and this is of type " + file.schema().name_of(found.type()));
}

}  // namespace tenure::sql
