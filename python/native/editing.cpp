#include "editing.hpp"

namespace tenure::python {

edit::edit(PyObject* object)
    : target_(boxed<proxy>::required_in(object)),
      held_(target_.file()),
      drafts_(target_.file().types(), &target_.file()) {}

std::optional<view> stored_value_of(store& file, const home& copied) {
    const std::optional<cursor> holder = copied.holder.place();
    if (!holder) return std::nullopt;
    if (!copied.key) return (*holder)->value();
    return with_key(file, file.types()[(*holder)->type()], *copied.key,
                    [&](const auto& key) { return (*holder)->find(key); });
}

std::optional<cursor> edit::holder_of(const home& within) {
    static imported same("tenure._rejoin", "same");
    store& file = target_.file();
    return held_.read([&]() -> std::optional<cursor> {
        const std::optional<view> stored = stored_value_of(file, within);
        if (!stored) return std::nullopt;
        if (call(same, {read_plain(file.types(), *stored), read_plain(file.types(), *within.copy)}) == Py_True)
            return within.holder.place();
        throw error(errc::stale_guard, file.file->name(),
                    "this is a copy of a value on disk, which has changed since it was read; look it up again");
    });
}

void edit::store_back(const home& within, const cursor& holder) {
    if (!within.key) return holder.set(*within.copy);
    with_key(target_.file(), target_.file().types()[holder->type()], *within.key,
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
