#include <tenure/guard.hpp>

namespace tenure::detail {

guard<value::array> guard_members<value>::as_array() const {
    return alternative_guard(place_of(*this), **this, (*this)->as_array());
}

guard<value::object> guard_members<value>::as_object() const {
    return alternative_guard(place_of(*this), **this, (*this)->as_object());
}

guard<string> guard_members<value>::as_string() const {
    return alternative_guard(place_of(*this), **this, (*this)->as_string());
}

guard<integer> guard_members<value>::as_integer() const {
    return alternative_guard(place_of(*this), **this, (*this)->as_integer());
}

guard<value> guard_members<value>::operator[](std::size_t index) const { return as_array()[index]; }

guard<value> guard_members<value>::operator[](std::string_view key) const {
    if ((*this)->is_null()) set(value::object{{key, nullptr}});
    return as_object()[key];
}

}  // namespace tenure::detail
