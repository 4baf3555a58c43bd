#include <cmath>
#include <stdexcept>
#include <tenure/core/error.hpp>
#include <tenure/detail/native.hpp>
#include <tenure/path_steps.hpp>
#include <tenure/value.hpp>
#include <unordered_set>

#include "dynamic/disk_values.hpp"
#include "edit/tracks.hpp"
#include "engine/engine.hpp"
#include "schema/equivalence.hpp"

namespace tenure {

using namespace detail;

namespace {

const engine& file_of(const view& any) noexcept { return *dynamic_access::type_of(any).types->file; }
block* block_of(const view& handle) { return handle_in(dynamic_access::value_of(handle)); }

template <class T>
const T& read_as(const view& leaf) {
    return *reinterpret_cast<const T*>(dynamic_access::value_of(leaf));
}

template <class Wide, class Byte, class Short, class Word>
Wide widened(const view& number) {
    const std::uint32_t width = number.descriptor().stride;
    if (width <= 2) return width == 1 ? Wide{read_as<Byte>(number)} : Wide{read_as<Short>(number)};
    return width == 4 ? Wide{read_as<Word>(number)} : read_as<Wide>(number);
}

/// How the key of each entry compares to a text.
auto order_to(const view& map, std::string_view text) {
    const runtime_type& type = dynamic_access::type_of(map);
    if (!is_map(type.kind) || type.entry_part(0).type->kind != kind::string) refuse_kind(map, "a map with string keys");
    return [&type, entries = block_of(map), text](std::uint32_t entry) {
        return stored<string>::compare(*reinterpret_cast<string*>(element_at(entries, type.memory, entry)), text);
    };
}

auto order_to(const view& map, const view& key) {
    require_kind(map, {kind::map, kind::sorted_map}, "a map");
    require_type(key, *dynamic_access::type_of(map).entry_part(0).type);
    return dynamic_access::type_of(map).order_to(block_of(map), dynamic_access::value_of(key));
}

view::iterator bound_of(const view& map, const auto& key, int least_order) {
    if (map.kind() == kind::disk_map)
        return dynamic_access::make_iterator(map, {block_of(map), packed_key(map, key), least_order != 0});
    require_kind(map, {kind::sorted_map}, "a sorted map");
    return {map, bound_entry(block_of(map), order_to(map, key), least_order)};
}

view::iterator entry_with(const view& map, const auto& key) {
    if (map.kind() != kind::disk_map) return {map, entry_of(map, key)};
    return map.find(key) ? bound_of(map, key, 0) : view::iterator::end_of(map);
}

std::optional<view> find_on_disk(const view& map, const auto& key) {
    std::string room;
    const std::optional<packed_view> found = find_packed(block_of(map), packed_key(map, key), room);
    return found ? std::optional(load_value(map, *found)) : std::nullopt;
}

/// Of the allocation itself, and the segment that it may name.
std::uint64_t bytes_of_child(const view& owner, const block* child) {
    if (const loaded_value* copy = dynamic_access::copy_of(owner)) return copy->allocations.bytes(child->id).size();
    const table& allocations = file_of(owner).values().allocations();
    return std::uint64_t{file_of(owner).stored().size_bytes(child->id)} +
           allocations.segment_bytes(allocations[child->id]);
}

}  // namespace

void detail::refuse_kind(const view& found, std::string_view wanted) {
    throw error(errc::schema_mismatch, file_of(found).name(),
                "expected " + std::string(wanted) + ", found " + found.schema().name_of(found.type()));
}

void detail::require_type(const view& given, const runtime_type& wanted) {
    if (is_same_type(given.schema(), given.type(), wanted.types->described, wanted.id)) return;
    const std::string name = wanted.types->described.name_of(wanted.id), other = given.schema().name_of(given.type());
    throw error(errc::schema_mismatch, wanted.types->file->name(),
                "expected " + name + ", found " + (name == other ? "another type of that name" : other));
}

void detail::require_numbers(const view& found, number_type numbers, bool for_reading) {
    if (found.kind() == kind::vector || (for_reading && found.kind() == kind::array)) {
        const descriptor& stored = found.schema()[found.descriptor().members[0].type];
        const descriptor& element = stored.kind == kind::enumeration ? found.schema()[stored.members[0].type] : stored;
        if (element.kind == numbers.of && element.stride == numbers.width_bytes) return;
    }
    refuse_kind(found,
                "a vector of " + std::to_string(numbers.width_bytes) + "-byte " + std::string(to_string(numbers.of)));
}

void detail::require_index(std::size_t index, std::size_t size) {
    if (index < size) return;
    throw std::out_of_range("tenure: index " + std::to_string(index) + " is not below " + std::to_string(size));
}

float detail::narrow_to_float(double number) {
    // Halfway from the largest float to 2^128.
    constexpr double first_overflowing = 0x1.ffffffp127;
    if (std::isfinite(number) && std::fabs(number) >= first_overflowing) {
        throw std::out_of_range("tenure: the number does not fit a float");
    }
    return static_cast<float>(number);
}

std::uint32_t detail::entry_of(const view& map, std::string_view key) {
    const auto order = order_to(map, key);
    return find_entry(dynamic_access::type_of(map).index, block_of(map), order,
                      [&](std::uint64_t seed) { return stored<string>::hash(key, seed); });
}

std::uint32_t detail::entry_of(const view& map, const view& key) {
    order_to(map, key);
    return dynamic_access::type_of(map).find(block_of(map), dynamic_access::value_of(key));
}

const std::byte* view::native() const {
    if (copy_ || is_leaving()) return value_;
    const heap& values = file_of(*this).values();
    if (values.sink() == nullptr) return value_;
    const detail::entry* host = values.allocations().find(host_);
    if (host == nullptr) stop_program("use after free", "a value of a dynamic_file");
    // A container that has grown lies in another block.
    const auto is_within = [&] {
        const auto* start = reinterpret_cast<const std::byte*>(host->elements);
        const std::byte* end = values.allocations().element(*host, host->elements->capacity - host->elements->front);
        return std::less<>()(start, value_) && !std::less<>()(end, value_);
    };
    if (host->state == life::free || !is_within()) {
        stop_program("use after free", values.allocations().type_name(*host).c_str());
    }
    return value_;
}

view view::part(std::size_t position) const {
    if (type_->element == nullptr) {
        const auto one = shape_of(kind()) == shape::tagged ? *type_->held(native()) : type_->part_at(position);
        return {one.type, native() + one.native_offset, host_, copy_};
    }
    const auto one = is_map(kind()) ? type_->entry_part(1) : runtime_type::part{type_->element};
    block* elements = block_of(*this);
    return {one.type, element_at(elements, type_->memory, position) + one.native_offset,
            is_leaving() ? host_ : elements->id, copy_};
}

type_id view::type() const noexcept { return type_->id; }
kind view::kind() const noexcept { return type_->kind; }
const schema& view::schema() const noexcept { return type_->types->described; }
const descriptor& view::descriptor() const noexcept { return schema()[type()]; }

bool view::as_bool() const {
    require_kind(*this, {kind::boolean}, "a bool");
    return read_as<bool>(*this);
}

char view::as_char() const {
    require_kind(*this, {kind::character}, "a char");
    return read_as<char>(*this);
}

integer view::as_integer() const {
    if (kind() == kind::signed_integer) return widened<int64_t, int8_t, int16_t, int32_t>(*this);
    if (kind() == kind::unsigned_integer) return widened<uint64_t, uint8_t, uint16_t, uint32_t>(*this);
    require_kind(*this, {kind::integer}, "an integer");
    return read_as<integer>(*this);
}

std::int64_t view::as_int64() const { return as_integer().to_int64(); }

std::uint64_t view::as_uint64() const {
    if (kind() == kind::unsigned_integer) return widened<uint64_t, uint8_t, uint16_t, uint32_t>(*this);
    const std::optional<whole_number> number = whole_of(as_integer());
    if (!number || number->negative) throw std::out_of_range("tenure: the number does not fit uint64");
    return number->magnitude;
}

double view::as_double() const {
    require_kind(*this, {kind::floating}, "a floating number");
    std::array<std::byte, sizeof(double)> slot{};
    encode_slots(*type_->slot, native(), 1, slot.data());
    return load_floating(descriptor(), slot.data());
}

float view::as_float() const {
    const bool is_float = kind() == kind::floating && descriptor().stride == sizeof(float);
    return is_float ? read_as<float>(*this) : narrow_to_float(as_double());
}

std::string_view view::as_string() const {
    require_kind(*this, {kind::string}, "a string");
    return read_as<string>(*this);
}

const void* view::numbers(number_type wanted) const {
    require_numbers(*this, wanted, true);
    return size() == 0 ? nullptr : part(0).value_;
}

std::size_t view::size() const {
    if (kind() == kind::record || kind() == kind::tuple) return type_->parts.size();
    if (kind() == kind::array) return type_->length;
    if (kind() == kind::disk_map) return static_cast<std::size_t>(entry_count(block_of(*this)));
    require_kind(*this, {kind::vector, kind::map, kind::sorted_map}, "a record, tuple, array, vector or map");
    const block* elements = block_of(*this);
    if (elements == nullptr) return 0;
    return kind() == kind::vector ? elements->count : static_cast<const map_block*>(elements)->live;
}

view view::operator[](std::size_t index) const {
    require_kind(*this, {kind::record, kind::vector, kind::tuple, kind::array}, "a record, tuple, array or vector");
    require_index(index, size());
    return part(index);
}

view view::operator[](std::string_view name) const {
    if (kind() != kind::disk_map) return part(position_of(*this, name));
    std::optional<view> found = find(name);
    if (!found) throw_missing_key();
    return std::move(*found);
}

std::size_t detail::position_of(const view& whole, std::string_view name) {
    if (whole.kind() != kind::record) {
        const std::uint32_t entry = entry_of(whole, name);
        if (entry == no_entry) throw_missing_key();
        return entry;
    }
    const std::vector<member>& fields = whole.descriptor().members;
    const auto field = std::ranges::find(fields, name, &member::name);
    if (field != fields.end()) return static_cast<std::size_t>(field - fields.begin());
    throw std::out_of_range("tenure: " + whole.schema().name_of(whole.type()) + " has no field " + std::string(name));
}

std::optional<view> view::find(std::string_view key) const {
    if (kind() == kind::disk_map) return find_on_disk(*this, key);
    const std::uint32_t found = entry_of(*this, key);
    return found == no_entry ? std::nullopt : std::optional(part(found));
}

std::optional<view> view::find(const view& key) const {
    if (kind() == kind::disk_map) return find_on_disk(*this, key);
    const std::uint32_t found = entry_of(*this, key);
    return found == no_entry ? std::nullopt : std::optional(part(found));
}

view::item_range view::items() const {
    require_kind(*this, {kind::map, kind::sorted_map, kind::disk_map}, "a map");
    return {++iterator(*this, no_entry), {*this, no_entry}};
}

std::vector<view::entry> view::entries() const {
    const item_range all = items();
    return {all.begin(), all.end()};
}

view::iterator view::locate(std::string_view key) const { return entry_with(*this, key); }
view::iterator view::locate(const view& key) const { return entry_with(*this, key); }
view::iterator view::lower_bound(std::string_view key) const { return bound_of(*this, key, 0); }
view::iterator view::lower_bound(const view& key) const { return bound_of(*this, key, 0); }
view::iterator view::upper_bound(std::string_view key) const { return bound_of(*this, key, 1); }
view::iterator view::upper_bound(const view& key) const { return bound_of(*this, key, 1); }

view::entry view::iterator::operator*() const {
    if (index_ == no_entry) throw std::out_of_range("tenure: the iterator is past the map's last entry");
    if (on_disk_) return {load_key(map_, on_disk_->key()), load_value(map_, on_disk_->value())};
    const view mapped = map_.part(index_);
    return {{map_.type_->entry_part(0).type, mapped.value_ - map_.type_->entry_part(1).native_offset, mapped.host_,
             mapped.copy_},
            mapped};
}

view::iterator dynamic_access::make_iterator(const view& map, disk_position at) {
    view::iterator made(map, at.is_end() ? no_entry : 0);
    if (!at.is_end()) made.on_disk_ = std::make_shared<const disk_position>(std::move(at));
    return made;
}

bool view::iterator::is_at_key_of(const iterator& other) const noexcept {
    return on_disk_ && other.on_disk_ && *on_disk_ == *other.on_disk_;
}

view::iterator& view::iterator::step(bool forwards) {
    if (map_.kind() == kind::disk_map) {
        disk_position at = on_disk_ ? *on_disk_ : disk_position();
        forwards ? at.advance(block_of(map_)) : at.retreat(block_of(map_));
        return *this = dynamic_access::make_iterator(map_, std::move(at));
    }
    index_ = neighbour(map_.type_->index, block_of(map_), index_, forwards);
    return *this;
}

bool view::has_value() const {
    if (!is_nullable(kind())) refuse_kind(*this, "an optional, box or shared");
    if (kind() == kind::weak)
        return !is_expired(block_of(*this)) || (is_leaving() && file_of(*this).tracked()->is_leaving(block_of(*this)));
    return kind() == kind::optional ? type_->held(native()) != nullptr : block_of(*this) != nullptr;
}

std::size_t view::index() const {
    require_kind(*this, {kind::value, kind::variant}, "a variant or a dynamic value");
    return static_cast<std::size_t>(type_->held(native()) - type_->parts.data());
}

view view::value() const {
    if (std::string room; kind() == kind::on_disk) return load_value(*this, read_packed(block_of(*this), room));
    if (!is_nullable(kind())) {
        require_kind(*this, {kind::value, kind::variant, kind::enumeration, kind::duration, kind::time_point},
                     "a type that holds one value");
    } else if (!has_value()) {
        throw std::out_of_range("tenure: the " + schema().name_of(type()) + " is empty");
    }
    return part(0);
}

std::uint32_t view::identity() const {
    require_kind(*this, {kind::shared, kind::weak}, "a shared");
    return has_value() ? static_cast<std::uint32_t>(block_of(*this)->id) : 0;
}

std::uint32_t view::use_count() const {
    return identity() == 0 ? 0 : file_of(*this).values().allocations()[allocation_id{identity()}].shares;
}

std::uint32_t view::allocated_bytes() const {
    std::uint32_t size_bytes = 0;
    if (!is_owner(kind())) return size_bytes;
    each_child({*type_->slot, const_cast<std::byte*>(native()), 1}, [&](const block* child, const block_type&) {
        size_bytes = static_cast<std::uint32_t>(std::min<std::uint64_t>(bytes_of_child(*this, child), UINT32_MAX));
    });
    return size_bytes;
}

census::tally view::footprint() const {
    census::tally total;
    std::unordered_set<const block*> shared_targets;
    each_descendant({*type_->slot, const_cast<std::byte*>(native()), 1},
                    [&](const block* child, const block_type& type) {
                        if (type.role == block_role::shared && !shared_targets.insert(child).second) return false;
                        ++total.allocations;
                        total.bytes += bytes_of_child(*this, child);
                        return true;
                    });
    return total;
}

std::optional<whole_number> detail::whole_of(const integer& number) {
    if (number.fits_int64()) return whole_number::from_bits(static_cast<std::uint64_t>(number.to_int64()), true);
    const std::span<const std::byte> digits = integer_access::magnitude(number);
    if (digits.size() != sizeof(std::uint64_t)) return std::nullopt;
    return whole_number{number.sign() < 0, load_little<std::uint64_t>(digits.data())};
}

}  // namespace tenure
