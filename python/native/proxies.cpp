// What all proxies can do.
#include "editing.hpp"

namespace tenure::python {
namespace {

ref get_contents(PyObject* /*module*/, PyObject* object) { return contents_of(boxed<proxy>::required_in(object)); }

bool is_stored(const proxy& self) {
    if (self.content != nullptr) return false;
    static_cast<void>(*self.place());
    const std::shared_ptr<home> within = self.home;
    return !within || standing_of(self.file(), *within) == standing::stored;
}

ref check_stored(PyObject* /*module*/, PyObject* object) {
    const proxy& self = boxed<proxy>::required_in(object);
    const access held(self.file());
    return truth(held.read([&] { return is_stored(self); }));
}

/// None for a proxy that is outside.
ref copy_plain(PyObject* /*module*/, PyObject* object) {
    const proxy& self = boxed<proxy>::required_in(object);
    const access held(self.file());
    if (self.content != nullptr) return none();
    return held.read([&] { return read_plain(self.file().types(), *self.place()); });
}

ref get_binding(PyObject* /*module*/, PyObject* object) { return boxed<proxy>::required_in(object).bound().helper; }

ref erase_everything(PyObject* /*module*/, PyObject* object) {
    edit change(object);
    if (const ref content = change.outside()) {
        call(attribute(content, "clear"), {});
    } else {
        change.apply(true, [](const cursor& at) { at.erase_all(); });
    }
    change.finish();
    return none();
}

/// For a value that was popped. If it is a copy of one on disk, its edits no longer go there.
ref cut_loose(PyObject* /*module*/, PyObject* object) {
    if (const proxy* popped = boxed<proxy>::find(object); popped != nullptr && popped->is_whole_on_disk) {
        const access held(popped->file());
        if (popped->home) popped->home->from = {};
    }
    return none();
}

/// The value of `source` was stored where `stored` is. Returns whether the two are alike, so that their parts are too.
ref link_to_copy(PyObject* /*module*/, PyObject* source, PyObject* stored) {
    proxy& from = boxed<proxy>::required_in(source);
    const proxy& to = boxed<proxy>::required_in(stored);
    const access held(to.file());
    if (from.owner.get() != to.owner.get() || Py_TYPE(source) != Py_TYPE(stored) || to.content != nullptr)
        return truth(false);
    return held.read([&] {
        if (is_stored(from)) {
            from.add_copy(to.place(), to.home);
            if (from.is_whole_on_disk && to.is_whole_on_disk) from.home->heir = to.home->from;
            return truth(true);
        }
        from.type = to.type;
        from.take_seat(std::make_shared<seat>(to.place()), to.home);
        from.is_whole_on_disk = to.is_whole_on_disk;
        return truth(true);
    });
}

}  // namespace

Py_ssize_t count_parts(PyObject* object) {
    const proxy& self = boxed<proxy>::in(object);
    const access held(self.file());
    return static_cast<Py_ssize_t>(self.content != nullptr ? length_of(ref(self.content)) : self.place()->size());
}

void define_proxies(PyObject* module) {
    static PyMethodDef functions[] = {method<&get_contents>("contents"),  method<&check_stored>("is_stored"),
                                      method<&copy_plain>("copy_plain"),  method<&get_binding>("binding_of"),
                                      method<&erase_everything>("clear"), method<&link_to_copy>("link"),
                                      method<&cut_loose>("cut_loose"),    {}};
    boxed<proxy>::define(module, "tenure._native.Proxy", {});
    py(PyModule_AddFunctions, module, functions);
}

}  // namespace tenure::python
