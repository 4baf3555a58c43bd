#pragma once

#include <compare>
#include <concepts>
#include <cstdint>
#include <iosfwd>
#include <span>
#include <string>
#include <string_view>
#include <tenure/core/compiler.hpp>
#include <tenure/detail/stored.hpp>

namespace tenure {

namespace detail {
struct integer_access;

template <class T>
concept whole_number_type = std::integral<T> && !std::same_as<T, bool> && sizeof(T) <= sizeof(std::int64_t);
}  // namespace detail

/// A whole number of any size. Exactly while it does not fit `int64_t` it has an allocation; otherwise arithmetic
/// needs none. Division truncates, and by zero it throws `std::domain_error`.
class TENURE_API integer {
public:
    integer() noexcept : small_(0) {}
    template <detail::whole_number_type Number>
    integer(Number number) : small_(static_cast<std::int64_t>(number)) {
        if constexpr (std::is_unsigned_v<Number> && sizeof(Number) == sizeof small_) {
            if (small_ < 0) become_unsigned(number);
        }
    }
    /// Decimal digits after an optional sign. Anything else throws `std::invalid_argument`.
    explicit integer(std::string_view text);
    integer(const integer& other) : small_(other.fits_int64() ? other.small_ : 0) {
        if (!other.fits_int64()) copy_digits(other);
    }
    integer(integer&& other) noexcept : integer() { swap(other); }
    integer& operator=(integer&& other) noexcept {
        integer(std::move(other)).swap(*this);
        return *this;
    }
    template <class = void>
    integer& operator=(integer copy) {
        swap(copy);
        return *this;
    }
    void operator=(const integer&) volatile = delete;  // See detail/arguments.hpp.
    ~integer() {
        if (!fits_int64()) detail::destroy_block(block_, detail::byte_layout);
    }

    [[nodiscard]] bool fits_int64() const noexcept { return tier_ == tier::word; }
    /// Throws `std::out_of_range` unless it fits.
    [[nodiscard]] std::int64_t to_int64() const { return fits_int64() ? small_ : refuse_int64(); }
    /// The nearest, or an infinity.
    [[nodiscard]] double to_double() const;
    /// -1, 0 or 1.
    [[nodiscard]] int sign() const noexcept {
        if (fits_int64()) return int{small_ > 0} - int{small_ < 0};
        return tier_ == tier::positive ? 1 : -1;
    }
    [[nodiscard]] std::string to_string() const;
    /// The bytes of its absolute value, the lowest first, and back. Unlike with decimal digits, the time is linear.
    [[nodiscard]] std::string magnitude() const;
    [[nodiscard]] static integer from_magnitude(std::string_view bytes, bool is_negative);
    explicit operator bool() const noexcept { return sign() != 0; }
    explicit operator std::int64_t() const { return to_int64(); }
    explicit operator double() const { return to_double(); }

    friend integer operator+(const integer& left, const integer& right) {
        std::int64_t sum = 0;
        if (are_small(left, right) && detail::quick_sum(left.small_, right.small_, sum)) return sum;
        return calculate(left, '+', right);
    }
    friend integer operator-(const integer& left, const integer& right) {
        std::int64_t difference = 0;
        if (are_small(left, right) && detail::quick_difference(left.small_, right.small_, difference))
            return difference;
        return calculate(left, '-', right);
    }
    friend integer operator*(const integer& left, const integer& right) {
        std::int64_t product = 0;
        if (are_small(left, right) && detail::quick_product(left.small_, right.small_, product)) return product;
        return calculate(left, '*', right);
    }
    friend integer operator/(const integer& left, const integer& right) {
        if (!are_small(left, right) || right.small_ == 0) return calculate(left, '/', right);
        return right.small_ == -1 ? -left : integer(left.small_ / right.small_);
    }
    friend integer operator%(const integer& left, const integer& right) {
        if (!are_small(left, right) || right.small_ == 0) return calculate(left, '%', right);
        return right.small_ == -1 ? 0 : left.small_ % right.small_;
    }
    integer operator-() const { return integer() - *this; }
    integer operator+() const { return *this; }
    integer& operator+=(const integer& other) { return *this = *this + other; }
    integer& operator-=(const integer& other) { return *this = *this - other; }
    integer& operator*=(const integer& other) { return *this = *this * other; }
    integer& operator/=(const integer& other) { return *this = *this / other; }
    integer& operator%=(const integer& other) { return *this = *this % other; }
    integer& operator++() { return *this += 1; }
    integer& operator--() { return *this -= 1; }
    integer operator++(int) { return std::exchange(*this, *this + 1); }
    integer operator--(int) { return std::exchange(*this, *this - 1); }

