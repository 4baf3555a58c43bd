// The virtual tables: their columns, their plans and their cursors.
#include "tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <tenure/json.hpp>
#include <tenure/path_steps.hpp>
#include <tenure_sql.hpp>

#include "row_walk.hpp"
#include "table_places.hpp"

namespace tenure::sql {
namespace {

constexpr int key_column = 0;
/// The other columns of `tenure_each`. The last two are its arguments.
enum each_column { each_value = 1, each_type, each_path, each_pointer, each_file };

/// A plan has one of these letters for each argument that its filter gets.
constexpr char equal = '=', low = '>', high = '<', pointer_given = 'p', file_given = 'f';

/// What a pointer, an optional or a dynamic value holds in the end. Empty if that is nothing.
std::optional<view> innermost(view stored) {
    for (std::uint32_t steps = 0; steps <= stored.schema().size(); ++steps) {
        if (stored.kind() != kind::value && stored.kind() != kind::on_disk && !is_nullable(stored.kind()))
            return stored;
        if (is_nullable(stored.kind()) && !stored.has_value()) break;
        stored = stored.value();
    }
    return std::nullopt;
}

/// The rows of a table in one state of its file.
struct table_state {
    snapshot file;
    std::optional<view> rows;
    sorted_entries sorted;
};

struct table : sqlite3_vtab {
    std::shared_ptr<open_files> files;
    // The rest is not for `tenure_each`.
    std::string path, pointer;
    std::optional<schema> types;
    type_id container{};
    std::optional<json::row_layout> layout;
    std::string_view key_type;
    std::shared_ptr<table_state> state;

    /// It is new after each `tenure_open`.
    std::shared_ptr<table_state> current() {
        snapshot file = files->get(path);
        if (state && state->file == file) return state;
        if (file->schema() != *types)
            throw error(errc::schema_mismatch, path, "its types have changed; drop its tables, and open it again");
        std::optional<view> rows;
        try {
            rows = json::rows_in(json::at(**file, pointer));
        } catch (const error& failure) {
            // An optional on the way is empty.
            if (failure.code() != errc::not_found) throw;
        }
        return state = std::make_shared<table_state>(table_state{std::move(file), rows, {}});
    }
};

struct table_cursor : sqlite3_vtab_cursor {
    [[nodiscard]] table& owner() const { return *static_cast<table*>(pVtab); }

