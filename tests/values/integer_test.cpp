#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <random>
#include <tenure/integer.hpp>

#include "values/multiprecision.hpp"

namespace {

using reference =
    boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>, boost::multiprecision::et_off>;
using tenure::integer;

// Within a few of zero or of a power of two, mostly those at which the tiers meet.
reference near_an_edge() {
    const reference edge =
        *rc::gen::element(0, 1, 1, 1) * (reference(1) << *rc::gen::element(0, 31, 32, 62, 63, 63, 64, 64, 127, 200));
    return (edge + *rc::gen::resize(100, rc::gen::inRange(-2, 3))) * *rc::gen::element(1, -1);
}

void expect_same(const integer& number, const reference& expected) {
    RC_ASSERT(to_string(number) == expected.str());
    RC_ASSERT(number.fits_int64() == (expected >= INT64_MIN && expected <= INT64_MAX));
    RC_ASSERT(number.sign() == expected.sign());
    RC_ASSERT(std::hash<integer>{}(number) == std::hash<integer>{}(integer(expected.str())));
    RC_ASSERT(number.to_double() == std::stod(expected.str()));
}

TEST(Integer, AgreesWithBoostAtTheEdges) {
    EXPECT_TRUE(rc::check([] {
        for (int round = 0; round < 30; ++round) {
            const reference left = near_an_edge(), right = near_an_edge();
            const integer one(left.str()), other(right.str());
            expect_same(one + other, left + right);
            expect_same(one - other, left - right);
            expect_same(one * other, left * right);
            expect_same(-one, -left);
            RC_ASSERT((one < other) == (left < right));
            RC_ASSERT((one == other) == (left == right));
            if (right == 0) continue;
            expect_same(one / other, left / right);
            expect_same(one % other, left % right);
        }
    }));
}

/// Random digits, or long runs of nines and zeros, at which carries and estimates of a quotient go wrong.
std::string long_digits(std::mt19937& random, std::size_t count) {
    const bool in_runs = random() % 2 == 0;
    std::string digits(1, static_cast<char>('1' + random() % 9));
    while (digits.size() < count) {
        digits.append(in_runs ? random() % count : 1, in_runs ? "09"[random() % 2] : "0123456789"[random() % 10]);
    }
    return digits.substr(0, count);
}

/// By the schoolbook's method, in one word.
std::int64_t residue(const std::string& digits, std::int64_t modulus) {
    std::int64_t rest = 0;
    for (const char digit : digits) rest = (rest * 10 + (digit - '0')) % modulus;
    return rest;
}

TEST(Integer, LongNumbersAreReadAndPrintedExactly) {
    std::mt19937 random(1);
    for (std::size_t count = 19; count < 60'000; count += 1 + count / 4) {
        for (const std::string& digits :
             {long_digits(random, count), std::string(count, '9'), '1' + std::string(count, '0')}) {
            const integer number(digits);
            ASSERT_EQ(number % 999'999'999'989, residue(digits, 999'999'999'989)) << count;
            ASSERT_TRUE(to_string(number) == digits) << count;
            ASSERT_TRUE(to_string(-number) == '-' + digits) << count;
        }
    }
}

TEST(Integer, LongDivisionUndoesMultiplication) {
    std::mt19937 random(2);
    const auto any_length = [&] { return integer(long_digits(random, 1 + random() % (20U << random() % 11))); };
    for (int round = 0; round < 200; ++round) {
        const integer quotient = any_length(), divisor = any_length() + 1;
        for (const integer& remainder : {integer(0), divisor / 3, divisor - 1}) {
            const int sign = random() % 2 == 0 ? 1 : -1, divisor_sign = random() % 2 == 0 ? 1 : -1;
            const integer dividend = (quotient * divisor + remainder) * sign;
            ASSERT_TRUE(dividend / (divisor * divisor_sign) == quotient * sign * divisor_sign) << round;
            ASSERT_TRUE(dividend % (divisor * divisor_sign) == remainder * sign) << round;
        }
    }
}

TEST(Integer, LongDivisionAgreesWithBoostAroundPowersOfTwo) {
    for (const unsigned divisor_bits : {64U, 65U, 128U, 2048U, 4096U, 6400U, 12'799U}) {
        for (const int offset : {-1, 0, 1}) {
            const reference left = (reference(1) << 12'800) - 1, right = (reference(1) << divisor_bits) + offset;
            const integer dividend(left.str()), divisor(right.str());
            EXPECT_EQ(to_string(dividend / divisor), (left / right).str());
            EXPECT_EQ(to_string(dividend % divisor), (left % right).str());
        }
    }
}

TEST(Integer, PromotesExactlyPastSixtyFourBits) {
    EXPECT_EQ(to_string(integer(INT64_MIN) / -1), "9223372036854775808");
    EXPECT_EQ(to_string(-integer(INT64_MIN)), "9223372036854775808");
    EXPECT_EQ(integer(INT64_MIN) % -1, 0);
    EXPECT_EQ(to_string(integer(UINT64_MAX)), "18446744073709551615");
    EXPECT_EQ((-(-integer(INT64_MIN))).to_int64(), INT64_MIN);
    EXPECT_THROW((void)integer(UINT64_MAX).to_int64(), std::out_of_range);
}

TEST(Integer, ReadsOnlyDecimalText) {
    EXPECT_EQ(integer("+010"), 10);
    EXPECT_EQ(integer("-0"), 0);
    EXPECT_EQ(integer("0000000000000000000000018446744073709551615"), UINT64_MAX);
    for (const char* text : {"", "-", "+-1", " 1", "1 ", "0x10", "1e3", "1.0"}) {
        EXPECT_THROW(integer{text}, std::invalid_argument) << text;
    }
}

TEST(Integer, DivisionByZeroThrows) {
    EXPECT_THROW(integer(1) / 0, std::domain_error);
    EXPECT_THROW(integer(UINT64_MAX) % 0, std::domain_error);
}

}  // namespace
