#include "reading.hpp"

#include <unordered_map>

#include "writing.hpp"

namespace tenure::python {
namespace {

view look_at(const view& place) { return place; }
view look_at(const cursor& place) { return *place; }

ref bytes_object(std::string_view bytes) {
    return ref::from(PyBytes_FromStringAndSize(bytes.data(), static_cast<Py_ssize_t>(bytes.size())));
}

ref read_whole(const view& stored) {
    const integer whole = stored.as_integer();
    if (whole.fits_int64()) return number(whole.to_int64());
    static imported from_magnitude("tenure._scalars", "from_magnitude");
    return call(from_magnitude, {bytes_object(whole.magnitude()), truth(whole.sign() < 0)});
}

ref read_leaf(const type_table& types, const binding& type, const view& stored) {
    if (type.form == form::whole) return read_whole(stored);
    if (type.form == form::text) return text(stored.as_string());
    if (type.form == form::real) return ref::from(PyFloat_FromDouble(stored.as_double()));
    if (type.form == form::boolean) return truth(stored.as_bool());
    if (type.form == form::character) return text(std::string(1, stored.as_char()));
    if (type.form == form::coded)
        return call(attribute(type.helper, "decode"), {read_leaf(types, types[type.member(0)], stored.value())});
    if (type.form != form::bytes) return none();
    const bool is_char = types[type.member(0)].stored->kind == kind::character;
    const void* first =
        is_char ? static_cast<const void*>(stored.as_numbers<char>().data()) : stored.as_numbers<std::uint8_t>().data();
    return bytes_object({static_cast<const char*>(first), stored.size()});
}

template <class Way, class Place>
ref read(Way& way, const Place& at);

template <class Way, class Place>
ref read_tuple(Way& way, const Place& at) {
    const ref parts = new_list();
    for (std::size_t index = 0; index < look_at(at).size(); ++index) append(parts, read(way, at[index]));
    return py(PyList_AsTuple, parts);
}

/// The one walk down to the next container. A `Way` says what becomes of that, of a target, and of a value on disk.
template <class Way, class Place>
ref read(Way& way, const Place& at) {
    const view stored = look_at(at);
    if (ref leaf = read_if_leaf(way.types, stored)) return leaf;
    const binding& type = way.types[stored.type()];
    if (has_proxy(type.form)) return way.container(at, stored.type());
    if (type.form == form::dynamic) return way.container(at.value(), stored.value().type());
    const level nested(way.depth);
    if (type.form == form::on_disk) return way.on_disk(at);
    if (type.form == form::tuple) return read_tuple(way, at);
    if (type.form == form::variant)
        return call(attribute(type.helper, "decode"), {tuple_of({number(stored.index()), read(way, at.value())})});
    if (!stored.has_value()) return none();
    ref held = type.form == form::pointer ? way.target(at) : read(way, at.value());
    static imported some("tenure._scalars", "Some");
    PyObject* const wrapper = some;
    return held == Py_None || reinterpret_cast<PyObject*>(Py_TYPE(held.get())) == wrapper ? call(wrapper, {held})
                                                                                          : held;
}

struct live_way {
    PyObject* owner;
    const std::shared_ptr<home>& within;
    const type_table& types = boxed<store>::in(owner).types();
    unsigned depth = 0;

    [[nodiscard]] ref container(const cursor& at, type_id type) const { return proxy_at(owner, at, type, within); }
    ref target(const cursor& pointer) { return read(*this, pointer.value()); }
    [[nodiscard]] ref on_disk(const cursor& holder) const { return read_from_disk(owner, holder, holder->value(), {}); }
};

/// What the two ways of copying have in common. A container is filled later, so that no depth costs stack.
template <class Way>
class copying {
public:
    explicit copying(const type_table& table) noexcept : types(table) {}

