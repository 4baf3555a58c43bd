#include "json/fill.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <tenure/json/file.hpp>
#include <tenure/path_steps.hpp>
#include <tenure/transaction.hpp>
#include <vector>

#include "json/mapping.hpp"
#include "json/messages.hpp"
#include "json/numbers.hpp"
#include "json/scalars.hpp"

namespace tenure::detail::json {
namespace {

/// SQL has 0 and 1 for a `bool`, and text for a whole number that is too large for it.
bool set_as_sql_has_it(const cursor& place, const value& content) {
    const kind of = place->kind();
    if (of == kind::boolean) return (content == 0 || content == 1) && set_scalar(place, content == 1);
    if ((of != kind::unsigned_integer && of != kind::integer) || !content.is_string() ||
        !is_integer_text(content.as_string()))
        return false;
    const integer number(content.as_string().view());
    return !number.fits_int64() && set_scalar(place, number);
}

/// False unless the place is a vector of bytes, or an array of just so many.
bool set_as_bytes(const cursor& place, std::string_view bytes) {
    const schema& types = place->schema();
    if (place->kind() == kind::tuple) return false;
    const descriptor& element = types[place->descriptor().members[0].type];
    const kind of = element.kind == kind::enumeration ? types[element.members[0].type].kind : element.kind;
    if (element.stride != 1 || (of != kind::character && of != kind::unsigned_integer)) return false;
    const std::span numbers(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size());
    if (place->kind() == kind::vector) {
        of == kind::character ? place.set_numbers(bytes) : place.set_numbers(numbers);
        return true;
    }
    if (place->size() != bytes.size()) return false;
    for (std::size_t at = 0; at < bytes.size(); ++at)
        set_scalar(place[at], of == kind::character ? value(bytes.substr(at, 1)) : value(numbers[at]));
    return true;
}

/// Walks a JSON value and a zero place together, from the top down.
class filler {
public:
    filler(std::string_view pointer, rounding numbers, bool takes_bytes = false)
        : pointer_(pointer), numbers_(numbers), takes_bytes_(takes_bytes) {}

    /// `column` is the one that the whole value is in, or empty if its fields are the columns.
    explicit filler(std::string_view column) : numbers_(rounding::allowed), column_(column) {}

    void fill(const cursor& root, const value& content) {
        start(root, content);
        while (!open_.empty()) {
            if (!advance(open_.back())) open_.pop_back();
        }
        // Only now, so that a `$ref` may come before its `$id`, as it does once a tool has sorted the keys.
        for (const auto& [place, id] : references_) {
            const auto target = targets_.find(id);
            if (target == targets_.end()) {
                const char* remedy =
                    place->kind() == kind::weak ? "; write null, and let a patch copy its target there" : "";
                fail(fmt::format("no $id in this value matches the $ref {}{}", id, remedy));
            }
            if (target->second->descriptor().members[0].type != place->descriptor().members[0].type) {
                fail(fmt::format("the $ref {} is of type {}, but its $id is on one of type {}", id, type_name(*place),
                                 type_name(*target->second)));
            }
            place.set(*target->second);
        }
    }

private:
    /// A place whose parts are being filled from `content`.
    struct container {
        cursor place;
        const value* content;
        std::size_t next = 0;
        value::object::const_iterator member{};
        /// The key of the part in hand; without one, that part is element `next - 1`.
        std::optional<std::string_view> key{};
    };

    /// Starts on the next part, if there is one. That may move `top`.
    bool advance(container& top) {
        const descriptor& type = top.place->descriptor();
        const std::size_t index = top.next++;
        switch (form_of(type.kind)) {
            case form::record:
                if (index == type.members.size()) return false;
                top.key = type.members[index].name;
                if (const value* field = member_of(*top.content, *top.key)) start(top.place[index], *field);
                return true;
            case form::held:
                index == 0 ? start(draft_for(*top.place), *top.content) : top.place.set(**draft_);
                return index == 0;
            case form::map: {
                if (type.kind == kind::disk_map) return advance_on_disk(top);
                if (top.member == top.content->as_object().end()) return false;
                const auto& [key, entry] = *top.member++;
                top.key = key;
                const std::optional<cursor> added = keys_.insert(top.place, key);
                if (!added) fail(key_maker::misfit(*top.place, key));
                if (top.place->size() == index) fail("an earlier key means the same");
                start(*added, entry);
                return true;
            }
            case form::variant:
            case form::nullable:
                if (index == 0)
                    start(top.place.value(), top.key ? *member_of(*top.content, *top.key) : (*top.content)[0]);
                return index == 0;
            case form::list:
                if (index == top.content->as_array().size()) return false;
                start(top.place[index], top.content->as_array()[index]);
                return true;
            case form::scalar:
            case form::dynamic: break;
        }
        return false;
    }

