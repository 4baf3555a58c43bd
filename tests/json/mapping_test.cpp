#include <cmath>

#include "json/document.hpp"

namespace json_test {
namespace {

const std::string sample_types = R"({
    "Colour": {"kind":"enumeration","of":"uint8","enumerators":[{"name":"red","number":0},{"name":"blue","number":2}]},
    "Seconds": {"kind":"duration","of":"int64","period":[1,1]},
    "Point": {"kind":"record","fields":[{"name":"x","type":"int32"},{"name":"label","type":"Text"}]},
    "Text": {"kind":"optional","of":"string"},
    "Pair": {"kind":"tuple","members":["int8","string"]},
    "Shape": {"kind":"variant","members":["unit","Point","string"]},
    "Node": {"kind":"record","fields":[{"name":"next","type":"Link"}]},
    "Link": {"kind":"shared","of":"Node"},
    "Links": {"kind":"vector","of":"Link"},
    "Chain": {"kind":"record","fields":[{"name":"n","type":{"kind":"box","of":"Chain"}}]},
    "Words": {"kind":"vector","of":{"kind":"shared","of":"string"}}})";

std::string named(const std::string& type) { return type.starts_with('{') ? type : '"' + type + '"'; }
std::string map_of(const std::string& key) { return R"({"kind":"map","of":"int8","key":)" + named(key) + "}"; }
document typed(const std::string& type, std::string_view content) { return {named(type), content, sample_types}; }

TEST(json_mapping, each_kind_is_written_as_the_manual_says) {
    const std::pair<std::string, const char*> cases[] = {
        {"unit", "null"},
        {"bool", "true"},
        {"char", R"("\udcff")"},
        {"int8", "-128"},
        {"int64", "-9223372036854775808"},
        {"uint64", "18446744073709551615"},
        {"integer", "-340282366920938463463374607431768211456"},
        {"float", "0.1"},
        {"float", R"("NaN:7fa00001")"},
        {"double", "3.0"},
        {"double", R"("-Infinity")"},
        {"string", R"("caf\udce9 \u0000 and so on, at length")"},
        {"value", R"([1,1.0,"NaN","\u004eaN",{"$ref":1}])"},
        {"Colour", R"("blue")"},
        {"Colour", "7"},
        {"Seconds", "-90"},
        {R"({"kind":"time_point","of":"double","period":[1,1000]})", "1.5"},
        {"Point", R"({"x":1,"label":null})"},
        {R"({"kind":"record","name":"Nothing","fields":[]})", "{}"},
        {"Pair", R"([1,"one"])"},
        {R"({"kind":"array","of":"bool","length":2})", "[true,false]"},
        {"Text", R"("")"},
        {R"({"kind":"optional","of":"Text"})", "null"},
        {R"({"kind":"optional","of":"Text"})", "[null]"},
        {R"({"kind":"box","of":"value"})", "[null]"},
        {"Shape", R"({"unit":null})"},
        {"Shape", R"({"Point":{"x":1,"label":"a"}})"},
        {R"({"kind":"variant","members":["int8","int8"]})", R"({"1":5})"},
        {map_of("string"), R"({"b":1,"a":2,"\udc80":3})"},
        {map_of("int64"), R"({"7":1,"-7":2})"},
        {map_of("bool"), R"({"true":1,"false":2})"},
        {map_of("char"), R"({"1":1,"\"":2})"},
        {map_of("double"), R"({"0.5":1,"Infinity":2})"},
        {map_of("Colour"), R"({"red":1,"9":2})"},
        {map_of("Pair"), R"({"[1,\"a\"]":1,"[1,\"\\udcff\"]":2})"},
        {"Words", R"([{"$id":1,"$value":"a"},null,{"$ref":1},{"$id":2,"$value":"a"}])"},
        {"Link", R"({"$id":1,"next":{"$id":2,"next":{"$ref":1}}})"},
    };
    for (const auto& [type, text] : cases) EXPECT_EQ(typed(type, text).dump(), text) << type;
}

TEST(json_mapping, what_is_read_is_what_is_stored) {
    EXPECT_EQ(typed("Colour", R"("blue")").file->value().as_uint64(), 2U);
    EXPECT_EQ(typed("string", R"("\udcff\u0000")").file->as_string(), std::string_view("\xFF\0", 2));
    EXPECT_TRUE(std::isnan(typed("double", R"("NaN")").file->as_double()));
    EXPECT_EQ(typed("float", "7.038531e-26").dump(), typed("float", typed("float", "7.038531e-26").dump()).dump());

    const document words = typed("Words", R"([{"$ref":"w"},{"$value":"a","$id":"w"},"a"])");
    EXPECT_EQ((*words.file)[0].identity(), (*words.file)[1].identity());
    EXPECT_NE((*words.file)[0].identity(), (*words.file)[2].identity());
}

