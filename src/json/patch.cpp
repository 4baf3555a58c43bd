#include <fmt/format.h>

#include <algorithm>
#include <tenure/json/file.hpp>
#include <tenure/transaction.hpp>

#include "json/messages.hpp"
#include "json/numbers.hpp"
#include "json/pointer.hpp"
#include "json/times.hpp"

namespace tenure::detail::json {
namespace {

/// Equality as RFC 6902 has it: numbers by their value, and objects whatever their order.
bool equal(const value& first, const value& second) {
    std::vector<std::pair<const value*, const value*>> pending{{&first, &second}};
    while (!pending.empty()) {
        const auto [left, right] = pending.back();
        pending.pop_back();
        if (right == nullptr) return false;
        if (left->is_array()) {
            if (!right->is_array() || left->as_array().size() != right->as_array().size()) return false;
            for (std::size_t i = 0; i < left->as_array().size(); ++i) {
                pending.emplace_back(&left->as_array()[i], &right->as_array()[i]);
            }
        } else if (left->is_object()) {
            if (!right->is_object() || left->as_object().size() != right->as_object().size()) return false;
            for (const auto& [key, member] : left->as_object()) pending.emplace_back(&member, member_of(*right, key));
        } else if (!equal_scalars(*left, *right)) {
            return false;
        }
    }
    return true;
}

/// Gives `expected` the ticks of each time point for which it has the right text. `timed` is `found` with such texts.
void count_ticks(value& expected, const value& found, const value& timed) {
    std::vector<std::tuple<value*, const value*, const value*>> pending{{&expected, &found, &timed}};
    while (!pending.empty()) {
        const auto [given, ticks, text] = pending.back();
        pending.pop_back();
        if (given->is_string() && text->is_string() && !ticks->is_string()) {
            if (read_instant(given->as_string(), true) == read_instant(text->as_string())) *given = *ticks;
        } else if (given->is_array() && ticks->is_array() && given->as_array().size() == ticks->as_array().size()) {
            for (std::size_t i = 0; i < given->as_array().size(); ++i)
                pending.emplace_back(&(*given)[i], &(*ticks)[i], &(*text)[i]);
        } else if (given->is_object() && ticks->is_object()) {
            // The keys of a map may be times too, and the two have them in one order.
            value::object renamed;
            auto timed_member = text->as_object().begin();
            renamed.reserve(given->as_object().size());
            for (const auto& [key, member] : ticks->as_object()) {
                const auto& [timed_key, timed_value] = *timed_member++;
                auto own = given->as_object().find(given->as_object().contains(key) ? key : timed_key);
                if (own == given->as_object().end()) continue;
                pending.emplace_back(&(renamed[key] = std::move(own->second)), &member, &timed_value);
                given->as_object().erase(own);
            }
            if (!given->as_object().empty()) return;
            *given = std::move(renamed);
        }
    }
}

[[noreturn]] void refuse(const pointer& path, std::string_view cause) {
    throw error(errc::schema_mismatch, "", fmt::format("at {}: {}", place_name(path.text), cause));
}

/// The operations of RFC 6902 on a file, inside a transaction.
class editor {
public:
    explicit editor(dynamic_file& file) : file_(file) {}

    void add(const pointer& path, const value& content) {
        fill(make_room(path), content, path.text);
        navigator_.store_draft();
    }

    void replace(const pointer& path, const value& content) {
        fill(at(path), content, path.text);
        navigator_.store_draft();
    }

    void set(const pointer& path, const value& content, bool is_bytes = false) {
        const bool exists =
            path.tokens.empty() || navigator_.find(navigator_.parent_of(*file_, path), path.tokens.back());
        const cursor place = exists ? at(path) : make_room(path);
        is_bytes ? fill_bytes(place, content, path.text) : fill(place, content, path.text);
        navigator_.store_draft();
    }

    void remove(const pointer& path) { take(path); }

