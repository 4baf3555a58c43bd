#include "json/document.hpp"

namespace json_test {
namespace {

TEST(json_pointer, finds_keys_whatever_they_are_called) {
    const document doc(R"({"list":["x",{"deep":true}],"":1,"a/b":2,"m~n":3,"~1":4," ":5,"%20":6,"0":7,"-":8,)"
                       R"("$value":9,"k\u0000":10,"é":{"":{"":11}}})");
    const std::pair<std::string, const char*> cases[] = {{"/list/0", "\"x\""}, {"/list/1/deep", "true"},
                                                         {"/", "1"},           {"/a~1b", "2"},
                                                         {"/m~0n", "3"},       {"/~01", "4"},
                                                         {"/ ", "5"},          {"/%20", "6"},
                                                         {"/0", "7"},          {"/-", "8"},
                                                         {"/$value", "9"},     {{"/k\0", 3}, "10"},
                                                         {"/é//", "11"}};
    for (const auto& [pointer, expected] : cases) EXPECT_EQ(doc.dump(pointer), expected) << pointer;
}

TEST(json_pointer, says_why_it_leads_nowhere) {
    const document doc(R"({"list":[1,2],"none":null})");
    for (const char* index : {"2", "-", "-1", "-0", "01", "+1", "1.0", "1e0", " 1", "", "18446744073709551616"}) {
        EXPECT_TRUE(refuses(errc::not_found, "/list is an array of 2, which has no index", [&] {
            (void)doc.dump(std::string("/list/") + index);
        })) << index;
    }
    EXPECT_TRUE(refuses(errc::not_found, "the root has no key \"List\"", [&] { (void)doc.dump("/List/0"); }));
    EXPECT_TRUE(refuses(errc::not_found, "/none is null", [&] { (void)doc.dump("/none/a"); }));
    EXPECT_TRUE(refuses(errc::not_found, "/list/0 is of type integer", [&] { (void)doc.dump("/list/0/0"); }));
    EXPECT_TRUE(refuses(errc::not_found, "own pointer is the empty string", [&] { (void)doc.dump("/"); }));
    for (const char* bad : {"list", "#/list", "/~", "/~2", "/missing/a~"}) {
        EXPECT_TRUE(refuses(errc::malformed, "is not a JSON Pointer", [&] { (void)doc.dump(bad); })) << bad;
    }
}

struct success {
    const char *before, *operations, *after;
};

constexpr success successes[] = {
    {"1", "", "1"},
    {"{}", R"({"op":"add","path":"/a","value":null})", R"({"a":null})"},
    {"{}", R"({"op":"add","path":"/","value":1})", R"({"":1})"},
    {"{}", R"({"op":"add","path":"/-","value":1},{"op":"add","path":"/0","value":2})", R"({"-":1,"0":2})"},
    {R"({"a":[1],"b":2})", R"({"op":"add","path":"/a","value":3})", R"({"a":3,"b":2})"},
    {"[1,2]", R"({"op":"add","path":"/0","value":0})", "[0,1,2]"},
    {"[1,2]", R"({"op":"add","path":"/2","value":3})", "[1,2,3]"},
    {"[]", R"({"op":"add","path":"/-","value":[1]},{"op":"add","path":"/0/-","value":[2]})", "[[1,[2]]]"},
    {"[1]", R"({"op":"add","path":"","value":{"a":1}})", R"({"a":1})"},
    {"{}", R"({"value":1,"from":7,"note":[],"path":"/a~1b","op":"add"})", R"({"a/b":1})"},
    {"[1,2,3]", R"({"op":"remove","path":"/1"},{"op":"remove","path":"/1"})", "[1]"},
    {R"({"a":null,"b":{"c":[1]}})", R"({"op":"remove","path":"/a"},{"op":"remove","path":"/b/c"})", R"({"b":{}})"},
    {R"({"a":1,"b":2})", R"({"op":"replace","path":"/a","value":[null]})", R"({"a":[null],"b":2})"},
    {"[1,2]", R"({"op":"replace","path":"/1","value":"x"})", R"([1,"x"])"},
    {"null", R"({"op":"replace","path":"","value":false})", "false"},
    {"[0,1,2,3]", R"({"op":"move","from":"/0","path":"/3"})", "[1,2,3,0]"},
    {"[0,1,2,3]", R"({"op":"move","from":"/3","path":"/0"})", "[3,0,1,2]"},
    {"[0,1,2]", R"({"op":"move","from":"/0","path":"/-"})", "[1,2,0]"},
    {"[0,[1],[2]]", R"({"op":"move","from":"/0","path":"/1/0"})", "[[1],[0,2]]"},
    {R"({"a":1,"b":2})", R"({"op":"move","from":"/a","path":"/a"})", R"({"a":1,"b":2})"},
    {R"({"a":[1],"b":[2]})", R"({"op":"move","from":"/a","path":"/b"})", R"({"b":[1]})"},
    {R"({"a":1})", R"({"op":"move","from":"/a","path":"/ab"})", R"({"ab":1})"},
    {R"({"a":{"b":[1],"c":2}})", R"({"op":"move","from":"/a/b","path":"/a"})", R"({"a":[1]})"},
    {R"({"a":{"b":[1]},"c":2})", R"({"op":"move","from":"/a","path":""})", R"({"b":[1]})"},
    {"[1]", R"({"op":"move","from":"","path":""})", "[1]"},
    {"[[1],2]", R"({"op":"copy","from":"/1","path":"/0"})", "[2,[1],2]"},
    {R"({"a":[1]})", R"({"op":"copy","from":"/a","path":"/b"},{"op":"add","path":"/b/-","value":2})",
     R"({"a":[1],"b":[1,2]})"},
    {R"({"a":[1]})", R"({"op":"copy","from":"","path":"/a/-"})", R"({"a":[1,{"a":[1]}]})"},
    {R"({"a":[1]})", R"({"op":"copy","from":"/a","path":""})", "[1]"},
    {R"({"a":[1]})", R"({"op":"copy","from":"/a","path":"/a"})", R"({"a":[1]})"},
    {R"({"a":1,"b":[2.0]})", R"({"op":"test","path":"","value":{"b":[2],"a":1.0}})", R"({"a":1,"b":[2.0]})"},
    {"[0,100]", R"({"op":"test","path":"/0","value":-0},{"op":"test","path":"/1","value":1e2})", "[0,100]"},
    {R"(["é",null])", R"({"op":"test","path":"","value":["\u00e9",null]})", R"(["é",null])"},
};

TEST(json_patch, does_what_the_standard_says_and_frees_what_it_drops) {
    for (const success& each : successes) {
        SCOPED_TRACE(each.operations);
        document doc(each.before);
        doc.patch(std::string("[") + each.operations + "]");
        EXPECT_EQ(doc.dump(), each.after);
        EXPECT_EQ(doc.allocations(), document(each.after).allocations());
    }
}

struct failure {
    const char* operation;
    errc code;
    const char* phrase;
};

constexpr failure failures[] = {
    {"7", errc::malformed, "expected an object"},
    {R"({"path":"/n"})", errc::malformed, "\"op\" is missing"},
    {R"({"op":"ADD","path":"/n","value":1})", errc::malformed, "expected add, remove"},
    {R"({"op":"add","value":1})", errc::malformed, "\"path\" is missing"},
    {R"({"op":"add","path":null,"value":1})", errc::malformed, "expected a string for \"path\""},
    {R"({"op":"add","path":"n","value":1})", errc::malformed, "must start with /"},
    {R"({"op":"add","path":"/n"})", errc::malformed, "\"value\" is missing"},
    {R"({"op":"replace","path":"/n"})", errc::malformed, "\"value\" is missing"},
    {R"({"op":"test","path":"/n"})", errc::malformed, "\"value\" is missing"},
    {R"({"op":"move","path":"/n"})", errc::malformed, "\"from\" is missing"},
    {R"({"op":"copy","path":"/n"})", errc::malformed, "\"from\" is missing"},
    {R"({"op":"add","path":"/x/y","value":1})", errc::not_found, "has no key \"x\""},
    {R"({"op":"add","path":"/list/3","value":1})", errc::not_found, "no index \"3\""},
    {R"({"op":"add","path":"/list/01","value":1})", errc::not_found, "no index \"01\""},
    {R"({"op":"add","path":"/list/-/0","value":1})", errc::not_found, "no index \"-\""},
    {R"({"op":"add","path":"/n/a","value":1})", errc::not_found, "/n is of type integer"},
    {R"({"op":"remove","path":"/x"})", errc::not_found, "has no key"},
    {R"({"op":"remove","path":"/list/2"})", errc::not_found, "no index"},
    {R"({"op":"remove","path":"/list/-"})", errc::not_found, "no index"},
    {R"({"op":"remove","path":""})", errc::schema_mismatch, "the root can be replaced, but not removed"},
    {R"({"op":"replace","path":"/x","value":1})", errc::not_found, "has no key"},
    {R"({"op":"replace","path":"/list/-","value":1})", errc::not_found, "no index"},
    {R"({"op":"move","from":"/x","path":"/x"})", errc::not_found, "has no key"},
    {R"({"op":"move","from":"/list/0","path":"/list/2"})", errc::not_found, "no index"},
    {R"({"op":"move","from":"/list","path":"/list/0"})", errc::cycle, "inside itself"},
    {R"({"op":"move","from":"","path":"/x"})", errc::cycle, "inside itself"},
    {R"({"op":"copy","from":"/x","path":"/y"})", errc::not_found, "has no key"},
    {R"({"op":"copy","from":"/list","path":"/x/y"})", errc::not_found, "has no key"},
    {R"({"op":"test","path":"/x","value":null})", errc::not_found, "has no key"},
    {R"({"op":"test","path":"/n","value":"1"})", errc::test_failed, "at /n: expected \"1\", found 1"},
    {R"({"op":"test","path":"/n","value":true})", errc::test_failed, "expected true"},
    {R"({"op":"test","path":"/n","value":1.5})", errc::test_failed, "expected 1.5"},
    {R"({"op":"test","path":"/big","value":9007199254740992.0})", errc::test_failed, "found 9007199254740993"},
    {R"({"op":"test","path":"/list","value":[{"a":null},0]})", errc::test_failed, "at /list"},
    {R"({"op":"test","path":"/list","value":[0]})", errc::test_failed, "at /list"},
    {R"({"op":"test","path":"/list/1","value":{}})", errc::test_failed, "at /list/1"},
    {R"({"op":"test","path":"/list/1","value":{"b":null}})", errc::test_failed, "at /list/1"},
    {R"({"op":"test","path":"/list/1/a","value":false})", errc::test_failed, "found null"},
};

TEST(json_patch, a_failing_operation_is_named_and_undoes_those_before_it) {
    const std::string before =
        R"({"old":["too long to sit inline"],"n":1,"big":9007199254740993,"list":[0,{"a":null}]})";
    document doc(before);
    const tenure::census census = doc.file.census();
    for (const failure& each : failures) {
        SCOPED_TRACE(each.operation);
        const auto apply = [&] { doc.patch(std::string(R"([{"op":"remove","path":"/old"},)") + each.operation + "]"); };
        EXPECT_TRUE(refuses(each.code, each.phrase, apply));
        EXPECT_TRUE(refuses(each.code, "operation 2 of 2", apply));
        EXPECT_EQ(doc.dump(), before);
        EXPECT_EQ(doc.file.census(), census);
    }
    EXPECT_TRUE(
        refuses(errc::malformed, "an array of operations", [&] { doc.patch(R"({"op":"remove","path":"/n"})"); }));
}

TEST(json_patch, move_writes_no_content) {
    std::string list = "[0";
    for (int i = 0; i < 2000; ++i) list += R"(,"too long to sit inline")";
    document doc(R"({"from":)" + list + R"(],"to":[]})");
    const std::uint64_t before = doc.file.stats().journal_bytes;
    doc.patch(R"([{"op":"move","from":"/from","path":"/to/-"}])");
    EXPECT_LT(doc.file.stats().journal_bytes - before, 512U);
    EXPECT_EQ(doc.dump("/to/0"), list + "]");
}

TEST(json_set, replaces_where_add_would_insert) {
    document doc(R"({"list":[1,2]})");
    doc.set("/list/0", "0");
    doc.set("/list/-", "3");
    doc.set("/list/3", "4");
    doc.set("/new", "{}");
    EXPECT_EQ(doc.dump(), R"({"list":[0,2,3,4],"new":{}})");
    EXPECT_TRUE(refuses(errc::not_found, "no index \"9\"", [&] { doc.set("/list/9", "0"); }));
}

const std::string shelf_types = R"({
    "Book": {"kind":"record","fields":[{"name":"title","type":"string"},{"name":"pages","type":"uint16"}]},
    "Shelf": {"kind":"record","fields":[
        {"name":"books","type":{"kind":"vector","of":"Book"}},
        {"name":"reading","type":{"kind":"box","of":"Book"}},
        {"name":"lent","type":{"kind":"vector","of":{"kind":"shared","of":"Book"}}},
        {"name":"by_year","type":{"kind":"sorted_map","key":"int32","of":"Book"}},
        {"name":"corners","type":{"kind":"array","of":"int8","length":2}},
        {"name":"extra","type":"value"}]}})";
