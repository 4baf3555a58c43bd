// The methods of `Store`, which `File` wraps.
#include "files.hpp"

#include "editing.hpp"

namespace tenure::python {
namespace {

ref get_root(PyObject* self) {
    store& file = boxed<store>::in(self);
    access held(file);
    catch_up(file, held);
    return held.read([&] { return read_live(self, file.file->edit(), nullptr); });
}

ref set_root(PyObject* self, PyObject* object) {
    static imported follow("tenure._rejoin", "follow");
    store& file = boxed<store>::in(self);
    access held(file);
    if (boxed<proxy>::find(object) != nullptr && get_root(self) == object) return none();
    draft drafts(file.types(), &file);
    value made = drafts.of(object, file.types().types.root());
    held.prepare_edit();
    held.change([&] {
        file.file->transact([&] {
            drafts.replace(file.file->edit(), std::move(made));
            drafts.link_weak_pointers();
        });
    });
    if (drafts.has_met_proxies()) call(follow, {object, get_root(self)});
    drafts.forget_targets();
    held.finish();
    return none();
}

/// For a member of the file that may change it, and may have to wait.
template <auto Member>
ref change_by(PyObject* self) {
    store& file = boxed<store>::in(self);
    bool result = false;
    access(file).change_at_length([&] {
        if constexpr (std::is_void_v<decltype(std::invoke(Member, *file.file))>) {
            std::invoke(Member, *file.file);
        } else {
            result = std::invoke(Member, *file.file);
        }
    });
    return truth(result);
}

ref close_store(PyObject* self) {
    store& file = boxed<store>::in(self);
    access held(file);
    held.change([&] {
        file.transactions.clear();
        file.turn.reset();
    });
    held.change_at_length([&] { file.file->close(); });
    return none();
}

ref limit_history(PyObject* self, PyObject* steps, PyObject* bytes) {
    store& file = boxed<store>::in(self);
    const auto limit = [](PyObject* given) { return given == Py_None ? SIZE_MAX : to_size(given); };
    const history_limits limits{limit(steps), limit(bytes)};
    access(file).change_at_length([&] { file.file->keep_history(limits); });
    return none();
}

ref describe_history(PyObject* self) {
    const dynamic_file& file = *boxed<store>::in(self).file;
    const access held(boxed<store>::in(self));
    return tuple_of({truth(file.can_undo()), truth(file.can_redo()), text(file.undo_label()), text(file.redo_label()),
                     number(file.revision()), number(file.history_bytes())});
}

ref take_census(PyObject* self) {
    const access held(boxed<store>::in(self));
    const census counted = boxed<store>::in(self).file->census();
    const ref by_type = py(PyDict_New);
    for (const auto& [name, tally] : counted.by_type)
        py(PyDict_SetItem, by_type, text(name), tuple_of({number(tally.allocations), number(tally.bytes)}));
    return tuple_of({number(counted.allocations), number(counted.bytes), by_type});
}

ref get_stats(PyObject* self) {
    const access held(boxed<store>::in(self));
    const stats now = boxed<store>::in(self).file->stats();
    return tuple_of(
        {number(now.file_bytes), number(now.journal_bytes), number(now.written_bytes), number(now.reclaimable_bytes)});
}

ref get_recovery(PyObject* self) {
    const access held(boxed<store>::in(self));
    const recovery found = boxed<store>::in(self).file->recovery();
    return tuple_of({number(found.reclaimed_allocations), number(found.discarded_bytes)});
}

ref sync_store(PyObject* self) {
    {
        const without_gil waiting;
        boxed<store>::in(self).file->sync();
    }
    return none();
}

ref wait_for_log(PyObject* self, PyObject* seconds) {
    const std::chrono::duration<double> timeout(py(PyFloat_AsDouble, seconds));
    const auto has_moved = [&] {
        const without_gil waiting;
        return boxed<store>::in(self).file->wait(timeout);
    };
    return truth(has_moved());
}

ref back_up(PyObject* self, PyObject* path) {
    store& file = boxed<store>::in(self);
    const std::filesystem::path target(bytes_in(path));
    // The only writer copies its log. The others read their values, or refresh them.
    if (file.is_read_only || file.takes_turns) {
        access(file).change_at_length([&] { file.file->backup(target); });
    } else {
        const without_gil copying;
        file.file->backup(target);
    }
    return none();
}

ref change_store_key(PyObject* self, PyObject* secret) {
    store& file = boxed<store>::in(self);
    const key* const next = key_in(secret);
    if (next == nullptr) raise(PyExc_TypeError, "expected a key");
    access(file).change_at_length([&] { file.file->change_key(*next); });
    return none();
}

void tell_listener(store& file, const changes& commit) {
    const with_gil calling_back;
    file.is_editing = false;
    ++file.readers;
    file.commit = &commit;
    try {
        settle(file, false);
        if (const ref listener = file.listener) call(listener, {number(++file.last_serial)});
    } catch (...) {
        file.note_failure();
    }
    file.commit = nullptr;
    --file.readers;
    file.is_editing = true;
}

/// The listener is called with a number that names the commit.
ref set_listener(PyObject* self, PyObject* listener) {
    store& file = boxed<store>::in(self);
    const access held(file);
    if (listener == Py_None) {
        file.listening.reset();
    } else if (file.listener == nullptr) {
        file.listening = file.file->on_change([&file](const changes& commit) { tell_listener(file, commit); });
    }
    file.listener = listener == Py_None ? ref() : ref::to(listener);
    return none();
}

const changes& commit_named(const store& file, PyObject* serial) {
    const std::uint64_t wanted = py(PyLong_AsUnsignedLongLongMask, serial);
    if (file.commit != nullptr && wanted == file.last_serial) return *file.commit;
    throw error(errc::stale_guard, file.file->name(), "the changes last only until their callback returns");
}

ref list_paths(PyObject* self, PyObject* serial) {
    const access held(boxed<store>::in(self));
    ref all = new_list();
    for (const std::string& path : commit_named(boxed<store>::in(self), serial).paths()) append(all, text(path));
    return all;
}

ref check_touches(PyObject* self, PyObject* serial, PyObject* object) {
    const access held(boxed<store>::in(self));
    const changes& commit = commit_named(boxed<store>::in(self), serial);
    const proxy& asked = boxed<proxy>::required_in(object);
    if (asked.owner != self) return truth(false);
    if (asked.content != nullptr) return truth(true);
    if (asked.home && !asked.home->from.holder) return truth(true);
    const std::optional<cursor> place = asked.home ? asked.home->from.holder->place() : asked.place();
    return truth(!place || commit.touches(*place));
}

}  // namespace

void define_stores(PyObject* module) {
    static PyMethodDef methods[] = {method<&get_root>("root"),
                                    method<&set_root>("set_root"),
                                    method<&close_store>("close"),
                                    method<&change_by<&dynamic_file::undo>>("undo"),
                                    method<&change_by<&dynamic_file::redo>>("redo"),
                                    method<&change_by<&dynamic_file::refresh>>("refresh"),
                                    method<&change_by<&dynamic_file::compact>>("compact"),
                                    method<&change_by<&dynamic_file::collect>>("collect"),
                                    method<&change_by<&dynamic_file::clear_history>>("clear_history"),
                                    method<&change_store_key>("change_key"),
                                    method<&limit_history>("keep_history"),
                                    method<&describe_history>("history"),
                                    method<&take_census>("census"),
                                    method<&get_stats>("stats"),
                                    method<&get_recovery>("recovery"),
                                    method<&sync_store>("sync"),
                                    method<&wait_for_log>("wait"),
                                    method<&back_up>("backup"),
                                    method<&set_listener>("listen"),
                                    method<&list_paths>("paths"),
                                    method<&check_touches>("touches"),
                                    {}};
    boxed<store>::define(module, "tenure._native.Store", {{Py_tp_methods, methods}});
}

}  // namespace tenure::python
