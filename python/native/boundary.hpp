#pragma once

#include <new>
#include <vector>

#include "object.hpp"

/// What the interpreter calls, made from functions that throw.
namespace tenure::python {

/// A Python value that a stored type cannot hold.
struct misfit {
    enum class of { type, range, value } what;
    std::string cause;
    std::string path{};  ///< Within the value, as Python spells it.
};

/// Within a `catch`: sets the exception that Python is to see.
void translate_exception() noexcept;

template <auto Function>
struct boundary;
template <class Result, class... Parameters, Result (*Function)(Parameters...)>
struct boundary<Function> {
    static auto enter(Parameters... arguments) {
        using plain_result = std::conditional_t<std::is_same_v<Result, ref>, PyObject*, Result>;
        try {
            if constexpr (std::is_same_v<Result, ref>) {
                return Function(arguments...).release();
            } else {
                return Function(arguments...);
            }
        } catch (...) {
            translate_exception();
            if constexpr (std::is_same_v<Result, ref>) {
                return plain_result{nullptr};
            } else {
                return plain_result{-1};
            }
        }
    }
};

template <auto Function>
PyType_Slot slot(int which) noexcept {
    return {which, reinterpret_cast<void*>(&boundary<Function>::enter)};
}

template <class... Parameters, std::size_t... Indexes>
ref spread(ref (*function)(PyObject*, Parameters...), PyObject* self, PyObject* const* arguments, Py_ssize_t count,
           std::index_sequence<Indexes...> /*each*/) {
    if (count != sizeof...(Parameters)) raise(PyExc_TypeError, "wrong number of arguments");
    return function(self, arguments[Indexes]...);
}

template <class... Parameters>
constexpr auto indexes_of(ref (* /*function*/)(PyObject*, Parameters...)) noexcept {
    return std::index_sequence_for<Parameters...>();
}

template <auto Function>
ref call_spread(PyObject* self, PyObject* const* arguments, Py_ssize_t count) {
    return spread(Function, self, arguments, count, indexes_of(Function));
}

/// `Function` takes `self` or the module, and then one `PyObject*` for each argument.
template <auto Function>
PyMethodDef method(const char* name, const char* doc = nullptr) noexcept {
    const auto entry = &boundary<&call_spread<Function>>::enter;
    return {name, reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(entry)), METH_FASTCALL, doc};
}

/// A Python object around a `Native`, which names the references that it holds in `each_reference(visit)`, and lets go
/// of those that may form a cycle in `break_cycles()`. Python code cannot make one.
template <class Native>
struct boxed {
    PyObject head;
    Native native;

    static inline PyTypeObject* type = nullptr;

    /// `name` must outlive the interpreter.
    static void define(PyObject* module, const char* name, std::initializer_list<PyType_Slot> more) {
        std::vector<PyType_Slot> slots{{Py_tp_dealloc, reinterpret_cast<void*>(&destroy)},
                                       {Py_tp_traverse, reinterpret_cast<void*>(&traverse)},
                                       {Py_tp_clear, reinterpret_cast<void*>(&clear)},
                                       slot<&refuse_new>(Py_tp_new)};
        slots.insert(slots.end(), more);
        slots.push_back({});
        PyType_Spec spec{name, sizeof(boxed), 0, flags | Py_TPFLAGS_HAVE_GC, slots.data()};
        type = reinterpret_cast<PyTypeObject*>(py(PyType_FromSpec, &spec).release());
        py(PyModule_AddType, module, type);
    }

    /// A class with the same objects, and more that they can do.
    static void derive(PyObject* module, const char* name, std::vector<PyType_Slot> slots) {
        slots.push_back({});
        PyType_Spec spec{name, 0, 0, flags, slots.data()};
        const ref made = py(PyType_FromSpecWithBases, &spec, reinterpret_cast<PyObject*>(type));
        py(PyModule_AddType, module, reinterpret_cast<PyTypeObject*>(made.get()));
    }

    /// `as` is `type` or derives from it. The constructor must not throw.
    template <class... Arguments>
    static ref make(PyTypeObject* as, Arguments&&... arguments) {
        ref made = py(PyType_GenericAlloc, as, 0);
        ::new (&reinterpret_cast<boxed*>(made.get())->native) Native{std::forward<Arguments>(arguments)...};
        return made;
    }

    [[nodiscard]] static Native* find(PyObject* object) noexcept {
        return PyObject_TypeCheck(object, type) != 0 ? &reinterpret_cast<boxed*>(object)->native : nullptr;
    }
    /// Of an object that is known to be one.
    [[nodiscard]] static Native& in(PyObject* object) noexcept { return reinterpret_cast<boxed*>(object)->native; }
    [[nodiscard]] static Native& required_in(PyObject* object) {
        Native* found = find(object);
        if (found == nullptr) raise(PyExc_TypeError, "expected one of Tenure's objects, found " + type_name_of(object));
        return *found;
    }

    static constexpr unsigned flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE | Py_TPFLAGS_IMMUTABLETYPE;

private:
    static ref refuse_new(PyTypeObject* /*as*/, PyObject* /*arguments*/, PyObject* /*keywords*/) {
        raise(PyExc_TypeError, "only a file makes these; store a plain dict, list, set or dataclass in it");
    }
    static void destroy(PyObject* object) {
        PyTypeObject* const as = Py_TYPE(object);
        PyObject_GC_UnTrack(object);
        in(object).~Native();
        PyObject_GC_Del(object);
        Py_DECREF(reinterpret_cast<PyObject*>(as));
    }
    static int traverse(PyObject* object, visitproc visit, void* context) {
        int result = visit(reinterpret_cast<PyObject*>(Py_TYPE(object)), context);
        in(object).each_reference([&](PyObject* held) {
            if (result == 0 && held != nullptr) result = visit(held, context);
        });
        return result;
    }
    static int clear(PyObject* object) {
        in(object).break_cycles();
        return 0;
    }
};

}  // namespace tenure::python