const std::string book = R"({"title":"A title too long to sit inline","pages":300})";

document shelf() {
    return {R"("Shelf")", R"({"books":[)" + book + R"(],"lent":[],"by_year":{},"corners":[1,2],"extra":{}})",
            shelf_types};
}

TEST(typed_patch, a_value_moves_through_every_holder_and_back) {
    document doc = shelf();
    const std::string before = doc.dump();
    const std::uint64_t allocations = doc.allocations();
    std::string from = "/books/0";
    for (const std::string to : {"/reading", "/lent/0", "/by_year/-44", "/extra/kept", "/books/0"}) {
        json::patch(doc.file,
                    tenure::value::array{tenure::value::object{{"op", "move"}, {"from", from}, {"path", to}}});
        EXPECT_EQ(doc.dump(to + "/pages"), "300") << to;
        from = to;
    }
    EXPECT_EQ(doc.dump(), before);
    EXPECT_EQ(doc.allocations(), allocations);
}

TEST(typed_patch, copy_of_a_shared_retains_its_target) {
    document doc = shelf();
    doc.set("/lent/-", book);
    const std::uint64_t allocations = doc.allocations();
    doc.patch(R"([{"op":"copy","from":"/lent/0","path":"/lent/-"},{"op":"replace","path":"/lent/1/pages","value":7}])");
    EXPECT_EQ(doc.allocations(), allocations);
    EXPECT_EQ(doc.dump("/lent/0/pages"), "7");

    doc.patch(R"([{"op":"move","from":"/lent/0","path":"/books/-"}])");
    EXPECT_EQ(doc.dump("/lent/0/title"), doc.dump("/books/1/title"));
    EXPECT_EQ(doc.dump("/lent/0/title"), "\"A title too long to sit inline\"");
}

