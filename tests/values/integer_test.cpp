#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <boost/multiprecision/cpp_int.hpp>
#include <tenure/integer.hpp>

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