    std::shared_ptr<table_state> state;
    std::string pointer, path;
    row_walk walk;
};

/// SQLite hands on a module's arguments as they were written.
std::string unquoted(std::string_view argument) {
    const char mark = argument.empty() ? ' ' : argument.front();
    if ((mark != '\'' && mark != '"') || argument.size() < 2) return std::string(argument);
    std::string text;
    for (std::size_t at = 1; at + 1 < argument.size(); at += argument[at] == mark ? 2 : 1) text += argument[at];
    return text;
}

std::string columns_of(table& made) {
    const schema& types = *made.types;
    const descriptor& container = types[made.container];
    const bool is_dynamic = container.kind == kind::value;
    made.layout.emplace(types, is_dynamic ? made.container : container.members.back().type);
    made.key_type = is_dynamic                       ? ""
                    : container.kind == kind::vector ? "INTEGER"
                                                     : declared_type(types, container.members.front().type);
    std::vector<std::string> names;
    std::string columns;
    const auto add = [&](std::string name, std::string_view type) {
        const auto is_same = [&](const std::string& other) {
            return sqlite3_stricmp(name.c_str(), other.c_str()) == 0;
        };
        std::erase(name, '\0');
        while (std::ranges::any_of(names, is_same)) name += '_';
        columns += fmt::format("{} {}, ", enclosed(names.emplace_back(name), '"'), type);
    };
    add(made.layout->key, made.key_type);
    for (const member& column : made.layout->columns) add(column.name, declared_type(types, column.type));
    add("_path", "TEXT HIDDEN");
    return columns + fmt::format("PRIMARY KEY ({})", made.layout->key);
}

int connect(sqlite3* connection, void* files, int count, const char* const* arguments, sqlite3_vtab** out,
            char** message, bool is_each) {
    return guarded(*message, [&] {
        auto made = std::make_unique<table>();
        made->files = *static_cast<std::shared_ptr<open_files>*>(files);
        std::string columns = "key, value, type TEXT, path TEXT, pointer HIDDEN, file HIDDEN, PRIMARY KEY (path)";
        if (!is_each) {
            constexpr int first = 3;
            if (count <= first || count > first + 2)
                throw std::invalid_argument(
                    "write USING tenure('FILE', 'POINTER'); the pointer may be left out for the root");
            made->path = unquoted(arguments[first]);
            made->pointer = count > first + 1 ? unquoted(arguments[first + 1]) : "";
            const snapshot file = made->files->get(made->path);
            made->types = file->schema();
            made->container = type_at(*file, made->pointer);
            columns = columns_of(*made);
        }
        if (sqlite3_declare_vtab(connection, fmt::format("CREATE TABLE x ({}) WITHOUT ROWID", columns).c_str()) !=
            SQLITE_OK)
            throw std::runtime_error(sqlite3_errmsg(connection));
        // They read files, so the views and triggers that a database brings along may not use them.
        sqlite3_vtab_config(connection, SQLITE_VTAB_DIRECTONLY);
        *out = made.release();
    });
}

/// Which argument a constraint is, or 0.
char argument_for(sqlite3_index_info& plan, int number, bool is_each) {
    const auto& constraint = plan.aConstraint[number];
    const unsigned char op = constraint.op;
    const bool is_equal = op == SQLITE_INDEX_CONSTRAINT_EQ;
    if (is_each && is_equal && constraint.iColumn == each_pointer) return pointer_given;
    if (is_each && is_equal && constraint.iColumn == each_file) return file_given;
    if (constraint.iColumn != key_column) return 0;
    const char found = is_equal || op == SQLITE_INDEX_CONSTRAINT_IS                           ? equal
                       : op == SQLITE_INDEX_CONSTRAINT_GT || op == SQLITE_INDEX_CONSTRAINT_GE ? low
                       : op == SQLITE_INDEX_CONSTRAINT_LT || op == SQLITE_INDEX_CONSTRAINT_LE ? high
                                                                                              : char{0};
    return found != 0 && sqlite3_stricmp(sqlite3_vtab_collation(&plan, number), "BINARY") == 0 ? found : char{0};
}

int choose_plan(sqlite3_vtab* base, sqlite3_index_info* plan) {
    table& self = *static_cast<table*>(base);
    bool is_usable = true;
    const int status = guarded(self.zErrMsg, [&] {
        const bool is_each = !self.layout;
        std::string letters, wanted;
        for (int number = 0; number < plan->nConstraint; ++number) {
            const char letter = argument_for(*plan, number, is_each);
            const bool is_argument = letter == pointer_given || letter == file_given;
            if (is_argument) wanted += letter;
            if (letter == 0 || plan->aConstraint[number].usable == 0 || letters.find(letter) != std::string::npos)
                continue;
            letters += letter;
            plan->aConstraintUsage[number] = {static_cast<int>(letters.size()), is_argument};
        }
        is_usable = wanted.find_first_not_of(letters) == std::string::npos;
        const auto has = [&](char letter) { return letters.find(letter) != std::string::npos; };
        const std::optional<view> rows = is_each ? std::nullopt : self.current()->rows;
        const double size = is_each ? 25 : rows ? static_cast<double>(rows->size()) : 0;
        const double found = has(equal) ? 1 : size / (has(low) ? 8 : 1) / (has(high) ? 8 : 1);
        plan->estimatedRows = static_cast<sqlite3_int64>(std::ceil(found));
        plan->estimatedCost = 1 + found;
        if (rows && plan->nOrderBy == 1 && plan->aOrderBy[0].iColumn == key_column && is_in_key_order(*rows)) {
            plan->orderByConsumed = 1;
            plan->idxNum = plan->aOrderBy[0].desc != 0 ? -1 : 1;
        }
        plan->idxStr = sqlite3_mprintf("%s", letters.c_str());
        plan->needToFreeIdxStr = 1;
        if (plan->idxStr == nullptr) throw std::bad_alloc();
    });
    return status == SQLITE_OK && !is_usable ? SQLITE_CONSTRAINT : status;
}

/// Empty if the comparison may convert the keys, which only a scan can follow.
std::optional<cell> bound_of(sqlite3_value* given, std::string_view key_type) {
    const bool is_text = key_type.ends_with("TEXT");
    const int type = is_text || key_type.empty() ? sqlite3_value_type(given) : sqlite3_value_numeric_type(given);
    if (type == SQLITE_TEXT) return text_of(given);
    if (is_text || (type != SQLITE_INTEGER && type != SQLITE_FLOAT)) return std::nullopt;
    return type == SQLITE_FLOAT ? cell(sqlite3_value_double(given)) : cell(std::int64_t{sqlite3_value_int64(given)});
}

/// `direction` is 0 where the plan promised no order.
int filter(sqlite3_vtab_cursor* base, int direction, const char* letters, int count, sqlite3_value** arguments) {
    table_cursor& self = *static_cast<table_cursor*>(base);
    table& owner = self.owner();
    return guarded(owner.zErrMsg, [&] {
        key_bounds bounds{.is_descending = direction < 0};
        bool has_null = false, has_equal = false;
        self.pointer = owner.pointer;
        self.path.clear();
        // `sqlite3_value_numeric_type` converts a value, and the statement may need this one as it is.
        std::vector<std::unique_ptr<sqlite3_value, void (*)(sqlite3_value*)>> copies;
        for (int at = 0; at < count; ++at) {
            const char letter = letters[at];
            has_null = has_null || sqlite3_value_type(arguments[at]) == SQLITE_NULL;
            if (letter == pointer_given || letter == file_given) {
                (letter == file_given ? self.path : self.pointer) = text_of(arguments[at]);
            } else if (!has_equal) {
                if (!copies.emplace_back(sqlite3_value_dup(arguments[at]), sqlite3_value_free)) throw std::bad_alloc();
                const std::optional<cell> bound = bound_of(copies.back().get(), owner.key_type);
                if (letter != high) bounds.low = bound;
                if (letter != low) bounds.high = bound;
                has_equal = letter == equal;
            }
        }
        if (has_null) return self.walk.start(std::nullopt, {}, nullptr);
        if (owner.layout) {
            if (!self.state) {
                self.state = owner.current();
                if (direction != 0 && self.state->rows && !is_in_key_order(*self.state->rows))
                    throw std::runtime_error(
                        "a key past 64 signed bits has come since this was prepared; prepare it again");
            }
            return self.walk.start(self.state->rows, bounds, &self.state->sorted);
        }
        snapshot file = owner.files->get(self.path);
        if (!self.state || self.state->file != file) {
            self.walk = row_walk();
            self.state = std::make_shared<table_state>(table_state{std::move(file), {}, {}});
        }
        const std::optional<view> whole = innermost(json::at(**self.state->file, self.pointer));
        self.walk.start(whole && whole->kind() != kind::unit ? whole : std::nullopt, bounds, nullptr);
    });
}

cell table_cell(const table_cursor& self, std::size_t column) {
    const json::row_layout& layout = *self.owner().layout;
    if (column == layout.columns.size()) return self.pointer + self.walk.step();
    if (!layout.has_fields) return cell_of(self.walk.row());
    const std::optional<view> record = innermost(self.walk.row());
    return record ? cell_of((*record)[column]) : cell();
}

cell each_cell(const table_cursor& self, int column) {
    const view& row = self.walk.row();
    const view held = row.kind() == kind::value ? row.value() : row;
    switch (column) {
        case each_value: return cell_of(held);
        case each_type: return held.schema().name_of(held.type());
        case each_path: return self.pointer + self.walk.step();
        case each_pointer: return self.pointer;
        default: return self.path;
    }
}

int give_column(sqlite3_vtab_cursor* base, sqlite3_context* result, int column) {
    const table_cursor& self = *static_cast<table_cursor*>(base);
    return guarded(self.owner().zErrMsg, [&] {
        give(result, column == key_column  ? self.walk.key()
                     : self.owner().layout ? table_cell(self, static_cast<std::size_t>(column) - 1)
                                           : each_cell(self, column));
    });
}

int disconnect(sqlite3_vtab* base) {
    delete static_cast<table*>(base);
    return SQLITE_OK;
}

template <bool IsEach>
constexpr sqlite3_module make_module() {
    sqlite3_module made{};
    made.xConnect = [](sqlite3* connection, void* files, int count, const char* const* arguments, sqlite3_vtab** out,
                       char** message) { return connect(connection, files, count, arguments, out, message, IsEach); };
    // Without one, a module is a table of its own name. It is that too if the two are one function.
    if (!IsEach) {
        made.xCreate = [](sqlite3* connection, void* files, int count, const char* const* arguments, sqlite3_vtab** out,
                          char** message) {
            return table_module.xConnect(connection, files, count, arguments, out, message);
        };
    }
    made.xBestIndex = choose_plan;
    made.xDisconnect = made.xDestroy = disconnect;
    made.xOpen = [](sqlite3_vtab* base, sqlite3_vtab_cursor** out) {
        return guarded(base->zErrMsg, [&] { *out = new table_cursor(); });
    };
    made.xClose = [](sqlite3_vtab_cursor* base) {
        delete static_cast<table_cursor*>(base);
        return SQLITE_OK;
    };
    made.xFilter = filter;
    made.xNext = [](sqlite3_vtab_cursor* base) {
        return guarded(base->pVtab->zErrMsg, [&] { static_cast<table_cursor*>(base)->walk.advance(); });
    };
    made.xEof = [](sqlite3_vtab_cursor* base) { return static_cast<table_cursor*>(base)->walk.is_over() ? 1 : 0; };
    made.xColumn = give_column;
    // Their keys tell the rows apart, and they have no rowid.
    made.xRowid = [](sqlite3_vtab_cursor* /*base*/, sqlite3_int64* /*out*/) { return SQLITE_ERROR; };
    return made;
}

}  // namespace

const sqlite3_module table_module = make_module<false>();
const sqlite3_module each_module = make_module<true>();

}  // namespace tenure::sql
