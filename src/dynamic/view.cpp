#include <algorithm>
#include <stdexcept>
#include <tenure/core/error.hpp>
#include <tenure/view.hpp>
#include <unordered_set>

#include "dynamic/access.hpp"
#include "dynamic/store.hpp"
#include "schema/equivalence.hpp"
#include "schema/keys.hpp"
#include "schema/layout.hpp"

namespace tenure {

using namespace detail;

void detail::refuse_kind(const view& found, std::string_view wanted) {
    throw error(errc::schema_mismatch, dynamic_access::store_of(found).name(),
                "expected " + std::string(wanted) + ", found " + found.schema().name_of(found.type()));
}

void detail::require_type(const view& given, const dynamic_store& store, type_id wanted) {
    if (is_same_type(given.schema(), given.type(), store.types(), wanted)) return;
    const std::string name = store.types().name_of(wanted), other = given.schema().name_of(given.type());
    throw error(errc::schema_mismatch, store.name(),
                "expected " + name + ", found " + (name == other ? "another type of that name" : other));
}

void detail::require_index(std::size_t index, std::size_t size) {
    if (index < size) return;
    throw std::out_of_range("tenure: index " + std::to_string(index) + " is not below " + std::to_string(size));
}

std::string_view detail::key_for(const view& map, std::string_view text) {
    if (!is_map(map.kind()) || map.schema()[map.descriptor().members[0].type].kind != kind::string) {
        refuse_kind(map, "a map with string keys");
    }
    return text;
}

std::string_view detail::key_for(const view& map, const view& key, std::string& scratch) {
    require_kind(map, {kind::map, kind::sorted_map}, "a map");
    require_type(key, dynamic_access::store_of(map), map.descriptor().members[0].type);
    return key_bytes(key.schema(), key.type(), dynamic_access::slot_of(key), dynamic_access::store_of(key), scratch);
}

namespace {

/// The `part` of the slot, element or entry that begins at `start`.
view member_view(const view& whole, const member& part, const std::byte* start) {
    const allocation_id host = shape_of(whole.kind()) == shape::pointer
                                   ? load_little<allocation_id>(dynamic_access::slot_of(whole))
                                   : dynamic_access::host_of(whole);
    return dynamic_access::make_view(dynamic_access::store_of(whole), whole.schema()[part.type], host,
                                     start + part.offset);
}

std::optional<view> value_under(const view& map, std::string_view key) {
    const dynamic_store& store = dynamic_access::store_of(map);
    const descriptor& type = map.descriptor();
    const auto id = load_little<allocation_id>(dynamic_access::slot_of(map));
    const std::optional<std::size_t> entry = store.maps().find(type, id, key);
    if (!entry) return std::nullopt;
    return member_view(map, type.members[1], &store.bytes(id)[*entry * element_stride(map.schema(), type)]);
}

}  // namespace

const std::byte* view::slot() const {
    if (store_->has_debug_heap()) static_cast<void>(store_->bytes(host_));
    return slot_;
}

const schema& view::schema() const noexcept { return store_->types(); }

type_id view::type() const noexcept { return static_cast<type_id>(descriptor_ - &schema()[schema().root()]); }

bool view::as_bool() const {
    require_kind(*this, {kind::boolean}, "a bool");
    return *slot() != std::byte{0};
}

char view::as_char() const {
    require_kind(*this, {kind::character}, "a char");
    return static_cast<char>(*slot());
}

double view::as_double() const {
    require_kind(*this, {kind::floating}, "a floating number");
    return load_floating(*descriptor_, slot());
}

float view::as_float() const {
    if (kind() == kind::floating && descriptor_->stride == sizeof(float)) return load_little<float>(slot());
    return narrow_to_float(as_double());
}

std::string_view view::as_string() const {
    require_kind(*this, {kind::string}, "a string");
    return text_in(slot(), *store_);
}

std::size_t view::size() const {
    switch (kind()) {
        case kind::record:
        case kind::tuple: return descriptor_->members.size();
        case kind::array: return descriptor_->length;
        case kind::vector: return allocated_bytes() / element_stride(schema(), *descriptor_);
        case kind::map:
        case kind::sorted_map: return store_->maps().count_keys(*descriptor_, load_little<allocation_id>(slot()));
        default: refuse_kind(*this, "a record, tuple, array, vector or map");
    }
}

view view::operator[](std::size_t index) const {
    require_kind(*this, {kind::record, kind::vector, kind::tuple, kind::array}, "a record, tuple, array or vector");
    require_index(index, size());
    if (shape_of(kind()) == shape::sequence) return member_view(*this, descriptor_->members[index], slot());
    const std::byte* first = kind() == kind::array ? slot() : target_of(*descriptor_, slot(), *store_).data();
    return member_view(*this, descriptor_->members[0], first + index * element_stride(schema(), *descriptor_));
}

view view::operator[](std::string_view name) const {
    if (kind() == kind::record) {
        const auto field = std::ranges::find(descriptor_->members, name, &member::name);
        if (field != descriptor_->members.end()) return member_view(*this, *field, slot());
        throw std::out_of_range("tenure: " + schema().name_of(type()) + " has no field " + std::string(name));
    }
    if (const std::optional<view> found = find(name)) return *found;
    throw std::out_of_range("tenure: the map has no such key");
}

std::optional<view> view::find(std::string_view key) const { return value_under(*this, key_for(*this, key)); }

std::optional<view> view::find(const view& key) const {
    std::string scratch;
    return value_under(*this, key_for(*this, key, scratch));
}

std::vector<view::entry> view::entries() const {
    require_kind(*this, {kind::map, kind::sorted_map}, "a map");
    const auto bytes = target_of(*descriptor_, slot(), *store_);
    const std::size_t stride = element_stride(schema(), *descriptor_);
    std::vector<entry> found;
    found.reserve(bytes.size() / stride);
    const auto add = [&](std::size_t offset) {
        found.push_back({member_view(*this, descriptor_->members[0], &bytes[offset]),
                         member_view(*this, descriptor_->members[1], &bytes[offset])});
    };
    if (kind() == kind::sorted_map) {
        std::ranges::for_each(entries_by_key(schema(), *descriptor_, bytes, *store_), add);
        return found;
    }
    for (std::size_t offset = 0; offset < bytes.size(); offset += stride) {
        if (bytes[offset] == live_entry) add(offset);
    }
    return found;
}

bool view::has_value() const {
    require_kind(*this, {kind::optional, kind::box, kind::shared}, "an optional, box or shared");
    return kind() == kind::optional ? *slot() != std::byte{0} : pointer_in(*descriptor_, slot()) != nullptr;
}

std::size_t view::index() const {
    require_kind(*this, {kind::value, kind::variant}, "a variant or a dynamic value");
    return static_cast<std::size_t>(*slot());
}

view view::value() const {
    switch (kind()) {
        case kind::variant:
        case kind::value: return member_view(*this, descriptor_->members[index()], slot());
        case kind::enumeration:
        case kind::duration:
        case kind::time_point: return member_view(*this, descriptor_->members[0], slot());
        case kind::optional:
        case kind::box:
        case kind::shared: break;
        default: refuse_kind(*this, "a type that holds one value");
    }
    if (!has_value()) throw std::out_of_range("tenure: the " + schema().name_of(type()) + " is empty");
    return member_view(*this, descriptor_->members[0],
                       kind() == kind::optional ? slot() : target_of(*descriptor_, slot(), *store_).data());
}

std::uint32_t view::identity() const {
    require_kind(*this, {kind::shared}, "a shared");
    return load_little<std::uint32_t>(slot());
}

std::uint32_t view::use_count() const { return identity() == 0 ? 0 : store_->shares_of(allocation_id{identity()}); }

std::uint32_t view::allocated_bytes() const {
    return static_cast<std::uint32_t>(target_of(*descriptor_, slot(), *store_).size());
}

census::tally view::footprint() const {
    census::tally total;
    std::unordered_set<allocation_id> shared_targets;
    pointer_list pointers;
    list_pointers(schema(), type(), slot(), pointers);
    visit_owned(schema(), std::move(pointers), *store_, [&](const owning_pointer& pointer) {
        if (schema()[pointer.owner].kind == kind::shared && !shared_targets.insert(pointer.target()).second) {
            return false;
        }
        ++total.allocations;
        total.bytes += store_->bytes(pointer.target()).size();
        return true;
    });
    return total;
}

}  // namespace tenure
