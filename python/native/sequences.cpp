// The proxies of lists and records, whose parts have indexes.
#include <algorithm>

#include "editing.hpp"

namespace tenure::python {
namespace {

constexpr const char* past_the_end = "list assignment index out of range";

/// Counts a negative one from the end.
std::size_t checked_index(Py_ssize_t index, std::size_t size, const char* message) {
    const auto position = static_cast<std::size_t>(index) + (index < 0 ? size : 0);
    if (position >= size) raise(PyExc_IndexError, message);
    return position;
}

Py_ssize_t index_from(PyObject* key) {
    if (PyIndex_Check(key) == 0)
        raise(PyExc_TypeError, "list indices must be integers or slices, not " + type_name_of(key));
    return py(PyNumber_AsSsize_t, key, PyExc_IndexError);
}

ref get_part(PyObject* object, Py_ssize_t index) {
    const proxy& self = boxed<proxy>::required_in(object);
    const access held(self.file());
    if (const ref content = self.content) return py(PySequence_GetItem, content, index);
    return held.read([&] {
        const cursor at = self.place();
        return read_live(self.owner, at[checked_index(index, at->size(), "list index out of range")], self.home);
    });
}

void set_part(PyObject* object, Py_ssize_t index, PyObject* item) {
    edit change(object);
    const binding& type = change.target().bound();
    const bool is_field = type.form == form::record;
    const type_id held = type.member(is_field ? static_cast<std::size_t>(index) : 0);
    std::optional<value> made;
    if (change.outside() == nullptr) {
        checked_index(index, change.target().place()->size(), past_the_end);
        // As after `+=`.
        if (boxed<proxy>::find(item) != nullptr && get_part(object, index) == item) return;
        try {
            made = change.drafts().of(item, held);
        } catch (misfit& failure) {
            if (is_field) failure.path.insert(0, type.expected + "." + bytes_of_text(type.field_names.at(index)));
            throw;
        }
    }
    if (const ref content = change.outside()) return void(py(PySequence_SetItem, content, index, item));
    change.apply(change.drafts().is_one_edit(held), [&](const cursor& at) {
        change.drafts().replace(at[static_cast<std::size_t>(index) + (index < 0 ? at->size() : 0)],
                                std::move(made.value()));
    });
    change.follow(item, [&] { return get_part(object, index); });
    change.finish();
}

[[noreturn]] void refuse_resize() { throw misfit{misfit::of::type, "this list is an array, whose length is fixed"}; }

/// Replaces the items from `start` to `stop`. Neither is negative, and either may lie past the end.
void splice_items(PyObject* object, std::size_t start, std::size_t stop, PyObject* items) {
    edit change(object);
    const binding& type = change.target().bound();
    const std::size_t count = length_of(items);
    std::optional<value> made;
    if (change.outside() == nullptr) made = change.drafts().of_items(items, type);
    const ref content = change.outside();
    const std::size_t size = content != nullptr ? length_of(content) : change.target().place()->size();
    start = std::min(start, size);
    stop = std::clamp(stop, start, size);
    if (content != nullptr)
        return void(py(PyList_SetSlice, content, static_cast<Py_ssize_t>(start), static_cast<Py_ssize_t>(stop), items));
    if (type.stored->kind == kind::array && stop - start != count) refuse_resize();

    change.apply(false, [&](const cursor& at) {
        if (type.stored->kind == kind::vector)
            return change.drafts().splice(at, start, stop - start, std::move(made.value()));
        for (std::size_t one = 0; one < count; ++one)
            change.drafts().replace(at[start + one], std::move(made.value()[one]));
    });
    change.follow(items, [&] {
        ref stored = new_list();
        for (std::size_t one = 0; one < count; ++one)
            append(stored, get_part(object, static_cast<Py_ssize_t>(start + one)));
        return stored;
    });
    change.finish();
}

ref splice_list(PyObject* /*module*/, PyObject* object, PyObject* start, PyObject* stop, PyObject* items) {
    splice_items(object, to_size(start), to_size(stop), py(PySequence_Tuple, items));
    return none();
}

ref append_item(PyObject* self, PyObject* item) {
    splice_items(self, SIZE_MAX, SIZE_MAX, tuple_of({item}));
    return none();
}

ref reorder_list(PyObject* /*module*/, PyObject* object, PyObject* indexes) {
    edit change(object);
    std::vector<std::uint32_t> order(length_of(indexes));
    for (std::size_t at = 0; at < order.size(); ++at)
        order[at] = static_cast<std::uint32_t>(to_size(item_of(indexes, at)));
    if (change.outside() != nullptr || change.target().bound().stored->kind == kind::array) {
        const ref items = new_list();
        for (const std::uint32_t index : order) append(items, get_part(object, index));
        splice_items(object, 0, SIZE_MAX, items);
    } else {
        change.apply(true, [&](const cursor& at) { at.reorder(order); });
    }
    change.finish();
    return none();
}

ref get_item(PyObject* self, PyObject* key) {
    return PySlice_Check(key) ? call(attribute(self, "_get_slice"), {key}) : get_part(self, index_from(key));
}

int set_item(PyObject* self, PyObject* key, PyObject* item) {
    if (PySlice_Check(key)) {
        item == nullptr ? call(attribute(self, "_delete_slice"), {key})
                        : call(attribute(self, "_set_slice"), {key, item});
    } else if (item != nullptr) {
        set_part(self, index_from(key), item);
    } else {
        const Py_ssize_t index = index_from(key);
        const access held(boxed<proxy>::in(self).file());
        const std::size_t at = checked_index(index, length_of(self), past_the_end);
        splice_items(self, at, at + 1, tuple_of({}));
    }
    return 0;
}

/// The descriptor of one field, in the class of a record's proxies.
struct field {
    Py_ssize_t index;

    void each_reference(auto /*visit*/) const noexcept {}
    void break_cycles() noexcept {}
};

ref new_field(PyObject* /*module*/, PyObject* index) {
    return boxed<field>::make(boxed<field>::type, py(PyLong_AsSsize_t, index));
}

ref get_field(PyObject* self, PyObject* record, PyObject* /*owner*/) {
    return record == nullptr ? ref::to(self) : get_part(record, boxed<field>::in(self).index);
}

int set_field(PyObject* self, PyObject* record, PyObject* item) {
    if (item == nullptr) raise(PyExc_AttributeError, "a stored record cannot lack a field");
    set_part(record, boxed<field>::in(self).index, item);
    return 0;
}

}  // namespace

void define_sequences(PyObject* module) {
    static PyMethodDef methods[] = {method<&append_item>("append", "Adds an item at the end."), {}};
    static PyMethodDef functions[] = {
        method<&splice_list>("splice"), method<&reorder_list>("reorder"), method<&new_field>("new_field"), {}};
    boxed<proxy>::derive(module, "tenure._native.ListBase",
                         {slot<&count_parts>(Py_mp_length),
                          slot<&count_parts>(Py_sq_length),
                          slot<&get_item>(Py_mp_subscript),
                          slot<&set_item>(Py_mp_ass_subscript),
                          {Py_tp_methods, methods}});
    boxed<field>::define(module, "tenure._native.Field",
                         {slot<&get_field>(Py_tp_descr_get), slot<&set_field>(Py_tp_descr_set)});
    py(PyModule_AddFunctions, module, functions);
}

}  // namespace tenure::python
