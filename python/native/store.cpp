#include "store.hpp"

namespace tenure::python {

store::store(std::unique_ptr<dynamic_file> opened, const options& settings) noexcept
    : file(std::move(opened)),
      takes_turns(settings.take_turns && !settings.read_only),
      is_read_only(settings.read_only),
      syncs_each_commit(settings.durability == durability::power && !settings.read_only) {}

store::~store() {
    listening.reset();
    graveyard.clear();
    transactions.clear();
    if (turn && !lock.is_mine()) {
        // Only the thread that began the transaction could end it. The file is left as after a crash.
        static_cast<void>(turn.release());
        static_cast<void>(file.release());
    }
    turn.reset();
    const without_gil closing;
    file.reset();
}

const type_table& store::types() const {
    if (table == nullptr) raise(PyExc_TypeError, "the file has no types yet");
    return boxed<type_table>::in(table);
}

void store::bury(std::shared_ptr<void> remains) noexcept {
    if (!is_editing && (lock.is_free() || lock.is_mine())) return;
    try {
        graveyard.push_back(remains);
    } catch (const std::bad_alloc&) {
        // It stays in memory, where it does no harm.
        alignas(std::shared_ptr<void>) std::byte unused[sizeof remains];
        ::new (unused) std::shared_ptr<void>(std::move(remains));
    }
}

void store::note_failure() noexcept {
    translate_exception();
    const bool is_interrupt = PyErr_ExceptionMatches(PyExc_Exception) == 0;
    ref failure = take_exception();
    if (is_interrupt) interruption = std::move(failure);
}

access::access(store& of) : file_(of), has_lock_(of.lock.lock()) {
    if (!file_.is_editing) {
        roll_back_abandoned();
        return;
    }
    if (has_lock_) file_.lock.unlock();
    throw error(errc::in_transaction, "",
                "cannot use a file from a finalizer or a signal's handler that interrupts an edit");
}

void access::roll_back_abandoned() const noexcept {
    if (file_.abandoned == UINT64_MAX || file_.readers != 0 || !has_lock_) return;
    try {
        seat_newest(file_);
    } catch (const std::exception&) {
        // Its cursor will go stale if it must.
    }
    const std::uint64_t first = std::exchange(file_.abandoned, UINT64_MAX);
    file_.is_editing = true;
    std::erase_if(file_.transactions, [first](const store::open_transaction& one) { return one.serial >= first; });
    if (file_.transactions.empty()) file_.turn.reset();
    end_change(true);
}

void access::unlock() noexcept {
    if (!has_lock_) return;
    roll_back_abandoned();
    while (!file_.graveyard.empty()) std::exchange(file_.graveyard, {}).clear();
    has_lock_ = false;
    file_.lock.unlock();
}

void access::require_lock() const {
    if (has_lock_) return;
    throw error(
        errc::locked, file_.file->name(),
        "the thread that is using this file waits for another that this thread is using; take the two in one order");
}

void access::begin_change() const {
    require_lock();
    roll_back_abandoned();
    if (file_.readers != 0) {
        throw error(errc::in_transaction, file_.file->name(),
                    file_.commit != nullptr ? "cannot change the file from within an on_change callback"
                                            : "cannot change the file from code that interrupts a read");
    }
    if (file_.newest != target_) seat_newest(file_);
    file_.is_editing = true;
}

void access::end_change(bool after_rollback) const {
    file_.is_editing = false;
    if (!file_.unsettled.empty()) {
        const ref failure = take_exception();
        settle(file_, after_rollback);
        if (failure != nullptr) set_exception(failure);
    }
}

void access::raise_interruption() const {
    if (file_.interruption == nullptr) return;
    set_exception(std::exchange(file_.interruption, {}));
    throw python_error();
}

std::size_t access::running_task() const {
    return read([] { return to_size(call(task_id, {})); });
}

std::size_t access::require_task() const {
    const std::size_t owner = file_.transactions.empty() ? 0 : file_.transactions.back().task;
    if (owner == 0 || owner == running_task()) return owner;
    throw error(errc::in_transaction, file_.file->name(),
                "another task has a transaction open, which this change would join; do not await within one");
}

void access::prepare_edit() {
    require_lock();
    require_task();
    if (file_.syncs_each_commit && !file_.takes_turns && !file_.turn && !turn_ && file_.readers == 0)
        turn_ = std::make_unique<write_lock>(*file_.file);
}

void access::finish() {
    unlock();
    if (!turn_) return;
    const without_gil waiting;
    std::exchange(turn_, nullptr)->finish();
}

}  // namespace tenure::python
