#pragma once

#include <iosfwd>
#include <tenure/core/compiler.hpp>
#include <tenure/integer.hpp>
#include <tenure/map.hpp>
#include <tenure/string.hpp>
#include <tenure/vector.hpp>
#include <variant>

namespace tenure {

namespace detail {
struct value_reach;
}

/// Null, a bool, an integer, a double, a string, or an array or object of values: whatever JSON can say, in 16 bytes.
/// A wrong `as_*` or `[]` throws `std::bad_variant_access`, and a bad index or key `std::out_of_range`.
class TENURE_API value {
public:
    using array = vector<value>;
    using object = map<string, value>;

    value() noexcept { bytes_[last] = null_byte; }
    value(std::nullptr_t) noexcept : value() {}
    template <std::same_as<bool> Bool>
    value(Bool truth) noexcept {
        construct<bool>(bool_byte, truth);
    }
    template <detail::whole_number_type Number>
    value(Number number) : value(integer(number)) {}
    value(integer number) noexcept { ::new (bytes_) integer(std::move(number)); }
    template <std::floating_point Number>
    value(Number number) noexcept {
        construct<double>(double_byte, static_cast<double>(number));
    }
    value(string text) noexcept { ::new (bytes_) string(std::move(text)); }
    value(const char* text) : value(string(text)) {}
    value(std::string_view text) : value(string(text)) {}
    value(const std::string& text) : value(string(text)) {}
    value(array elements) noexcept;
    value(object members) noexcept;

    value(const value& other);
    value(value&& other) noexcept {
        std::memcpy(bytes_, other.bytes_, sizeof bytes_);
        other.bytes_[last] = null_byte;
    }
    /// The source may be a part of this value.
    value& operator=(value&& other) noexcept {
        value(std::move(other)).swap(*this);
        return *this;
    }
    template <class = void>
    value& operator=(value copy) {
        swap(copy);
        return *this;
    }
    template <detail::object_for<value> From>
        requires(!std::is_reference_v<From>)
    value& operator=(From&& other) {
        return *this = value(std::forward<From>(other));
    }
    void operator=(const value&) volatile = delete;  // See detail/arguments.hpp.
    ~value() {
        if (!is_null()) destroy();
    }

    [[nodiscard]] bool is_null() const noexcept { return bytes_[last] == null_byte; }
    [[nodiscard]] bool is_bool() const noexcept { return bytes_[last] == bool_byte; }
    [[nodiscard]] bool is_integer() const noexcept { return tag() == detail::value_tag::integer; }
    [[nodiscard]] bool is_double() const noexcept { return bytes_[last] == double_byte; }
    [[nodiscard]] bool is_string() const noexcept { return tag() == detail::value_tag::string; }
    [[nodiscard]] bool is_array() const noexcept { return bytes_[last] == array_byte; }
    [[nodiscard]] bool is_object() const noexcept { return bytes_[last] == object_byte; }

    [[nodiscard]] bool as_bool() const { return checked<bool>(is_bool()); }
    [[nodiscard]] double as_double() const { return checked<double>(is_double()); }
    [[nodiscard]] const integer& as_integer() const { return checked<integer>(is_integer()); }
    [[nodiscard]] const string& as_string() const { return checked<string>(is_string()); }
    [[nodiscard]] const array& as_array() const { return checked<array>(is_array()); }
    [[nodiscard]] const object& as_object() const { return checked<object>(is_object()); }
    integer& as_integer() { return checked<integer>(is_integer()); }
    string& as_string() { return checked<string>(is_string()); }
    array& as_array() { return checked<array>(is_array()); }
    object& as_object() { return checked<object>(is_object()); }

    const value& operator[](std::size_t index) const;
    value& operator[](std::size_t index);
    const value& operator[](std::string_view key) const;
    /// Adds a null under a missing key. A null value first becomes an object.
    value& operator[](std::string_view key);

    void swap(value& other) noexcept { std::swap(bytes_, other.bytes_); }
    friend void swap(value& left, value& right) noexcept { left.swap(right); }

    /// At any depth. Objects may differ in order; an integer never equals a double.
    friend bool operator==(const value& left, const value& right) { return left.equals(right); }

private:
    friend struct detail::value_reach;

    // A string or an integer fills all 16 bytes and ends in its own tag. The rest get theirs from here.
    static constexpr std::size_t last = 15;
    static constexpr unsigned char null_byte = 0x40;
    static constexpr unsigned char bool_byte = null_byte + static_cast<int>(detail::value_tag::boolean);
    static constexpr unsigned char double_byte = null_byte + static_cast<int>(detail::value_tag::floating);
    static constexpr unsigned char array_byte = null_byte + static_cast<int>(detail::value_tag::array);
    static constexpr unsigned char object_byte = null_byte + static_cast<int>(detail::value_tag::object);

    [[nodiscard]] detail::value_tag tag() const noexcept {
        const unsigned char byte = bytes_[last];
        if (byte >= null_byte && byte <= object_byte) return static_cast<detail::value_tag>(byte - null_byte);
        const auto tier = static_cast<integer::tier>(byte);
        return tier >= integer::tier::word && tier <= integer::tier::negative ? detail::value_tag::integer
                                                                              : detail::value_tag::string;
    }
    template <class T>
    void construct(unsigned char tag_byte, T held) noexcept {
        ::new (bytes_) T(std::move(held));
        bytes_[last] = tag_byte;
    }
    template <class T>
    [[nodiscard]] T& held() const noexcept {
        return *std::launder(reinterpret_cast<T*>(const_cast<unsigned char*>(bytes_)));
    }
    template <class T>
    [[nodiscard]] T& checked(bool is_held) const {
        if (!is_held) throw std::bad_variant_access();
        return held<T>();
    }
    void destroy() noexcept;
    [[nodiscard]] bool equals(const value& other) const;

    alignas(integer) alignas(double) unsigned char bytes_[last + 1]{};
};

/// For people: as compact JSON, but with `nan` and `inf`, and with C++ escapes for whatever is not printable text.
TENURE_API std::string to_string(const value& shown);
TENURE_API std::ostream& operator<<(std::ostream& out, const value& shown);

namespace detail {

template <>
inline constexpr bool moves_as_bytes<value> = true;

struct value_reach {
    using alternatives = std::tuple<std::monostate, bool, integer, double, string, value::array, value::object>;

    static std::size_t tag(const value& held) noexcept { return static_cast<std::size_t>(held.tag()); }
    template <std::size_t I>
    static auto& get(value& held) noexcept {
        return held.held<std::tuple_element_t<I, alternatives>>();
    }
    template <std::size_t I>
    static auto& emplace(value& held) noexcept {
        if constexpr (I == 0) {
            held = value();
        } else {
            held = value(std::tuple_element_t<I, alternatives>());
        }
        return get<I>(held);
    }
};

template <class Alternatives>
struct stored_value;
template <class... Parts>
struct stored_value<std::tuple<Parts...>> : stored_sum<value, value_reach, 0, Parts...> {};

/// The category's functions, compiled once.
template <>
struct TENURE_API stored<value> : stored_value<value_reach::alternatives> {
    static void each_owned(value& held, owned_visitor& visitor);
    static void encode(const value& held, std::byte* slot) noexcept;
    static void decode(value& held, const std::byte* slot, loader& source);
    static const description& describe();
};

}  // namespace detail
}  // namespace tenure