TEST(json_mapping, reading_allows_what_people_would_write) {
    EXPECT_EQ(typed("Point", R"({"x":1e3})").dump(), R"({"x":1000,"label":null})");
    EXPECT_EQ(typed("Point", R"({"label":"a","x":2.0})").dump(), R"({"x":2,"label":"a"})");
    EXPECT_EQ(typed("double", "3").dump(), "3.0");
    EXPECT_EQ(typed("Colour", "2").dump(), R"("blue")");
    EXPECT_EQ(typed("Link", R"({"next":null})").dump(), R"({"$id":1,"next":null})");
    EXPECT_EQ(typed(R"({"kind":"sorted_map","key":"int8","of":"int8"})", R"({"10":1,"9":2})").dump(),
              R"({"9":2,"10":1})");
}

TEST(json_mapping, a_misfit_gets_its_pointer_and_the_expected_type) {
    const std::tuple<std::string, const char*, const char*> cases[] = {
        {"uint8", "256", "at the root: expected uint8 (a whole number from 0 to 255), found 256"},
        {"uint64", "-1", "expected uint64"},
        {"int64", "9007199254740993.0", "write all its digits"},
        {"int32", "1.5", "found 1.5"},
        {"integer", R"("12")", "expected integer"},
        {"float", "1e39", "expected float"},
        {"bool", "1", "expected bool (true or false)"},
        {"char", R"("é")", "a string of one byte"},
        {"string", "null", "expected string"},
        {"Colour", R"("green")", R"("red" or "blue")"},
        {"Point", R"({"x":1,"label":5})", "at /label: expected string"},
        {"Point", R"({"x":1,"lable":"a"})", "has no field \"lable\"; it has x, label"},
        {"Point", "{}", "without its field \"x\""},
        {"Pair", "[1]", "an array of 2), found an array of 1"},
        {"Shape", R"({"Circle":1})", R"("unit" or "Point" or "string")"},
        {"Shape", R"({"Point":{"x":"a"}})", "at /Point/x: expected int32"},
        {map_of("string"), R"({"a/b":[]})", "at /a~1b: expected int8"},
        {map_of("int8"), R"({"x":1})", "expected a key of type int8"},
        {map_of("int8"), R"({"1":1,"1.0":2})", "an earlier key means the same"},
        {"Links", R"([null,{"$ref":3}])", "no $id in this value matches the $ref 3"},
        {"Links", R"([{"$id":1},{"$id":1}])", "at /1: the $id 1 is given twice"},
        {R"({"kind":"tuple","members":["Links","Words"]})", R"([[{"$id":1}],[{"$ref":1}]])",
         "but its $id is on one of type"},
    };
    for (const auto& each : cases) {
        EXPECT_TRUE(refuses(errc::schema_mismatch, std::get<2>(each), [&] {
            typed(std::get<0>(each), std::get<1>(each));
        })) << std::get<1>(each);
    }
}

TEST(json_mapping, pointers_follow_the_dump) {
    EXPECT_EQ(typed("Shape", R"({"Point":{"x":4}})").dump("/Point/x"), "4");
    EXPECT_EQ(typed(map_of("Pair"), R"({"[1,\"a\"]":9})").dump(R"(/[1, "a"])"), "9");
    EXPECT_EQ(typed("Words", R"(["a"])").dump("/0/$value"), R"("a")");
    EXPECT_EQ(typed(R"({"kind":"box","of":"value"})", R"([{"a":2}])").dump("/0/a"), "2");
    EXPECT_EQ(typed("Link", R"({"$id":5,"next":{"$ref":5}})").dump("/next/next/next"),
              R"({"$id":1,"next":{"$ref":1}})");
    EXPECT_TRUE(refuses(errc::not_found, "holds \"string\", not \"Point\"",
                        [] { (void)typed("Shape", R"({"string":""})").dump("/Point/x"); }));
}

TEST(json_mapping, long_chains_cost_no_stack) {
    constexpr int length = 20'000;
    std::string boxes, links;
    for (int i = 1; i <= length; ++i) {
        boxes += R"({"n":)";
        links += R"({"$id":)" + std::to_string(i) + R"(,"next":)";
    }
    boxes += "null" + std::string(length, '}');
    links += R"({"$ref":1})" + std::string(length, '}');
    EXPECT_TRUE(typed("Chain", boxes).dump() == boxes);
    EXPECT_TRUE(typed("Link", links).dump() == links);
}

}  // namespace
}  // namespace json_test
