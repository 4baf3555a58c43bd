#include <fmt/format.h>

#include <algorithm>
#include <tenure/json/rows.hpp>
#include <tenure/transaction.hpp>

#include "json/cells.hpp"
#include "json/messages.hpp"
#include "json/pointer.hpp"
#include "json/source_text.hpp"

namespace tenure::detail::json {
namespace {

[[noreturn]] void refuse_row(std::string_view cause) { throw error(errc::schema_mismatch, "", cause); }

/// Runs `work`, and says that its failure is about this column.
template <class Work>
value in_column(std::string_view name, Work work) {
    try {
        return work();
    } catch (const error& failure) {
        throw error(failure.code(), "", fmt::format("column {}: {}", in_quotes(name), failure.cause()));
    }
}

std::string loose_name(std::string_view name) {
    std::string loose = lower_case(trimmed(name));
    std::erase_if(loose, [](char letter) { return letter == ' ' || letter == '_' || letter == '-'; });
    return loose;
}

cursor table_at(dynamic_file& file, std::string_view text) {
    cursor place = navigator().at(file.edit(), pointer(text));
    const kind outer = place->kind();
    if ((outer == kind::optional || outer == kind::box) && !place->has_value()) {
        const kind held = file.schema()[place->descriptor().members.front().type].kind;
        if (held == kind::vector || has_keys(held)) return place.emplace();
    }
    if (!tenure::json::rows_in(*place)) refuse_row(fmt::format("at {}: {}", place_name(text), no_rows(*place)));
    for (; place->kind() != kind::vector && form_of(place->kind()) != form::map; place = place.value()) {
        if (place->kind() != kind::on_disk) continue;
        refuse_row(fmt::format("at {}: {} can only be replaced whole; use a disk_map for rows", place_name(text),
                               type_name(*place)));
    }
    return place;
}

}  // namespace
}  // namespace tenure::detail::json

namespace tenure::json {

using namespace detail::json;

/// Each row is made in a scratch file and then copied, so the file's transaction keeps two edits for it, not one a
/// cell.
class row_loader::state {
public:
    state(dynamic_file& file, std::string_view pointer, load_options settings)
        : file_(file), table_(table_at(file, pointer)), settings_(std::move(settings)) {
        if (!is_map_ && !settings_.key.empty())
            refuse_row(fmt::format("at {}: a vector has no keys, so it takes no key column", place_name(pointer)));
        if (is_map_) keys_ = dynamic_file::scratch(types_.rooted_at(key_type_));
    }

    void add(value row) {
        if (!row.is_object()) return is_map_ ? refuse_row("expected an object, found " + summary(row)) : store({}, row);
        value::object& fields = row.as_object();
        for (const std::string& name : settings_.skipped) fields.erase(name);
        if (!is_map_ && (takes_objects() || layout_.has_fields)) {
            // The indexes of a table that was exported.
            if (const auto index = fields.find(layout_.key); layout_.has_fields && index != fields.end())
                fields.erase(index);
            return store({}, row);
        }
        const std::string name = key_column([&](std::string_view one) { return fields.contains(one); });
        if (is_map_ && !fields.contains(name)) refuse_missing_key();
        const value key = is_map_ ? fields.at(name) : value();
        store(key, element_of(std::move(fields), name), name);
    }

    [[nodiscard]] bool takes_any_column() const { return types_[element_].kind == kind::value; }
    [[nodiscard]] bool knows_column(std::string_view name) const {
        const auto is_like = [&](std::string_view other) {
            return !other.empty() && loose_name(name) == loose_name(other);
        };
        return field_for(name) != nullptr || is_like(settings_.key) || is_like(layout_.key) ||
               std::ranges::any_of(settings_.skipped, is_like);
    }