    ref on_disk(const view& holder) { return read(self(), holder.value()); }
    ref target(const view& pointer) {
        const std::uint32_t identity = pointer.identity();
        if (const auto known = targets_.find(identity); known != targets_.end()) return known->second;
        return targets_[identity] = self().new_target(pointer);
    }

    void fill_all() {
        while (!unfilled_.empty()) {
            const auto [made, stored] = std::move(unfilled_.back());
            unfilled_.pop_back();
            fill(made, stored);
        }
    }

    const type_table& types;
    unsigned depth = 0;

protected:
    ref fill_later(ref made, const view& stored) { return unfilled_.emplace_back(std::move(made), stored).first; }

private:
    Way& self() noexcept { return static_cast<Way&>(*this); }

    void fill(PyObject* made, const view& stored) {
        const binding& type = types[stored.type()];
        if (type.form == form::map || type.form == form::set) {
            for (const view::entry& entry : stored.items()) {
                const ref key = read_key(types, entry.key);
                PyDict_Check(made) ? py(PyDict_SetItem, made, key, read(self(), entry.value))
                                   : py(PySet_Add, made, key);
            }
            return;
        }
        const bool has_fields = type.form == form::record && Way::has_records;
        for (std::size_t index = 0; index < stored.size(); ++index) {
            const ref part = read(self(), stored[index]);
            has_fields ? py(PyObject_GenericSetAttr, made, type.field_names.at(index), part)
                       : py(PyList_Append, made, part);
        }
    }

    std::vector<std::pair<ref, view>> unfilled_;
    std::unordered_map<std::uint32_t, ref> targets_;
};

struct plain_way : copying<plain_way> {
    static constexpr bool has_records = true;
    plain_way(const type_table& table, bool reads_key) noexcept : copying(table), is_key(reads_key) {}

    bool is_key;  ///< Then it must be hashable.

    ref new_target(const view& pointer) { return read(*this, pointer.value()); }
    ref container(const view& stored, type_id type) {
        if (is_key && types[type].form == form::list) return read_tuple(*this, stored);
        PyObject* as = types[type].plain_class;
        // As `copy` does, this goes around `__init__`.
        return fill_later(
            types[type].form == form::record ? call(attribute(as, "__new__"), {as}) : py(PyObject_CallNoArgs, as),
            stored);
    }
};

ref read_copy(const type_table& types, const view& stored, bool is_key) {
    if (const binding& type = types[stored.type()]; is_leaf(type.form)) return read_leaf(types, type, stored);
    plain_way way(types, is_key);
    ref made = read(way, stored);
    way.fill_all();
    return made;
}

class outside_way : public copying<outside_way> {
public:
    static constexpr bool has_records = false;
    outside_way(PyObject* owner, bool is_frozen)
        : copying(boxed<store>::in(owner).types()), owner_(owner), is_frozen_(is_frozen) {}
    outside_way(const outside_way&) = delete;
    outside_way& operator=(const outside_way&) = delete;
    ~outside_way() {
        // After a failure they are lost, and do not show a part of their value.
        for (const ref& one : begun_) boxed<proxy>::in(one).content = {};
    }

    ref put_outside(ref leaving, const view& stored) {
        const form of = types[stored.type()].form;
        ref content = of == form::map || of == form::set ? py(PyDict_New) : new_list();
        proxy& state = boxed<proxy>::in(begun_.emplace_back(leaving));
        state.content = fill_later(std::move(content), stored);
        state.is_frozen = is_frozen_;
        state.left_after = state.file().outside_edits;
        return leaving;
    }
    void finish() {
        fill_all();
        begun_.clear();
    }

