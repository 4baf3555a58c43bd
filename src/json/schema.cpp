#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <limits>
#include <map>
#include <stdexcept>
#include <tenure/json/schema.hpp>
#include <tenure/json/text.hpp>
#include <tenure/path_steps.hpp>

#include "json/mapping.hpp"
#include "json/messages.hpp"

namespace tenure::detail::json {
namespace {

/// A type that needs no definition.
struct built_in {
    std::string_view name;
    tenure::kind kind;
    std::uint32_t width_bytes = 0;
};

constexpr built_in built_ins[] = {{"unit", kind::unit},
                                  {"bool", kind::boolean},
                                  {"char", kind::character},
                                  {"int8", kind::signed_integer, 1},
                                  {"int16", kind::signed_integer, 2},
                                  {"int32", kind::signed_integer, 4},
                                  {"int64", kind::signed_integer, 8},
                                  {"uint8", kind::unsigned_integer, 1},
                                  {"uint16", kind::unsigned_integer, 2},
                                  {"uint32", kind::unsigned_integer, 4},
                                  {"uint64", kind::unsigned_integer, 8},
                                  {"float", kind::floating, 4},
                                  {"double", kind::floating, 8},
                                  {"string", kind::string},
                                  {"integer", kind::integer},
                                  {"value", kind::value}};

/// A kind that needs a definition, and the keys that say what it is made of.
struct form {
    tenure::kind kind;
    std::string_view keys[3];
};

constexpr form forms[] = {{kind::record, {"name", "fields"}},
                          {kind::enumeration, {"name", "of", "enumerators"}},
                          {kind::duration, {"of", "period"}},
                          {kind::time_point, {"of", "period"}},
                          {kind::tuple, {"members"}},
                          {kind::variant, {"members"}},
                          {kind::array, {"of", "length"}},
                          {kind::optional, {"of"}},
                          {kind::vector, {"of"}},
                          {kind::box, {"of"}},
                          {kind::shared, {"of"}},
                          {kind::weak, {"of"}},
                          {kind::on_disk, {"of"}},
                          {kind::disk_map, {"key", "of"}},
                          {kind::map, {"key", "of"}},
                          {kind::sorted_map, {"key", "of"}}};

const form* form_of(kind of) {
    const auto* found = std::ranges::find(forms, of, &form::kind);
    return found == std::end(forms) ? nullptr : found;
}

class describer {
public:
    explicit describer(const schema& types) : types_(types) {
        for (const built_in& type : built_ins) taken_.emplace(type.name, 1);
    }

    value describe() {
        value::object all, definitions;
        all["root"] = label(types_.root());
        for (; !pending_.empty(); pending_.pop_front()) {
            value definition = define(pending_.front());
            definitions[label(pending_.front())] = std::move(definition);
        }
        all["types"] = std::move(definitions);
        return all;
    }

private:
    /// The type's name, made unique. A type that is named for the first time is queued to be defined.
    string label(type_id type) {
        const std::string name = types_.name_of(type);
        if (form_of(types_[type].kind) == nullptr) return name;
        const auto [known, is_new] = labels_.try_emplace(type, name);
        if (is_new) {
            while (!taken_.try_emplace(known->second, 1).second)
                known->second = fmt::format("{}#{}", name, ++taken_[name]);
            pending_.push_back(type);
        }
        return known->second;
    }

    value define(type_id id) {
        const descriptor& type = types_[id];
        value::object definition;
        definition["kind"] = string(to_string(type.kind));
        for (const std::string_view key : form_of(type.kind)->keys) {
            if (!key.empty()) definition[string(key)] = property(type, key);
        }
        definition["stride"] = type.stride;
        definition["owns"] = types_.owns(id);
        return definition;
    }

    value property(const descriptor& type, std::string_view key) {
        if (key == "name") return string(type.name);
        if (key == "key") return label(type.members.front().type);
        if (key == "of") return label(type.members.back().type);
        if (key == "length") return type.length;
        if (key == "period") return value::array{type.period_numerator, type.period_denominator};
        value::array list;
        if (key == "enumerators") {
            const bool is_signed = types_[type.members.front().type].kind == kind::signed_integer;
            for (const auto& [name, number] : type.enumerators) {
                const value written = is_signed ? integer(number) : integer(static_cast<std::uint64_t>(number));
                list.push_back(value::object{{"name", string(name)}, {"number", written}});
            }
            return list;
        }
        for (const member& part : type.members) {
            const value part_type = label(part.type);
            list.push_back(key == "members" ? part_type
                                            : value::object{{"name", string(part.name)}, {"type", part_type}});
        }
        return list;
    }

    const schema& types_;
    std::map<type_id, std::string> labels_;
    std::map<std::string, unsigned> taken_;
    std::deque<type_id> pending_;
};

/// A part of a description, and where it is.
class node {
public:
    node(const value& content, std::string pointer) : content_(&content), pointer_(std::move(pointer)) {}

    [[nodiscard]] const value& content() const { return *content_; }
    [[nodiscard]] bool has(std::string_view key) const { return member_of(*content_, key) != nullptr; }

    node operator[](std::string_view key) const {
        expect(content_->is_object(), "an object");
        if (!has(key)) fail(fmt::format("the key \"{}\" is missing", key));
        // Shortened, or definitions nested in each other would take space in proportion to their depth squared.
        return {*member_of(*content_, key), place_name(pointer_ + path_step(key))};
    }

