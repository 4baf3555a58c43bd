// What an integer needs Boost.Multiprecision for.
#include <charconv>
#include <cmath>
#include <map>
#include <stdexcept>
#include <tenure/integer.hpp>
#include <vector>

#include "values/multiprecision.hpp"

namespace tenure {
namespace {

using large = boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>, boost::multiprecision::et_off>;

large widen(const integer& number) {
    if (number.fits_int64()) return number.to_int64();
    const auto magnitude = detail::integer_access::magnitude(number);
    const auto* first = reinterpret_cast<const unsigned char*>(magnitude.data());
    large wide;
    import_bits(wide, first, first + magnitude.size(), 8, false);
    return number.sign() < 0 ? -wide : wide;
}

integer narrow(const large& wide) {
    std::vector<unsigned char> magnitude;
    export_bits(wide, std::back_inserter(magnitude), 8, false);
    return detail::integer_access::make(wide.sign() < 0, std::as_bytes(std::span(magnitude)));
}

unsigned bit_count(const large& magnitude) {
    return magnitude.is_zero() ? 0 : static_cast<unsigned>(msb(magnitude)) + 1;
}

/// A magnitude cut in two at a bit.
struct bit_halves {
    bit_halves(const large& whole, unsigned low_bits) : high(whole >> low_bits), low(whole - (high << low_bits)) {}
    large high, low;
};

struct division {
    large quotient, remainder;
};

/// Divides magnitudes at the cost of a few multiplications, for which Boost has Karatsuba's method. Its own division
/// takes a pass over the dividend for each word of the quotient, so it gets only the short quotients.
division divide(const large& dividend, const large& divisor) {
    constexpr unsigned short_quotient_bits = 2048, guard_bits = 32;
    const unsigned divisor_bits = bit_count(divisor);
    const unsigned quotient_bits = std::max(bit_count(dividend), divisor_bits) - divisor_bits;
    division result;
    if (quotient_bits <= short_quotient_bits || divisor.backend().size() == 1) {
        divide_qr(dividend, divisor, result.quotient, result.remainder);
    } else if (divisor_bits > quotient_bits + guard_bits) {
        // The divisor's leading bits give the quotient, or one more than it.
        const unsigned cut = divisor_bits - quotient_bits - guard_bits;
        const bit_halves above(dividend, cut), below(divisor, cut);
        result = divide(above.high, below.high);
        result.remainder = (result.remainder << cut) + above.low - result.quotient * below.low;
        if (result.remainder.sign() < 0) {
            --result.quotient;
            result.remainder += divisor;
        }
    } else {
        // Long division with two digits, each half as long as the quotient.
        const unsigned cut = quotient_bits / 2;
        const bit_halves digits(dividend, cut);
        const division first = divide(digits.high, divisor);
        result = divide((first.remainder << cut) + digits.low, divisor);
        result.quotient += first.quotient << cut;
    }
    return result;
}

/// Converts between magnitudes and decimal text by halves, since digit by digit takes quadratic time.
class decimal_converter {
public:
    large parse(std::string_view digits) {
        if (digits.size() <= word_digits) {
            std::uint64_t word = 0;
            std::from_chars(digits.data(), digits.data() + digits.size(), word);
            return word;
        }
        const std::size_t low = digits.size() / 2, high = digits.size() - low;
        return parse(digits.substr(0, high)) * power_of_ten(low) + parse(digits.substr(high));
    }

    /// Fills all of `digits`, which must be enough, with zeros in front.
    void print(const large& magnitude, std::span<char> digits) {
        if (digits.size() <= word_digits) {
            auto word = static_cast<std::uint64_t>(magnitude);
            for (auto digit = digits.rbegin(); digit != digits.rend(); ++digit) {
                *digit = static_cast<char>('0' + word % 10);
                word /= 10;
            }
            return;
        }
        const std::size_t low = digits.size() / 2;
        const division halves = divide(magnitude, power_of_ten(low));
        print(halves.quotient, digits.first(digits.size() - low));
        print(halves.remainder, digits.last(low));
    }

private:
    static constexpr std::size_t word_digits = std::numeric_limits<std::uint64_t>::digits10;

    const large& power_of_ten(std::size_t exponent) {
        large& power = powers_[exponent];
        if (power.is_zero()) {
            power = exponent <= word_digits ? pow(large(10), static_cast<unsigned>(exponent))
                                            : power_of_ten(exponent / 2) * power_of_ten(exponent - exponent / 2);
        }
        return power;
    }

    std::map<std::size_t, large> powers_;
};

}  // namespace

integer::integer(std::string_view text) : integer() {
    const std::string_view digits = text.substr(text.starts_with('-') || text.starts_with('+') ? 1 : 0);
    if (digits.empty() || digits.find_first_not_of("0123456789") != std::string_view::npos) {
        throw std::invalid_argument("tenure: an integer is decimal digits after an optional sign");
    }
    const char* first = text.starts_with('+') ? digits.data() : text.data();
    if (std::from_chars(first, text.data() + text.size(), small_).ec == std::errc()) return;
    const large magnitude = decimal_converter().parse(digits);
    *this = narrow(text.starts_with('-') ? -magnitude : magnitude);
}

integer integer::calculate(const integer& left, char operation, const integer& right) {
    const large one = widen(left), other = widen(right);
    if (operation == '+') return narrow(one + other);
    if (operation == '-') return narrow(one - other);
    if (operation == '*') return narrow(one * other);
    if (!right) throw std::domain_error("tenure: division by zero");
    const auto [quotient, remainder] = divide(abs(one), abs(other));
    return narrow(operation == '/' ? quotient * (one.sign() * other.sign()) : remainder * one.sign());
}

std::string integer::to_string() const {
    if (fits_int64()) return std::to_string(small_);
    const large magnitude = abs(widen(*this));
    // A bit is worth a little less than 0.30103 digits.
    std::string text(static_cast<std::size_t>(std::uint64_t{bit_count(magnitude)} * 30'103 / 100'000 + 1), '0');
    decimal_converter().print(magnitude, text);
    return text.replace(0, text.find_first_not_of('0'), sign() < 0 ? "-" : "");
}

// The top 64 bits round as the whole does, once the lowest of them records whether any below is set.
double integer::to_double() const {
    if (fits_int64()) return static_cast<double>(small_);
    const large magnitude = abs(widen(*this));
    const auto dropped = static_cast<unsigned>(msb(magnitude)) - 63;
    const auto top = static_cast<std::uint64_t>(magnitude >> dropped) | (lsb(magnitude) < dropped ? 1U : 0U);
    return sign() * std::ldexp(static_cast<double>(top), static_cast<int>(std::min(dropped, 2048U)));
}

}  // namespace tenure
