// Keys, and what takes one besides a file.
#include <tenure/crypto.hpp>

#include "files.hpp"

namespace tenure::python {
namespace {

struct held_key {
    key secret;

    void each_reference(const auto& /*visit*/) const noexcept {}
    void break_cycles() noexcept {}
};

// These two read the secret in place, since nothing would wipe a copy.
ref key_from_bytes(PyObject* /*module*/, PyObject* bytes) {
    const std::string_view secret = bytes_in(bytes);
    return boxed<held_key>::make(boxed<held_key>::type, key::from_bytes(std::as_bytes(std::span(secret))));
}

ref key_from_passphrase(PyObject* /*module*/, PyObject* bytes, PyObject* effort) {
    const auto wanted = static_cast<key::effort>(py(PyLong_AsLong, effort));
    return boxed<held_key>::make(boxed<held_key>::type, key::from_passphrase(bytes_in(bytes), wanted));
}

ref rekey_file(PyObject* /*module*/, PyObject* source, PyObject* old_key, PyObject* target, PyObject* new_key) {
    const std::filesystem::path from(bytes_in(source)), to(bytes_in(target));
    const key *const old = key_in(old_key), *const next = key_in(new_key);
    {
        const without_gil rewriting;
        rekey(from, to, next, {.key = old});
    }
    return none();
}

ref has_encryption(PyObject* /*module*/, PyObject* path) { return truth(is_encrypted(bytes_in(path))); }

}  // namespace

const key* key_in(PyObject* object) {
    return object == Py_None ? nullptr : &boxed<held_key>::required_in(object).secret;
}

void define_keys(PyObject* module) {
    boxed<held_key>::define(module, "tenure._native.Secret", {});
    static PyMethodDef functions[] = {method<&key_from_bytes>("key_from_bytes"),
                                      method<&key_from_passphrase>("key_from_passphrase"),
                                      method<&rekey_file>("rekey"),
                                      method<&has_encryption>("is_encrypted"),
                                      {}};
    py(PyModule_AddFunctions, module, functions);
}

}  // namespace tenure::python
