#include <tenure/json.hpp>

#include "boundary.hpp"

using namespace tenure::c;

namespace {

template <class Edit>
void write_to(tenure_file* handle, Edit edit) {
    tenure::dynamic_file& file = file_of(handle);
    file.write([&](const tenure::cursor& /*root*/) { edit(file); });
}

tenure::value parsed(const char* json) { return tenure::json::parse(required(json, "json"), {.exact = true}); }

/// The content is made before the lock is taken.
template <class Make>
tenure_status set_to(tenure_file* handle, const char* pointer, Make make) noexcept {
    return guarded([&] {
        const tenure::value content = make();
        write_to(handle,
                 [&](tenure::dynamic_file& file) { tenure::json::set(file, required(pointer, "pointer"), content); });
    });
}

}  // namespace

tenure_status tenure_set_json(tenure_file* file, const char* pointer, const char* json) {
    return set_to(file, pointer, [=] { return parsed(json); });
}

tenure_status tenure_set_bool(tenure_file* file, const char* pointer, bool truth) {
    return set_to(file, pointer, [=] { return truth; });
}

tenure_status tenure_set_int64(tenure_file* file, const char* pointer, int64_t number) {
    return set_to(file, pointer, [=] { return number; });
}

tenure_status tenure_set_uint64(tenure_file* file, const char* pointer, uint64_t number) {
    return set_to(file, pointer, [=] { return number; });
}

tenure_status tenure_set_double(tenure_file* file, const char* pointer, double number) {
    return set_to(file, pointer, [=] { return number; });
}

tenure_status tenure_set_bytes(tenure_file* file, const char* pointer, const void* bytes, size_t size) {
    return guarded([&] {
        const std::string_view all(size == 0 ? "" : static_cast<const char*>(required(bytes, "bytes")), size);
        write_to(file, [&](tenure::dynamic_file& opened) {
            tenure::json::set_bytes(opened, required(pointer, "pointer"), all);
        });
    });
}

tenure_status tenure_remove(tenure_file* file, const char* pointer) {
    return guarded([&] {
        write_to(file,
                 [&](tenure::dynamic_file& opened) { tenure::json::remove(opened, required(pointer, "pointer")); });
    });
}

tenure_status tenure_patch(tenure_file* file, const char* json) {
    return guarded([&] {
        const tenure::value operations = parsed(json);
        write_to(file, [&](tenure::dynamic_file& opened) { tenure::json::patch(opened, operations); });
    });
}
