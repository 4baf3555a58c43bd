#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "schema/slots.hpp"

namespace tenure::detail {

/// A stored number of any type on its way to another, without rounding: `mantissa` times two to the `exponent`.
class exact_number {
public:
    /// None for an `integer` of more than 64 bits.
    static std::optional<exact_number> load(const descriptor& type, const std::byte* slot,
                                            const allocation_source& source);

    /// Recounts ticks of one period in another. Returns whether that was exact.
    bool rescale(const descriptor& from, const descriptor& to);

    /// None for a fraction, and past 64 bits.
    [[nodiscard]] std::optional<whole_number> whole() const;
    /// Writes a signed, unsigned or floating number, if that type has this value.
    bool store(const descriptor& type, std::byte* slot) const;

private:
    exact_number(bool negative, std::uint64_t mantissa, int exponent);
    explicit exact_number(double number);

    template <class Floating>
    bool store_floating(std::byte* slot) const;

    bool negative_ = false;
    std::uint64_t mantissa_ = 0;  ///< Odd, or zero.
    int exponent_ = 0;
    std::optional<double> not_finite_;
};

/// For messages.
std::string number_text(const descriptor& type, const std::byte* slot);

}  // namespace tenure::detail