    void set_columns(std::span<const std::string> names, char separator) {
        doubts_points_ = separator == ';' && settings_.decimal_mark == '\0';
        columns_.clear();
        const auto find_named = [&](std::string_view wanted) {
            const auto exact = std::ranges::find(names, wanted);
            return exact != names.end() ? exact : std::ranges::find(names, loose_name(wanted), loose_name);
        };
        const auto key =
            find_named(key_column([&](std::string_view one) { return std::ranges::count(names, one) != 0; }));
        if (is_map_ && key == names.end()) refuse_missing_key();
        key_at_ = static_cast<std::size_t>(key - names.begin());
        const auto is_skipped = [&](const std::string& name) {
            return std::ranges::count(settings_.skipped, loose_name(name), loose_name) != 0;
        };
        const auto data_columns = std::ranges::count_if(names, [&](const std::string& name) {
            return !is_skipped(name) && !trimmed(name).empty() && &name != std::to_address(key);
        });
        const bool is_free = takes_any_column() && (data_columns != 1 || find_named("value") == names.end());
        for (const std::string& name : names) {
            const bool is_key = &name == std::to_address(key), is_only_key = is_key && name == layout_.key;
            column& added = columns_.emplace_back(
                column{.heading = name, .is_unnamed = trimmed(name).empty() && !is_skipped(name)});
            if (added.is_unnamed || is_skipped(name) || (is_only_key && (is_map_ || !is_free))) continue;
            if (is_free) {
                added.field = trimmed(name);
            } else if (const member* field = field_for(name)) {
                added.field = field->name;
                added.type = field->type;
            } else if (!is_key) {
                refuse_unknown(name);
            }
        }
        require_each_field_once(is_free);
    }

    void add_cells(std::span<const value> cells, bool is_typed_text) {
        if (cells.size() != columns_.size())
            refuse_row(fmt::format("expected {} cells, as the header has, found {}", columns_.size(), cells.size()));
        const cell_rules rules{is_typed_text, settings_.decimal_mark == ',', doubts_points_};
        value::object fields;
        fields.reserve(cells.size());
        bool is_free = false;
        for (std::size_t at = 0; at < cells.size(); ++at) {
            const column& one = columns_[at];
            const value& cell = cells[at];
            if (one.is_unnamed && !cell.is_null() && !(cell.is_string() && trimmed(cell.as_string()).empty()))
                refuse_row(fmt::format(
                    "column {} has no name in the header, but holds {}; name it, or leave it out with --skip ''",
                    at + 1, summary(cell)));
            if (is_typed_text && !(is_utf8(cell.as_string()) && is_utf8(one.heading)))
                refuse_row(fmt::format("column {}: the text is not UTF-8; save it as UTF-8", in_quotes(one.heading)));
            if (!one.field) continue;
            is_free = !one.type;
            fields[*one.field] =
                is_free ? cell : in_column(one.heading, [&] { return cell_content(types_, *one.type, cell, rules); });
        }
        const value row = layout_.has_fields || is_free ? value(std::move(fields)) : fields["value"];
        is_map_ ? store(cells[key_at_], row, columns_[key_at_].heading, rules) : store({}, row);
    }

private:
    struct column {
        std::string heading;
        bool is_unnamed;
        std::optional<std::string> field{};  ///< None if it is left out, or only the key.
        std::optional<type_id> type{};       ///< None in an object of a dynamic value.
    };

    [[nodiscard]] bool takes_objects() const {
        const descriptor& type = types_[element_];
        const bool is_bare = type.kind == kind::optional || type.kind == kind::box || type.kind == kind::on_disk;
        const form of = form_of(is_bare ? types_[type.members.front().type].kind : type.kind);
        return of != form::scalar && of != form::list;
    }

    /// A field that is itself called `key` will do, unless the rows have keys apart from it.
    template <class Has>
    [[nodiscard]] std::string key_column(Has has) const {
        if (!settings_.key.empty()) return settings_.key;
        return is_map_ && !has(layout_.key) ? "key" : layout_.key;
    }

    [[nodiscard]] const member* field_for(std::string_view name) const {
        const std::vector<member>& all = layout_.columns;
        if (const auto exact = std::ranges::find(all, name, &member::name); exact != all.end()) return &*exact;
        const auto is_like = [loose = loose_name(name)](const member& field) {
            return loose_name(field.name) == loose;
        };
        return std::ranges::count_if(all, is_like) == 1 ? &*std::ranges::find_if(all, is_like) : nullptr;
    }

    /// Of a line that has a key or an index under `key`.
    [[nodiscard]] value element_of(value::object fields, const std::string& key) const {
        const bool stays = layout_.has_fields ? std::ranges::count(layout_.columns, key, &member::name) != 0
                                              : takes_any_column() && key != layout_.key &&
                                                    !(fields.size() == 2 && fields.contains("value"));
        if (!stays) fields.erase(key);
        const std::string_view whole = layout_.has_fields ? target_key : "value";
        if (fields.size() == 1 && fields.contains(whole)) return std::move(fields.at(whole));
        if (layout_.has_fields || takes_objects()) return fields;
        if (fields.empty() && layout_.columns.empty()) return {};
        for (const auto& [name, cell] : fields) {
            if (name != whole || layout_.columns.empty()) refuse_unknown(name);
        }
        refuse_missing(layout_.columns.front());
    }

