#include "evolution/numbers.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>

#include "core/formatted.hpp"
#include "schema/layout.hpp"

namespace tenure::detail {

exact_number::exact_number(bool negative, std::uint64_t mantissa, int exponent) : negative_(negative) {
    if (mantissa == 0) return;
    mantissa_ = mantissa >> std::countr_zero(mantissa);
    exponent_ = exponent + std::countr_zero(mantissa);
}

exact_number::exact_number(double number) {
    if (!std::isfinite(number)) {
        not_finite_ = number;
        return;
    }
    // From the bits, since a program that was linked with -ffast-math has the processor take a subnormal for zero.
    constexpr int fraction_bits = 52, least_exponent = -1074;
    const auto bits = std::bit_cast<std::uint64_t>(number);
    const auto biased = static_cast<int>(bits << 1 >> (fraction_bits + 1));
    const std::uint64_t one = std::uint64_t{1} << fraction_bits;
    *this = {bits >> 63 != 0, bits % one + (biased == 0 ? 0 : one), least_exponent + std::max(biased - 1, 0)};
}

std::optional<exact_number> exact_number::load(const descriptor& type, const std::byte* slot,
                                               const allocation_source& source) {
    if (type.kind == kind::floating) return exact_number(load_floating(type, slot));
    const std::optional<whole_number> number = load_whole(type, slot, source);
    if (!number) return std::nullopt;
    return exact_number(number->negative, number->magnitude, 0);
}

bool exact_number::rescale(const descriptor& from, const descriptor& to) {
    if (mantissa_ == 0) return true;
    // The factors stay apart and cancel first, so that nothing overflows unless the result does.
    std::array<std::uint64_t, 3> factors{mantissa_, static_cast<std::uint64_t>(from.period_numerator),
                                         static_cast<std::uint64_t>(to.period_denominator)};
    for (const std::int64_t period : {from.period_denominator, to.period_numerator}) {
        auto divisor = static_cast<std::uint64_t>(period);
        exponent_ -= std::countr_zero(divisor);
        divisor >>= std::countr_zero(divisor);
        for (std::uint64_t& factor : factors) {
            const std::uint64_t common = std::gcd(factor, divisor);
            factor /= common;
            divisor /= common;
        }
        if (divisor != 1) return false;
    }
    mantissa_ = 1;
    for (const std::uint64_t factor : factors) {
        exponent_ += std::countr_zero(factor);
        if (__builtin_mul_overflow(mantissa_, factor >> std::countr_zero(factor), &mantissa_)) return false;
    }
    return true;
}

std::optional<whole_number> exact_number::whole() const {
    if (not_finite_) return std::nullopt;
    if (mantissa_ == 0) return whole_number{};
    if (exponent_ < 0 || exponent_ > std::countl_zero(mantissa_)) return std::nullopt;
    return whole_number{negative_, mantissa_ << exponent_};
}

template <class Floating>
bool exact_number::store_floating(std::byte* slot) const {
    using limits = std::numeric_limits<Floating>;
    if (not_finite_) {
        store_little(slot, static_cast<Floating>(*not_finite_));
        return true;
    }
    const int digits = 64 - std::countl_zero(mantissa_);
    if (digits > limits::digits || exponent_ + digits > limits::max_exponent ||
        exponent_ < limits::min_exponent - limits::digits) {
        return false;
    }
    // A subnormal is made from its bits, for the same reason.
    using bits = std::conditional_t<sizeof(Floating) == sizeof(float), std::uint32_t, std::uint64_t>;
    const Floating magnitude = exponent_ + digits < limits::min_exponent
                                   ? std::bit_cast<Floating>(static_cast<bits>(
                                         mantissa_ << (exponent_ - limits::min_exponent + limits::digits)))
                                   : std::ldexp(static_cast<Floating>(mantissa_), exponent_);
    store_little(slot, negative_ ? -magnitude : magnitude);
    return true;
}

bool exact_number::store(const descriptor& type, std::byte* slot) const {
    if (type.kind == kind::floating) {
        return type.stride == sizeof(float) ? store_floating<float>(slot) : store_floating<double>(slot);
    }
    const std::optional<whole_number> number = whole();
    if (!number || !number->fits(type.kind, type.stride)) return false;
    store_bits(type, slot, number->bits());
    return true;
}

std::string number_text(const descriptor& type, const std::byte* slot) {
    if (type.kind == kind::floating) return formatted("{}", load_floating(type, slot));
    if (type.kind == kind::signed_integer) return std::to_string(static_cast<std::int64_t>(load_bits(type, slot)));
    if (type.kind == kind::unsigned_integer) return std::to_string(load_bits(type, slot));
    if (pointer_in(type, slot) != nullptr) return "of 64 bits or more";
    return std::to_string(load_little<std::int64_t>(slot + tag_stride));
}

}  // namespace tenure::detail