    /// A zero, in which to build a value that goes to disk whole.
    cursor draft_for(const view& on_disk) {
        const type_id type = on_disk.descriptor().members.back().type;
        if (std::exchange(draft_type_, type) != type || !draft_)
            draft_ = dynamic_file::scratch(on_disk.schema().rooted_at(type));
        draft_->edit().clear();
        return draft_->edit();
    }

    bool advance_on_disk(container& top) {
        if (top.key) {
            const std::optional<bool> is_new = keys_.assign(top.place, *top.key, **draft_);
            if (is_new != true)
                fail(is_new ? "an earlier key means the same" : key_maker::misfit(*top.place, *top.key));
        }
        if (top.member == top.content->as_object().end()) return false;
        const auto& [key, entry] = *top.member++;
        top.key = key;
        start(draft_for(*top.place), entry);
        return true;
    }

    /// Calls itself only to pass through one nullable that leaves no trace in the JSON.
    void start(const cursor& place, const value& content) {
        const view stored = *place;
        if (is_nullable(stored.kind()) && content.is_null()) return;
        switch (form_of(stored.kind())) {
            case form::dynamic: return place.set_value(content);
            case form::held: return open_.push_back({place, &content});
            case form::record: return start_record(place, content, false);
            case form::variant: return start_variant(place, content);
            case form::map:
                require(content.is_object(), place, content);
                return open_.push_back({place, &content, 0, content.as_object().begin()});
            case form::list:
                if (takes_bytes_ && set_as_bytes(place, content.as_string())) return;
                require(content.is_array(), place, content);
                if (stored.kind() == kind::vector) place.resize(content.as_array().size());
                require(content.as_array().size() == place->size(), place, content);
                return open_.push_back({place, &content});
            case form::nullable:
                if (has_identity(stored.kind())) return start_shared(place, content);
                if (target_step(stored.schema(), stored.descriptor()).empty()) return start(place.emplace(), content);
                require(content.is_array() && content.as_array().size() == 1, place, content);
                place.emplace();
                return open_.push_back({place, &content});
            case form::scalar:
                if (column_ && set_as_sql_has_it(place, content)) return;
                require(set_scalar(place, content), place, content);
                if (numbers_ == rounding::refused) require_unrounded(*place, content);
        }
    }

    /// A number is kept if it is stored exactly, or if it dumps as it did, as 0.1 does in a `float`.
    void require_unrounded(const view& stored, const value& content) const {
        const bool has_ticks = stored.kind() == kind::duration || stored.kind() == kind::time_point;
        const view number = has_ticks ? stored.value() : stored;
        if (number.kind() != kind::floating || content.is_string() || !std::isfinite(number.as_double())) return;
        const std::string dumped = tenure::json::dump(number);
        if (equal_scalars(content, number.as_double()) || equal_scalars(content, tenure::json::parse(dumped))) return;
        fail(fmt::format("{} would round {} to {}", type_name(stored), summary(content), dumped));
    }

    void start_record(const cursor& place, const value& content, bool has_id) {
        require(content.is_object(), place, content);
        const view stored = *place;
        std::size_t known = has_id ? 1 : 0;
        const member* missing = nullptr;
        for (const member& field : stored.descriptor().members) {
            if (member_of(content, field.name) != nullptr) {
                ++known;
            } else if (missing == nullptr && !is_nullable(stored.schema()[field.type].kind)) {
                missing = &field;
            }
        }
        if (known != content.as_object().size()) fail_for_unknown_field(stored, content, has_id);
        if (missing != nullptr) {
            fail(fmt::format("expected {}, found an object without its field {} ({})", type_name(stored),
                             in_quotes(missing->name), stored.schema().name_of(missing->type)));
        }
        open_.push_back({place, &content});
    }

    void fail_for_unknown_field(const view& record, const value& content, bool has_id) const {
        const std::vector<member>& fields = record.descriptor().members;
        for (const auto& entry : content.as_object()) {
            const std::string_view key = entry.first;
            if ((has_id && key == id_key) || std::ranges::find(fields, key, &member::name) != fields.end()) continue;
            fail(type_name(record) + ' ' + no_such_field(record, key));
        }
    }

    void start_variant(const cursor& place, const value& content) {
        if (content.is_object() && content.as_object().size() == 1) {
            const std::string_view name = content.as_object().begin()->first;
            if (const auto index = alternatives_.find(*place, name)) {
                place.emplace(*index);
                return open_.push_back({.place = place, .content = &content, .key = name});
            }
        }
        fail(fmt::format("expected {} (an object whose one key is \"{}\"), found {}", type_name(*place),
                         fmt::join(alternatives_.of(*place), "\" or \""),
                         content.is_object() ? "other keys" : summary(content)));
    }

