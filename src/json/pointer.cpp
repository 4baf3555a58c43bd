#include "json/pointer.hpp"

#include <fmt/format.h>

#include <charconv>
#include <tenure/json/file.hpp>
#include <tenure/path_steps.hpp>

#include "json/messages.hpp"
#include "json/numbers.hpp"

namespace tenure::detail::json {
namespace {

view look(const view& place) { return place; }
view look(const cursor& place) { return *place; }

/// Whether a pointer needs no token to get from `stored` to the value that it holds.
bool is_transparent(const view& stored) {
    if (stored.kind() == kind::value || stored.kind() == kind::on_disk) return true;
    return is_nullable(stored.kind()) && stored.has_value() &&
           target_step(stored.schema(), stored.descriptor()).empty();
}

}  // namespace

pointer::pointer(std::string_view source) : text(source) {
    const auto refuse = [&](std::string_view cause) {
        throw error(errc::malformed, "", fmt::format("{} is not a JSON Pointer: {}", in_quotes(text), cause));
    };
    if (!text.empty() && text.front() != '/') refuse("it must start with /, or be empty for the root");
    for (std::size_t at = 0; at < text.size(); ++at) {
        if (text[at] == '/') {
            tokens.emplace_back();
        } else if (text[at] != '~') {
            tokens.back() += text[at];
        } else {
            const std::string_view escape = text.substr(at++, 2);
            if (escape != "~0" && escape != "~1") refuse("in a key, ~ is written ~0 and / is written ~1");
            tokens.back() += escape == "~0" ? '~' : '/';
        }
    }
}

std::string_view pointer::prefix(std::size_t count) const {
    std::size_t end = 0;
    for (std::size_t i = 0; i < count; ++i) end = text.find('/', end + 1);
    return text.substr(0, end);
}

std::optional<std::size_t> array_index(std::string_view token) {
    std::size_t index = 0;
    const bool read = std::from_chars(token.data(), token.data() + token.size(), index).ec == std::errc();
    return read && is_integer_text(token) ? std::optional(index) : std::nullopt;
}

cursor navigator::begin_draft(const cursor& holder, std::string_view token) {
    if (file_ == nullptr) static_cast<void>(holder.value());
    return draft_.emplace(draft{holder, std::string(token), file_->make(holder->descriptor().members.back().type)})
        .value.edit();
}

cursor navigator::enter(const cursor& holder, std::string_view token, const view& copy) {
    const cursor place = begin_draft(holder, token);
    place.set(copy);
    return place;
}

void navigator::store_draft() {
    if (!draft_) return;
    const auto& [holder, token, value] = *draft_;
    holder->kind() == kind::on_disk ? holder.set(*value) : void(keys_.assign(holder, token, *value));
    drop_draft();
}

template <class Place>
Place navigator::opened(Place place, std::string_view token) {
    while (is_transparent(look(place)) && !(has_identity(look(place).kind()) && token == target_key)) {
        place = look(place).kind() == kind::on_disk ? enter(place, "", look(place).value()) : place.value();
    }
    return place;
}

template <class Place>
Place navigator::at(Place root, const pointer& path) {
    if (path.tokens.empty()) return root;
    return step(parent_of(std::move(root), path), path, path.tokens.size() - 1);
}

template <class Place>
Place navigator::parent_of(Place root, const pointer& path) {
    Place parent = opened(std::move(root), path.tokens.front());
    for (std::size_t depth = 1; depth < path.tokens.size(); ++depth) {
        parent = opened(step(parent, path, depth - 1), path.tokens[depth]);
    }
    return parent;
}

template <class Place>
Place navigator::step(const Place& parent, const pointer& path, std::size_t depth) {
    std::optional<Place> found = find(parent, path.tokens[depth]);
    if (!found) fail(look(parent), path, depth);
    return std::move(*found);
}

template <class Place>
std::optional<Place> navigator::find(const Place& parent, std::string_view token) {
    const view stored = look(parent);
    switch (form_of(stored.kind())) {
        case form::record:
            for (std::size_t index = 0; index < stored.size(); ++index) {
                if (stored.descriptor().members[index].name == token) return parent[index];
            }
            break;
        case form::list:
            if (const auto index = array_index(token); index && *index < stored.size()) return parent[*index];
            break;
        case form::map:
            if (stored.kind() == kind::disk_map && !std::is_same_v<Place, view>) {
                const std::optional<view> copy = find(stored, token);
                return copy ? std::optional(enter(parent, token, *copy)) : std::nullopt;
            }
            if (has_string_keys(stored)) return parent.find(token);
            if (const auto key = keys_.make(stored, token)) return parent.find(*key);
            break;
        case form::variant:
            if (alternatives_.of(stored)[stored.index()] == token) return parent.value();
            break;
        case form::nullable:
            if (stored.has_value() && token == (has_identity(stored.kind()) ? target_key : "0")) return parent.value();
            break;
        case form::scalar:
        case form::dynamic:
        case form::held: break;
    }
    return std::nullopt;
}

void navigator::fail(const view& parent, const pointer& path, std::size_t depth) {
    const std::string token = in_quotes(path.tokens[depth]);
    const auto cause = [&]() -> std::string {
        switch (form_of(parent.kind())) {
            case form::record: return no_such_field(parent, path.tokens[depth]);
            case form::list: return fmt::format("is an array of {}, which has no index {}", parent.size(), token);
            case form::map: return fmt::format("has no key {}", token);
            case form::variant:
                return fmt::format("holds {}, not {}", in_quotes(alternatives_.of(parent)[parent.index()]), token);
            case form::nullable:
            case form::scalar:
            case form::dynamic:
            case form::held: break;
        }
        if (parent.kind() == kind::unit || (is_nullable(parent.kind()) && !parent.has_value())) return "is null";
        return fmt::format("is of type {}, which has no part {}", type_name(parent), token);
    };
    throw error(errc::not_found, "",
                fmt::format("nothing at {}: {} {}{}", place_name(path.text), place_name(path.prefix(depth)), cause(),
                            path.text == "/" ? " (the root's own pointer is the empty string)" : ""));
}

template view navigator::at(view, const pointer&);
template view navigator::parent_of(view, const pointer&);
template std::optional<view> navigator::find(const view&, std::string_view);
template cursor navigator::at(cursor, const pointer&);
template cursor navigator::step(const cursor&, const pointer&, std::size_t);
template cursor navigator::parent_of(cursor, const pointer&);
template std::optional<cursor> navigator::find(const cursor&, std::string_view);

}  // namespace tenure::detail::json

