// Schemas to and from Python, as the `Descriptor`s of _descriptors.py.
#include "types.hpp"

#include "proxy.hpp"

namespace tenure::python {
namespace {

template <class Visit>
void each_in(PyObject* owner, const char* name, Visit visit) {
    const ref all = py(PySequence_Tuple, attribute(owner, name));
    for (std::size_t at = 0; at < length_of(all); ++at) visit(item_of(all, at));
}

kind kind_named(std::string_view name) {
    for (auto of = kind::unit; !to_string(of).empty(); of = static_cast<kind>(static_cast<int>(of) + 1)) {
        if (to_string(of) == name) return of;
    }
    raise(PyExc_ValueError, "no such kind");
}

descriptor descriptor_from(PyObject* given) {
    const auto whole = [given](const char* name) { return py(PyLong_AsLongLong, attribute(given, name)); };
    descriptor made{.kind = kind_named(bytes_of_text(attribute(given, "kind"))),
                    .name = bytes_of_text(attribute(given, "name")),
                    .stride = static_cast<std::uint32_t>(whole("stride")),
                    .length = static_cast<std::uint32_t>(whole("length")),
                    .period_numerator = whole("numerator"),
                    .period_denominator = whole("denominator")};
    each_in(given, "members", [&](const ref& part) {
        made.members.push_back({bytes_of_text(item_of(part, 0)), static_cast<type_id>(to_size(item_of(part, 1)))});
    });
    each_in(given, "enumerators", [&](const ref& named) {
        made.enumerators.push_back({bytes_of_text(item_of(named, 0)), py(PyLong_AsLongLong, item_of(named, 1))});
    });
    each_in(given, "renamed", [&](const ref& names) {
        renamed_field change{bytes_of_text(item_of(names, 0)), bytes_of_text(item_of(names, 1))};
        const auto field = std::ranges::find(made.members, change.new_name, &member::name);
        field != made.members.end() ? field->former_names.push_back(change.old_name)
                                    : made.earlier_renames.push_back(std::move(change));
    });
    each_in(given, "dropped", [&](const ref& name) { made.dropped_fields.push_back(bytes_of_text(name)); });
    each_in(given, "former_names", [&](const ref& name) { made.former_names.push_back(bytes_of_text(name)); });
    return made;
}

ref build_types(PyObject* /*module*/, PyObject* descriptors, PyObject* root) {
    schema_builder builder;
    for (std::size_t at = 0; at < length_of(descriptors); ++at) builder.add(descriptor_from(item_of(descriptors, at)));
    std::vector<type_id> renumbered;
    schema types = builder.finish(static_cast<type_id>(to_size(root)), &renumbered);
    const ref ids = new_list();
    for (const type_id id : renumbered) append(ids, number(static_cast<std::uint32_t>(id)));
    return tuple_of({boxed<type_table>::make(boxed<type_table>::type, std::move(types)), ids});
}

ref describe_types(PyObject* self) {
    static imported descriptor_class("tenure._descriptors", "Descriptor");
    const schema& types = boxed<type_table>::in(self).types;
    ref all = new_list();
    for (std::uint32_t id = 0; id < types.size(); ++id) {
        const descriptor& type = types[type_id{id}];
        const ref members = new_list(), enumerators = new_list();
        for (const member& part : type.members)
            append(members, tuple_of({text(part.name), number(static_cast<std::uint32_t>(part.type))}));
        for (const enumerator& named : type.enumerators)
            append(enumerators, tuple_of({text(named.name), number(named.number)}));
        append(all, call(descriptor_class, {text(to_string(type.kind)), members, text(type.name), number(type.stride),
                                            number(type.length), enumerators, number(type.period_numerator),
                                            number(type.period_denominator)}));
    }
    return all;
}

form form_of(const schema& types, const descriptor& type) {
    switch (type.kind) {
        case kind::unit: return form::none;
        case kind::boolean: return form::boolean;
        case kind::character: return form::character;
        case kind::signed_integer:
        case kind::unsigned_integer:
        case kind::integer: return form::whole;
        case kind::floating: return form::real;
        case kind::string: return form::text;
        case kind::enumeration:
        case kind::duration:
        case kind::time_point: return form::coded;
        case kind::tuple: return form::tuple;
        case kind::optional:
        case kind::box: return form::nullable;
        case kind::shared:
        case kind::weak: return form::pointer;
        case kind::variant: return form::variant;
        case kind::value: return form::dynamic;
        case kind::on_disk: return form::on_disk;
        case kind::record: return form::record;
        case kind::map:
        case kind::sorted_map:
        case kind::disk_map: return types[type.members[1].type].kind == kind::unit ? form::set : form::map;
        case kind::array:
        case kind::vector: break;
    }
    // A `std::byte` is an enumeration without names.
    const descriptor& element = types[type.members[0].type];
    const bool is_unnamed = element.kind == kind::enumeration && element.name.empty() && element.enumerators.empty();
    const descriptor& unit = is_unnamed ? types[element.members[0].type] : element;
    const bool is_byte = unit.stride == 1 && (unit.kind == kind::unsigned_integer || unit.kind == kind::character);
    return is_byte ? form::bytes : form::list;
}

ref list_forms(PyObject* self) {
    constexpr std::array names{"none",    "bool",    "char",   "int",      "float",   "str",
                               "bytes",   "coded",   "tuple",  "nullable", "pointer", "variant",
                               "dynamic", "on_disk", "record", "list",     "dict",    "set"};
    const schema& types = boxed<type_table>::in(self).types;
    ref all = new_list();
    for (std::uint32_t id = 0; id < types.size(); ++id)
        append(all, text(names.at(static_cast<std::size_t>(form_of(types, types[type_id{id}])))));
    return all;
}

ref bind_types(PyObject* self, PyObject* helpers) {
    type_table& table = boxed<type_table>::in(self);
    std::vector<binding> all;
    for (std::uint32_t id = 0; id < table.types.size(); ++id) {
        const descriptor& type = table.types[type_id{id}];
        const ref helper = item_of(helpers, id);
        binding& made = all.emplace_back(
            binding{&type, form_of(table.types, type), bytes_of_text(attribute(helper, "expected")), helper});
        if (!has_proxy(made.form)) continue;
        made.proxy_class = attribute(helper, "proxy_class");
        made.plain_class = attribute(helper, "plain_class");
        each_in(helper, "field_names", [&](const ref& name) { made.field_names.push_back(name); });
        const auto* proxy_type = reinterpret_cast<PyTypeObject*>(made.proxy_class.get());
        if (!PyType_Check(made.proxy_class.get()) || !PyType_Check(made.plain_class.get()) ||
            PyType_IsSubtype(const_cast<PyTypeObject*>(proxy_type), boxed<proxy>::type) == 0) {
            raise(PyExc_TypeError, "expected the class of a proxy");
        }
    }
    if (!table.bindings.empty()) raise(PyExc_TypeError, "the types are bound already");
    table.bindings = std::move(all);
    return none();
}

}  // namespace

void define_types(PyObject* module) {
    static PyMethodDef methods[] = {
        method<&describe_types>("describe"), method<&list_forms>("forms"), method<&bind_types>("bind"), {}};
    static PyMethodDef functions[] = {method<&build_types>("build_types"), {}};
    boxed<type_table>::define(module, "tenure._native.Types", {{Py_tp_methods, methods}});
    py(PyModule_AddFunctions, module, functions);
}

}  // namespace tenure::python
