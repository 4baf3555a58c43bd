#include "dynamic/samples.hpp"

#include <cstdlib>
#include <tenure/integer.hpp>

#include "support/scratch.hpp"

#if defined(__SANITIZE_ADDRESS__) || !defined(__OPTIMIZE__) || !defined(__x86_64__)
#define SLOW_BUILD
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define SLOW_BUILD
#endif
#endif

namespace samples {

using tenure::cursor;
using tenure::kind;
using tenure::view;

namespace {

constexpr int elements = 3;

std::string text_for(tier size, int seed) {
    return size == tier::owning ? support::long_text(seed) : std::to_string(seed);
}

void fill_integer(const cursor& place, tier size, int seed) {
    static const tenure::integer huge{"-123456789012345678901234567890"};
    size == tier::owning ? place.set_integer(huge - seed) : place.set_int64(seed);
}

void fill_dynamic_value(const cursor& place, tier size, int seed) {
    if (size == tier::in_slot) return place.emplace(kind::floating).set_double(seed);
    const cursor list = place.emplace(kind::map).insert_key(text_for(size, seed)).emplace(kind::vector);
    list.push_back().emplace(kind::string).set_string(text_for(size, seed));
    fill_integer(list.push_back().emplace(kind::integer), size, seed);
}

void fill_map(tenure::dynamic_file& file, const cursor& map, tier size, int seed) {
    const tenure::type_id key_type = map->descriptor().members[0].type;
    for (int index = 0; index < elements; ++index) {
        const int next = seed + 2 * index;
        if (file.schema()[key_type].kind == kind::string) {
            fill(file, map.insert_key(text_for(size, next)), size, next);
            continue;
        }
        const tenure::detached_value key = file.make(key_type);
        fill(file, key.edit(), size, next);
        fill(file, map.insert_key(*key), size, next);
    }
}

void fill_on_disk(tenure::dynamic_file& file, const cursor& place, tier size, int seed) {
    const std::vector<tenure::member>& members = place->descriptor().members;
    const tenure::detached_value key = file.make(members.front().type), held = file.make(members.back().type);
    for (int index = 0; index < elements; ++index) {
        held.edit().clear();
        fill(file, held.edit(), size, seed + 1);
        if (place->kind() == kind::on_disk) return place.set(*held);
        fill(file, key.edit(), size, seed + 2 * index);
        // One is too large to stay among the leaf's changes.
        if (index == 1 && held->kind() == kind::string) held.edit().set_string(std::string(9000, 'x'));
        place.insert_or_assign(*key, *held);
    }
}

/// The target's owner is gone by the end, so the slot holds an id that nothing else keeps.
void point_at_new_target(tenure::dynamic_file& file, const cursor& place, int seed) {
    for (std::uint32_t id = 0; id < file.schema().size(); ++id) {
        const tenure::descriptor& owner = file.schema()[tenure::type_id{id}];
        if (owner.kind != kind::shared || owner.members[0].type != place->descriptor().members[0].type) continue;
        const tenure::detached_value target = file.make(tenure::type_id{id});
        fill(file, target.edit(), tier::owning, seed);
        place.set(*target);
    }
}

}  // namespace

void fill(tenure::dynamic_file& file, const cursor& place, tier size, int seed) {
    const tenure::descriptor& type = place->descriptor();
    switch (type.kind) {
        case kind::unit: return;
        case kind::boolean: return place.set_bool(true);
        case kind::character: return place.set_char(static_cast<char>('a' + seed % 26));
        case kind::signed_integer: return place.set_int64(-(seed % 100));
        case kind::unsigned_integer: return place.set_uint64(seed % 100);
        case kind::floating: return place.set_double(seed + 0.5);
        case kind::enumeration:
        case kind::duration:
        case kind::time_point: return fill(file, place.value(), size, seed);
        case kind::string: return place.set_string(text_for(size, seed));
        case kind::integer: return fill_integer(place, size, seed);
        case kind::value: return fill_dynamic_value(place, size, seed);
        case kind::vector: place.resize(elements); [[fallthrough]];
        case kind::record:
        case kind::tuple:
        case kind::array:
            for (std::size_t index = 0; index < place->size(); ++index) {
                fill(file, place[index], size, seed + 2 * static_cast<int>(index));
            }
            return;
        case kind::map:
        case kind::sorted_map: return fill_map(file, place, size, seed);
        case kind::optional:
        case kind::box:
        case kind::shared: return fill(file, place.emplace(), size, seed);
        case kind::on_disk:
        case kind::disk_map: return fill_on_disk(file, place, size, seed);
        case kind::weak: return point_at_new_target(file, place, seed);
        case kind::variant:
            const std::size_t count = type.members.size();
            return fill(file, place.emplace(seed % 2 == 0 ? count - 1 : seed / 2 % count), size, seed);
    }
}

std::string render(const view& value) {
    std::string text;
    switch (value.kind()) {
        case kind::unit: return "unit";
        case kind::boolean: return value.as_bool() ? "true" : "false";
        case kind::character: return {'\'', value.as_char(), '\''};
        case kind::signed_integer:
        case kind::unsigned_integer:
        case kind::integer: return to_string(value.as_integer());
        case kind::floating: return std::to_string(value.as_double());
        case kind::string: return '"' + std::string(value.as_string()) + '"';
        case kind::enumeration:
        case kind::duration:
        case kind::time_point:
        case kind::on_disk:
        case kind::value: return render(value.value());
        case kind::variant: return std::to_string(value.index()) + ':' + render(value.value());
        case kind::optional:
        case kind::box:
        case kind::shared:
        case kind::weak: return value.has_value() ? '&' + render(value.value()) : "null";
        case kind::map:
        case kind::sorted_map:
        case kind::disk_map:
            for (const view::entry& entry : value.entries()) {
                text += (text.empty() ? "" : " ") + render(entry.key) + '=' + render(entry.value);
            }
            return '{' + text + '}';
        case kind::record:
        case kind::tuple:
        case kind::array:
        case kind::vector: break;
    }
    for (std::size_t index = 0; index < value.size(); ++index) text += (index == 0 ? "" : " ") + render(value[index]);
    return '[' + text + ']';
}

cursor inner(const cursor& place) {
    switch (place->kind()) {
        case kind::record:
        case kind::tuple: return place[place->size() - 1];
        case kind::array:
        case kind::vector: return place[place->size() / 2];
        case kind::map:
        case kind::sorted_map: return *place.find(place->entries()[place->size() / 2].key);
        case kind::optional:
        case kind::variant:
        case kind::box:
        case kind::shared: return place.value();
        default: return place;
    }
}

int trips() {
    if (const char* wanted = std::getenv("TENURE_TRIPS")) return std::stoi(wanted);
#ifdef SLOW_BUILD
    return 4;
#else
    return 1000;
#endif
}

}  // namespace samples