    ref container(const view& stored, type_id type) {
        const tracker* known = tracker::find(stored, is_seated);
        return known != nullptr ? leaving(*seated_on(*known), stored) : put_outside(new_proxy(owner_, type), stored);
    }
    ref new_target(const view& pointer) {
        auto own = std::make_shared<seat>(pointer);
        const std::optional<cursor> still_there = own->place();
        const view stored = pointer.value();
        const tracker* known = tracker::find(pointer, is_seated);
        ref made;
        if (still_there) {
            made = read_live(owner_, *still_there, nullptr);
        } else if (!has_proxy(types[stored.type()].form)) {
            made = read(*this, stored);
        } else if (known != nullptr) {
            made = leaving(*seated_on(*known), stored);
        } else {
            // With its seat, it is the same target when it is stored again, and weak pointers find it.
            made = new_proxy(owner_, stored.type());
            boxed<proxy>::in(made).take_seat(own, nullptr);
            put_outside(made, stored);
        }
        boxed<store>::in(owner_).bury(std::move(own));
        return made;
    }

private:
    static bool is_seated(const tracker& candidate) { return seated_on(candidate) != nullptr; }

    ref leaving(const proxy& known, const view& stored) {
        return known.content != nullptr ? ref::to(known.object()) : put_outside(ref::to(known.object()), stored);
    }

    PyObject* owner_;
    bool is_frozen_;
    std::vector<ref> begun_;
};

}  // namespace

level::level(unsigned& depth) : depth_(depth) {
    if (depth_ == most_levels) {
        throw error(errc::limit, "",
                    "a value contains itself, or is nested more than " + std::to_string(most_levels) + " levels deep");
    }
    ++depth_;
}

ref read_if_leaf(const type_table& types, const view& stored) {
    const view held = stored.kind() == kind::value ? stored.value() : stored;
    const binding& type = types[held.type()];
    return is_leaf(type.form) ? read_leaf(types, type, held) : ref();
}

ref read_live(PyObject* owner, const cursor& at, const std::shared_ptr<home>& within) {
    live_way way{owner, within};
    return read(way, at);
}

ref read_from_disk(PyObject* owner, const cursor& holder, const view& stored, std::optional<value> key) {
    store& file = boxed<store>::in(owner);
    if (ref leaf = read_if_leaf(file.types(), stored)) return leaf;
    detached_value copy = file.scratch_file().make(stored.type());
    copy.edit().set(stored);
    const auto made = std::make_shared<home>(home{std::move(copy), {std::make_shared<seat>(holder), std::move(key)}});
    ref read = read_live(owner, made->copy.edit(), made);
    if (proxy* whole = boxed<proxy>::find(read)) whole->is_whole_on_disk = true;
    return read;
}

ref read_plain(const type_table& types, const view& stored) { return read_copy(types, stored, false); }
ref read_key(const type_table& types, const view& stored) { return read_copy(types, stored, true); }

void put_outside(proxy& leaving, const view& last, bool is_frozen) {
    outside_way way(leaving.owner, is_frozen);
    way.put_outside(ref::to(leaving.object()), last);
    way.finish();
}

ref contents_of(const proxy& container) {
    const access held(container.file());
    if (const ref content = container.content)
        return PyDict_Check(content.get()) ? py(PyDict_Copy, content) : py(PySequence_List, content);
    return held.read([&] {
        const cursor at = container.place();
        const view stored = *at;
        const binding& type = container.bound();
        const std::shared_ptr<home> within = container.home;
        if (type.form == form::list || type.form == form::record) {
            ref parts = new_list();
            for (std::size_t index = 0; index < stored.size(); ++index)
                append(parts, read_live(container.owner, at[index], within));
            return parts;
        }
        ref entries = py(PyDict_New);
        const type_table& types = container.file().types();
        for (const view::entry& entry : stored.items()) {
            const ref key = read_key(types, entry.key);
            py(PyDict_SetItem, entries, key,
               stored.kind() == kind::disk_map
                   ? read_from_disk(container.owner, at, entry.value, draft::of_key(types, key, type.member(0)))
                   : read_live(container.owner, *at.find(entry.key), within));
        }
        return entries;
    });
}

}  // namespace tenure::python