namespace tenure::json {

view at(const view& root, std::string_view pointer) {
    return detail::json::navigator().at(root, detail::json::pointer(pointer));
}

std::string key_token(const view& key) { return detail::json::key_text(key); }

std::vector<part> parts(const view& stored) {
    using namespace detail;
    using namespace detail::json;
    if (stored.kind() == kind::weak) return {};
    // A `$value` is spelled out, or a target's own key of that name would be mistaken for it.
    const bool wraps = stored.kind() == kind::shared && !merges_target(stored.schema(), stored.descriptor());
    if (is_transparent(stored) && !wraps) return {{"", stored.value()}};
    std::vector<part> all;
    switch (form_of(stored.kind())) {
        case form::record:
        case form::list:
            for (std::size_t index = 0; index < stored.size(); ++index) {
                const bool named = stored.kind() == kind::record;
                all.push_back({path_step(named ? stored.descriptor().members[index].name : std::to_string(index)),
                               stored[index]});
            }
            break;
        case form::map:
            for (const view::entry& entry : stored.items()) {
                all.push_back({path_step(key_text(entry.key)), entry.value});
            }
            break;
        case form::variant:
            all.push_back(
                {path_step(alternative_token(stored.schema(), stored.descriptor(), stored.index())), stored.value()});
            break;
        case form::nullable:
            if (!stored.has_value()) break;
            all.push_back({path_step(stored.kind() == kind::shared ? target_key : "0"), stored.value()});
            break;
        case form::scalar:
        case form::dynamic:
        case form::held: break;
    }
    return all;
}

}  // namespace tenure::json
