#include "editing.hpp"
#include "files.hpp"

namespace tenure::python {
namespace {

ref make_module() {
    static PyModuleDef definition{PyModuleDef_HEAD_INIT, "tenure._native", "The compiled part of Tenure.", -1};
    ref module = ref::from(PyModule_Create(&definition));
    for (const auto define : {define_types, define_keys, define_opening, define_stores, define_sections, define_proxies,
                              define_sequences, define_maps})
        define(module);
    py(PyModule_AddObjectRef, module, "version", text(TENURE_VERSION));
    return module;
}

}  // namespace
}  // namespace tenure::python

PyMODINIT_FUNC PyInit__native() { return tenure::python::boundary<&tenure::python::make_module>::enter(); }