TEST(typed_patch, a_move_between_types_never_rounds) {
    document doc(R"({"kind":"tuple","members":["value",{"kind":"vector","of":"float"}]})",
                 "[[16777217,0.123456789012,1099511627776,0.1],[]]");
    const auto move = [&](const std::string& from) {
        doc.patch(R"([{"op":"move","path":"/1/-","from":")" + from + "\"}]");
    };
    // Whether it has an exponent depends on the version of {fmt}.
    EXPECT_TRUE(refuses(errc::schema_mismatch, "float would round 16777217 to 16777216.0", [&] { move("/0/0"); }) ||
                refuses(errc::schema_mismatch, "float would round 16777217 to 1.6777216e+07", [&] { move("/0/0"); }));
    EXPECT_TRUE(refuses(errc::schema_mismatch, "would round", [&] { move("/0/1"); }));
    move("/0/2");
    move("/0/2");
    EXPECT_EQ(doc.dump("/0"), "[16777217,0.123456789012]");
    EXPECT_EQ(json::at(*doc.file, "/1/0").as_float(), 0x1p40F);
    EXPECT_EQ(doc.dump("/1/1"), "0.1");
}

TEST(typed_patch, keeps_the_shape_that_the_types_fix) {
    document doc = shelf();
    const std::string before = doc.dump();
    EXPECT_TRUE(refuses(errc::schema_mismatch, "cannot lack", [&] { doc.remove("/books/0/title"); }));
    EXPECT_TRUE(refuses(errc::schema_mismatch, "cannot lack", [&] { doc.remove("/corners/0"); }));
    EXPECT_TRUE(refuses(errc::not_found, "has no field \"colour\"; it has title, pages",
                        [&] { doc.set("/books/0/colour", "1"); }));
    EXPECT_TRUE(refuses(errc::schema_mismatch, "a key of type int32", [&] { doc.set("/by_year/soon", book); }));
    EXPECT_TRUE(refuses(errc::schema_mismatch, "fixed length",
                        [&] { doc.patch(R"([{"op":"add","path":"/corners/0","value":1}])"); }));
    EXPECT_TRUE(refuses(errc::schema_mismatch, "at /corners/0: expected int8", [&] { doc.set("/corners/0", "300"); }));
    EXPECT_TRUE(refuses(errc::schema_mismatch, "at /books/0/pages: expected uint16",
                        [&] { doc.patch(R"([{"op":"copy","from":"/books/0/title","path":"/books/0/pages"}])"); }));
    EXPECT_EQ(doc.dump(), before);

    doc.set("/reading", book);
    doc.remove("/reading");
    EXPECT_EQ(doc.dump(), before);
}

}  // namespace
}  // namespace json_test
