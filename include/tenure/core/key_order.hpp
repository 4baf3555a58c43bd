#pragma once

#include <cstdint>
#include <limits>

namespace tenure::detail {

/// Orders the bits of a `float` or `double` as keys are ordered: by value, with the two zeros equal, and all NaNs equal
/// and last. It does no floating arithmetic, which a program's flags can make blind to NaNs and to tiny numbers.
template <class Bits>
constexpr Bits floating_rank(Bits bits) noexcept {
    constexpr Bits sign = Bits{1} << (std::numeric_limits<Bits>::digits - 1);
    constexpr auto infinity = static_cast<Bits>(sizeof(Bits) == sizeof(float) ? 0x7F80'0000 : 0x7FF0'0000'0000'0000);
    const Bits magnitude = bits & ~sign;
    if (magnitude > infinity) return (std::numeric_limits<Bits>::max)();
    return bits == magnitude ? sign + magnitude : sign - magnitude;
}

}  // namespace tenure::detail
