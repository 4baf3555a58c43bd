#include <tenure/json/file.hpp>
#include <unordered_map>

#include "json/mapping.hpp"
#include "json/times.hpp"
#include "json/writer.hpp"

namespace tenure::detail::json {
namespace {

/// Writes a plain `value`.
class tree_dumper {
public:
    explicit tree_dumper(writer& out) : out_(out) {}

    void write(const value& root) {
        start(root);
        while (!open_.empty()) {
            container& top = open_.back();
            if (top.tree->is_array() && top.element < top.tree->as_array().size()) {
                start(top.tree->as_array()[top.element++]);
            } else if (top.tree->is_object() && top.member != top.tree->as_object().end()) {
                const auto& [key, member] = *top.member++;
                out_.key(key);
                start(member);
            } else {
                out_.close(top.tree->is_array() ? ']' : '}');
                open_.pop_back();
            }
        }
    }

private:
    struct container {
        const value* tree;
        std::size_t element = 0;
        value::object::const_iterator member{};
    };

    void start(const value& tree) {
        if (tree.is_array()) {
            out_.open('[');
            open_.push_back({&tree});
        } else if (tree.is_object()) {
            out_.open('{');
            open_.push_back({&tree, 0, tree.as_object().begin()});
        } else if (tree.is_string()) {
            out_.text(tree.as_string());
        } else if (tree.is_integer()) {
            out_.number(tree.as_integer(), position::dynamic);
        } else if (tree.is_double()) {
            out_.number(tree.as_double(), position::dynamic);
        } else if (tree.is_bool()) {
            out_.boolean(tree.as_bool());
        } else {
            out_.null();
        }
    }

    writer& out_;
    std::vector<container> open_;
};

/// Writes a stored value of any type.
class stored_dumper {
public:
    explicit stored_dumper(writer& out) : out_(out) {}

    void write(const view& root) {
        start(root);
        while (!open_.empty()) {
            container& top = open_.back();
            if (top.next == top.size) {
                out_.close(top.closing);
                open_.pop_back();
            } else {
                start(next_of(top));
            }
        }
    }

private:
    struct container {
        view parent;
        char closing;
        std::size_t size;
        view::iterator entry{};
        std::size_t next = 0;
    };

    struct target {
        std::uint64_t id;
        bool is_written = false;  ///< A weak may mention it first.
    };

    /// Writes the key of the next part, if it has one, and returns the part.
    view next_of(container& top) {
        const std::size_t index = top.next++;
        switch (form_of(top.parent.kind())) {
            case form::record: out_.key(top.parent.descriptor().members[index].name); break;
            case form::map: {
                // Not a step ahead, so that all before a damaged leaf is written.
                if (index != 0) ++top.entry;
                const auto [key, mapped] = *top.entry;
                key.kind() == kind::string ? out_.key(key.as_string()) : out_.key(key_text(key, out_.settings().times));
                return mapped;
            }
            case form::variant: out_.key(alternatives_.of(top.parent)[top.parent.index()]); return top.parent.value();
            case form::nullable:
                if (top.parent.kind() == kind::shared) out_.key(target_key);
                return top.parent.value();
            case form::list:
            case form::scalar:
            case form::dynamic:
            case form::held: break;
        }
        return top.parent[index];
    }

    void open(const view& parent, std::string_view brackets, std::size_t size) {
        out_.open(brackets.front());
        open_.push_back({parent, brackets.back(), size});
    }

    /// Calls itself only to pass through one nullable that leaves no trace in the JSON.
    void start(const view& stored, position where = position::typed) {
        if (is_nullable(stored.kind()) && !stored.has_value()) return out_.null();
        switch (stored.kind()) {
            case kind::unit: return out_.null();
            case kind::boolean: return out_.boolean(stored.as_bool());
            case kind::character: return out_.text(std::string(1, stored.as_char()));
            case kind::signed_integer: return out_.number(stored.as_int64());
            case kind::unsigned_integer: return out_.number(stored.as_uint64());
            case kind::integer: return out_.number(stored.as_integer(), where);
            case kind::floating:
                if (stored.descriptor().stride == sizeof(float)) return out_.number(stored.as_float());
                return out_.number(stored.as_double(), where);
            case kind::string: return out_.text(stored.as_string());
            case kind::enumeration: return write_enumeration(stored);
            case kind::time_point:
                if (const auto text = out_.settings().times ? spell_time(stored) : std::nullopt)
                    return out_.text(*text);
                return start(stored.value());
            case kind::duration:
            case kind::on_disk: return start(stored.value());
            case kind::value: return start(stored.value(), position::dynamic);
            case kind::record: return open(stored, "{}", stored.size());
            case kind::variant: return open(stored, "{}", 1);
            case kind::tuple:
            case kind::array:
            case kind::vector: return open(stored, "[]", stored.size());
            case kind::map:
            case kind::sorted_map:
            case kind::disk_map:
                open(stored, "{}", stored.size());
                open_.back().entry = stored.items().begin();
                return;
            case kind::optional:
            case kind::box:
                if (!target_step(stored.schema(), stored.descriptor()).empty()) return open(stored, "[]", 1);
                return start(stored.value());
            case kind::shared:
            case kind::weak: return start_shared(stored);
        }
    }

    void write_enumeration(const view& stored) {
        const view number = stored.value();
        const std::int64_t wrapped =
            number.kind() == kind::signed_integer ? number.as_int64() : static_cast<std::int64_t>(number.as_uint64());
        for (const enumerator& named : stored.descriptor().enumerators) {
            if (named.number == wrapped) return out_.text(named.name);
        }
        start(number);
    }

    void start_shared(const view& stored) {
        target& known = ids_.try_emplace(stored.identity(), target{ids_.size() + 1}).first->second;
        const bool is_new = stored.kind() == kind::shared && !std::exchange(known.is_written, true);
        if (is_new && merges_target(stored.schema(), stored.descriptor())) {
            start(stored.value());
        } else {
            open(stored, "{}", is_new ? 1 : 0);
        }
        out_.key(is_new ? id_key : reference_key);
        out_.number(known.id);
    }

    writer& out_;
    std::vector<container> open_;
    alternative_names alternatives_;
    std::unordered_map<std::uint32_t, target> ids_;
};

template <class Dumper, class Root>
std::string dump_with(const Root& root, const tenure::json::dump_options& settings, std::ostream* stream) {
    writer out(settings, stream);
    Dumper(out).write(root);
    return out.finish();
}

}  // namespace
}  // namespace tenure::detail::json

namespace tenure::json {

using detail::json::dump_with;

std::string dump(const value& tree, const dump_options& settings) {
    return dump_with<detail::json::tree_dumper>(tree, settings, nullptr);
}

void dump(std::ostream& out, const value& tree, const dump_options& settings) {
    dump_with<detail::json::tree_dumper>(tree, settings, &out);
}

std::string dump(const view& stored, const dump_options& settings) {
    return dump_with<detail::json::stored_dumper>(stored, settings, nullptr);
}

void dump(std::ostream& out, const view& stored, const dump_options& settings) {
    dump_with<detail::json::stored_dumper>(stored, settings, &out);
}

}  // namespace tenure::json
