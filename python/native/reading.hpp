#pragma once

#include "proxy.hpp"

/// Stored values as Python objects. All of these run Python code while they hold views.
namespace tenure::python {

/// Values are nested no deeper than this without a proxy in between, or when they are stored.
inline constexpr unsigned most_levels = 1000;

/// Counts one level of a recursion.
class level {
public:
    explicit level(unsigned& depth);
    level(const level&) = delete;
    level& operator=(const level&) = delete;
    ~level() { --depth_; }

private:
    unsigned& depth_;
};

/// Null unless it is a number, a text or the like, perhaps in a dynamic value.
[[nodiscard]] ref read_if_leaf(const type_table& types, const view& stored);
/// With a live proxy for each container. `within` is null, unless `at` lies in the copy of a value on disk.
[[nodiscard]] ref read_live(PyObject* owner, const cursor& at, const std::shared_ptr<home>& within);
/// The same for the value that a `disk_map` has under the key of this draft.
[[nodiscard]] ref read_from_disk(PyObject* owner, const cursor& holder, const view& stored, std::optional<value> key);
/// A copy without proxies. Within it, shared targets stay shared.
[[nodiscard]] ref read_plain(const type_table& types, const view& stored);
[[nodiscard]] ref read_key(const type_table& types, const view& stored);
/// Gives a proxy its `content`, with the proxies of all that leaves along with it.
void put_outside(proxy& leaving, const view& last, bool is_frozen);

/// What a proxy holds directly, as `content` would have it.
[[nodiscard]] ref contents_of(const proxy& container);

}  // namespace tenure::python
