// The proxies of dicts and sets.
#include <cmath>

#include "editing.hpp"

namespace tenure::python {
namespace {

/// A Python object as the key of one map. The usual key is a text, which needs no draft.
class map_key {
public:
    /// Throws `misfit`. The object outlives this.
    map_key(const proxy& map, PyObject* object) : map_(map) {
        const type_id type = map.bound().member(0);
        if (map.file().types()[type].form == form::text && PyUnicode_Check(object)) {
            Py_ssize_t size = 0;
            if (const char* first = PyUnicode_AsUTF8AndSize(object, &size)) {
                text_ = {first, static_cast<std::size_t>(size)};
                return;
            }
            PyErr_Clear();
        }
        made_ = draft::of_key(map.file().types(), object, type);
    }

    template <class Function>
    auto use(Function function) const {
        return made_ ? with_key(map_.file(), map_.bound(), *made_, function) : function(text_);
    }
    [[nodiscard]] value drafted() const { return made_ ? *made_ : value(text_); }

private:
    const proxy& map_;
    std::string_view text_;
    std::optional<value> made_;
};

/// None for an object that no key of this map equals. Throws for one that could be no key of a `dict`.
std::optional<map_key> sought_key(const proxy& map, PyObject* key) {
    static imported error_class("tenure._errors", "Error");
    try {
        const bool is_whole_float = !PyUnicode_CheckExact(key) && PyFloat_Check(key) &&
                                    map.file().types()[map.bound().member(0)].form == form::whole &&
                                    std::fmod(PyFloat_AsDouble(key), 1) == 0;
        return std::optional<map_key>(std::in_place, map, is_whole_float ? py(PyNumber_Long, key).get() : key);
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
    const std::optional<map_key> sought = self.content == nullptr ? sought_key(self, key) : std::nullopt;
    if (const ref content = self.content)
        return py(PySequence_Contains, content, key) != 0 ? py(PyObject_GetItem, content, key) : ref();
    return held.read([&]() -> ref {
        // A view is quicker than a cursor. If that turns out to be needed, a small map is soon searched again.
        constexpr std::size_t few_entries = 16;
        const cursor map = self.place();
        if (!sought) return {};
        if (const view stored = *map; stored.kind() == kind::disk_map || stored.size() <= few_entries) {
            const std::optional<view> found = sought->use([&](const auto& one) { return stored.find(one); });
            if (!found) return {};
            if (ref leaf = read_if_leaf(self.file().types(), *found)) return leaf;
            if (stored.kind() == kind::disk_map) return read_from_disk(self.owner, map, *found, sought->drafted());
        }
        const std::optional<cursor> found = sought->use([&](const auto& one) { return map.find(one); });
        return found ? read_live(self.owner, *found, self.home) : ref();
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
    const std::optional<map_key> sought = self.content == nullptr ? sought_key(self, key) : std::nullopt;
    if (const ref content = self.content) return py(PySequence_Contains, content, key);
    const view map = *self.place();
    return sought && sought->use([&](const auto& one) { return map.find(one); }) ? 1 : 0;
}

map_key key_to_store(const proxy& map, PyObject* key) {
    try {
        return {map, key};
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
    std::optional<map_key> stored_key;
    std::optional<value> made;
    if (change.outside() == nullptr) {
        // As after `+=`.
        if (boxed<proxy>::find(item) != nullptr && look_up(object, key) == item) return;
        stored_key.emplace(key_to_store(self, key));
        made = change.drafts().of(item, type.member(1));
    }
    if (const ref content = change.outside()) return void(py(PyObject_SetItem, content, key, item));

    const auto entry_in = [&](const cursor& map) {
        return stored_key.value().use([&](const auto& one) { return map.find(one); });
    };
    const bool is_simple = type.stored->kind != kind::disk_map && change.drafts().is_one_edit(type.member(1));
    if (const std::optional<cursor> entry = is_simple && !self.home ? entry_in(self.place()) : std::nullopt) {
        change.apply(true, [&](const cursor&) { change.drafts().replace(*entry, std::move(made.value())); });
    } else {
        change.apply(false, [&](const cursor& map) {
            change.drafts().assign(map, stored_key.value().drafted(), std::move(made.value()));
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
    const std::optional<map_key> sought = change.outside() == nullptr ? sought_key(self, key) : std::nullopt;
    if (const ref content = change.outside()) return py(PyObject_DelItem, content, key) == 0;
    change.apply(true,
                 [&](const cursor& map) { sought.value().use([&](const auto& one) { return map.erase_key(one); }); });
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
    const ref last_key = goes_on ? item_of(last, 0) : ref();
    const std::optional<map_key> sought = goes_on ? std::optional(key_to_store(self, last_key)) : std::nullopt;
    if (self.content != nullptr) return none();
    return held.read([&] {
        const view map = *self.place();
        const view::iterator end = view::iterator::end_of(map);
        view::iterator at = end;
        if (goes_on && map.kind() == kind::map) {
            at = sought->use([&](const auto& one) { return map.locate(one); });
            if (at == end) return none();
        } else if (goes_on) {
            at =
                sought->use([&](const auto& one) { return is_forwards ? map.upper_bound(one) : map.lower_bound(one); });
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