    void start_shared(const cursor& place, const value& content) {
        if (const value* reference = member_of(content, reference_key)) {
            if (content.as_object().size() != 1) fail("a $ref must be the only key of its object");
            return references_.push_back({place, tenure::json::dump(*reference)});
        }
        if (place->kind() == kind::weak)
            fail(fmt::format("{} owns nothing; expected null or a $ref", type_name(*place)));
        const value* id = member_of(content, id_key);
        if (id != nullptr && !targets_.emplace(tenure::json::dump(*id), place).second) {
            fail(fmt::format("the $id {} is given twice", summary(*id)));
        }
        const cursor target = place.emplace();
        if (member_of(content, target_key) != nullptr) {
            if (content.as_object().size() != (id != nullptr ? 2 : 1)) fail("only an $id may stand beside a $value");
            return open_.push_back({.place = place, .content = &content, .key = target_key});
        }
        if (merges_target(place->schema(), place->descriptor())) return start_record(target, content, id != nullptr);
        if (id != nullptr || !target_step(place->schema(), place->descriptor()).empty()) {
            fail("expected the target under the key $value");
        }
        start(target, content);
    }

    void require(bool suits, const cursor& place, const value& content) const {
        if (!suits) fail(misfit(*place, content));
    }

    [[noreturn]] void fail(std::string_view cause) const {
        std::string pointer(pointer_);
        std::string_view column = column_.value_or("");
        for (const container& level : open_) {
            if (level.place->kind() == kind::on_disk) continue;
            if (column_ && column.empty() && level.key) {
                column = *level.key;
            } else {
                pointer += path_step(level.key ? *level.key : std::to_string(level.next - 1));
            }
        }
        if (column_) {
            const std::string within = pointer.empty() ? "" : ", at " + place_name(pointer);
            throw error(errc::schema_mismatch, "",
                        column.empty() ? cause : fmt::format("column {}{}: {}", in_quotes(column), within, cause));
        }
        throw error(errc::schema_mismatch, "", fmt::format("at {}: {}", place_name(pointer), cause));
    }

    std::string_view pointer_;
    rounding numbers_;
    bool takes_bytes_ = false;
    std::optional<std::string_view> column_;  ///< Only for a row.
    std::vector<container> open_;
    alternative_names alternatives_;
    key_maker keys_;
    std::optional<dynamic_file> draft_;
    type_id draft_type_{};
    std::map<std::string, cursor> targets_;
    std::vector<std::pair<cursor, std::string>> references_;
};

/// A key that JSON shows as a string stands as it is, and any other as its JSON text.
value key_content(const descriptor& type, std::string_view text) {
    const bool named = std::any_of(type.enumerators.begin(), type.enumerators.end(),
                                   [&](const enumerator& candidate) { return candidate.name == text; });
    if (named || type.kind == kind::character) return string(text);
    try {
        return tenure::json::parse(text);
    } catch (const error&) {
        return string(text);
    }
}

}  // namespace

void fill(const cursor& place, const value& content, std::string_view pointer, rounding numbers) {
    place.clear();
    filler(pointer, numbers).fill(place, content);
}

void fill_bytes(const cursor& place, const value& text, std::string_view pointer) {
    place.clear();
    filler(pointer, rounding::allowed, true).fill(place, text);
}

void fill_row(const cursor& place, const value& content, std::string_view column) {
    place.clear();
    filler(column).fill(place, content);
}

std::optional<view> key_maker::make(const view& map, std::string_view text) {
    const type_id type = map.descriptor().members.front().type;
    auto found = files_.find(type);
    if (found == files_.end()) {
        found = files_.emplace(type, dynamic_file::scratch(map.schema().rooted_at(type))).first;
    }
    dynamic_file& file = found->second;
    try {
        fill(file.edit(), key_content(file->descriptor(), text), "");
    } catch (const error& failure) {
        if (failure.code() != errc::schema_mismatch) throw;
        return std::nullopt;
    }
    return *file;
}

std::optional<cursor> key_maker::insert(const cursor& map, std::string_view text) {
    if (has_string_keys(*map)) return map.insert_key(text);
    const std::optional<view> key = make(*map, text);
    return key ? std::optional(map.insert_key(*key)) : std::nullopt;
}

std::optional<bool> key_maker::assign(const cursor& map, std::string_view text, const view& mapped) {
    if (has_string_keys(*map)) return map.insert_or_assign(text, mapped);
    const std::optional<view> key = make(*map, text);
    return key ? std::optional(map.insert_or_assign(*key, mapped)) : std::nullopt;
}

std::string key_maker::misfit(const view& map, std::string_view text) {
    return fmt::format("expected a key of type {}, found {}",
                       map.schema().name_of(map.descriptor().members.front().type), in_quotes(text));
}

}  // namespace tenure::detail::json

tenure::dynamic_file tenure::json::to_file(const schema& types, const value& content) {
    auto file = dynamic_file::open_in_memory(types);
    detail::json::fill(file.edit(), content, "");
    return file;
}
