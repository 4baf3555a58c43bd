#include <stdexcept>
#include <tenure/core/error.hpp>
#include <tenure/detail/stored_on_disk.hpp>
#include <tenure/transaction.hpp>
#include <tenure/value.hpp>

#include "dynamic/disk_values.hpp"
#include "edit/cell.hpp"
#include "engine/engine.hpp"

namespace tenure {

using namespace detail;

namespace {

container container_of(const cursor& handle) {
    return {dynamic_access::place_of(handle), *dynamic_access::type_of(handle).slot};
}

template <class T>
void set_leaf(const cursor& target, T leaf) {
    if constexpr (stored<T>::is_word) {
        overwrite_scalar(dynamic_access::place_of(target), &leaf, sizeof leaf);
    } else {
        const place& where = dynamic_access::place_of(target);
        const slot_type& type = *dynamic_access::type_of(target).slot;
        if (replace_inline(where, type, &leaf)) return;
        if constexpr (std::is_same_v<T, string>) {
            if (replace_long_text(where, leaf)) return;
        }
        overwrite(where, type, {&leaf});
    }
}

std::size_t vector_size(const view& vector) {
    require_kind(vector, {kind::vector}, "a vector");
    return vector.size();
}

void require_range(std::size_t index, std::size_t count, std::size_t size) {
    if (index <= size && count <= size - index) return;
    throw_bad_index("vector", std::max(index, size), size);
}

/// Its value, of which a part is about to get a cursor.
view in_memory(const cursor& whole) {
    view found = *whole;
    if (!stays_on_disk(found.kind())) return found;
    throw error(errc::schema_mismatch, dynamic_access::type_of(found).types->file->name(),
                "no cursor leads into " + found.schema().name_of(found.type()) + "; read it through a view, and " +
                    (found.kind() == kind::on_disk ? "set" : "insert_or_assign") + " a whole value");
}

/// A hint that a container, which may be null, is about to be searched.
void prefetch_start(const block* elements) noexcept {
    constexpr std::uintptr_t line_bytes = 64;
    for (std::uintptr_t offset = 0; offset < 3 * line_bytes; offset += line_bytes)
        __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(elements) + offset));
}

/// Returns the entry.
template <class Key>
std::uint32_t insert_if_missing(const cursor& map, const Key& key, bool comes_last = false) {
    if (const std::uint32_t found = entry_of(in_memory(map), key); found != no_entry) return found;
    const runtime_type& type = dynamic_access::type_of(map);
    plain_values live(*type.element);
    if constexpr (std::is_same_v<Key, view>) {
        live.fill().copy(*type.entry_part(0).type, key);
    } else {
        *reinterpret_cast<string*>(live.fill().get()) = string(key);
    }
    return (comes_last && type.kind == kind::map ? append_entry : insert_entry)(container_of(map), live.get());
}

template <class Key>
bool assign_entry(const cursor& map, const Key& key, const view& mapped) {
    const place& where = dynamic_access::place_of(map);
    if (map->kind() == kind::disk_map) return !put_entry(where, packed_key(*map, key), packed_value(*map, mapped));
    const std::size_t size = map->size();
    const runtime_type& type = dynamic_access::type_of(map);
    static_cast<void>(entry_of(*map, key));
    require_type(mapped, *type.entry_part(1).type);
    // First, since it may lie in this map, and move.
    plain_values copy(*type.entry_part(1).type);
    copy.copy(*type.entry_part(1).type, mapped);
    transaction both(begin(where));
    overwrite(dynamic_access::place_of(map.insert_key(key)), *type.entry_part(1).type->slot, copy.all());
    const bool is_new = map->size() != size;
    both.commit();
    return is_new;
}