    void move(const pointer& from, const pointer& path) {
        if (from.tokens == path.tokens) {
            view_at(from);
        } else if (std::ranges::mismatch(from.tokens, path.tokens).in1 == from.tokens.end()) {
            throw error(
                errc::cycle, "",
                fmt::format("{} cannot move to {}, inside itself", place_name(from.text), place_name(path.text)));
        } else {
            store(take(from), path);
            navigator_.store_draft();
        }
    }

    void copy(const pointer& from, const pointer& path) {
        detached_value duplicate = file_.make(view_at(from).type());
        duplicate.edit().set(view_at(from));
        store(std::move(duplicate), path);
        navigator_.store_draft();
    }

    void test(const pointer& path, const value& expected) {
        const auto fail = [&](const std::string& actual) {
            const std::string wanted = summary(expected);
            throw error(errc::test_failed, "",
                        fmt::format("at {}: expected {}, found {}", place_name(path.text), wanted,
                                    wanted == actual ? "another" : actual));
        };
        // The place may not fit in memory. No two spellings of one value differ as much in length: 1e308 comes closest.
        if (dumps_more_than(view_at(path), 64 * std::uint64_t{tenure::json::dump(expected).size()} + (1 << 16)))
            fail("something far larger");
        const value found = to_tree(view_at(path));
        if (equal(expected, found)) return;
        value in_ticks = expected;
        count_ticks(in_ticks, found, to_tree(view_at(path), true));
        if (!equal(in_ticks, found)) fail(summary(found));
    }

private:
    view view_at(const pointer& path) { return navigator_.at(*file_, path); }
    cursor at(const pointer& path) { return navigator_.at(file_.edit(), path); }
    cursor parent_of(const pointer& path) { return navigator_.parent_of(file_.edit(), path); }

    /// The place that `add` writes: a new element or entry, or else what is there.
    cursor make_room(const pointer& path) {
        if (path.tokens.empty()) return file_.edit();
        const cursor parent = parent_of(path);
        const std::string_view token = path.tokens.back();
        if (parent->kind() == kind::vector) {
            const auto index = token == "-" ? parent->size() : array_index(token);
            if (!index || *index > parent->size()) navigator_.fail(*parent, path, path.tokens.size() - 1);
            return parent.insert(*index);
        }
        if (parent->kind() == kind::disk_map) {
            if (!has_string_keys(*parent) && !navigator_.keys().make(*parent, token))
                refuse(path, key_maker::misfit(*parent, token));
            return navigator_.begin_draft(parent, token);
        }
        if (has_keys(parent->kind())) {
            const std::optional<cursor> entry = navigator_.keys().insert(parent, token);
            if (!entry) refuse(path, key_maker::misfit(*parent, token));
            return *entry;
        }
        if (parent->kind() == kind::tuple || parent->kind() == kind::array) {
            refuse(path, fmt::format("{} has a fixed length", type_name(*parent)));
        }
        return navigator_.step(parent, path, path.tokens.size() - 1);
    }

    detached_value take(const pointer& path) {
        if (path.tokens.empty()) refuse(path, "the root can be replaced, but not removed");
        const cursor parent = parent_of(path), place = navigator_.step(parent, path, path.tokens.size() - 1);
        const std::string_view token = path.tokens.back();
        const kind of = parent->kind();
        if (of != kind::vector && !has_keys(of) && !(of == kind::record && is_nullable(place->kind()))) {
            refuse(path, fmt::format("{} cannot lack this part; it can be copied or replaced", type_name(*parent)));
        }
        detached_value taken = place.take();
        if (of == kind::vector) {
            parent.erase(*array_index(token));
        } else if (has_keys(of)) {
            has_string_keys(*parent) ? parent.erase_key(token)
                                     : parent.erase_key(*navigator_.keys().make(*parent, token));
        }
        of == kind::disk_map ? navigator_.drop_draft() : navigator_.store_draft();
        return taken;
    }

