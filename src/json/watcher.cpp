#include <algorithm>
#include <bit>
#include <tenure/json/file.hpp>
#include <tenure/json/watcher.hpp>
#include <tenure/path_steps.hpp>

#include "json/pointer.hpp"

namespace tenure::detail::json {
namespace {

std::string index_step(std::size_t index) { return '/' + std::to_string(index); }

bool has_ids(const schema& types) {
    for (std::uint32_t id = 0; id < types.size(); ++id) {
        if (types[type_id{id}].kind == kind::shared) return true;
    }
    return false;
}

/// Gathers the operations of one patch.
class patch_writer {
public:
    void add(const std::string& path, const value& added) { put("add", path)["value"] = added; }
    void remove(const std::string& path) { put("remove", path); }

    void diff(std::string path, const value& before, const value& after) {
        pending_.push_back({&before, &after, path.size(), ""});
        while (!pending_.empty()) {
            const pair next = std::move(pending_.back());
            pending_.pop_back();
            path.erase(next.parent_length) += next.step;
            const std::size_t first_child = pending_.size();
            if (next.before->is_object() && next.after->is_object()) {
                diff_objects(path, next.before->as_object(), next.after->as_object());
            } else if (next.before->is_array() && next.after->is_array()) {
                diff_arrays(path, next.before->as_array(), next.after->as_array());
            } else if (!is_same_scalar(*next.before, *next.after)) {
                put("replace", path)["value"] = *next.after;
            }
            std::reverse(pending_.begin() + static_cast<std::ptrdiff_t>(first_child), pending_.end());
        }
    }

    /// Of two values of one type, in which nothing has an `$id`.
    void diff(const std::string& path, const view& before, const view& after) {
        if (before.kind() == kind::disk_map) return diff_entries(path, before, after);
        if (before.kind() != kind::record) return diff(path, to_tree(before), to_tree(after));
        for (std::size_t field = 0; field < before.size(); ++field)
            diff(path + path_step(before.descriptor().members[field].name), before[field], after[field]);
    }

    value::array operations;

private:
    struct pair {
        const value* before;
        const value* after;
        std::size_t parent_length;
        std::string step;
    };

    static bool is_same_scalar(const value& one, const value& other) {
        if (!one.is_double() || !other.is_double()) return one == other;
        return std::bit_cast<std::uint64_t>(one.as_double()) == std::bit_cast<std::uint64_t>(other.as_double());
    }

    value& put(const char* name, const std::string& path) {
        return operations.emplace_back(value::object{{"op", name}, {"path", std::string_view(path)}});
    }

    void compare_later(const std::string& path, const value& before, const value& after, auto step) {
        const bool is_scalar = !before.is_array() && !before.is_object();
        if (!is_scalar || !is_same_scalar(before, after)) pending_.push_back({&before, &after, path.size(), step()});
    }

    void diff_objects(const std::string& path, const value::object& before, const value::object& after) {
        for (const auto& member : before) {
            if (!after.contains(member.first)) remove(path + path_step(member.first));
        }
        for (const auto& member : after) {
            const auto step = [&] { return path_step(member.first); };
            const auto old = before.find(member.first);
            old == before.end() ? add(path + step(), member.second)
                                : compare_later(path, old->second, member.second, step);
        }
    }

    void diff_entries(const std::string& path, const view& before, const view& after) {
        auto [old, old_end] = before.items();
        auto [now, now_end] = after.items();
        while (old != old_end || now != now_end) {
            const std::string old_key = old != old_end ? key_text(old->key) : "";
            const std::string key = now != now_end ? key_text(now->key) : "";
            if (old != old_end && now != now_end && old_key == key) {
                diff(path + path_step(key), to_tree((*old++).value), to_tree((*now++).value));
            } else if (old != old_end && !after.find(old->key)) {
                remove(path + path_step(old_key));
                ++old;
            } else {
                add(path + path_step(key), to_tree((*now++).value));
            }
        }
    }

    // What comes or goes is taken to lie just before the equal end.
    void diff_arrays(const std::string& path, const value::array& before, const value::array& after) {
        std::size_t split = std::min(before.size(), after.size());
        if (before.size() != after.size()) {
            const auto unequal = std::mismatch(before.rbegin(), before.rend(), after.rbegin(), after.rend());
            split -= static_cast<std::size_t>(unequal.first - before.rbegin());
        }
        for (std::size_t size = before.size(); size > after.size(); --size) remove(path + index_step(split));
        for (std::size_t at = 0; at < after.size(); ++at) {
            if (at >= split && at + before.size() < split + after.size()) {
                add(path + index_step(at), after[at]);
            } else {
                const value& old = before[at < split ? at : at + before.size() - after.size()];
                compare_later(path, old, after[at], [at] { return index_step(at); });
            }
        }
    }

