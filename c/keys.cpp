// Keys, and what takes one besides opening.
#include <tenure/crypto.hpp>

#include "boundary.hpp"

using namespace tenure::c;

tenure_status tenure_key_from_bytes(const void* bytes, size_t size, tenure_key** key) {
    give(key, nullptr);
    return guarded([&] {
        const std::span given(static_cast<const std::byte*>(required(bytes, "bytes")), size);
        required(key, "key");
        *key = new tenure_key{tenure::key::from_bytes(given)};
    });
}

tenure_status tenure_key_from_passphrase(const char* text, tenure_key** key) {
    give(key, nullptr);
    return guarded([&] {
        required(key, "key");
        *key = new tenure_key{tenure::key::from_passphrase(required(text, "text"))};
    });
}

void tenure_free_key(tenure_key* key) { delete key; }

tenure_status tenure_change_key(tenure_file* file, const tenure_key* key) {
    return guarded([&] { file_of(file).change_key(required(key, "key")->secret); });
}

tenure_status tenure_rekey(const char* source, const tenure_key* key, const char* target, const tenure_key* new_key) {
    return guarded([&] {
        tenure::rekey(tenure::utf8_path(required(source, "source")), tenure::utf8_path(required(target, "target")),
                      key_of(new_key), {.key = key_of(key)});
    });
}
