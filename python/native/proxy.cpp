#include "proxy.hpp"

#include "reading.hpp"

namespace tenure::python {
namespace {

/// How many earlier places of its value a proxy remembers, for a rollback or an undo.
constexpr std::size_t most_seats = 16;

bool has_live_proxy(const tracker& candidate) {
    const proxy* found = seated_on(candidate);
    return found != nullptr && found->content == nullptr;
}

void add_seat(proxy& to, std::shared_ptr<seat> added) {
    const std::size_t kept_last = added->is_copy ? 1 : 0;
    const auto others = to.seats.end() - static_cast<std::ptrdiff_t>(kept_last);
    const auto is_spent = [&](const std::shared_ptr<seat>& old) {
        return !old->is_traceable() || (old->is_copy && added->is_copy);
    };
    to.seats.erase(std::remove_if(to.seats.begin(), others, is_spent), others);
    if (to.seats.size() == most_seats) to.seats.erase(to.seats.begin());
    added->owner = &to;
    to.seats.insert(to.seats.end() - static_cast<std::ptrdiff_t>(kept_last), std::move(added));
}

}  // namespace

proxy* seated_on(const tracker& candidate) noexcept {
    const seat& place = static_cast<const seat&>(candidate);
    const bool is_current = place.owner != nullptr && place.owner->seats.back().get() == &place && !place.was_given_up;
    return is_current && Py_REFCNT(place.owner->object()) > 0 ? place.owner : nullptr;
}

void seat::on_leave(const view& last, bool by_refresh) noexcept {
    const with_gil calling_back;
    proxy* leaving = seated_on(*this);
    if (leaving == nullptr) return;
    const ref kept = ref::to(leaving->object()), failure = take_exception();
    try {
        if (leaving->content == nullptr) put_outside(*leaving, last, by_refresh);
        if (leaving->seats.size() > 1) leaving->file().unsettled.push_back(kept);
    } catch (...) {
        leaving->file().note_failure();
    }
    if (failure != nullptr) set_exception(failure);
}

void seat::on_return() noexcept {
    const with_gil calling_back;
    was_given_up = owner != nullptr && owner->content != nullptr;
    if (owner == nullptr || Py_REFCNT(owner->object()) == 0 || owner->content == nullptr) return;
    try {
        owner->file().unsettled.push_back(ref::to(owner->object()));
        has_returned = true;
    } catch (const std::bad_alloc&) {
        // It keeps its value, outside.
    }
}

proxy::~proxy() {
    if (file().newest == this) file().newest = nullptr;
    for (std::shared_ptr<seat>& one : seats) one->owner = nullptr;
    for (std::shared_ptr<seat>& one : seats) file().bury(std::move(one));
    if (home) file().bury(std::move(home));
}

PyObject* proxy::object() const noexcept {
    return reinterpret_cast<PyObject*>(const_cast<char*>(reinterpret_cast<const char*>(this)) - sizeof(PyObject));
}

cursor proxy::place() const {
    if (unseated) return *unseated;
    if (const std::optional<cursor> found = seats.empty() ? std::nullopt : seats.back()->place()) return *found;
    throw error(errc::stale_guard, file().file->name(), "this value left the file, and no copy of it could be made");
}

ref proxy::editable_content() const {
    ++file().outside_edits;
    if (!is_frozen) return content;
    throw error(errc::stale_guard, file().file->name(),
                "another writer has removed, replaced or moved this value; look it up again");
}

std::shared_ptr<seat> proxy::shared_seat() const {
    seat_newest(file());
    if (seats.empty() || !seats.back()->is_shared_target()) return nullptr;
    // Storing one that is outside rewrites its target, which may be in the file again with a newer value.
    return content != nullptr && (is_frozen || seats.back()->place()) ? nullptr : seats.back();
}

void proxy::take_seat(std::shared_ptr<seat> taken, std::shared_ptr<python::home> within) {
    taken->within = within;
    add_seat(*this, std::move(taken));
    home = std::move(within);
    is_whole_on_disk = is_frozen = false;
    content = {};
}

void proxy::add_copy(const cursor& at, const std::shared_ptr<python::home>& within) {
    seat_newest(file());
    if (seats.empty()) return;
    auto added = std::make_shared<seat>(at);
    added->is_copy = true;
    added->within = within;
    add_seat(*this, std::move(added));
}

ref new_proxy(PyObject* owner, type_id type) {
    PyObject* as = boxed<store>::in(owner).types()[type].proxy_class;
    return boxed<proxy>::make(reinterpret_cast<PyTypeObject*>(as), owner, type);
}

ref proxy_at(PyObject* owner, const cursor& at, type_id type, const std::shared_ptr<home>& within) {
    store& file = boxed<store>::in(owner);
    seat_newest(file);
    if (const tracker* known = tracker::find(at, has_live_proxy)) return ref::to(seated_on(*known)->object());
    ref made = new_proxy(owner, type);
    // That may have run a finalizer, which may have made another.
    seat_newest(file);
    proxy& added = boxed<proxy>::in(made);
    if (within || file.is_editing || file.commit != nullptr) {
        added.take_seat(std::make_shared<seat>(at), within);
    } else {
        added.unseated = at;
        file.newest = &added;
    }
    return made;
}

void seat_newest(store& file) {
    proxy* const newest = std::exchange(file.newest, nullptr);
    if (newest == nullptr || !newest->unseated->valid()) return;
    newest->take_seat(std::make_shared<seat>(*newest->unseated), nullptr);
    newest->unseated.reset();
}

void settle(store& file, bool after_rollback) {
    static imported rejoin("tenure._rejoin", "rejoin_if_same");
    for (const ref& waiting : std::exchange(file.unsettled, {})) {
        proxy& outside = boxed<proxy>::in(waiting);
        const bool loses_nothing = !outside.is_frozen && (after_rollback || outside.left_after == file.outside_edits);
        try {
            const std::vector<std::shared_ptr<seat>> seats = outside.seats;
            for (auto one = seats.rbegin(); one != seats.rend(); ++one) {
                const bool is_back = std::exchange((*one)->has_returned, false) && !(*one)->is_copy;
                const std::optional<cursor> place = outside.content != nullptr ? (*one)->place() : std::nullopt;
                if (!place) continue;
                const std::shared_ptr<home> within = (*one)->within.lock();
                call(rejoin, {waiting, proxy_at(outside.owner, *place, (*place)->type(), within)});
                if (outside.content == nullptr || !is_back || !loses_nothing) continue;
                outside.type = (*place)->type();
                outside.take_seat(std::make_shared<seat>(*place), within);
            }
        } catch (...) {
            file.note_failure();
        }
    }
}

}  // namespace tenure::python
