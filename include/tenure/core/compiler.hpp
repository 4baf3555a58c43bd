#pragma once

#include <cstdint>

/// All that the public headers ask of a compiler beyond C++20. `TENURE_STANDARD_ONLY` turns it off.

/// Marks what a shared library exports. Only functions are, so a program that imports them needs no mark.
#if !defined(TENURE_EXPORTS)
#define TENURE_API
#elif !defined(_WIN32)
#define TENURE_API [[gnu::visibility("default")]]
#elif defined(__GNUC__)
#define TENURE_API [[gnu::dllexport]]
#else
#define TENURE_API __declspec(dllexport)
#endif

#if defined(__GNUC__) && !defined(TENURE_STANDARD_ONLY)
#define TENURE_HAS_BUILTINS
#define TENURE_ALWAYS_INLINE [[gnu::always_inline]]
#define TENURE_NEVER_INLINE [[gnu::noinline]]
#define TENURE_FUNCTION_NAME __PRETTY_FUNCTION__
#else
#include <source_location>
#define TENURE_ALWAYS_INLINE
#define TENURE_NEVER_INLINE
#define TENURE_FUNCTION_NAME std::source_location::current().function_name()
#endif

namespace tenure::detail {

// Each of the three sets `result` and returns true, or returns false: for all that overflows, and maybe for more.
#ifdef TENURE_HAS_BUILTINS

inline bool quick_sum(std::int64_t left, std::int64_t right, std::int64_t& result) noexcept {
    return !__builtin_add_overflow(left, right, &result);
}
inline bool quick_difference(std::int64_t left, std::int64_t right, std::int64_t& result) noexcept {
    return !__builtin_sub_overflow(left, right, &result);
}
inline bool quick_product(std::int64_t left, std::int64_t right, std::int64_t& result) noexcept {
    return !__builtin_mul_overflow(left, right, &result);
}
inline void prefetch(const void* memory) noexcept { __builtin_prefetch(memory); }

#else

constexpr bool have_bits(int bits, std::int64_t left, std::int64_t right) noexcept {
    const std::int64_t limit = std::int64_t{1} << bits;
    return left > -limit && left < limit && right > -limit && right < limit;
}
inline bool quick_sum(std::int64_t left, std::int64_t right, std::int64_t& result) noexcept {
    return have_bits(62, left, right) && (result = left + right, true);
}
inline bool quick_difference(std::int64_t left, std::int64_t right, std::int64_t& result) noexcept {
    return have_bits(62, left, right) && (result = left - right, true);
}
inline bool quick_product(std::int64_t left, std::int64_t right, std::int64_t& result) noexcept {
    return have_bits(31, left, right) && (result = left * right, true);
}
inline void prefetch(const void* /*memory*/) noexcept {}

#endif

}  // namespace tenure::detail
