#include <stdexcept>
#include <tenure/json.hpp>

#include "boundary.hpp"

namespace tenure::c {
namespace {

/// The same as `shown_by`, and past the names of enumerators and the units of time.
view plain_in(const view& stored) {
    const view shown = shown_by(stored);
    const kind of = shown.kind();
    return of == kind::enumeration || of == kind::duration || of == kind::time_point ? shown.value() : shown;
}

tenure_type type_of(const view& plain) {
    switch (plain.kind()) {
        case kind::boolean: return TENURE_BOOL;
        case kind::signed_integer:
        case kind::unsigned_integer:
        case kind::integer: return TENURE_INTEGER;
        case kind::floating: return TENURE_DOUBLE;
        case kind::character:
        case kind::string: return TENURE_STRING;
        case kind::tuple:
        case kind::array:
        case kind::vector: return TENURE_ARRAY;
        case kind::record:
        case kind::variant:
        case kind::map:
        case kind::sorted_map:
        case kind::disk_map: return TENURE_OBJECT;
        // `plain_in` has looked through all of these but the empty ones.
        case kind::unit:
        case kind::enumeration:
        case kind::duration:
        case kind::time_point:
        case kind::optional:
        case kind::value:
        case kind::box:
        case kind::shared:
        case kind::weak:
        case kind::on_disk: break;
    }
    return TENURE_NULL;
}

std::size_t size_of(const view& plain) {
    if (plain.kind() == kind::character || plain.kind() == kind::variant) return 1;
    if (plain.kind() == kind::string) return plain.as_string().size();
    return type_of(plain) == TENURE_ARRAY || type_of(plain) == TENURE_OBJECT ? plain.size() : 0;
}

/// They last as long as the view and `room` do.
std::string_view bytes_of(const view& plain, char& room) {
    if (plain.kind() == kind::character) return {&(room = plain.as_char()), 1};
    if (plain.kind() != kind::vector && plain.kind() != kind::array) return plain.as_string();
    if (plain.schema()[plain.descriptor().members[0].type].kind == kind::character)
        return {plain.as_numbers<char>().data(), plain.size()};
    return {reinterpret_cast<const char*>(plain.as_numbers<std::uint8_t>().data()), plain.size()};
}

/// Sets the result to `convert` of the value at the pointer.
template <class Result, class Convert>
tenure_status get(tenure_file* handle, const char* pointer, Result* result, Convert convert) noexcept {
    give(result, {});
    return guarded([&] {
        dynamic_file& file = file_of(handle);
        required(result, "result");
        *result = file.read([&](const view& root) {
            const auto at = [&] { return "at " + json::dump(value(pointer)) + ": "; };
            try {
                return convert(json::at(root, required(pointer, "pointer")));
            } catch (const error& failure) {
                const bool names_no_place = failure.code() == errc::schema_mismatch;
                throw error(failure.code(), file.name(), (names_no_place ? at() : "") + std::string(failure.cause()));
            } catch (const std::out_of_range&) {
                throw std::out_of_range(file.name() + ": " + at() + "the number does not fit the result");
            }
        });
    });
}

}  // namespace
}  // namespace tenure::c

using namespace tenure::c;
using tenure::view;

tenure_status tenure_describe(tenure_file* file, const char* pointer, tenure_type* type, size_t* size) {
    std::pair<tenure_type, size_t> found;
    const tenure_status status = get(file, pointer, &found, [](const view& stored) {
        const view plain = plain_in(stored);
        return std::pair(type_of(plain), size_of(plain));
    });
    give(type, found.first);
    give(size, found.second);
    return status;
}

tenure_status tenure_get_schema(tenure_file* file, char** json) {
    return get(file, "", json,
               [](const view& root) { return copy_out(tenure::json::dump(tenure::json::from_schema(root.schema()))); });
}

tenure_status tenure_get_json(tenure_file* file, const char* pointer, char** json) {
    return get(file, pointer, json, [](const view& stored) { return copy_out(tenure::json::dump(stored)); });
}

tenure_status tenure_get_bool(tenure_file* file, const char* pointer, bool* truth) {
    return get(file, pointer, truth, [](const view& stored) { return plain_in(stored).as_bool(); });
}

tenure_status tenure_get_int64(tenure_file* file, const char* pointer, int64_t* number) {
    return get(file, pointer, number, [](const view& stored) { return plain_in(stored).as_int64(); });
}

tenure_status tenure_get_uint64(tenure_file* file, const char* pointer, uint64_t* number) {
    return get(file, pointer, number, [](const view& stored) { return plain_in(stored).as_uint64(); });
}

tenure_status tenure_get_double(tenure_file* file, const char* pointer, double* number) {
    return get(file, pointer, number, [](const view& stored) {
        const view plain = plain_in(stored);
        return type_of(plain) == TENURE_INTEGER ? plain.as_integer().to_double() : plain.as_double();
    });
}

tenure_status tenure_get_bytes(tenure_file* file, const char* pointer, char** bytes, size_t* size) {
    give(size, 0);
    return get(file, pointer, bytes, [size](const view& stored) {
        const view plain = plain_in(stored);
        char room = 0;
        const std::string_view all = bytes_of(plain, room);
        char* copy = copy_out(all);
        give(size, all.size());
        return copy;
    });
}
