// The public headers after the macros of <windows.h>, and with GCC, without any of its extensions.

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <chrono>
#include <climits>
#include <cmath>
#include <compare>
#include <concepts>
#include <cstring>
#include <cwchar>
#include <deque>
#include <filesystem>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <numeric>
#include <optional>
#include <ranges>
#include <set>
#include <source_location>
#include <span>
#include <unordered_map>
#include <unordered_set>
#include <variant>
#include <vector>

#ifdef _WIN32
#include <windows.h>
#else
// NOLINTBEGIN(bugprone-macro-parentheses, readability-identifier-naming)
#define small char
#define interface struct
#define hyper long long
#define near
#define far
#define pascal
#define cdecl
#define IN
#define OUT
#define OPTIONAL
#define ERROR 0
#define DELETE 0x10000
// NOLINTEND(bugprone-macro-parentheses, readability-identifier-naming)
#endif
// MinGW's C++ library turns these two off.
#define min(a, b) ((a) < (b) ? (a) : (b))  // NOLINT(readability-identifier-naming)
#define max(a, b) ((a) > (b) ? (a) : (b))  // NOLINT(readability-identifier-naming)

#ifndef __clang__
#define TENURE_STANDARD_ONLY
#endif
#include <tenure.h>

#include <tenure/crypto.hpp>
#include <tenure/document.hpp>
#include <tenure/indexed_map.hpp>
#include <tenure/json.hpp>
#include <tenure/replication.hpp>
#include <tenure/tenure.hpp>

namespace {

using tenure::integer;

TEST(Portable, IntegersAreExactAcrossEveryOverflow) {
    const integer most = INT64_MAX, least = INT64_MIN, half = std::int64_t{1} << 62, root = 3'037'000'500;
    EXPECT_EQ(most + 1, integer("9223372036854775808"));
    EXPECT_EQ(half + half, integer("9223372036854775808"));
    EXPECT_EQ(least - 1, integer("-9223372036854775809"));
    EXPECT_EQ(half - -half, integer("9223372036854775808"));
    EXPECT_EQ(root * root, integer("9223372037000250000"));
    EXPECT_EQ(least * -1, integer("9223372036854775808"));
    EXPECT_EQ(integer(-7) * 6 + 2 - 3, -43);
    EXPECT_TRUE((most - half).fits_int64());
}

TEST(Portable, LongAndWideCharactersKeepTheirValues) {
    using widths = std::tuple<long, unsigned long, wchar_t, tenure::map<wchar_t, long>>;
    auto file = tenure::open_in_memory<widths>();
    const widths extremes{LONG_MIN, ULONG_MAX, WCHAR_MAX, {{L'\uFFFD', LONG_MAX}}};
    file.edit().set(extremes);
    EXPECT_TRUE(*file == extremes);
    static_assert(tenure::detail::stored<widths>::stride == 2 * sizeof(long) + sizeof(wchar_t) + 4);
}

}  // namespace
