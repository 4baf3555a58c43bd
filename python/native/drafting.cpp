#include <cmath>

#include "reading.hpp"
#include "writing.hpp"

namespace tenure::python {
namespace {

imported mapping_class("collections.abc", "Mapping"), set_class("collections.abc", "Set");

[[noreturn]] void refuse_type(PyObject* object, const binding& type) {
    throw misfit{misfit::of::type, "expected " + type.expected + ", found " + type_name_of(object)};
}

[[noreturn]] void refuse_dynamic(const std::string& found) {
    throw misfit{misfit::of::type, "expected None, bool, int, float, str, list or a dict with str keys, found " +
                                       found + "; other types need a schema"};
}

bool is_instance(PyObject* object, PyObject* of) { return py(PyObject_IsInstance, object, of) != 0; }

bool is_sequence(PyObject* object) {
    static imported is_other_sequence("tenure._scalars", "is_sequence");
    if (PyList_Check(object) || PyTuple_Check(object)) return true;
    return !PyDict_Check(object) && call(is_other_sequence, {object}) == Py_True;
}

/// A short spelling of an index or key, for a path.
std::string subscript(PyObject* key) {
    constexpr Py_ssize_t most_characters = 60;
    return "[" + bytes_of_text(py(PyUnicode_Substring, py(PyObject_Repr, key), 0, most_characters)) + "]";
}
std::string subscript(std::size_t index) { return "[" + std::to_string(index) + "]"; }

/// Runs `make`, and adds `step()` to the path of a misfit.
template <class Make, class Step>
value within(Make make, Step step) {
    try {
        return make();
    } catch (misfit& failure) {
        failure.path.insert(0, step());
        throw;
    }
}

integer to_integer(PyObject* whole) {
    int overflow = 0;
    const long long small = py(PyLong_AsLongLongAndOverflow, whole, &overflow);
    if (overflow == 0) return small;
    static imported magnitude_of("tenure._scalars", "magnitude_of");
    return integer::from_magnitude(bytes_in(call(magnitude_of, {whole})), overflow < 0);
}

value whole_for(PyObject* object, const binding& type) {
    if (PyIndex_Check(object) == 0) refuse_type(object, type);
    integer whole = to_integer(object);
    visit_number_type(*type.stored, [&]<class Number>(Number /*zero*/) {
        if constexpr (std::is_integral_v<Number>) {
            constexpr Number least = std::numeric_limits<Number>::min(), most = std::numeric_limits<Number>::max();
            if (whole >= least && whole <= most) return;
            throw misfit{misfit::of::range, "expected a number from " + std::to_string(least) + " to " +
                                                std::to_string(most) + ", found " +
                                                (whole.fits_int64() ? whole.to_string() : "one of more than 63 bits")};
        }
    });
    return whole;
}

value real_for(PyObject* object, const binding& type) {
    static imported real_class("numbers", "Real");
    if (!PyFloat_Check(object) && !PyLong_Check(object) && !is_instance(object, real_class)) refuse_type(object, type);
    const double real = PyLong_Check(object) ? to_integer(object).to_double() : py(PyFloat_AsDouble, object);
    // Halfway from the largest float to 2^128.
    const bool overflows = std::isinf(real) ? PyLong_Check(object) != 0
                                            : type.stored->stride == sizeof(float) && std::fabs(real) >= 0x1.ffffffp127;
    if (overflows) throw misfit{misfit::of::range, "the number is too large for a " + type.expected};
    return real;
}

value text_for(PyObject* object, const binding& type) {
    if (!PyUnicode_Check(object)) refuse_type(object, type);
    std::string room;
    const std::string_view bytes = bytes_of_text(object, room);
    if (type.form == form::character && bytes.size() != 1)
        throw misfit{misfit::of::value, "expected a str of one byte"};
    return bytes;
}

template <class Number>
Number number_in(const value& made) {
    if constexpr (std::is_floating_point_v<Number>) {
        return static_cast<Number>(made.as_double());
    } else {
        const integer& whole = made.as_integer();
        // Past int64_t, the bits are those of the number less 2^64.
        return static_cast<Number>((whole.fits_int64() ? whole : whole - UINT64_MAX - 1).to_int64());
    }
}

}  // namespace

void draft::require_owned_targets() const {
    for (const target& one : targets_) {
        if (one.is_owned || one.known) continue;
        throw misfit{misfit::of::value, "a Weak field has a " + type_name_of(one.object) +
                                            " that is in no Shared place; set it to one from the file, or to None"};
    }
}

value draft::of(PyObject* object, type_id type) {
    value made = part(object, type);
    require_owned_targets();
    return made;
}

value draft::of_items(PyObject* items, const binding& list) {
    try {
        value made = elements(items, list);
        require_owned_targets();
        return made;
    } catch (misfit& failure) {
        // The index of a single item says nothing.
        if (length_of(items) == 1 && failure.path.starts_with("[0]")) failure.path.erase(0, 3);
        throw;
    }
}

value draft::of_key(const type_table& types, PyObject* key, type_id type) {
    return draft(types, nullptr).part(key, type);
}

bool draft::is_one_edit(type_id type) const {
    const binding& bound = types_[type];
    return bound.form == form::dynamic || (is_leaf(bound.form) && bound.form != form::bytes);
}

ref draft::opened(PyObject* object) {
    const proxy* container = boxed<proxy>::find(object);
    if (container == nullptr) return ref::to(object);
    has_met_proxies_ = has_met_proxies_ || &container->file() == into_;
    return contents_of(*container);
}

template <class Step>
value draft::part(PyObject* object, type_id type, Step step) {
    return within([&] { return part(object, type); }, step);
}

value draft::part(PyObject* object, type_id type) {
    const binding& bound = types_[type];
    switch (bound.form) {
        case form::none: return object == Py_None ? value() : (refuse_type(object, bound), value());
        case form::boolean:
            return PyBool_Check(object) ? value(object == Py_True) : (refuse_type(object, bound), value());
        case form::whole: return whole_for(object, bound);
        case form::real: return real_for(object, bound);
        case form::character:
        case form::text: return text_for(object, bound);
        case form::bytes: return bytes(object, bound);
        case form::coded: {
            const ref ticks = call(attribute(bound.helper, "encode"), {object});
            if (ticks == Py_NotImplemented) refuse_type(object, bound);
            return part(ticks, bound.member(0));
        }
        case form::dynamic: return dynamic(object);
        case form::on_disk: return part(object, bound.member(0));
        case form::nullable:
        case form::pointer: return nullable(object, bound);
        case form::variant: return variant(object, bound);
        case form::record: return record(object, bound);
        case form::tuple:
        case form::list: return sequence(object, bound);
        case form::map:
        case form::set: break;
    }
    return entries(object, bound);
}

value draft::dynamic(PyObject* object) {
    if (object == Py_None) return {};
    if (PyBool_Check(object)) return object == Py_True;
    if (PyLong_Check(object)) return to_integer(object);
    if (std::string room; PyUnicode_Check(object)) return bytes_of_text(object, room);
    if (PyFloat_Check(object)) return PyFloat_AsDouble(object);

    const level nested(depth_);
    if (const proxy* container = boxed<proxy>::find(object)) {
        if (container->bound().form != form::list && container->bound().form != form::map)
            refuse_dynamic(type_name_of(object));
    }
    const ref plain = opened(object);
    if (is_sequence(plain)) {
        const ref all = py(PySequence_Tuple, plain);
        value::array made;
        made.reserve(length_of(all));
        for (std::size_t at = 0, count = length_of(all); at < count; ++at)
            made.push_back(within([&] { return dynamic(item_of(all, at)); }, [at] { return subscript(at); }));
        return made;
    }
    if (!PyDict_Check(plain.get()) && !is_instance(plain, mapping_class)) {
        if (PyIndex_Check(object) != 0) return to_integer(object);
        refuse_dynamic(type_name_of(object));
    }
    const ref all = py(PyMapping_Items, plain);
    value::object members;
    members.reserve(length_of(all));
    for (std::size_t at = 0; at < length_of(all); ++at) {
        const ref item = item_of(all, at), key = item_of(item, 0);
        if (!PyUnicode_Check(key.get())) refuse_dynamic("a key of type " + type_name_of(key));
        value member = within([&] { return dynamic(item_of(item, 1)); }, [&] { return subscript(key); });
        std::string room;
        members.insert_or_assign(string(bytes_of_text(key, room)), std::move(member));
    }
    return members;
}

value draft::bytes(PyObject* object, const binding& type) {
    static imported bytes_from("tenure._scalars", "bytes_from");
    const ref all = PyBytes_Check(object) ? ref::to(object) : call(bytes_from, {object});
    if (all == Py_NotImplemented) refuse_type(object, type);
    const std::string_view packed = bytes_in(all);
    if (type.stored->kind == kind::array && packed.size() != type.stored->length) {
        throw misfit{misfit::of::value, "expected " + std::to_string(type.stored->length) + " bytes, found " +
                                            std::to_string(packed.size())};
    }
    return packed;
}

const descriptor* draft::packed_number(const binding& vector) const {
    const descriptor* element = types_[vector.member(0)].stored;
    if (vector.form == form::bytes && element->kind == kind::enumeration)
        element = types_[element->members[0].type].stored;
    const bool is_packed = vector.form == form::bytes || vector.stored->kind == kind::vector;
    return is_packed && visit_number_type(*element, [](auto /*zero*/) {}) ? element : nullptr;
}

value draft::elements(PyObject* sequence, const binding& vector) {
    const ref all = py(PySequence_Tuple, sequence);
    const std::size_t count = length_of(all);
    const auto element = [&](std::size_t at) {
        return part(item_of(all, at), vector.member(vector.form == form::tuple ? at : 0),
                    [at] { return subscript(at); });
    };
    if (const descriptor* packed = vector.form == form::list ? packed_number(vector) : nullptr) {
        std::string numbers;
        visit_number_type(*packed, [&]<class Number>(Number one) {
            for (std::size_t at = 0; at < count; ++at) {
                one = number_in<Number>(element(at));
                numbers.append(reinterpret_cast<const char*>(&one), sizeof one);
            }
        });
        return numbers;
    }
    value::array made;
    made.reserve(count);
    for (std::size_t at = 0; at < count; ++at) made.push_back(element(at));
    return made;
}

value draft::sequence(PyObject* object, const binding& type) {
    if (!is_sequence(object)) refuse_type(object, type);
    const level nested(depth_);
    const ref all = py(PySequence_Tuple, opened(object));
    const std::size_t length = type.form == form::tuple ? type.stored->members.size() : type.stored->length;
    if (type.stored->kind != kind::vector && length_of(all) != length) {
        throw misfit{misfit::of::value,
                     "expected " + std::to_string(length) + " items, found " + std::to_string(length_of(all))};
    }
    return elements(all, type);
}

value draft::record(PyObject* object, const binding& type) {
    const level nested(depth_);
    const auto* as = reinterpret_cast<PyObject*>(Py_TYPE(object));
    const bool is_plain = as == type.plain_class;
    const ref all = is_plain                 ? none()
                    : as == type.proxy_class ? opened(object)
                                             : call(attribute(type.helper, "encode"), {object});
    if (all == Py_NotImplemented) refuse_type(object, type);
    value::array fields;
    fields.reserve(type.field_names.size());
    for (const ref& name : type.field_names) {
        const ref field = is_plain ? py(PyObject_GetAttr, object, name) : item_of(all, fields.size());
        fields.push_back(part(field, type.member(fields.size()), [&] { return "." + bytes_of_text(name); }));
    }
    return fields;
}

value draft::entries(PyObject* object, const binding& type) {
    const bool is_set = type.form == form::set;
    if (!(is_set ? PyAnySet_Check(object) || is_instance(object, set_class)
                 : PyDict_Check(object) || is_instance(object, mapping_class))) {
        refuse_type(object, type);
    }
    const level nested(depth_);
    const ref all = py(is_set ? PySequence_List : PyMapping_Items, opened(object));
    value::array made;
    for (std::size_t at = 0; at < length_of(all); ++at) {
        const ref item = item_of(all, at), key = is_set ? item : item_of(item, 0);
        made.push_back(part(key, type.member(0), [&] { return subscript(key); }));
        made.push_back(is_set ? value() : part(item_of(item, 1), type.member(1), [&] { return subscript(key); }));
    }
    return made;
}

value draft::variant(PyObject* object, const binding& type) {
    const level nested(depth_);
    const ref candidates = call(attribute(type.helper, "encode"), {object});
    static imported error_class("tenure._errors", "Error");
    PyObject* const our_errors = error_class;
    for (std::size_t at = 0, count = length_of(candidates); at < count; ++at) {
        const ref candidate = item_of(candidates, at);
        const std::size_t index = to_size(item_of(candidate, 0)), known_targets = targets_.size();
        try {
            value::array made{index};
            made.push_back(part(item_of(candidate, 1), type.member(index)));
            return made;
        } catch (const misfit&) {
            if (at + 1 == count) throw;
        } catch (const python_error&) {
            if (at + 1 == count || PyErr_ExceptionMatches(our_errors) == 0) throw;
            PyErr_Clear();
        }
        std::erase_if(target_numbers_, [&](const auto& known) { return known.second >= known_targets; });
        targets_.resize(known_targets);
    }
    refuse_type(object, type);
}

value draft::nullable(PyObject* object, const binding& type) {
    if (object == Py_None) return {};
    const level nested(depth_);
    static imported some("tenure._scalars", "Some");
    const bool is_wrapped = reinterpret_cast<PyObject*>(Py_TYPE(object)) == static_cast<PyObject*>(some);
    const ref held = is_wrapped ? attribute(object, "value") : ref::to(object);
    if (type.form == form::pointer) return pointer(held, type);
    value::array made;
    made.push_back(part(held, type.member(0)));
    return made;
}

// An object that comes twice is one target, as it is one object in Python.
value draft::pointer(PyObject* object, const binding& type) {
    const type_id held = type.member(0);
    const bool has_identity = !is_leaf(types_[held].form);
    const auto known = has_identity ? target_numbers_.find({object, held}) : target_numbers_.end();
    const std::size_t index = known != target_numbers_.end() ? known->second : targets_.size();
    const proxy* container = boxed<proxy>::find(object);
    if (index == targets_.size()) {
        const bool is_ours = container != nullptr && &container->file() == into_ && container->type == held;
        targets_.push_back({ref::to(object), is_ours ? container->shared_seat() : nullptr});
        target_numbers_.try_emplace({object, held}, index);
    }
    if (type.stored->kind == kind::weak || std::exchange(targets_[index].is_owned, true)) return index;
    if (targets_[index].known && container->content == nullptr) return index;
    try {
        value content = part(object, held);
        targets_[index].content = std::move(content);
    } catch (...) {
        // A variant may go on to another alternative.
        targets_[index].is_owned = false;
        throw;
    }
    return index;
}

}  // namespace tenure::python
