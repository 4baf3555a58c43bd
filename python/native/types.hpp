#pragma once

#include <cstdint>
#include <tenure/schema.hpp>
#include <vector>

#include "boundary.hpp"

namespace tenure::python {

/// How Python sees a stored type.
enum class form : std::uint8_t {
    none,
    boolean,
    character,
    whole,
    real,
    text,
    bytes,
    coded,  ///< An enumeration, duration or time point: a number that its helper turns into an object, and back.
    tuple,
    nullable,  ///< An optional or a box.
    pointer,   ///< A shared or a weak.
    variant,
    dynamic,
    on_disk,
    // These have proxies.
    record,
    list,
    map,
    set,
};

[[nodiscard]] constexpr bool has_proxy(form of) noexcept { return of >= form::record; }
[[nodiscard]] constexpr bool is_leaf(form of) noexcept { return of <= form::coded; }

/// One type, as its `Binding` in _bindings.py describes it.
struct binding {
    const descriptor* stored;
    python::form form;
    std::string expected{};  ///< For messages.
    ref helper{};            ///< That `Binding`.
    ref proxy_class{}, plain_class{};
    std::vector<ref> field_names{};

    [[nodiscard]] type_id member(std::size_t index) const { return stored->members.at(index).type; }
};

/// A schema, and a binding for each of its types.
struct type_table {
    tenure::schema types;
    std::vector<binding> bindings{};

    /// Throws if it has not been bound.
    [[nodiscard]] const binding& operator[](type_id type) const { return bindings.at(static_cast<std::size_t>(type)); }

    template <class Visit>
    void each_reference(Visit visit) const {
        for (const binding& one : bindings) {
            for (PyObject* held : {one.helper.get(), one.proxy_class.get(), one.plain_class.get()}) visit(held);
        }
    }
    void break_cycles() noexcept {}
};

/// Calls `visit(Number{})` with the C++ type of a number that lies packed in a vector, and returns whether it is one.
template <class Visit>
bool visit_number_type(const descriptor& type, Visit visit) {
    const auto among = [&](auto... zeros) { return ((sizeof zeros == type.stride && (visit(zeros), true)) || ...); };
    if (type.kind == kind::character) return among(char{});
    if (type.kind == kind::floating) return among(float{}, double{});
    if (type.kind == kind::signed_integer) return among(int8_t{}, int16_t{}, int32_t{}, int64_t{});
    return type.kind == kind::unsigned_integer && among(uint8_t{}, uint16_t{}, uint32_t{}, uint64_t{});
}

/// Adds `Types` and `build_types`.
void define_types(PyObject* module);

}  // namespace tenure::python