template <class Key>
bool erase_if_present(const cursor& map, const Key& key) {
    if (map->kind() == kind::disk_map)
        return put_entry(dynamic_access::place_of(map), packed_key(*map, key), std::nullopt);
    const std::uint32_t entry = entry_of(*map, key);
    // Without an entry it is an empty edit, which a read-only file refuses too.
    entry == no_entry
        ? detail::erase(container_of(map), {})
        : erase_entry(container_of(map), entry, plain_values(*dynamic_access::type_of(map).element).get());
    return entry != no_entry;
}

}  // namespace

view cursor::operator*() const {
    const engine& file = engine_of(place_);
    const void* value = file.resolve(place_);
    return dynamic_access::make_view(*type_, value, file.site_at(place_).id);
}

bool cursor::valid() const noexcept { return is_valid(place_); }

cursor cursor::part(std::size_t position) const {
    const auto* whole = static_cast<const std::byte*>(resolve(place_));
    if (shape_of(type_->kind) == shape::tagged) {
        const runtime_type* held = type_->held(whole)->type;
        if (held->element != nullptr) prefetch_start(handle_in(whole));
        return {held, alternative_place(place_, 0)};
    }
    const bool is_handle = type_->element != nullptr, is_entry = is_map(type_->kind);
    const auto one = is_entry    ? type_->entry_part(1)
                     : is_handle ? runtime_type::part{type_->element}
                                 : type_->part_at(position);
    place where = is_handle ? element_place(place_, handle_in(whole), position) : place_;
    where.native_offset += one.native_offset;
    where.slot_offset += one.slot_offset + (is_entry ? tag_stride : 0);
    return {one.type, where};
}

cursor cursor::operator[](std::size_t index) const {
    static_cast<void>((**this)[index]);
    return part(index);
}

cursor cursor::operator[](std::string_view name) const { return part(position_of(in_memory(*this), name)); }

std::optional<cursor> cursor::find(std::string_view key) const {
    const std::uint32_t found = entry_of(in_memory(*this), key);
    return found == no_entry ? std::nullopt : std::optional(part(found));
}

std::optional<cursor> cursor::find(const view& key) const {
    const std::uint32_t found = entry_of(in_memory(*this), key);
    return found == no_entry ? std::nullopt : std::optional(part(found));
}

cursor cursor::value() const {
    static_cast<void>(in_memory(*this).value());
    return part(0);
}

void cursor::set_bool(bool truth) const {
    require_kind(**this, {kind::boolean}, "a bool");
    set_leaf(*this, truth);
}

void cursor::set_char(char character) const {
    require_kind(**this, {kind::character}, "a char");
    set_leaf(*this, character);
}

void cursor::set_int64(std::int64_t number) const { set_integer(number); }
void cursor::set_uint64(std::uint64_t number) const { set_integer(number); }

void cursor::set_integer(const integer& number) const {
    require_kind(**this, {kind::integer, kind::signed_integer, kind::unsigned_integer}, "an integer");
    if (type_->kind == kind::integer) return set_leaf(*this, number);
    const std::uint32_t width = type_->slot->stride;
    const std::optional<whole_number> whole = detail::whole_of(number);
    if (!whole || !whole->fits(type_->kind, width)) {
        throw std::out_of_range("tenure: the number does not fit " + type_->types->described.name_of(type_->id));
    }
    const std::uint64_t bits = whole->bits();
    const std::size_t low_bytes = std::endian::native == std::endian::little ? 0 : sizeof bits - width;
    overwrite_scalar(place_, reinterpret_cast<const std::byte*>(&bits) + low_bytes, width);
}

void cursor::set_double(double number) const {
    require_kind(**this, {kind::floating}, "a floating number");
    type_->slot->stride == sizeof(float) ? set_leaf(*this, narrow_to_float(number)) : set_leaf(*this, number);
}

void cursor::set_float(float number) const {
    const bool is_float = (*this)->kind() == kind::floating && type_->slot->stride == sizeof(float);
    is_float ? set_leaf(*this, number) : set_double(number);
}

void cursor::set_string(std::string_view text) const {
    require_kind(**this, {kind::string}, "a string");
    if (text.size() > max_allocation_bytes) throw error(errc::limit, "", "a string would be past 4 GiB");
    set_leaf(*this, string(text));
}

