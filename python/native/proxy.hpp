#pragma once

#include <tenure/tracker.hpp>
#include <tenure/value.hpp>

#include "store.hpp"

namespace tenure::python {

struct home;
struct proxy;

/// A place that has, or had, the value of a proxy. Every tracker of ours is one.
class seat final : public tracker {
public:
    using tracker::tracker;

    proxy* owner = nullptr;
    std::weak_ptr<home> within;
    bool is_copy = false;       ///< Whether the value was stored here while it stayed where it was.
    bool was_given_up = false;  ///< Whether its value has come back since. A proxy that goes there takes a new seat.
    bool has_returned = false;  ///< Until that has been settled.

private:
    void on_leave(const view& last, bool by_refresh) noexcept override;
    void on_return() noexcept override;
};

/// A value of an `on_disk` or a `disk_map`. Its proxies edit a copy in the scratch file, which is then stored whole.
struct home {
    struct origin {
        std::shared_ptr<seat> holder;
        std::optional<value> key;  ///< As a draft.
    };

    detached_value copy;
    origin from;
    origin heir{};  ///< Where it was stored last. It moves there once it has left its place.
};

/// A list, dict, set or record in Python.
///
///     live: `seats.back()` has its value.   --- on_leave --->   outside: `content` has it. One that has
///                                           <-- take_seat ---   neither is lost.
///
/// The other seats are places where the value was before, or where a copy of it was stored. A proxy that is
/// outside goes to one of those if that has an equal value, or if the value is back and no edit would be lost.
struct proxy {
    proxy(PyObject* of_store, type_id of_type) noexcept : owner(ref::to(of_store)), type(of_type) {}
    proxy(const proxy&) = delete;
    proxy& operator=(const proxy&) = delete;
    ~proxy();

    [[nodiscard]] store& file() const noexcept { return boxed<store>::in(owner); }
    [[nodiscard]] const binding& bound() const { return file().types()[type]; }
    [[nodiscard]] PyObject* object() const noexcept;
    /// Of one that is not outside. Throws if it is lost, or the file is closed.
    [[nodiscard]] cursor place() const;
    /// `content`, for an edit.
    [[nodiscard]] ref editable_content() const;
    /// The seat that a shared can be pointed at, or null.
    [[nodiscard]] std::shared_ptr<seat> shared_seat() const;

    /// Makes it live there.
    void take_seat(std::shared_ptr<seat> taken, std::shared_ptr<python::home> within);
    void add_copy(const cursor& at, const std::shared_ptr<python::home>& within);

    template <class Visit>
    void each_reference(Visit visit) const {
        visit(owner);
        visit(content);
    }
    void break_cycles() noexcept { content = {}; }

    const ref owner;  ///< A `store`.
    type_id type;
    std::optional<cursor> unseated;  ///< While it is the `newest` of its store.
    std::vector<std::shared_ptr<seat>> seats;
    std::shared_ptr<python::home> home;
    ref content;                    ///< A list, also of a record's fields, or a dict, also of a set's keys.
    std::uint64_t left_after = 0;   ///< So many `outside_edits` of its store.
    bool is_whole_on_disk = false;  ///< Whether it is all of the value of its `home`.
    bool is_frozen = false;         ///< Whether another writer put it outside. An edit would then be lost unnoticed.
};

/// The proxy whose last seat this is, unless that is being destroyed.
[[nodiscard]] proxy* seated_on(const tracker& candidate) noexcept;
/// A new one, without a seat.
[[nodiscard]] ref new_proxy(PyObject* owner, type_id type);
/// The live proxy of this value, which is made if there is none.
[[nodiscard]] ref proxy_at(PyObject* owner, const cursor& at, type_id type, const std::shared_ptr<home>& within);

}  // namespace tenure::python
