#include <gtest/gtest.h>

#include <tenure/json.hpp>

#include "support/scratch.hpp"

namespace {

namespace json = tenure::json;

tenure::schema time_type(const std::string& ticks, const std::string& period) {
    return json::to_schema(
        json::parse(R"({"root": {"kind": "time_point", "of": ")" + ticks + R"(", "period": [)" + period + "]}}"));
}

/// The ticks, or the refusal.
std::string ticks_of(const tenure::schema& type, std::string_view text) {
    try {
        return json::dump(*json::to_file(type, text));
    } catch (const tenure::error& failure) {
        return failure.what();
    }
}

std::string text_of(const tenure::schema& type, std::string_view ticks) {
    return json::dump(*json::to_file(type, json::parse(ticks)), {.times = true});
}

// The counts are those of `date -u -d TEXT +%s`.
TEST(times, are_read_from_text_exactly_or_refused) {
    const tenure::schema seconds = time_type("int64", "1, 1"), days = time_type("int32", "86400, 1");
    EXPECT_EQ(ticks_of(seconds, "2000-02-29T12:00:00Z"), "951825600");
    EXPECT_EQ(ticks_of(seconds, "2000-02-29 06:30:00.000-05:30"), "951825600");
    EXPECT_EQ(ticks_of(seconds, "2016-12-31t23:59:60z"), "1483228800");
    EXPECT_EQ(ticks_of(time_type("int64", "1, 1000000000"), "1969-12-31T23:59:59.999999999Z"), "-1");
    EXPECT_EQ(ticks_of(time_type("double", "1, 1"), "2000-02-29T12:00:00.1Z"), "951825600.1");
    EXPECT_EQ(ticks_of(days, "1970-02-01"), "31");
    EXPECT_TRUE(ticks_of(seconds, "2000-02-29T12:00:00.5Z").ends_with("no tick at exactly that time"));
    EXPECT_TRUE(ticks_of(seconds, "2000-02-29").ends_with("such as T00:00:00Z"));
    for (const char* bad :
         {"1900-02-29T12:00:00Z", "2000-01-01T24:00:00Z", "2000-01-01T00:00:00.Z", "2000-01-01T00:00Z",
          "2000-01-01T00:00:00+24:00", "2000-1-1T00:00:00Z", "2000-01-01T", "2000-01-01T00:00:00", ""})
        EXPECT_TRUE(ticks_of(seconds, bad).starts_with("at the root: expected time_point")) << bad;
    EXPECT_TRUE(ticks_of(time_type("uint32", "1, 1"), "1969-12-31T23:59:59Z").starts_with("at the root"));
}

TEST(times, are_written_as_text_where_that_is_exact) {
    const tenure::schema milliseconds = time_type("int64", "1, 1000"), thirds = time_type("int64", "1, 3");
    EXPECT_EQ(text_of(milliseconds, "951825600000"), R"("2000-02-29T12:00:00Z")");
    EXPECT_EQ(text_of(milliseconds, "-10"), R"("1969-12-31T23:59:59.99Z")");
    EXPECT_EQ(text_of(milliseconds, "-62167219200000"), R"("0000-01-01T00:00:00Z")");
    EXPECT_EQ(text_of(milliseconds, "253402300800000"), "253402300800000");
    EXPECT_EQ(text_of(thirds, "30") + text_of(thirds, "1"), R"("1970-01-01T00:00:10Z"1)");
    EXPECT_EQ(text_of(time_type("double", "1, 1"), "-0.25"), R"("1969-12-31T23:59:59.75Z")");
    EXPECT_EQ(text_of(time_type("double", "1, 1"), "1e300"), "1e+300");
}

TEST(times, as_text_are_also_keys_pointers_and_tests) {
    const tenure::schema type = json::to_schema(json::parse(R"({"root": {"kind": "map", "key": "T", "of": "T"},
        "types": {"T": {"kind": "time_point", "of": "int64", "period": [1, 1]}}})"));
    const std::string text = R"({"1970-01-01T00:00:01Z":"1970-01-01T00:00:02Z"})";
    auto file = json::to_file(type, json::parse(text));
    EXPECT_EQ(json::dump(*file) + json::dump(*file, {.times = true}), R"({"1":2})" + text);
    const auto test = [&](const char* path, const tenure::value& expected) {
        const tenure::value::object operation{{"op", "test"}, {"path", path}, {"value", expected}};
        return support::failure_of([&] { json::patch(file, tenure::value::array{operation}); });
    };
    EXPECT_EQ(test("", json::parse(text)), std::nullopt);
    EXPECT_EQ(test("/1970-01-01T00:00:01Z", "1970-01-01T01:00:02.0+01:00"), std::nullopt);
    EXPECT_EQ(test("/1", "1970-01-01T00:00:03Z"), tenure::errc::test_failed);
    EXPECT_EQ(test("", json::parse(R"({"1": 2, "2": 2})")), tenure::errc::test_failed);
}

}  // namespace
