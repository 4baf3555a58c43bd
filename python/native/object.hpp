#pragma once

#include <Python.h>

#include <exception>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

/// The interpreter's C interface, with references that end by themselves and failures that throw.
namespace tenure::python {

/// An exception is set in the interpreter.
struct python_error {};

/// A daemon thread that asks for the interpreter's lock while the program exits is ended by unwinding its stack, which
/// none of our frames could survive. This makes it sleep in their place, as Python itself does from version 3.14.
class exit_trap {
public:
    exit_trap() = default;
    exit_trap(const exit_trap&) = delete;
    exit_trap& operator=(const exit_trap&) = delete;
    ~exit_trap() {
        if (is_armed_) sleep_for_good();
    }
    void disarm() noexcept { is_armed_ = false; }

private:
    [[noreturn]] static void sleep_for_good() noexcept;
    bool is_armed_ = true;
};

/// One reference, or null.
class ref {
public:
    ref() noexcept = default;
    ref(const ref& other) noexcept : object_(other.object_) { Py_XINCREF(object_); }
    ref(ref&& other) noexcept : object_(other.release()) {}
    ref& operator=(ref other) noexcept {
        std::swap(object_, other.object_);
        return *this;
    }
    ~ref() {
        if (object_ != nullptr) Py_REFCNT(object_) > 1 ? Py_DECREF(object_) : drop_last(object_);
    }

    [[nodiscard]] static ref to(PyObject* borrowed) noexcept { return ref(Py_XNewRef(borrowed)); }
    /// Takes over what a call returned, and throws if that failed.
    [[nodiscard]] static ref from(PyObject* returned) {
        return returned != nullptr ? ref(returned) : throw python_error();
    }

    [[nodiscard]] PyObject* get() const noexcept { return object_; }
    operator PyObject*() const noexcept { return object_; }
    [[nodiscard]] PyObject* release() noexcept { return std::exchange(object_, nullptr); }

private:
    explicit ref(PyObject* owned) noexcept : object_(owned) {}
    static void drop_last(PyObject* object);

    PyObject* object_ = nullptr;
};

/// Calls a function of the interpreter that may run Python code, and throws if it fails.
template <class Result, class... Parameters, class... Arguments>
auto py(Result (*function)(Parameters...), Arguments&&... arguments) {
    exit_trap trap;
    const Result result = function(arguments...);
    trap.disarm();
    if constexpr (std::is_pointer_v<Result>) {
        return ref::from(result);
    } else {
        return result == static_cast<Result>(-1) && PyErr_Occurred() != nullptr ? throw python_error() : result;
    }
}

inline ref none() noexcept { return ref::to(Py_None); }
inline ref truth(bool is_true) noexcept { return ref::to(is_true ? Py_True : Py_False); }
template <std::integral Number>
ref number(Number whole) {
    return ref::from(std::is_signed_v<Number> ? PyLong_FromLongLong(static_cast<long long>(whole))
                                              : PyLong_FromUnsignedLongLong(static_cast<unsigned long long>(whole)));
}
/// Bytes that are not UTF-8 become lone surrogates, and those become bytes again.
ref text(std::string_view bytes);
/// The result lasts as long as `string` and `room` do.
std::string_view bytes_of_text(PyObject* string, std::string& room);
std::string bytes_of_text(PyObject* string);
/// Of a `bytes`, for as long as that lasts.
std::string_view bytes_in(PyObject* bytes);

ref tuple_of(std::initializer_list<PyObject*> items);
inline ref new_list() { return ref::from(PyList_New(0)); }
inline void append(PyObject* list, PyObject* item) { py(PyList_Append, list, item); }
inline ref item_of(PyObject* sequence, std::size_t index) {
    return py(PySequence_GetItem, sequence, static_cast<Py_ssize_t>(index));
}
inline std::size_t length_of(PyObject* container) { return static_cast<std::size_t>(py(PyObject_Size, container)); }
inline std::size_t to_size(PyObject* whole) {
    const std::size_t size = PyLong_AsSize_t(whole);
    return size == SIZE_MAX && PyErr_Occurred() != nullptr ? throw python_error() : size;
}
inline ref attribute(PyObject* owner, const char* name) { return py(PyObject_GetAttrString, owner, name); }
inline ref call(PyObject* function, std::initializer_list<PyObject*> arguments) {
    return py(PyObject_CallObject, function, tuple_of(arguments));
}
std::string type_name_of(PyObject* object);
[[noreturn]] void raise(PyObject* type, std::string_view message);

/// A name from one of the package's own modules. It is looked up when it is first used.
class imported {
public:
    constexpr imported(const char* module, const char* name) noexcept : module_(module), name_(name) {}
    operator PyObject*();

private:
    const char *module_, *name_;
    PyObject* found_ = nullptr;
};

/// For a scope, lets other threads run.
class without_gil {
public:
    without_gil() noexcept : state_(PyEval_SaveThread()) {}
    without_gil(const without_gil&) = delete;
    without_gil& operator=(const without_gil&) = delete;
    ~without_gil() { resume(state_); }

private:
    static void resume(PyThreadState* state);
    PyThreadState* state_;
};

/// For a call back from the library, which may or may not come with the interpreter's lock.
class with_gil {
public:
    with_gil();
    with_gil(const with_gil&) = delete;
    with_gil& operator=(const with_gil&) = delete;
    ~with_gil() { PyGILState_Release(state_); }

private:
    PyGILState_STATE state_;
};

/// The exception that is set in the interpreter, which then has none.
[[nodiscard]] ref take_exception() noexcept;
void set_exception(PyObject* exception) noexcept;

}  // namespace tenure::python
