#pragma once

#include <map>

#include "proxy.hpp"

/// Python objects as stored values, in two steps. *Drafting* runs Python code and checks everything, but changes
/// nothing. *Applying* runs none.
namespace tenure::python {

/// A draft is a `value`, laid out by the type that it is for:
///
///     numbers, texts, a dynamic value     the same
///     bytes, a vector of numbers          a string of them, as they lie in memory
///     record, tuple, list                 an array of the parts
///     map, set                            an array of keys and values in turn
///     optional, box; variant              null, or an array of the one value; an array of the index and the value
///     shared, weak                        null, or the number of a target
class draft {
public:
    /// `into` is the file that it is for. It is null for a default, which cannot point at anything in a file.
    draft(const type_table& types, store* into) noexcept : types_(types), into_(into) {}

    /// Throws `misfit`.
    [[nodiscard]] value of(PyObject* object, type_id type);
    [[nodiscard]] static value of_key(const type_table& types, PyObject* key, type_id type);
    /// For some elements of a vector or array.
    [[nodiscard]] value of_items(PyObject* items, const binding& list);
    /// Under the lock of the file, whose trackers it has.
    void forget_targets() noexcept { targets_.clear(); }
    /// Whether any proxy of the file was among the objects.
    [[nodiscard]] bool has_met_proxies() const noexcept { return has_met_proxies_; }

    /// Whether `replace` is one edit, which needs no transaction around it.
    [[nodiscard]] bool is_one_edit(type_id type) const;
    // In applying.cpp. The last must follow the others.
    void replace(const cursor& at, value made);
    void splice(const cursor& vector, std::size_t index, std::size_t removed, value made);
    void assign(const cursor& map, value key, value mapped);
    void link_weak_pointers();
    /// In the scratch file, where it lasts until the next key, or the next value, of its type.
    [[nodiscard]] view in_scratch(value made, type_id type, bool is_key);

private:
    /// One object that a shared or weak points at.
    struct target {
        ref object;
        std::shared_ptr<seat> known{};  ///< The target that it is, or was.
        std::optional<value> content{};
        bool is_owned = false;
    };

    value part(PyObject* object, type_id type);
    template <class Step>
    value part(PyObject* object, type_id type, Step step);
    /// What a proxy holds, or the object itself.
    ref opened(PyObject* object);
    void require_owned_targets() const;
    value elements(PyObject* sequence, const binding& vector);
    value dynamic(PyObject* object);
    value bytes(PyObject* object, const binding& type);
    value sequence(PyObject* object, const binding& type);
    value record(PyObject* object, const binding& type);
    value entries(PyObject* object, const binding& type);
    value variant(PyObject* object, const binding& type);
    value nullable(PyObject* object, const binding& type);
    value pointer(PyObject* object, const binding& type);

    /// Over a zero.
    void fill(const cursor& at, value& made);
    void fill_pointer(const cursor& at, target& to);
    /// Null unless the vector's draft is a string.
    [[nodiscard]] const descriptor* packed_number(const binding& vector) const;

    const type_table& types_;
    store* const into_;
    std::unique_ptr<scratch_space> own_scratch_;
    unsigned depth_ = 0;
    bool has_met_proxies_ = false;
    std::vector<target> targets_;
    std::map<std::pair<PyObject*, type_id>, std::size_t> target_numbers_;
    std::vector<std::pair<cursor, std::size_t>> weak_pointers_;
};

}  // namespace tenure::python