    void require_each_field_once(bool is_free) const {
        std::map<std::string_view, const column*> seen;
        for (const column& one : columns_) {
            if (!one.field) continue;
            if (const auto [earlier, is_new] = seen.try_emplace(*one.field, &one); !is_new) {
                refuse_row(fmt::format("the columns {} and {} are both for the field {}",
                                       in_quotes(earlier->second->heading), in_quotes(one.heading),
                                       in_quotes(*one.field)));
            }
        }
        for (const member& field : layout_.columns) {
            const bool may_lack = is_free || (layout_.has_fields && is_nullable(types_[field.type].kind));
            if (!may_lack && !seen.contains(field.name)) refuse_missing(field);
        }
    }

    [[noreturn]] void refuse_missing(const member& field) const {
        refuse_row(fmt::format("there is no column {}, of type {}", in_quotes(field.name), types_.name_of(field.type)));
    }
    [[noreturn]] void refuse_missing_key() const {
        refuse_row(fmt::format("there is no column {} for the keys, of type {}; name theirs with --key",
                               in_quotes(settings_.key.empty() ? layout_.key : settings_.key),
                               types_.name_of(key_type_)));
    }
    [[noreturn]] void refuse_unknown(std::string_view name) const {
        std::string known = !is_map_ ? "" : settings_.key.empty() ? layout_.key : settings_.key;
        for (const member& field : layout_.columns) {
            if (field.name != settings_.key) known += (known.empty() ? "" : ", ") + field.name;
        }
        refuse_row(fmt::format("column {} is none of those of {}: {}; rename it, or leave it out with --skip",
                               in_quotes(name), type_name(*table_), known));
    }

    void store(const value& key, const value& element, std::string_view key_name = {}, const cell_rules& rules = {}) {
        fill_row(row_.edit(), element, layout_.has_fields ? "" : "value");
        if (!is_map_) return file_.transact([&] { table_.push_back().set(*row_); });
        const auto read_key = [&] {
            if (key.is_null())
                refuse_row(fmt::format("expected a key of type {}, found none", types_.name_of(key_type_)));
            return key.is_array() && has_string_keys(*table_) && columns_.empty()
                       ? key
                       : cell_content(types_, key_type_, key, rules);
        };
        fill_row(keys_->edit(), in_column(key_name, read_key), key_name);
        file_.transact([&] {
            if (!table_.insert_or_assign(**keys_, *row_) && !settings_.replace) {
                refuse_row(fmt::format(
                    "column {}: the map or an earlier row has the key {} already; to overwrite that, add --replace",
                    in_quotes(key_name), in_quotes(key_text(**keys_))));
            }
        });
    }

    dynamic_file& file_;
    const schema& types_ = file_.schema();
    cursor table_;
    load_options settings_;
    bool is_map_ = table_->kind() != kind::vector;
    type_id key_type_ = table_->descriptor().members.front().type, element_ = table_->descriptor().members.back().type;
    row_layout layout_{types_, element_};
    dynamic_file row_ = dynamic_file::scratch(types_.rooted_at(element_));
    std::optional<dynamic_file> keys_;
    std::vector<column> columns_;
    std::size_t key_at_ = 0;
    bool doubts_points_ = false;
};

row_loader::row_loader(dynamic_file& file, std::string_view pointer, load_options settings)
    : state_(std::make_unique<state>(file, pointer, std::move(settings))) {}

row_loader::~row_loader() = default;

void row_loader::add(value row) { state_->add(std::move(row)); }

bool row_loader::knows_column(std::string_view name) const { return state_->knows_column(name); }

bool row_loader::takes_any_column() const { return state_->takes_any_column(); }

void row_loader::set_columns(std::span<const std::string> names, char separator) {
    state_->set_columns(names, separator);
}

void row_loader::add_cells(std::span<const value> cells) { state_->add_cells(cells, false); }

void row_loader::add_texts(std::span<const std::string> cells) {
    state_->add_cells(std::vector<value>(cells.begin(), cells.end()), true);
}

}  // namespace tenure::json
