#pragma once

#include <tenure/core/compiler.hpp>
#include <tenure/detail/guard_base.hpp>
#include <tenure/value.hpp>

namespace tenure::detail {

/// Each of these throws `std::bad_variant_access` if the value holds something else.
template <>
class TENURE_API guard_members<value> : public guard_base<value> {
public:
    using guard_base::guard_base;

    [[nodiscard]] guard<value::array> as_array() const;
    [[nodiscard]] guard<value::object> as_object() const;
    [[nodiscard]] guard<string> as_string() const;
    [[nodiscard]] guard<integer> as_integer() const;

    guard<value> operator[](std::size_t index) const;
    /// Inserts a null under a missing key. A null value first becomes an object.
    guard<value> operator[](std::string_view key) const;
};

}  // namespace tenure::detail
