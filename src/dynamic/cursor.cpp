#include <algorithm>
#include <array>
#include <stdexcept>
#include <tenure/core/error.hpp>
#include <tenure/cursor.hpp>

#include "dynamic/access.hpp"
#include "dynamic/edits.hpp"
#include "schema/layout.hpp"

namespace tenure {
namespace {

using namespace detail;

/// The cursor of `part`, which is a view of a member of `whole` or of something in its allocation.
cursor cursor_to(const cursor& whole, const view& part) {
    const auto& store = dynamic_access::store_of(whole);
    const view outer = *whole;
    const std::byte* slot = dynamic_access::slot_of(part);
    dynamic_place place = dynamic_access::place_of(whole);
    place.type = part.type();
    if (shape_of(outer.kind()) == shape::pointer) {
        place.allocation = dynamic_access::host_of(part);
        place.offset_bytes = static_cast<std::uint32_t>(slot - store->bytes(place.allocation).data());
        place.index = place.offset_bytes / element_stride(store->types(), outer.descriptor());
        place.payload = 0;
    } else {
        place.offset_bytes += static_cast<std::uint32_t>(slot - dynamic_access::slot_of(outer));
        if (shape_of(outer.kind()) == shape::tagged) place.payload = place.offset_bytes;
    }
    return dynamic_access::make_cursor(store, store->stamped(place));
}

template <class Number>
void write_number(const cursor& target, const Number& number) {
    std::array<std::byte, sizeof(Number)> slot;
    store_little(slot.data(), number);
    dynamic_store& store = *dynamic_access::store_of(target);
    const dynamic_place& place = dynamic_access::place_of(target);
    store.edit([&] { store.write(place.allocation, place.offset_bytes, slot); });
}

template <class Prepare>
cursor insert_key_if_missing(const cursor& map, std::string_view key, const Prepare& prepare_key) {
    dynamic_store& store = *dynamic_access::store_of(map);
    const dynamic_place& place = dynamic_access::place_of(map);
    const descriptor& type = store.types()[place.type];
    const auto id = [&] { return load_little<allocation_id>(store.slot_at(place)); };
    std::optional<std::size_t> entry = store.maps().find(type, id(), key);
    if (!entry) store.edit([&] { entry = insert_entry(store, place, key, prepare_key); });
    const std::byte* slot = &store.bytes(id())[*entry * element_stride(store.types(), type) + type.members[1].offset];
    return cursor_to(map, dynamic_access::make_view(store, store.types()[type.members[1].type], id(), slot));
}

bool erase_key_if_present(const cursor& map, std::string_view key) {
    dynamic_store& store = *dynamic_access::store_of(map);
    const dynamic_place& place = dynamic_access::place_of(map);
    const auto entry =
        store.maps().find(store.types()[place.type], load_little<allocation_id>(store.slot_at(place)), key);
    store.edit([&] {
        if (entry) erase_entry(store, place, key, *entry);
    });
    return entry.has_value();
}

std::size_t vector_size(const view& vector) {
    require_kind(vector, {kind::vector}, "a vector");
    return vector.size();
}

}  // namespace

view cursor::operator*() const {
    if (!store_) throw error(errc::stale_guard, "", "the cursor or detached value was moved from");
    const std::byte* slot = store_->slot_at(place_);
    return dynamic_access::make_view(*store_, store_->types()[place_.type], place_.allocation, slot);
}

bool cursor::valid() const noexcept { return store_ && store_->is_current(place_); }

cursor cursor::operator[](std::size_t index) const { return cursor_to(*this, (**this)[index]); }

cursor cursor::operator[](std::string_view name) const { return cursor_to(*this, (**this)[name]); }

std::optional<cursor> cursor::find(std::string_view key) const {
    const std::optional<view> found = (*this)->find(key);
    return found ? std::optional(cursor_to(*this, *found)) : std::nullopt;
}

std::optional<cursor> cursor::find(const view& key) const {
    const std::optional<view> found = (*this)->find(key);
    return found ? std::optional(cursor_to(*this, *found)) : std::nullopt;
}

cursor cursor::value() const { return cursor_to(*this, (*this)->value()); }

void cursor::set_bool(bool truth) const {
    require_kind(**this, {kind::boolean}, "a bool");
    write_number(*this, static_cast<std::uint8_t>(truth));
}

void cursor::set_char(char character) const {
    require_kind(**this, {kind::character}, "a char");
    write_number(*this, character);
}

void cursor::set_double(double number) const {
    require_kind(**this, {kind::floating}, "a floating number");
    if ((*this)->descriptor().stride == sizeof(float)) return write_number(*this, narrow_to_float(number));
    write_number(*this, number);
}

void cursor::set_float(float number) const {
    const bool is_float = (*this)->kind() == kind::floating && (*this)->descriptor().stride == sizeof(float);
    is_float ? write_number(*this, number) : set_double(number);
}

void cursor::set_string(std::string_view text) const {
    require_kind(**this, {kind::string}, "a string");
    store_->edit([&] {
        loose_slot fresh(string_stride);
        prepare_text(*store_, place_.type, text, fresh.data(), place_.allocation);
        overwrite(*store_, place_, fresh);
    });
}

void cursor::set(const view& source) const {
    const view target = **this;
    require_type(source, *store_, target.type());
    const std::byte* slot = dynamic_access::slot_of(source);
    loose_slot fresh(slot, slot + source.descriptor().stride);
    store_->edit([&] {
        retain_slot(*store_, place_.type, fresh.data(), dynamic_access::store_of(source), place_.allocation);
        overwrite(*store_, place_, fresh);
    });
}

void cursor::set(detached_value&& source) const {
    const view target = **this;
    const cursor holder = source.edit();
    if (holder.store_ != store_) return set(*holder);
    require_type(*holder, *store_, target.type());
    store_->edit([&] { transfer_in(*store_, place_, holder.place_); });
}

detached_value cursor::take() const {
    (void)**this;
    dynamic_place holder;
    store_->edit([&] { holder = transfer_out(*store_, place_); });
    return dynamic_access::make_detached({store_, holder});
}

void cursor::clear() const {
    const loose_slot zeros((*this)->descriptor().stride);
    store_->edit([&] { overwrite(*store_, place_, zeros); });
}

cursor cursor::emplace() const {
    const descriptor& type = (*this)->descriptor();
    require_kind(**this, {kind::optional, kind::box, kind::shared}, "an optional, box or shared");
    store_->edit([&] {
        loose_slot fresh(type.stride);
        if (type.kind == kind::optional) {
            fresh[0] = std::byte{1};
        } else {
            const allocation_id target =
                store_->add(place_.type, zero_bytes(element_stride(store_->types(), type)), place_.allocation);
            if (type.kind == kind::shared) store_->share(target);
            store_little(fresh.data(), target);
        }
        overwrite(*store_, place_, fresh);
    });
    return value();
}

cursor cursor::emplace(std::size_t index) const {
    const descriptor& type = (*this)->descriptor();
    require_kind(**this, {kind::value, kind::variant}, "a variant or a dynamic value");
    require_index(index, type.members.size());
    loose_slot fresh(type.stride);
    fresh[0] = static_cast<std::byte>(index);
    store_->edit([&] { overwrite(*store_, place_, fresh); });
    return value();
}

cursor cursor::emplace(kind of) const {
    const view held = **this;
    require_kind(held, {kind::value, kind::variant}, "a variant or a dynamic value");
    const std::vector<member>& members = held.descriptor().members;
    const auto found =
        std::ranges::find(members, of, [&](const member& part) { return held.schema()[part.type].kind; });
    if (found == members.end()) refuse_kind(held, "a type with an alternative of kind " + std::string(to_string(of)));
    return emplace(static_cast<std::size_t>(found - members.begin()));
}

void cursor::resize(std::size_t count) const {
    const std::size_t size = vector_size(**this);
    store_->edit([&] {
        count < size ? erase_elements(*store_, place_, count, size - count)
                     : insert_elements(*store_, place_, size, count - size);
    });
}

cursor cursor::push_back() const { return insert(vector_size(**this)); }

cursor cursor::insert(std::size_t index) const {
    require_index(index, vector_size(**this) + 1);
    store_->edit([&] { insert_elements(*store_, place_, index, 1); });
    return (*this)[index];
}

void cursor::erase(std::size_t index, std::size_t count) const {
    const std::size_t size = vector_size(**this);
    if (index > size || count > size - index) {
        throw std::out_of_range("tenure: cannot erase " + std::to_string(count) + " at index " + std::to_string(index) +
                                " of " + std::to_string(size));
    }
    store_->edit([&] { erase_elements(*store_, place_, index, count); });
}

cursor cursor::insert_key(std::string_view key) const {
    return insert_key_if_missing(*this, key_for(**this, key), [&](std::byte* slot, allocation_id parent) {
        prepare_text(*store_, store_->types()[place_.type].members[0].type, key, slot, parent);
    });
}

cursor cursor::insert_key(const view& key) const {
    std::string scratch;
    return insert_key_if_missing(*this, key_for(**this, key, scratch), [&](std::byte* slot, allocation_id parent) {
        std::copy_n(dynamic_access::slot_of(key), key.descriptor().stride, slot);
        retain_slot(*store_, store_->types()[place_.type].members[0].type, slot, dynamic_access::store_of(key), parent);
    });
}

bool cursor::erase_key(std::string_view key) const { return erase_key_if_present(*this, key_for(**this, key)); }

bool cursor::erase_key(const view& key) const {
    std::string scratch;
    return erase_key_if_present(*this, key_for(**this, key, scratch));
}

detached_value::detached_value(detached_value&& other) noexcept = default;

detached_value& detached_value::operator=(detached_value&& other) noexcept {
    detached_value dropped(std::move(other));
    std::swap(holder_, dropped.holder_);
    return *this;
}

detached_value::~detached_value() {
    if (const auto& store = dynamic_access::store_of(holder_)) store->drop_holder(dynamic_access::place_of(holder_));
}

cursor detached_value::edit() const {
    (void)*holder_;
    return holder_;
}

}  // namespace tenure
