// Opening and checking files.
#include <tenure/check.hpp>

#include "files.hpp"
#include "writing.hpp"

namespace tenure::python {
namespace {

/// From the `Options` of _options.py.
options options_from(PyObject* given) {
    const auto flag = [given](const char* name) { return attribute(given, name) == Py_True; };
    const auto whole = [given](const char* name) { return py(PyLong_AsLongLong, attribute(given, name)); };
    const auto named = [given](const char* name) { return bytes_of_text(attribute(given, name)); };
    return {.read_only = flag("read_only"),
            .create = flag("create"),
            .durability = named("durability") == "power" ? durability::power : durability::process,
            .debug_heap = flag("debug_heap"),
            .sync_interval = std::chrono::milliseconds(whole("sync_milliseconds")),
            .permissions = attribute(given, "permissions") == Py_None
                               ? std::filesystem::perms::unknown
                               : static_cast<std::filesystem::perms>(whole("permissions")),
            .upgrade = named("upgrade") == "refuse"        ? upgrade::refuse
                       : named("upgrade") == "keep_backup" ? upgrade::keep_backup
                                                           : upgrade::in_place,
            .ignore_unknown_fields = flag("ignore_unknown_fields"),
            .lock_timeout = std::chrono::milliseconds(whole("lock_milliseconds")),
            .take_turns = flag("take_turns"),
            .wait_for_disk = flag("wait_for_disk"),
            .key = key_in(attribute(given, "key"))};
}

/// Fills a zero with what `make(type)` returns. The library may call it, and destroy it, without the interpreter's
/// lock.
std::function<void(const cursor&)> filling_with(PyObject* table, PyObject* make) {
    const auto end = [](const std::pair<ref, ref>* held) {
        const with_gil calling_back;
        delete held;
    };
    const std::shared_ptr<const std::pair<ref, ref>> both(new std::pair(ref::to(table), ref::to(make)), end);
    return [both](const cursor& zero) {
        const with_gil calling_back;
        const ref object = call(both->second, {number(static_cast<std::uint32_t>(zero->type()))});
        draft drafts(boxed<type_table>::in(both->first), nullptr);
        drafts.replace(zero, drafts.of(object, zero->type()));
        drafts.link_weak_pointers();
    };
}

/// `how` is "open", "follow" or "memory". Unless the types are `required`, a file that exists keeps its own.
ref open_store(PyObject* /*module*/, PyObject* how, PyObject* path, PyObject* table, PyObject* required,
               PyObject* given, PyObject* make_root, PyObject* make_record) {
    // Now, since a finalizer may begin the first transaction when nothing can be imported any more.
    static_cast<void>(static_cast<PyObject*>(task_id));
    const std::string way = bytes_of_text(how);
    const std::filesystem::path place(bytes_in(path));
    const schema& types = boxed<type_table>::required_in(table).types;
    options settings = options_from(given);
    const dynamic_defaults defaults{filling_with(table, make_root), filling_with(table, make_record)};
    const bool is_required = required == Py_True;
    const auto open = [&] {
        const without_gil loading;
        if (way == "memory") return dynamic_file::open_in_memory(types, settings, defaults);
        if (way == "follow")
            return is_required ? dynamic_file::follow(place, types, settings, defaults)
                               : dynamic_file::follow(place, settings);
        return is_required ? dynamic_file::open(place, types, settings, defaults)
                           : dynamic_file::open_or_create(place, types, settings, defaults);
    };
    auto opened = std::make_unique<dynamic_file>(open());
    settings.read_only = settings.read_only || way == "follow";
    const ref own_table = opened->schema() == types
                              ? ref::to(table)
                              : boxed<type_table>::make(boxed<type_table>::type, schema(opened->schema()));
    const ref made = boxed<store>::make(boxed<store>::type, std::move(opened), settings);
    boxed<store>::in(made).table = own_table;
    return tuple_of({made, own_table});
}

ref check_file(PyObject* /*module*/, PyObject* path, PyObject* secret) {
    const std::filesystem::path place(bytes_in(path));
    const options settings{.key = key_in(secret)};
    const check_report report = [&] {
        const without_gil checking;
        return check(place, settings);
    }();
    const ref errors = new_list();
    for (const finding& fault : report.errors)
        append(errors, tuple_of({fault.path ? text(*fault.path) : none(), text(fault.cause)}));
    return tuple_of({errors, number(report.allocations), number(report.bytes), number(report.leaks.size()),
                     number(report.leaked_bytes), number(report.discarded_bytes), number(report.unlisted_errors),
                     truth(report.checksums_only)});
}

}  // namespace

void define_opening(PyObject* module) {
    static PyMethodDef functions[] = {method<&open_store>("open"), method<&check_file>("check"), {}};
    py(PyModule_AddFunctions, module, functions);
}

}  // namespace tenure::python
