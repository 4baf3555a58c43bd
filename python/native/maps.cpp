// The proxies of dicts and sets.
#include <cmath>

#include "editing.hpp"

namespace tenure::python {
namespace {

/// None for an object that no key of this map equals. Throws for one that could be no key of a `dict`.
std::optional<value> sought_key(const proxy& map, PyObject* key) {
    static imported error_class("tenure._errors", "Error");
    const type_table& types = map.file().types();
    const type_id type = map.bound().member(0);
    const bool is_whole_float = PyFloat_Check(key) && std::fmod(PyFloat_AsDouble(key), 1) == 0;
    try {
        return draft::of_key(
            types, is_whole_float && types[type].form == form::whole ? py(PyNumber_Long, key) : ref::to(key), type);
    } catch (const misfit&) {
        // It is missing, if it is a key at all.
    } catch (const python_error&) {
        const ref failure = take_exception();
        if (py(PyObject_IsInstance, failure, static_cast<PyObject*>(error_class)) == 0) {
            set_exception(failure);
            throw;
        }
    }
    py(PyObject_Hash, key);
    return std::nullopt;
}

[[noreturn]] void refuse_key(PyObject* key) {
    PyErr_SetObject(PyExc_KeyError, tuple_of({key}));
    throw python_error();
}

/// Null if the key is missing.
ref look_up(PyObject* object, PyObject* key) {
    const proxy& self = boxed<proxy>::required_in(object);
    const access held(self.file());
    std::optional<value> sought = self.content == nullptr ? sought_key(self, key) : std::nullopt;
    if (const ref content = self.content)
        return py(PySequence_Contains, content, key) != 0 ? py(PyObject_GetItem, content, key) : ref();
    return held.read([&]() -> ref {
        const cursor map = self.place();
        if (!sought) return {};
        if (self.bound().stored->kind != kind::disk_map) {
            const auto found =
                with_key(self.file(), self.bound(), *sought, [&](const auto& one) { return map.find(one); });
            return found ? read_live(self.owner, *found, self.home) : ref();
        }
        const auto found =
            with_key(self.file(), self.bound(), *sought, [&](const auto& one) { return map->find(one); });
        return found ? read_from_disk(self.owner, map, *found, std::move(sought)) : ref();
    });
}

ref get_value(PyObject* self, PyObject* key) {
    ref found = look_up(self, key);
    if (found == nullptr) refuse_key(key);
    return found;
}

ref get_or(PyObject* /*module*/, PyObject* object, PyObject* key, PyObject* otherwise) {
    ref found = look_up(object, key);
    return found != nullptr ? found : ref::to(otherwise);
}

int has_key(PyObject* object, PyObject* key) {
    const proxy& self = boxed<proxy>::in(object);
    const access held(self.file());
    const std::optional<value> sought = self.content == nullptr ? sought_key(self, key) : std::nullopt;
    if (const ref content = self.content) return py(PySequence_Contains, content, key);
    const view map = *self.place();
    return sought && with_key(self.file(), self.bound(), *sought, [&](const auto& one) { return map.find(one); }) ? 1
                                                                                                                  : 0;
}

value key_to_store(const proxy& map, PyObject* key) {
    try {
        return draft::of_key(map.file().types(), key, map.bound().member(0));
    } catch (misfit& failure) {
        py(PyObject_Hash, key);
        failure.cause = "as a key: " + failure.cause;
        if (map.file().types()[map.bound().member(1)].form == form::dynamic)
            failure.cause += "; other keys need a schema";
        throw;
    }
}

void assign_key(PyObject* object, PyObject* key, PyObject* item) {
    edit change(object);
    const proxy& self = change.target();
    const binding& type = self.bound();
    std::optional<value> stored_key, made;
    if (change.outside() == nullptr) {
        // As after `+=`.
        if (boxed<proxy>::find(item) != nullptr && look_up(object, key) == item) return;
        stored_key = key_to_store(self, key);
        made = change.drafts().of(item, type.member(1));
    }
    if (const ref content = change.outside()) return void(py(PyObject_SetItem, content, key, item));

    const auto entry_in = [&](const cursor& map) {
        return with_key(self.file(), type, stored_key.value(), [&](const auto& one) { return map.find(one); });
    };
    const bool is_simple = type.stored->kind != kind::disk_map && change.drafts().is_one_edit(type.member(1));
    if (const std::optional<cursor> entry = is_simple && !self.home ? entry_in(self.place()) : std::nullopt) {
        change.apply(true, [&](const cursor&) { change.drafts().replace(*entry, std::move(made.value())); });
    } else {
        change.apply(false, [&](const cursor& map) {
            change.drafts().assign(map, std::move(stored_key.value()), std::move(made.value()));
        });
    }
    change.follow(item, [&] { return get_value(object, key); });
    change.finish();
}

/// Returns whether it was there.
bool erase_key(PyObject* object, PyObject* key) {
    edit change(object);
    if (has_key(object, key) == 0) return false;
    const proxy& self = change.target();
    const std::optional<value> sought = change.outside() == nullptr ? sought_key(self, key) : std::nullopt;
    if (const ref content = change.outside()) return py(PyObject_DelItem, content, key) == 0;
    change.apply(true, [&](const cursor& map) {
        with_key(self.file(), self.bound(), sought.value(), [&](const auto& one) { return map.erase_key(one); });
    });
    change.finish();
    return true;
}

int set_value(PyObject* self, PyObject* key, PyObject* item) {
    if (item != nullptr) {
        assign_key(self, key, item);
    } else if (!erase_key(self, key)) {
        refuse_key(key);
    }
    return 0;
}

ref add_key(PyObject* /*module*/, PyObject* object, PyObject* key) {
    assign_key(object, key, Py_None);
    return none();
}

ref discard_key(PyObject* /*module*/, PyObject* object, PyObject* key) { return truth(erase_key(object, key)); }

/// Up to `most` keys, in order or backwards. `last` is empty to begin at the end, or has the key to go on from. Returns
/// None if the place of that is not known: in a proxy that is outside, or once the key has left an unsorted map.
ref keys_after(PyObject* /*module*/, PyObject* object, PyObject* last, PyObject* backwards, PyObject* most) {
    const proxy& self = boxed<proxy>::required_in(object);
    const access held(self.file());
    const bool goes_on = length_of(last) != 0, is_forwards = backwards != Py_True;
    const std::size_t limit = to_size(most);
    const std::optional<value> sought = goes_on ? std::optional(key_to_store(self, item_of(last, 0))) : std::nullopt;
    if (self.content != nullptr) return none();
    return held.read([&] {
        const view map = *self.place();
        const view::iterator end = view::iterator::end_of(map);
        view::iterator at = end;
        if (goes_on && map.kind() == kind::map) {
            at = with_key(self.file(), self.bound(), *sought, [&](const auto& one) { return map.locate(one); });
            if (at == end) return none();
        } else if (goes_on) {
            at = with_key(self.file(), self.bound(), *sought,
                          [&](const auto& one) { return is_forwards ? map.upper_bound(one) : map.lower_bound(one); });
        }
        // The end lies before the first entry too.
        const auto step = [&] { is_forwards ? ++at : --at; };
        if (!goes_on || map.kind() == kind::map || !is_forwards) step();
        ref keys = new_list();
        for (std::size_t count = 0; count < limit && at != end; ++count, step())
            append(keys, read_key(self.file().types(), at->key));
        return keys;
    });
}

}  // namespace

void define_maps(PyObject* module) {
    static PyMethodDef functions[] = {method<&get_or>("get"),
                                      method<&add_key>("add"),
                                      method<&discard_key>("discard"),
                                      method<&keys_after>("keys_after"),
                                      {}};
    boxed<proxy>::derive(module, "tenure._native.DictBase",
                         {slot<&count_parts>(Py_mp_length), slot<&has_key>(Py_sq_contains),
                          slot<&get_value>(Py_mp_subscript), slot<&set_value>(Py_mp_ass_subscript)});
    boxed<proxy>::derive(module, "tenure._native.SetBase",
                         {slot<&count_parts>(Py_sq_length), slot<&has_key>(Py_sq_contains)});
    py(PyModule_AddFunctions, module, functions);
}

}  // namespace tenure::python
