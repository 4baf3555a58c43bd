// What an integer needs Boost.Multiprecision for.
#include <boost/multiprecision/cpp_int.hpp>
#include <charconv>
#include <cmath>
#include <stdexcept>
#include <tenure/integer.hpp>
#include <vector>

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

// By halves, since digit by digit takes quadratic time. Boost would also read a leading zero as octal.
large parse_digits(std::string_view digits) {
    if (digits.size() <= std::numeric_limits<std::uint64_t>::digits10) {
        std::uint64_t word = 0;
        std::from_chars(digits.data(), digits.data() + digits.size(), word);
        return word;
    }
    const std::size_t low = digits.size() / 2;
    return parse_digits(digits.substr(0, digits.size() - low)) * pow(large(10), static_cast<unsigned>(low)) +
           parse_digits(digits.substr(digits.size() - low));
}

}  // namespace

integer::integer(std::string_view text) : integer() {
    const std::string_view digits = text.substr(text.starts_with('-') || text.starts_with('+') ? 1 : 0);
    if (digits.empty() || digits.find_first_not_of("0123456789") != std::string_view::npos) {
        throw std::invalid_argument("tenure: an integer is decimal digits after an optional sign");
    }
    const char* first = text.starts_with('+') ? digits.data() : text.data();
    if (std::from_chars(first, text.data() + text.size(), small_).ec == std::errc()) return;
    const large magnitude = parse_digits(digits);
    *this = narrow(text.starts_with('-') ? -magnitude : magnitude);
}

integer integer::calculate(const integer& left, char operation, const integer& right) {
    const large one = widen(left), other = widen(right);
    if (operation == '+') return narrow(one + other);
    if (operation == '-') return narrow(one - other);
    if (operation == '*') return narrow(one * other);
    if (!right) throw std::domain_error("tenure: division by zero");
    return narrow(operation == '/' ? one / other : one % other);
}

std::string integer::to_string() const { return fits_int64() ? std::to_string(small_) : widen(*this).str(); }

// The top 64 bits round as the whole does, once the lowest of them records whether any below is set.
double integer::to_double() const {
    if (fits_int64()) return static_cast<double>(small_);
    const large magnitude = abs(widen(*this));
    const auto dropped = static_cast<unsigned>(msb(magnitude)) - 63;
    const auto top = static_cast<std::uint64_t>(magnitude >> dropped) | (lsb(magnitude) < dropped ? 1U : 0U);
    return sign() * std::ldexp(static_cast<double>(top), static_cast<int>(std::min(dropped, 2048U)));
}

}  // namespace tenure
