// What a `with` statement enters: a file's lock, and perhaps a transaction.
#include <algorithm>

#include "files.hpp"
#include "proxy.hpp"

namespace tenure::python {
namespace {

struct section {
    enum class of : std::uint8_t {
        lock,
        read,         ///< After a refresh, if the file takes turns.
        batch,        ///< Several edits of one proxy, as one. It takes no turn.
        transaction,  ///< It takes a turn.
    };

    ref owner;  ///< A `store`.
    of purpose;
    std::string label{};
    std::uint64_t merge = 0;
    bool has_scratch = false;
    bool is_entered = false;
    std::uint64_t serial = UINT64_MAX;

    ~section() {
        if (is_entered && may_be_abandoned()) abandon();
    }

    /// A turn ends only on the thread that took it.
    [[nodiscard]] bool may_be_abandoned() const noexcept {
        const store& file = boxed<store>::in(owner);
        return file.lock.is_mine() || !file.turn;
    }
    /// For when the collector ends a generator, which may be on any thread and in the middle of any call.
    void abandon() noexcept {
        store& file = boxed<store>::in(owner);
        is_entered = false;
        file.abandoned = std::min(file.abandoned, serial);
        try {
            if (file.lock.is_mine() && !file.is_editing) static_cast<void>(access(file));
        } catch (const std::exception&) {
            // The next call rolls it back.
        }
        file.lock.unlock();
    }

    void each_reference(auto visit) const { visit(owner); }
    void break_cycles() noexcept {}
};

template <class Enter>
void begin_transaction(section& self, store& file, access& held, Enter enter) {
    const bool is_own = self.purpose == section::of::transaction;
    const std::size_t outer_task = held.require_task();
    const std::size_t task = is_own && outer_task == 0 ? held.running_task() : outer_task;
    const bool needs_turn = !file.turn && (file.takes_turns ? is_own : file.syncs_each_commit);
    std::unique_ptr<write_lock> turn;
    // Another writer's commits may arrive with the turn.
    if (needs_turn) held.change_at_length([&] { turn = std::make_unique<write_lock>(*file.file); });
    held.change([&] {
        store::open_transaction opened{file.last_serial + 1, task, file.file->begin({self.label, self.merge})};
        if (self.has_scratch) opened.in_scratch = file.scratch_file().begin();
        file.transactions.push_back(std::move(opened));
        self.serial = ++file.last_serial;
        if (turn) file.turn = std::move(turn);
        enter();
    });
}

ref enter_section(PyObject* object) {
    section& self = boxed<section>::in(object);
    store& file = boxed<store>::in(self.owner);
    access held(file);
    if (self.is_entered) raise(PyExc_RuntimeError, "this has been entered already");
    held.require_lock();
    if (self.purpose == section::of::read) catch_up(file, held);
    const auto enter = [&] {
        self.is_entered = true;
        file.lock.lock_again();
    };
    self.purpose >= section::of::batch ? begin_transaction(self, file, held, enter) : enter();
    return none();
}

void end_transaction(const section& self, store& file, access& held, bool commits) {
    held.change(
        [&] {
            std::vector<store::open_transaction>& open = file.transactions;
            const auto own = std::ranges::find(open, self.serial, &store::open_transaction::serial);
            if (own == open.end()) {
                if (!commits) return;
                static_cast<void>(**file.file);
                throw error(errc::in_transaction, file.file->name(),
                            "the transaction was rolled back with one around it");
            }
            const bool is_innermost = own + 1 == open.end();
            store::open_transaction ending = std::move(*own);
            open.erase(own, open.end());
            if (open.empty()) held.take_over(std::move(file.turn));
            if (!commits) return;
            if (!is_innermost) {
                throw error(
                    errc::in_transaction, file.file->name(),
                    "a transaction ended before one that began later, and both were rolled back; do not await or "
                    "yield within one");
            }
            ending.in_file.commit();
            if (ending.in_scratch) ending.in_scratch->commit();
        },
        !commits);
}

ref exit_section(PyObject* object, PyObject* failure, PyObject* /*exception*/, PyObject* /*traceback*/) {
    section& self = boxed<section>::in(object);
    store& file = boxed<store>::in(self.owner);
    const bool is_in_call = file.is_editing || (self.purpose >= section::of::batch && file.readers != 0);
    if (self.is_entered && (is_in_call || !file.lock.is_mine()) && failure != Py_None && self.may_be_abandoned()) {
        self.abandon();
        return truth(false);
    }
    if (!self.is_entered || !file.lock.is_mine())
        raise(PyExc_RuntimeError, "this must end on the thread that entered it");
    if (is_in_call) {
        self.abandon();
        raise(PyExc_RuntimeError, "this cannot end in the middle of another call, and has been rolled back");
    }
    access held(file);
    self.is_entered = false;
    file.lock.unlock();
    if (self.purpose >= section::of::batch) end_transaction(self, file, held, failure == Py_None);
    held.finish();
    return truth(false);
}

ref new_section(ref owner, section::of purpose) {
    return boxed<section>::make(boxed<section>::type, std::move(owner), purpose);
}

/// One like it that has not been entered.
ref renew_section(PyObject* object) {
    const section& self = boxed<section>::in(object);
    return boxed<section>::make(boxed<section>::type, self.owner, self.purpose, std::string(self.label), self.merge);
}

ref decorate(PyObject* object, PyObject* arguments, PyObject* keywords) {
    static imported decorator_for("tenure._sections", "decorator_for");
    return py(PyObject_Call, call(decorator_for, {object}), arguments, keywords);
}

ref hold_proxy(PyObject* /*module*/, PyObject* object) {
    return new_section(boxed<proxy>::required_in(object).owner, section::of::lock);
}

ref batch_edits(PyObject* /*module*/, PyObject* object) {
    const proxy& target = boxed<proxy>::required_in(object);
    ref made = new_section(target.owner, target.content != nullptr ? section::of::lock : section::of::batch);
    boxed<section>::in(made).has_scratch = target.home != nullptr;
    return made;
}

template <section::of Purpose>
ref hold_store(PyObject* /*module*/, PyObject* owner) {
    static_cast<void>(boxed<store>::required_in(owner));
    return new_section(ref::to(owner), Purpose);
}

ref new_transaction(PyObject* /*module*/, PyObject* owner, PyObject* label, PyObject* merge) {
    static_cast<void>(boxed<store>::required_in(owner));
    ref made = new_section(ref::to(owner), section::of::transaction);
    boxed<section>::in(made).label = bytes_of_text(label);
    boxed<section>::in(made).merge = py(PyLong_AsUnsignedLongLongMask, merge);
    return made;
}

}  // namespace

void catch_up(store& file, access& held) {
    if (!file.takes_turns || file.lock.depth() != 1 || file.readers != 0) return;
    held.change_at_length([&] { file.file->read([](const view& /*root*/) {}); });
}

void define_sections(PyObject* module) {
    static PyMethodDef methods[] = {
        method<&enter_section>("__enter__"), method<&exit_section>("__exit__"), method<&renew_section>("renewed"), {}};
    static PyMethodDef functions[] = {method<&hold_proxy>("hold"),
                                      method<&batch_edits>("batch"),
                                      method<&hold_store<section::of::lock>>("lock"),
                                      method<&hold_store<section::of::read>>("read"),
                                      method<&new_transaction>("transaction"),
                                      {}};
    boxed<section>::define(module, "tenure._native.Section", {{Py_tp_methods, methods}, slot<&decorate>(Py_tp_call)});
    py(PyModule_AddFunctions, module, functions);
}

}  // namespace tenure::python
