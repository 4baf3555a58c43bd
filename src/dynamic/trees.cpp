// A `tenure::value`, stored in one step.
#include <tenure/core/error.hpp>
#include <tenure/value.hpp>

#include "dynamic/access.hpp"
#include "dynamic/edits.hpp"
#include "dynamic/integers.hpp"
#include "schema/layout.hpp"

namespace tenure {
namespace {

using namespace detail;

class tree_writer {
public:
    tree_writer(dynamic_store& store, const descriptor& value_type) : store_(store), type_(value_type) {}

    /// Writes a tree into a zero slot that is bound for `parent`.
    void prepare(const value& tree, std::byte* slot, allocation_id parent) {
        for (start(tree, slot, parent); !open_.empty();) {
            unfinished& top = open_.back();
            std::byte* next = top.next;
            if (next == top.end) {
                open_.pop_back();
            } else if (top.element != nullptr) {
                top.next += type_.stride;
                start(*top.element++, next, top.id);
            } else {
                const auto& [key, content] = *top.member++;
                top.next += entry_stride();
                *next = live_entry;
                prepare_text(store_, type_of(value_tag::string), key, next + tag_stride, top.id);
                start(content, next + tag_stride + string_stride, top.id);
            }
        }
    }

private:
    /// An allocation whose elements or entries are being written.
    struct unfinished {
        allocation_id id;
        std::byte* next;
        std::byte* end;
        const value* element = nullptr;
        value::object::const_iterator member{};
    };

    [[nodiscard]] type_id type_of(value_tag tag) const { return type_.members[static_cast<std::size_t>(tag)].type; }
    [[nodiscard]] std::uint32_t entry_stride() const { return tag_stride + string_stride + type_.stride; }

    void start(const value& tree, std::byte* slot, allocation_id parent) {
        std::byte* payload = slot + tag_stride;
        value_tag tag = value_tag::null;
        if (tree.is_string()) {
            prepare_text(store_, type_of(tag = value_tag::string), tree.as_string(), payload, parent);
        } else if (tree.is_integer()) {
            prepare_integer(store_, type_of(tag = value_tag::integer), tree.as_integer(), payload, parent);
        } else if (tree.is_double()) {
            tag = value_tag::floating;
            store_little(payload, tree.as_double());
        } else if (tree.is_bool()) {
            tag = value_tag::boolean;
            *payload = static_cast<std::byte>(tree.as_bool());
        } else if (tree.is_array()) {
            const value::array& elements = tree.as_array();
            tag = value_tag::array;
            if (!elements.empty()) open(tag, elements.size(), type_.stride, payload, parent).element = elements.data();
        } else if (tree.is_object()) {
            const value::object& members = tree.as_object();
            tag = value_tag::object;
            if (!members.empty()) open(tag, members.size(), entry_stride(), payload, parent).member = members.begin();
        }
        store_little(slot, tag);
    }

    unfinished& open(value_tag tag, std::size_t count, std::size_t stride, std::byte* pointer, allocation_id parent) {
        if (count > max_allocation_bytes / stride) {
            throw error(errc::limit, store_.name(),
                        "a " + store_.types().name_of(type_of(tag)) + " would be past 4 GiB");
        }
        unique_bytes contents = zero_bytes(count * stride);
        std::byte* first = bytes_of(contents.get());
        const allocation_id id = store_.add(type_of(tag), std::move(contents), parent);
        store_little(pointer, id);
        return open_.emplace_back(unfinished{id, first, first + count * stride});
    }

    dynamic_store& store_;
    const descriptor& type_;
    std::vector<unfinished> open_;
};

}  // namespace

void cursor::set_value(const tenure::value& tree) const {
    require_kind(**this, {kind::value}, "a dynamic value");
    const descriptor& type = store_->types()[place_.type];
    store_->edit([&] {
        loose_slot fresh(type.stride);
        tree_writer(*store_, type).prepare(tree, fresh.data(), place_.allocation);
        overwrite(*store_, place_, fresh);
    });
}

}  // namespace tenure