void cursor::set_value(const tenure::value& tree) const { set_value(tenure::value(tree)); }

void cursor::set_value(tenure::value&& tree) const {
    require_kind(**this, {kind::value}, "a dynamic value");
    overwrite(place_, *type_->slot, {&tree});
}

void cursor::set(const view& source) const {
    const view now = **this;
    const runtime_type &type = dynamic_access::type_of(now), &given = dynamic_access::type_of(source);
    if (type.kind == kind::on_disk && given.kind != kind::on_disk) {
        segment_handle packed = segment_of(packed_value(now, source));
        return replace_content(container_of(*this), &packed);
    }
    if (!may_share(type.kind) || !may_share(given.kind) || type.element != given.element) require_type(source, type);
    if (type.kind == kind::shared && !source.has_value()) return clear();
    overwrite(place_, *type_->slot, plain_values(*type_).copy(*type_, source).all());
}

void cursor::set(detached_value&& source) const {
    const view now = **this;
    const runtime_type& type = dynamic_access::type_of(now);
    if (source.edit().type_ != &type) return set(*source);
    store_from_holder(place_, *source.holder_, plain_values(type).get());
}

detached_value cursor::take() const { return {dynamic_access::type_of(**this), place_, true}; }

void cursor::clear() const {
    const view now = **this;
    const runtime_type& type = dynamic_access::type_of(now);
    overwrite(place_, *type.slot, plain_values(type).all());
}

void cursor::erase_all() const {
    require_kind(**this, {kind::vector, kind::map, kind::sorted_map, kind::disk_map}, "a vector or a map");
    (*this)->size() == 0 ? detail::erase(container_of(*this), {})
                         : replace_content(container_of(*this), plain_values(*type_).get());
}

cursor cursor::emplace() const {
    require_kind(**this, {kind::optional, kind::box, kind::shared}, "an optional, box or shared");
    overwrite(place_, *type_->slot, plain_values(*type_).fill().all());
    return part(0);
}

cursor cursor::emplace(std::size_t index) const {
    require_kind(**this, {kind::value, kind::variant}, "a variant or a dynamic value");
    require_index(index, type_->parts.size());
    overwrite(place_, *type_->slot, plain_values(*type_).fill(index).all());
    return part(0);
}

cursor cursor::emplace(kind of) const {
    require_kind(**this, {kind::value, kind::variant}, "a variant or a dynamic value");
    const auto found = std::ranges::find(type_->parts, of, [](const auto& one) { return one.type->kind; });
    if (found != type_->parts.end()) return emplace(static_cast<std::size_t>(found - type_->parts.begin()));
    refuse_kind(**this, "a type with an alternative of kind " + std::string(to_string(of)));
}

void cursor::resize(std::size_t count) const {
    const std::size_t size = vector_size(**this);
    if (count <= size) return erase(count, size - count);
    insert(size, count - size);
}

void cursor::insert(std::size_t index, std::size_t count) const {
    const std::size_t size = vector_size(**this);
    require_range(index, 0, size);
    require_storable(container_of(*this), std::max(count, size + count));
    detail::insert(container_of(*this), index, plain_values(*type_->element, count).all());
}

cursor cursor::push_back() const { return insert(vector_size(**this)); }

cursor cursor::insert(std::size_t index) const {
    require_range(index, 0, vector_size(**this));
    return {type_->element, detail::insert(container_of(*this), index, plain_values(*type_->element).all())};
}

void cursor::erase(std::size_t index, std::size_t count) const {
    require_range(index, count, vector_size(**this));
    const run erased{static_cast<std::uint32_t>(index), static_cast<std::uint32_t>(count)};
    detail::erase(container_of(*this), {&erased, count == 0 ? 0U : 1U});
}