    /// Refuses a misspelled key, which would otherwise be ignored without a word.
    void allow_only(const std::vector<std::string_view>& keys) const {
        expect(content_->is_object(), "an object");
        for (const auto& entry : content_->as_object()) {
            const std::string_view key = entry.first;
            if (key.empty() || std::ranges::find(keys, key) == keys.end()) fail("unknown key " + in_quotes(key));
        }
    }

    [[nodiscard]] std::vector<node> elements() const {
        expect(content_->is_array(), "an array");
        std::vector<node> all;
        for (const value& element : content_->as_array())
            all.emplace_back(element, fmt::format("{}/{}", pointer_, all.size()));
        return all;
    }

    [[nodiscard]] std::string text() const {
        expect(content_->is_string(), "a string");
        return std::string(content_->as_string());
    }

    /// Past `int64_t` it wraps, as an enumerator's number does.
    [[nodiscard]] std::int64_t number(std::int64_t lowest, std::uint64_t highest) const {
        expect(content_->is_integer() && content_->as_integer() >= lowest && content_->as_integer() <= highest,
               fmt::format("a whole number from {} to {}", lowest, highest));
        const integer& whole = content_->as_integer();
        return (whole.fits_int64() ? whole : whole - std::numeric_limits<std::uint64_t>::max() - 1).to_int64();
    }

    void expect(bool holds, std::string_view wanted) const {
        if (!holds) fail(fmt::format("expected {}, found {}", wanted, summary(*content_)));
    }

    [[noreturn]] void fail(std::string_view cause) const {
        throw error(errc::malformed, "", fmt::format("at {} of the schema: {}", place_name(pointer_), cause));
    }

private:
    const value* content_;
    std::string pointer_;
};

class reader {
public:
    schema read(const node& description) {
        description.allow_only({"root", "types"});
        for (const built_in& type : built_ins) {
            named_.emplace(type.name, builder_.add({.kind = type.kind, .stride = type.width_bytes}));
        }
        if (description.has("types")) {
            const node definitions = description["types"];
            definitions.expect(definitions.content().is_object(), "an object");
            for (const auto& entry : definitions.content().as_object()) {
                const std::string label(entry.first);
                if (!named_.emplace(label, queue(definitions[label], label)).second) {
                    definitions[label].fail("this name is that of a built-in type");
                }
            }
        }
        const type_id root = type_at(description["root"]);
        for (; !pending_.empty(); pending_.pop_front()) {
            builder_.define(pending_.front().id, define(pending_.front().definition, pending_.front().label));
        }
        try {
            return builder_.finish(root);
        } catch (const std::invalid_argument& failure) {
            throw error(errc::malformed, "", fmt::format("in the schema, {}", failure.what()));
        }
    }

private:
    struct undefined {
        type_id id;
        node definition;
        std::string label;
    };

    type_id queue(const node& definition, std::string label) {
        return pending_.emplace_back(undefined{builder_.declare(), definition, std::move(label)}).id;
    }

    type_id type_at(const node& reference) {
        if (reference.content().is_object()) return queue(reference, "");
        reference.expect(reference.content().is_string(), "a type's name or definition");
        const auto found = named_.find(reference.text());
        reference.expect(found != named_.end(), "a built-in type, such as int64, double or string, or a key of /types");
        return found->second;
    }

    descriptor define(const node& definition, const std::string& label) {
        const std::string kind_name = definition["kind"].text();
        const form* shape = std::ranges::find(forms, kind_name, [](const form& each) { return to_string(each.kind); });
        definition["kind"].expect(shape != std::end(forms),
                                  "a kind with parts, such as record, vector, map or optional");
        definition.allow_only({"kind", "stride", "owns", shape->keys[0], shape->keys[1], shape->keys[2]});

        descriptor type{.kind = shape->kind, .name = label};
        for (const std::string_view key : shape->keys) {
            const bool may_be_left_out = key.empty() || key == "name" || key == "enumerators";
            if (!may_be_left_out || definition.has(key)) read_property(type, key, definition[key]);
        }
        return type;
    }

    void read_property(descriptor& type, std::string_view key, const node& property) {
        constexpr std::int64_t highest = std::numeric_limits<std::int64_t>::max();
        if (key == "name") {
            type.name = property.text();
        } else if (key == "key" || key == "of") {
            type.members.push_back({"", type_at(property)});
        } else if (key == "length") {
            type.length = static_cast<std::uint32_t>(property.number(0, std::numeric_limits<std::uint32_t>::max()));
        } else if (key == "period") {
            const std::vector<node> fraction = property.elements();
            property.expect(fraction.size() == 2, "[numerator, denominator]");
            type.period_numerator = fraction[0].number(1, highest);
            type.period_denominator = fraction[1].number(1, highest);
        } else if (key == "members") {
            for (const node& part : property.elements()) type.members.push_back({"", type_at(part)});
        } else if (key == "fields") {
            for (const node& field : property.elements()) {
                field.allow_only({"name", "type"});
                type.members.push_back({field["name"].text(), type_at(field["type"])});
            }
        } else {
            for (const node& named : property.elements()) {
                named.allow_only({"name", "number"});
                type.enumerators.push_back(
                    {named["name"].text(),
                     named["number"].number(-highest - 1, std::numeric_limits<std::uint64_t>::max())});
            }
        }
    }

    schema_builder builder_;
    std::map<std::string, type_id> named_;
    std::deque<undefined> pending_;
};

}  // namespace
}  // namespace tenure::detail::json

namespace tenure::json {

value from_schema(const schema& types) { return detail::json::describer(types).describe(); }

schema to_schema(const value& description) { return detail::json::reader().read({description, ""}); }

}  // namespace tenure::json