    friend std::strong_ordering operator<=>(const integer& left, const integer& right) noexcept {
        return are_small(left, right) ? left.small_ <=> right.small_ : compare_large(left, right);
    }
    friend bool operator==(const integer& left, const integer& right) noexcept { return std::is_eq(left <=> right); }

    void swap(integer& other) noexcept {
        std::byte number[sizeof small_];
        std::memcpy(number, &small_, sizeof number);
        std::memmove(&small_, &other.small_, sizeof number);
        std::memcpy(&other.small_, number, sizeof number);
        std::swap(tier_, other.tier_);
    }
    friend void swap(integer& left, integer& right) noexcept { left.swap(right); }

private:
    friend struct detail::integer_access;
    friend struct detail::stored<integer>;
    friend class value;

    // It is the last byte, and differs from every last byte of a string: a `value` tells the two apart by it.
    enum class tier : unsigned char { word = 0x80, positive, negative };

    static bool are_small(const integer& left, const integer& right) noexcept {
        return left.fits_int64() && right.fits_int64();
    }
    static integer calculate(const integer& left, char operation, const integer& right);
    static std::strong_ordering compare_large(const integer& left, const integer& right) noexcept;
    [[noreturn]] std::int64_t refuse_int64() const;
    void become_unsigned(std::uint64_t number);
    void copy_digits(const integer& other);

    union {
        std::int64_t small_;
        detail::block* block_;
    };
    [[maybe_unused]] unsigned char unused_[7]{};
    tier tier_ = tier::word;
};

inline std::string to_string(const integer& number) { return number.to_string(); }
inline integer abs(const integer& number) { return number.sign() < 0 ? -number : number; }
TENURE_API std::ostream& operator<<(std::ostream& out, const integer& number);

namespace detail {

/// An integer's magnitude: bytes, the lowest first.
struct TENURE_API integer_access {
    /// Of a number that does not fit `int64_t`. The last byte is not zero.
    static std::span<const std::byte> magnitude(const integer& number) noexcept {
        return {bytes_of(number.block_), number.block_->count};
    }
    /// Of any length, with or without high zeros.
    static integer make(bool negative, std::span<const std::byte> magnitude);
};

template <>
inline constexpr bool moves_as_bytes<integer> = true;

template <>
struct TENURE_API stored<integer> : stored_leaf {
    static constexpr std::uint32_t stride = integer_stride;
    static constexpr bool owns = true, is_key = true;
    static const block_type target;

    static void each_owned(integer& number, owned_visitor& visitor) {
        if (!number.fits_int64()) visitor.visit(number.block_, target);
    }
    static void encode(const integer& number, std::byte* slot) noexcept;
    static void decode(integer& number, const std::byte* slot, loader& source);
    static int compare(const integer& left, const integer& right) noexcept {
        const std::strong_ordering order = left <=> right;
        return int{std::is_gt(order)} - int{std::is_lt(order)};
    }
    static std::uint64_t hash(const integer& number, std::uint64_t seed) noexcept;
    static const description& describe();
};

}  // namespace detail
}  // namespace tenure

template <>
struct std::hash<tenure::integer> {
    std::size_t operator()(const tenure::integer& number) const noexcept {
        return static_cast<std::size_t>(tenure::detail::stored<tenure::integer>::hash(number, 0));
    }
};