void cursor::reorder(std::span<const std::uint32_t> order) const {
    std::vector<bool> is_listed(vector_size(**this));
    const auto is_new = [&](std::uint32_t index) {
        if (index >= is_listed.size() || is_listed[index]) return false;
        is_listed[index] = true;
        return true;
    };
    if (order.size() != is_listed.size() || !std::ranges::all_of(order, is_new))
        throw std::invalid_argument("tenure: an order must have each index of the vector once");
    permute(container_of(*this), swaps_for({order.begin(), order.end()}));
}

void cursor::replace_numbers(std::size_t index, std::size_t count, number_type type, const void* numbers,
                             std::size_t inserted) const {
    require_numbers(**this, type, false);
    require_range(index, count, (*this)->size());
    require_storable(container_of(*this), (*this)->size() - count + inserted);
    // They may be this vector's own.
    std::vector<std::byte> copy(static_cast<const std::byte*>(numbers),
                                static_cast<const std::byte*>(numbers) + inserted * type.width_bytes);
    const std::size_t common = std::min(count, inserted);
    transaction all(begin(place_));
    overwrite_run(container_of(*this), index, {copy.data(), nullptr, common});
    erase(index + common, count - common);
    detail::insert(container_of(*this), index + common,
                   {copy.data() + common * type.width_bytes, nullptr, inserted - common});
    all.commit();
}

cursor cursor::insert_key(std::string_view key) const { return part(insert_if_missing(*this, key)); }
cursor cursor::insert_key(const view& key) const { return part(insert_if_missing(*this, key)); }
cursor cursor::append_key(std::string_view key) const { return part(insert_if_missing(*this, key, true)); }
cursor cursor::append_key(const view& key) const { return part(insert_if_missing(*this, key, true)); }
bool cursor::erase_key(std::string_view key) const { return erase_if_present(*this, key); }
bool cursor::erase_key(const view& key) const { return erase_if_present(*this, key); }

bool cursor::insert_or_assign(std::string_view key, const view& mapped) const {
    return assign_entry(*this, key, mapped);
}
bool cursor::insert_or_assign(const view& key, const view& mapped) const { return assign_entry(*this, key, mapped); }

std::size_t cursor::erase_between(std::string_view low, std::string_view high) const {
    return static_cast<std::size_t>(erase_entries(place_, packed_key(**this, low), packed_key(**this, high)));
}
std::size_t cursor::erase_between(const view& low, const view& high) const {
    return static_cast<std::size_t>(erase_entries(place_, packed_key(**this, low), packed_key(**this, high)));
}

bool changes::touches(const cursor& value) const {
    return detail::touches(commit_, dynamic_access::place_of(value), *dynamic_access::type_of(value).slot);
}

std::vector<index_range> changes::indexes(const cursor& elements) const {
    require_kind(*elements, {kind::vector}, "a vector");
    return changed_indexes(commit_, dynamic_access::place_of(elements));
}

detached_value::detached_value(const runtime_type& type, const place& where, bool is_taken)
    : origin_(dynamic_access::make_cursor(type, where)) {
    const runtime_type& box = const_cast<runtime_schema*>(type.types)->holder_of(type.id);
    holder_ =
        make_holder(where, *box.slot, plain_values(box).fill().get(), is_taken ? plain_values(type).get() : nullptr);
}

detached_value::detached_value(detached_value&& other) noexcept
    : origin_(other.origin_), holder_(std::exchange(other.holder_, nullptr)) {}

detached_value& detached_value::operator=(detached_value&& other) noexcept {
    detached_value dropped(std::move(other));
    origin_ = dropped.origin_;
    std::swap(holder_, dropped.holder_);
    return *this;
}

detached_value::~detached_value() {
    if (holder_ != nullptr) drop(holder_);
}

detached_value::operator bool() const noexcept { return is_filled(holder_) && holder_->live; }

cursor detached_value::edit() const {
    const place where = place_in_holder(dynamic_access::place_of(origin_), holder_);
    return dynamic_access::make_cursor(dynamic_access::type_of(origin_), where);
}

}  // namespace tenure