    /// Transfers `source`, also out of or into an optional, box or shared. Between other types it goes through JSON.
    void store(detached_value source, const pointer& path) {
        const cursor place = make_room(path);
        if (source->type() == place->type()) return place.set(std::move(source));
        if (has_identity(source->kind()) && has_identity(place->kind()) &&
            source->descriptor().members[0].type == place->descriptor().members[0].type) {
            return place.set(*source);
        }

        const auto suits = [&](const view& content) {
            return content.type() == place->type() || (is_nullable(place->kind()) && place->kind() != kind::weak &&
                                                       content.type() == place->descriptor().members.front().type);
        };
        const bool unwrap = !suits(*source) && is_nullable(source->kind()) && source->has_value();
        const cursor content = unwrap ? source.edit().value() : source.edit();
        if (!suits(*content)) return fill(place, to_tree(*source), path.text, rounding::refused);
        const cursor target = content->type() == place->type() ? place : place.emplace();
        // Others may still own the target of a shared.
        unwrap&& has_identity(source->kind()) ? target.set(*content) : target.set(content.take());
    }

    dynamic_file& file_;
    navigator navigator_{&file_};
};

const value& operand(const value& operation, std::string_view name) {
    const value* found = member_of(operation, name);
    if (found == nullptr) throw error(errc::malformed, "", fmt::format("\"{}\" is missing", name));
    return *found;
}

std::string_view text_operand(const value& operation, std::string_view name) {
    const value& found = operand(operation, name);
    if (found.is_string()) return found.as_string();
    throw error(errc::malformed, "", fmt::format("expected a string for \"{}\", found {}", name, summary(found)));
}

void apply(editor& edit, const value& operation) {
    if (!operation.is_object()) throw error(errc::malformed, "", "expected an object, found " + summary(operation));
    const std::string_view name = text_operand(operation, "op");
    const auto place = [&](std::string_view key) { return pointer(text_operand(operation, key)); };
    if (name == "add") return edit.add(place("path"), operand(operation, "value"));
    if (name == "remove") return edit.remove(place("path"));
    if (name == "replace") return edit.replace(place("path"), operand(operation, "value"));
    if (name == "move") return edit.move(place("from"), place("path"));
    if (name == "copy") return edit.copy(place("from"), place("path"));
    if (name == "test") return edit.test(place("path"), operand(operation, "value"));
    throw error(errc::malformed, "",
                "expected add, remove, replace, move, copy or test for \"op\", found " + in_quotes(name));
}

/// Runs one transaction, and adds the file's name to its failure.
template <class Edit>
void transact(dynamic_file& file, const Edit& change) {
    try {
        editor edit(file);
        file.transact([&] { change(edit); });
    } catch (const error& failure) {
        if (failure.cause() != failure.what()) throw;
        throw error(failure.code(), file.name(), failure.cause());
    }
}

}  // namespace
}  // namespace tenure::detail::json

namespace tenure::json {

using detail::json::editor;

void set(dynamic_file& file, std::string_view pointer, const value& content) {
    detail::json::transact(file, [&](editor& edit) { edit.set(detail::json::pointer(pointer), content); });
}

void set_bytes(dynamic_file& file, std::string_view pointer, std::string_view bytes) {
    detail::json::transact(file, [&](editor& edit) { edit.set(detail::json::pointer(pointer), bytes, true); });
}

void remove(dynamic_file& file, std::string_view pointer) {
    detail::json::transact(file, [&](editor& edit) { edit.remove(detail::json::pointer(pointer)); });
}

void patch(dynamic_file& file, const value& operations) {
    detail::json::transact(file, [&](editor& edit) {
        if (!operations.is_array()) {
            throw error(
                errc::malformed, "",
                "expected a patch, which is an array of operations, found " + detail::json::summary(operations));
        }
        const value::array& all = operations.as_array();
        for (std::size_t index = 0; index < all.size(); ++index) {
            try {
                detail::json::apply(edit, all[index]);
            } catch (const error& failure) {
                throw error(failure.code(), "",
                            fmt::format("operation {} of {}: {}", index + 1, all.size(), failure.cause()));
            }
        }
    });
}

}  // namespace tenure::json
