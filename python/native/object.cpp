#include "object.hpp"

#include <chrono>
#include <thread>

namespace tenure::python {

void exit_trap::sleep_for_good() noexcept {
    for (;;) std::this_thread::sleep_for(std::chrono::hours(1));
}

// The callers of these two cannot throw, and there the compiler need not run the trap.
[[gnu::noinline]] void ref::drop_last(PyObject* object) {
    exit_trap trap;
    Py_DECREF(object);
    trap.disarm();
}

[[gnu::noinline]] void without_gil::resume(PyThreadState* state) {
    exit_trap trap;
    PyEval_RestoreThread(state);
    trap.disarm();
}

[[gnu::noinline]] with_gil::with_gil() {
    exit_trap trap;
    state_ = PyGILState_Ensure();
    trap.disarm();
}

ref text(std::string_view bytes) {
    return ref::from(PyUnicode_DecodeUTF8(bytes.data(), static_cast<Py_ssize_t>(bytes.size()), "surrogateescape"));
}

std::string_view bytes_in(PyObject* bytes) {
    char* first = nullptr;
    Py_ssize_t size = 0;
    py(PyBytes_AsStringAndSize, bytes, &first, &size);
    return {first, static_cast<std::size_t>(size)};
}

std::string_view bytes_of_text(PyObject* string, std::string& room) {
    Py_ssize_t size = 0;
    if (const char* first = PyUnicode_AsUTF8AndSize(string, &size)) return {first, static_cast<std::size_t>(size)};
    if (PyErr_ExceptionMatches(PyExc_UnicodeEncodeError) == 0) throw python_error();
    PyErr_Clear();
    static imported escaped_bytes("tenure._scalars", "escaped_bytes");
    return room = bytes_in(call(escaped_bytes, {string}));
}

std::string bytes_of_text(PyObject* string) {
    std::string room;
    return std::string(bytes_of_text(string, room));
}

ref tuple_of(std::initializer_list<PyObject*> items) {
    ref made = py(PyTuple_New, static_cast<Py_ssize_t>(items.size()));
    for (Py_ssize_t at = 0; PyObject * item : items) PyTuple_SetItem(made, at++, Py_NewRef(item));
    return made;
}

std::string type_name_of(PyObject* object) {
    return object == Py_None ? "None" : bytes_of_text(py(PyType_GetName, Py_TYPE(object)));
}

void raise(PyObject* type, std::string_view message) {
    PyErr_SetObject(type, text(message));
    throw python_error();
}

imported::operator PyObject*() {
    if (found_ == nullptr) found_ = attribute(py(PyImport_ImportModule, module_), name_).release();
    return found_;
}

ref take_exception() noexcept {
    PyObject *type = nullptr, *value = nullptr, *traceback = nullptr;
    PyErr_Fetch(&type, &value, &traceback);
    PyErr_NormalizeException(&type, &value, &traceback);
    if (traceback != nullptr) PyException_SetTraceback(value, traceback);
    ref taken = ref::to(value);
    for (PyObject* part : {type, value, traceback}) Py_XDECREF(part);
    return taken;
}

void set_exception(PyObject* exception) noexcept {
    PyErr_Restore(Py_NewRef(reinterpret_cast<PyObject*>(Py_TYPE(exception))), Py_NewRef(exception),
                  PyException_GetTraceback(exception));
}

}  // namespace tenure::python