    std::vector<pair> pending_;
};

/// Brings a copy of some part of a file up to date, and writes down how.
class part_updater {
public:
    explicit part_updater(const changes& commit) noexcept : commit_(commit) {}

    void replace(const std::string& path, value& shown, value now) {
        patch.diff(path, shown, now);
        shown = std::move(now);
    }

    /// For a place that `changes::paths` lists, and that lies within the part.
    void update_within(const cursor& part, value& shown, const std::string& path) {
        const pointer place(path);
        if (place.tokens.empty()) return update(part, shown, path);
        value* parent = &shown;
        for (const std::string& token : std::span(place.tokens).first(place.tokens.size() - 1))
            parent = &child(*parent, token);
        const std::string& last = place.tokens.back();
        const cursor holder = finder_.parent_of(part, place);
        const std::optional<view> now = finder_.find(*holder, last);
        if (parent->is_array() || (now && parent->as_object().contains(last))) {
            if (holder->kind() == kind::disk_map) return replace(path, child(*parent, last), to_tree(now.value()));
            return update(finder_.find(holder, last).value(), child(*parent, last), path);
        }
        if (now) return patch.add(path, (*parent)[last] = to_tree(*now));
        if (parent->as_object().erase(last) != 0) patch.remove(path);
    }

    patch_writer patch;

private:
    static value& child(value& parent, const std::string& token) {
        return parent.is_array() ? parent[array_index(token).value()] : parent.as_object().at(token);
    }

    void update(const cursor& place, value& shown, const std::string& path) {
        const cursor elements = place->kind() == kind::value ? place.value() : place;
        if (elements->kind() != kind::vector || !shown.is_array()) return replace(path, shown, to_tree(*place));
        value::array& copy = shown.as_array();
        for (const auto [first, inserted, removed] : commit_.indexes(elements)) {
            if (removed == index_range::all) return replace(path, shown, to_tree(*place));
            const std::size_t common = first + std::min(inserted, removed);
            for (std::size_t at = first; at < common; ++at)
                replace(path + index_step(at), copy[at], to_tree(*elements[at]));
            for (std::size_t gone = inserted; gone < removed; ++gone) patch.remove(path + index_step(common));
            value::array added;
            for (std::size_t at = common; at < first + inserted; ++at) {
                patch.add(path + index_step(at), added.emplace_back(to_tree(*elements[at])));
            }
            const auto position = [&](std::size_t index) { return copy.begin() + static_cast<std::ptrdiff_t>(index); };
            copy.erase(position(common), position(first + removed));
            copy.insert(position(common), std::make_move_iterator(added.begin()), std::make_move_iterator(added.end()));
        }
    }

    const changes& commit_;
    navigator finder_;
};

}  // namespace
}  // namespace tenure::detail::json

namespace tenure::json {

value diff(const value& before, const value& after) {
    detail::json::patch_writer patch;
    patch.diff("", before, after);
    return std::move(patch.operations);
}

value diff(const view& before, const view& after) {
    using namespace detail::json;
    // An `$id` depends on all that is dumped before it.
    if (before.schema() != after.schema() || before.type() != after.type() || has_ids(before.schema()))
        return diff(to_tree(before), to_tree(after));
    patch_writer patch;
    patch.diff("", before, after);
    return std::move(patch.operations);
}

watcher::watcher(dynamic_file& file, std::string pointer)
    : file_(file), pointer_(std::move(pointer)), shown_(detail::json::to_tree(at(*file, pointer_))) {
    has_ids_ = detail::json::has_ids(file.schema());
}

value watcher::patch_for(const changes& commit) {
    detail::json::part_updater updater(commit);
    std::optional<view> now;
    std::optional<cursor> part;  // Unless it lies within a value on disk.
    try {
        now = at(*file_, pointer_);
        part = detail::json::navigator().at(file_.edit(), detail::json::pointer(pointer_));
    } catch (const error& failure) {
        if (failure.code() != (now ? errc::schema_mismatch : errc::not_found)) throw;
    }
    const auto lies_in = [](std::string_view inner, std::string_view outer) {
        return inner.starts_with(outer) && (inner.size() == outer.size() || inner[outer.size()] == '/');
    };
    std::vector<std::string> paths = has_ids_ ? std::vector<std::string>() : commit.paths();
    const bool is_above =
        std::ranges::any_of(paths, [&](auto& path) { return path != pointer_ && lies_in(pointer_, path); });
    std::erase_if(paths, [&](const std::string& path) { return !lies_in(path, pointer_); });
    // A key may be spelled in the pointer otherwise than in the paths.
    if (!part || has_ids_ || is_above || (paths.empty() && (shown_.is_null() || commit.touches(*part)))) {
        updater.replace("", shown_, now ? detail::json::to_tree(*now) : value());
    } else {
        for (const std::string& path : paths) updater.update_within(*part, shown_, path.substr(pointer_.size()));
    }
    return std::move(updater.patch.operations);
}

}  // namespace tenure::json
