#include "editing.hpp"

namespace tenure::python {

edit::edit(PyObject* object)
    : target_(boxed<proxy>::required_in(object)),
      held_(target_.file()),
      drafts_(target_.file().types(), &target_.file()) {
    held_.edit_through(target_);
}

namespace {

std::optional<view> value_at(store& file, const home::origin& place) {
    const std::optional<cursor> holder = place.holder ? place.holder->place() : std::nullopt;
    if (!holder) return std::nullopt;
    if (!place.key) return (*holder)->value();
    return with_key(file, file.types()[(*holder)->type()], *place.key,
                    [&](const auto& key) { return (*holder)->find(key); });
}

}  // namespace

standing standing_of(store& file, home& copied) {
    static imported same("tenure._rejoin", "same");
    const auto has_same = [&](const view& stored) {
        return call(same, {read_plain(file.types(), stored), read_plain(file.types(), *copied.copy)}) == Py_True;
    };
    const std::optional<view> stored = value_at(file, copied.from);
    if (stored && has_same(*stored)) return standing::stored;
    if (const std::optional<view> moved = value_at(file, copied.heir); moved && has_same(*moved)) {
        std::swap(copied.from, copied.heir);
        return standing::stored;
    }
    return stored ? standing::outdated : standing::removed;
}

std::optional<cursor> edit::holder_of(home& within) {
    const standing found = held_.read([&] { return standing_of(target_.file(), within); });
    store& file = target_.file();
    if (found == standing::stored) return within.from.holder->place();
    // Unless the program has removed it, it would not expect an edit to go unsaved.
    const bool was_popped = !within.from.holder;
    if (found == standing::removed && (was_popped || (!file.takes_turns && within.from.holder->place())))
        return std::nullopt;
    throw error(errc::stale_guard, file.file->name(),
                "this is a copy of a value on disk, which has changed or moved since it was read; look it up again");
}

void edit::store_back(const home& within, const cursor& holder) {
    if (!within.from.key) return holder.set(*within.copy);
    with_key(target_.file(), target_.file().types()[holder->type()], *within.from.key,
             [&](const auto& key) { return holder.insert_or_assign(key, *within.copy); });
}

transaction edit::begin(bool in_scratch) {
    return in_scratch ? target_.file().scratch_file().begin() : target_.file().file->begin();
}

void edit::follow_to(PyObject* source, PyObject* stored) {
    static imported follow("tenure._rejoin", "follow");
    call(follow, {source, stored});
}

void edit::finish() {
    drafts_.forget_targets();
    held_.finish();
}

}  // namespace tenure::python
