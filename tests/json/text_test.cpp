#include <bit>
#include <cmath>
#include <random>
#include <sstream>

#include "json/document.hpp"

namespace json_test {
namespace {

using namespace std::string_literals;
using tenure::value;

std::string again(std::string_view text) { return json::dump(json::parse(text)); }

TEST(json_text, reads_each_kind_of_value) {
    const value tree = json::parse(R"({"n":null,"b":true,"i":-7,"d":2.5,"s":"text","a":[1,[]],"o":{}})");
    EXPECT_TRUE(tree["n"].is_null());
    EXPECT_TRUE(tree["b"].as_bool());
    EXPECT_EQ(tree["i"].as_integer(), -7);
    EXPECT_EQ(tree["d"].as_double(), 2.5);
    EXPECT_EQ(tree["s"].as_string(), "text");
    EXPECT_EQ(tree["a"].as_array().size(), 2U);
    EXPECT_TRUE(tree["o"].as_object().empty());
}

TEST(json_text, plain_documents_come_back_letter_for_letter) {
    for (const char* text : {"null",
                             "true",
                             "false",
                             "0",
                             "-1",
                             "1.5",
                             "\"\"",
                             "[]",
                             "{}",
                             "[[],{},[{}]]",
                             "100000.0",
                             "0.0001",
                             "1e+100",
                             "5e-324",
                             "-0.0",
                             "1.7976931348623157e+308",
                             "9223372036854775807",
                             "-9223372036854775808",
                             "9223372036854775808",
                             "-123456789012345678901234567890",
                             R"({"z":1,"a":2,"m":3})",
                             R"({"":0,"$id":1,"$ref":2,"$value":3,"a/b":4,"~":5})",
                             R"(["NaN","Infinity","é€😀"])",
                             R"("\"\\\b\f\n\r\t\u0000\u001f")",
                             R"({"a\u0000b":1})"}) {
        EXPECT_EQ(again(text), text);
    }
}

TEST(json_text, accepts_json_as_people_save_it) {
    EXPECT_EQ(again("\xEF\xBB\xBF{\r\n\t\"a\" : [ 1 ,\r\n 2 ]\r\n}\r\n\r\n"), R"({"a":[1,2]})");
    EXPECT_EQ(again("\xEF\xBB\xBF"
                    "7"),
              "7");
    EXPECT_EQ(again(" \"top\"\n"), "\"top\"");
    EXPECT_EQ(again(R"({"a":[1],"b":2,"a":{"c":3},"\u0062":4})"), R"({"a":{"c":3},"b":4})");
    EXPECT_EQ(again(R"("\/\u00E9\ud83d\ude00")"), "\"/é😀\"");
    EXPECT_EQ(again("[1E2,1e-2,-0,1e-999,1e000000000000000000001]"), "[100.0,0.01,-0.0,0.0,10.0]");
    EXPECT_EQ(json::parse("0.1000000000000000055511151231257827").as_double(), 0.1);
}

TEST(json_text, malformed_text_gets_line_column_and_cause) {
    const std::pair<std::string, const char*> cases[] = {
        {"", "line 1, column 1: expected a value, but the text ends"},
        {" \n", "line 2, column 1: expected a value, but the text ends"},
        {"[1,\n 2,\n]", "line 2, column 3: JSON allows no comma before ]"},
        {"{\"a\":1,\r\n}", "line 1, column 7: JSON allows no comma before }"},
        {"[1 2]", "line 1, column 4: expected , or ], found 2"},
        {R"({"a":1 "b":2})", "line 1, column 8: expected , or }"},
        {R"({"a" 1})", "line 1, column 6: expected : after the key"},
        {R"({"a":})", "line 1, column 6: expected a value, found }"},
        {"{a:1}", "line 1, column 2: expected a key in double quotes, found a"},
        {"['a']", "line 1, column 2: expected a value, found 'a'"},
        {R"(["é€",x])", "line 1, column 7: expected a value, found x"},
        {"[1,2", "line 1, column 5: expected , or ], but the text ends"},
        {R"({"a":[1})", "line 1, column 8: expected , or ], found }"},
        {R"({"a":1)", "line 1, column 7: expected , or }, but the text ends"},
        {"[1]]", "line 1, column 4: expected nothing more after the value"},
        {"1,2", "line 1, column 2: expected nothing more after the value"},
        {"{}\n{}", "line 2, column 1: a second document starts here"},
        {R"(["a":1])", "line 1, column 5: expected , or ]"},
        {"// note\n1", "line 1, column 1: expected a value, found a comment"},
        {"[01]", "line 1, column 2: expected a number, found 01"},
        {"[1.]", "expected a number, found 1."},
        {"[1.e5]", "expected a number, found 1.e5"},
        {"[1e+]", "expected a number, found 1e+"},
        {"[-]", "expected a number, found -"},
        {"[.5]", "expected a value, found .5"},
        {"[NaN]", "found NaN, which JSON lacks"},
        {"[-Infinity]", "found -Infinity, which JSON lacks"},
        {"{“a”:1}", "line 1, column 2: expected a key in double quotes, found the character U+201C"},
        {"[1\u00A0]", "found 1 and the character U+00A0"},
        {"[1]\0"s, "found the character U+0000"},
        {"tru", "expected a value, found tru"},
        {"nullx", "expected a value, found nullx"},
        {R"(["abc)", "line 1, column 2: this string is never closed"},
        {"\"a\nb\"", "line 1, column 3: the line ends inside a string"},
        {"\"a\tb\"", "line 1, column 3: a control character in a string must be written \\u0009"},
        {R"("C:\dir")", "line 1, column 4: unknown escape"},
        {R"("\u12")", "line 1, column 2: expected four hexadecimal digits"},
        {R"("\ud83d")", "line 1, column 2: \\ud83d is half of a surrogate pair"},
        {"\"caf\xE9\"", "line 1, column 5: the byte 0xE9 is not UTF-8"},
        {"\"caf\xC3", "line 1, column 5: the text ends in the middle of a character"},
        {"\xFF\xFE[\0]\0"s, "the text is UTF-16"},
        {"\xFE\xFF\0[\0]"s, "the text is UTF-16"},
        {"[\0]\0"s, "the text is UTF-16"},
        {"\xFF\xFE\0\0"
         "1\0\0\0"s,
         "the text is UTF-32"},
    };
    for (const auto& each : cases) {
        EXPECT_TRUE(refuses(errc::malformed, each.second, [&] { (void)json::parse(each.first); })) << each.first;
    }
}

TEST(json_text, a_number_too_small_for_a_double_is_zero_and_one_too_large_is_refused_however_it_is_spelled) {
    const std::string huge(20, '9'), zeros(400, '0');
    for (const std::string& tiny : {"1e-" + huge, "12.5E-" + huge, "0." + zeros + "1", "0." + zeros + "1e+5",
                                    "1" + zeros + "e-800", "0e" + huge, "2e-324"s}) {
        EXPECT_EQ(again(tiny), "0.0") << tiny;
        EXPECT_EQ(again("[-" + tiny + "]"), "[-0.0]") << tiny;
    }
    for (const std::string& large :
         {"1e" + huge, "0.01e+" + huge, "1" + zeros + "e-5", "1" + zeros + ".0", "0." + zeros + "1e800", "-2e308"s}) {
        EXPECT_TRUE(refuses(errc::limit, "past the range of a double", [&] { (void)json::parse(large); })) << large;
    }
    EXPECT_EQ(json::parse("3e-324").as_double(), std::numeric_limits<double>::denorm_min());
}

TEST(json_text, binary_data_is_not_taken_for_text_in_another_encoding) {
    for (const std::string& data : {
             "SQLite format 3\0\x10\0\x01\x01\0@  \xFF\xEE"s,
             "SQLite format 3\0\"\0"s,
             "\x89Tenure\n\x01\0\0\0"s,
             "\x1F\x8B\x08\0\0\0\0\0"s,
             "%PDF-1.7\n%\xE2\xE3\nstream\n\x03\x9C"s,
             "\0asm\x01\0\0\0"s,
             "L\0\0\0\x01\x14\x02\0\0\0\0\0"s,
             "{\xC8\x02\x90"s,
         }) {
        EXPECT_TRUE(refuses(errc::malformed, "binary data, not JSON text", [&] { (void)json::parse(data); })) << data;
    }
    EXPECT_TRUE(refuses(errc::malformed, "the text is UTF-32", [] { (void)json::parse("\0\0\0[\0\0\0]"s); }));
}

TEST(json_text, every_proper_prefix_of_a_document_is_refused) {
    const std::string text = R"({"a":[1,-2.5e3,"x\n\u00e9",{"b":null}],"c":{"d":[[true],false]}})";
    for (std::size_t length = 0; length < text.size(); ++length) {
        EXPECT_TRUE(refuses(errc::malformed, "line 1", [&] { (void)json::parse(text.substr(0, length)); })) << length;
    }
}

TEST(json_text, limits_hold_to_the_unit) {
    const auto nested = [](std::size_t depth) { return std::string(depth, '[') + std::string(depth, ']'); };
    const std::size_t deepest = json::parse_options().max_depth;
    EXPECT_EQ(again(nested(deepest)), nested(deepest));
    EXPECT_TRUE(refuses(errc::limit, "10000 levels", [&] { (void)json::parse(nested(deepest + 1)); }));

    const std::string longest(json::max_number_length, '7');
    EXPECT_EQ(again(longest), longest);
    EXPECT_TRUE(refuses(errc::limit, "10000 characters", [&] { (void)json::parse(longest + '7'); }));
    EXPECT_TRUE(refuses(errc::limit, "1e999 is past the range of a double", [] { (void)json::parse("[1e999]"); }));
}

TEST(json_text, depth_costs_no_stack) {
    const std::string text = std::string(100'000, '[') + std::string(100'000, ']');
    EXPECT_EQ(json::dump(parse_dumped(text)), text);
    EXPECT_EQ(document(text).dump(), text);
}

TEST(json_text, every_double_keeps_its_bits) {
    std::mt19937_64 random(1);
    std::vector<std::uint64_t> patterns = {0, 1, 1ULL << 63, 0x7FF0ULL << 48, 0xFFF0ULL << 48, 0x7FF8ULL << 48};
    for (int i = 0; i < 2000; ++i) patterns.push_back(random() | (i % 10 == 0 ? 0x7FFULL << 52 : 0));
    for (const std::uint64_t bits : patterns) {
        const std::string text = json::dump(value(std::bit_cast<double>(bits)));
        EXPECT_EQ(std::bit_cast<std::uint64_t>(parse_dumped(text).as_double()), bits) << text;
    }
}

TEST(json_text, numbers_that_json_lacks_are_strings_to_an_ordinary_reader) {
    const tenure::integer overlong(std::string(json::max_number_length + 1, '9'));
    const std::string text = json::dump(value::array{std::nan(""), -HUGE_VAL, "NaN", overlong});
    EXPECT_TRUE(text.starts_with(R"(["\u004eaN","\u002dInfinity","NaN","\u003999)")) << text.substr(0, 60);
    const value plain = json::parse(text), exact = parse_dumped(text);
    EXPECT_EQ(plain[0].as_string(), "NaN");
    EXPECT_TRUE(std::isnan(exact[0].as_double()));
    EXPECT_EQ(exact[2].as_string(), "NaN");
    EXPECT_EQ(exact[3].as_integer(), overlong);
}

TEST(json_text, any_bytes_survive_and_none_is_written_as_a_control_code) {
    EXPECT_EQ(json::dump(value("a\xFF\xC3\x1B\x7F\xC2\x9B")), R"("a\udcff\udcc3\u001b\u007f\u009b")");
    std::mt19937 random(2);
    const std::string alphabet = "a\"\\\0\x1B\x80\x9B\xA0\xBF\xC2\xC3\xE0\xED\xF0\xF4\xFF"s;
    for (int i = 0; i < 2000; ++i) {
        std::string bytes(random() % 8, ' ');
        for (char& byte : bytes) byte = alphabet[random() % alphabet.size()];
        EXPECT_EQ(json::parse(json::dump(value(bytes))).as_string(), bytes);
    }
}

TEST(json_text, indents_and_colours_on_request) {
    const value tree = json::parse(R"({"a":[1,{}],"b":"c"})");
    EXPECT_EQ(json::dump(tree, {.indent = 2}), "{\n  \"a\": [\n    1,\n    {}\n  ],\n  \"b\": \"c\"\n}");
    EXPECT_EQ(json::dump(tree["b"], {.colour = true}), "\x1b[32m\"c\"\x1b[0m");
}

TEST(json_text, a_stream_gets_the_same_text_and_its_failure_is_reported) {
    value::array many;
    for (int i = 0; i < 30'000; ++i) many.push_back(i);
    const value tree = std::move(many);
    std::ostringstream out;
    json::dump(out, tree);
    EXPECT_EQ(out.str(), json::dump(tree));
    out.setstate(std::ios::badbit);
    EXPECT_TRUE(refuses(errc::io, "cannot write", [&] { json::dump(out, tree); }));
}

}  // namespace
}  // namespace json_test
