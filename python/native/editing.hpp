#pragma once

#include "reading.hpp"
#include "writing.hpp"

namespace tenure::python {

/// One edit through a proxy, from drafting to the sync.
class edit {
public:
    explicit edit(PyObject* object);

    [[nodiscard]] proxy& target() const noexcept { return target_; }
    [[nodiscard]] draft& drafts() noexcept { return drafts_; }
    /// What to change in place of the file, or null for a live proxy. Drafting may change the answer.
    [[nodiscard]] ref outside() const { return target_.content != nullptr ? target_.editable_content() : ref(); }

    /// Calls `function` with the live proxy's cursor, all or nothing.
    template <class Function>
    void apply(bool is_one_edit, Function function) {
        const std::shared_ptr<home> within = target_.home;
        const std::optional<cursor> holder = within ? holder_of(*within) : std::nullopt;
        held_.prepare_edit();
        held_.change([&] {
            const cursor at = target_.place();
            if (is_one_edit && !holder) return function(at);
            transaction whole = begin(within != nullptr);
            function(at);
            drafts_.link_weak_pointers();
            if (holder) store_back(*within, *holder);
            whole.commit();
        });
    }

    /// Lets the proxies in `source` follow it to where it was stored. `read()` gives what is there.
    template <class Read>
    void follow(PyObject* source, Read read) {
        if (drafts_.has_met_proxies() && target_.content == nullptr) follow_to(source, read());
    }
    void finish();

private:
    /// The `on_disk` or `disk_map`, unless the value has left it. Throws if that now has another value.
    std::optional<cursor> holder_of(home& within);
    void store_back(const home& within, const cursor& holder);
    transaction begin(bool in_scratch);
    static void follow_to(PyObject* source, PyObject* stored);

    proxy& target_;
    access held_;
    draft drafts_;
};

/// Calls `function` with a key's draft as the library takes it: text, or a view.
template <class Function>
auto with_key(store& file, const binding& map, const value& key, Function function) {
    if (file.types()[map.member(0)].form == form::text) return function(std::string_view(key.as_string()));
    return function(draft(file.types(), &file).in_scratch(key, map.member(0), true));
}

/// What has become of the value on disk that a copy was made of.
enum class standing : std::uint8_t { stored, outdated, removed };
/// It runs Python code while it holds views.
[[nodiscard]] standing standing_of(store& file, home& copied);
Py_ssize_t count_parts(PyObject* object);

/// Add their classes and functions to the module.
void define_proxies(PyObject* module);
void define_sequences(PyObject* module);
void define_maps(PyObject* module);

}  // namespace tenure::python
