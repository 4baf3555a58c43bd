#include "json/document.hpp"

namespace json_test {
namespace {

tenure::schema read(std::string_view text) { return json::to_schema(json::parse(text)); }

TEST(json_schema, describes_each_type_once_with_its_stride_and_whether_it_owns) {
    tenure::schema_builder builder;
    const tenure::type_id tree = builder.declare();
    builder.define(tree, {.kind = tenure::kind::record,
                          .name = "Tree",
                          .members = {{"size", builder.add_number(tenure::kind::unsigned_integer, 2)},
                                      {"kids", builder.add(tenure::kind::vector, {tree})}}});
    EXPECT_EQ(
        json::dump(json::from_schema(builder.finish(tree))),
        R"({"root":"Tree","types":{"Tree":{"kind":"record","name":"Tree","fields":[{"name":"size","type":"uint16"},)"
        R"({"name":"kids","type":"vector<Tree>"}],"stride":6,"owns":true},)"
        R"("vector<Tree>":{"kind":"vector","of":"Tree","stride":4,"owns":true}}})");
}

TEST(json_schema, types_that_share_a_name_stay_apart) {
    const tenure::schema types = read(R"({"root":{"kind":"tuple","members":["string",
        {"kind":"record","name":"string","fields":[]},
        {"kind":"record","name":"A","fields":[{"name":"x","type":"int8"}]},
        {"kind":"record","name":"A","fields":[{"name":"y","type":"int8"}]},
        {"kind":"record","name":"A#2","fields":[]}]}})");
    EXPECT_TRUE(json::to_schema(json::from_schema(types)) == types);
}

TEST(json_schema, a_mistake_is_named_with_its_place) {
    const std::pair<const char*, const char*> cases[] = {
        {"[]", "at the root of the schema: expected an object"},
        {"{}", "the key \"root\" is missing"},
        {R"({"$schema":"x","type":"object"})", "unknown key \"$schema\""},
        {R"({"root":"int"})", "at /root of the schema: expected a built-in type"},
        {R"({"root":{"kind":"list","of":"int8"}})", "at /root/kind of the schema"},
        {R"({"root":{"kind":"vector"}})", "the key \"of\" is missing"},
        {R"({"root":{"kind":"vector","of":"int8","length":2}})", "unknown key \"length\""},
        {R"({"root":{"kind":"array","of":"int8","length":-1}})", "at /root/length of the schema"},
        {R"({"root":{"kind":"duration","of":"int8","period":[1,0]}})", "at /root/period/1 of the schema"},
        {R"({"root":"A","types":{"A":{"kind":"record","fields":[{"name":"a"}]}}})", "at /types/A/fields/0 of"},
        {R"({"root":"bool","types":{"bool":{"kind":"box","of":"int8"}}})", "that of a built-in type"},
        {R"({"root":"A","types":{"A":{"kind":"optional","of":"A"}}})", "in the schema"},
        {R"({"root":{"kind":"map","key":"value","of":"int8"}})", "in the schema"},
    };
    for (const auto& each : cases) {
        EXPECT_TRUE(refuses(errc::malformed, each.second, [&] { read(each.first); })) << each.first;
    }
}

}  // namespace
}  // namespace json_test
