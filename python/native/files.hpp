#pragma once

#include "store.hpp"

namespace tenure::python {

/// Moves a file that takes turns to the newest commit, unless this thread is in the middle of something.
void catch_up(store& file, access& held);

/// Null for `None`. It lasts as long as the object.
[[nodiscard]] const key* key_in(PyObject* object);

/// Add their classes and functions to the module.
void define_keys(PyObject* module);
void define_opening(PyObject* module);
void define_stores(PyObject* module);
void define_sections(PyObject* module);

}  // namespace tenure::python
