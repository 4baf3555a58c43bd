#include "writing.hpp"

namespace tenure::python {
namespace {

std::size_t index_in(const value& made) { return static_cast<std::size_t>(made.as_integer().to_int64()); }

/// Keeping the alternative, if it can, is a smaller and quicker edit.
void set_dynamic(const cursor& at, value& made) {
    const kind held = at->value().kind();
    if (held == kind::integer && made.is_integer()) return at.value().set_integer(made.as_integer());
    if (held == kind::floating && made.is_double()) return at.value().set_double(made.as_double());
    if (held == kind::boolean && made.is_bool()) return at.value().set_bool(made.as_bool());
    if (held == kind::string && made.is_string()) return at.value().set_string(made.as_string());
    at.set_value(std::move(made));
}

}  // namespace

view draft::in_scratch(value made, type_id type, bool is_key) {
    if (into_ == nullptr && !own_scratch_) own_scratch_ = std::make_unique<scratch_space>();
    const cursor room = (into_ != nullptr ? into_->scratch : *own_scratch_).room_for(types_.types, type, is_key);
    replace(room, std::move(made));
    return *room;
}

void draft::replace(const cursor& at, value made) {
    if (!is_one_edit(at->type())) at.clear();
    fill(at, made);
}

void draft::splice(const cursor& vector, std::size_t index, std::size_t removed, value made) {
    if (const descriptor* packed = packed_number(types_[vector->type()])) {
        const std::string_view bytes = made.as_string();
        visit_number_type(*packed, [&]<class Number>(Number /*zero*/) {
            std::vector<Number> numbers(bytes.size() / sizeof(Number));
            std::ranges::copy(bytes, reinterpret_cast<char*>(numbers.data()));
            vector.replace_numbers(index, removed, numbers);
        });
        return;
    }
    if (removed != 0) vector.erase(index, removed);
    vector.insert(index, made.as_array().size());
    for (value& element : made.as_array()) fill(vector[index++], element);
}

void draft::fill(const cursor& at, value& made) {
    const binding& type = types_[at->type()];
    switch (type.form) {
        case form::none: return at.clear();
        case form::boolean: return at.set_bool(made.as_bool());
        case form::character: return at.set_char(made.as_string()[0]);
        case form::whole: return at.set_integer(made.as_integer());
        case form::real: return at.set_double(made.as_double());
        case form::text: return at.set_string(made.as_string());
        case form::coded: return fill(at.value(), made);
        case form::dynamic: return set_dynamic(at, made);
        case form::variant: return fill(at.emplace(index_in(made[0])), made[1]);
        case form::nullable: return made.is_null() ? void() : fill(at.emplace(), made[0]);
        case form::pointer:
            if (made.is_null()) return;
            if (type.stored->kind == kind::weak) return void(weak_pointers_.emplace_back(at, index_in(made)));
            return fill_pointer(at, targets_[index_in(made)]);
        case form::on_disk: return at.set(in_scratch(std::move(made), type.member(0), false));
        case form::map:
        case form::set:
            for (auto next = made.as_array().begin(); next != made.as_array().end(); next += 2)
                assign(at, std::move(next[0]), std::move(next[1]));
            return;
        case form::bytes:
        case form::list:
            if (type.stored->kind == kind::vector) return splice(at, 0, 0, std::move(made));
            break;
        case form::tuple:
        case form::record: break;
    }
    if (type.form != form::bytes) {
        for (std::size_t index = 0; value & part : made.as_array()) fill(at[index++], part);
        return;
    }
    for (std::size_t index = 0; const char byte : made.as_string()) {
        const cursor element = at[index++];
        element->kind() == kind::character ? element.set_char(byte)
                                           : (element->kind() == kind::enumeration ? element.value() : element)
                                                 .set_uint64(static_cast<std::uint8_t>(byte));
    }
}

void draft::assign(const cursor& map, value key, value mapped) {
    const binding& type = types_[map->type()];
    // First, since making it may use the room for the key.
    const std::optional<view> on_disk =
        type.stored->kind == kind::disk_map
            ? std::optional(in_scratch(std::exchange(mapped, {}), type.member(1), false))
            : std::nullopt;
    const auto under = [&](const auto& stored_key) {
        if (on_disk) return void(map.insert_or_assign(stored_key, *on_disk));
        const std::size_t size = map->size();
        const cursor entry = map.append_key(stored_key);
        if (type.form == form::set) return;
        map->size() == size ? replace(entry, std::move(mapped)) : fill(entry, mapped);
    };
    types_[type.member(0)].form == form::text ? under(std::string_view(key.as_string()))
                                              : under(in_scratch(std::move(key), type.member(0), true));
}

void draft::fill_pointer(const cursor& at, target& to) {
    if (to.known) {
        at.point_at(*to.known);
    } else {
        to.known = std::make_shared<seat>(at.emplace());
    }
    if (std::optional<value> content = std::exchange(to.content, std::nullopt))
        replace(at.value(), std::move(*content));
}

void draft::link_weak_pointers() {
    for (const auto& [at, index] : std::exchange(weak_pointers_, {})) {
        if (at.valid() && targets_[index].known) at.point_at(*targets_[index].known);
    }
}

}  // namespace tenure::python
