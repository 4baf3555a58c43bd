#include "cli/process.hpp"

namespace cli_test {
namespace {

namespace json = tenure::json;

class public_data : public command_test {
protected:
    void SetUp() override {
        if (!std::filesystem::exists(data)) GTEST_SKIP() << "there is no " << data;
    }

    const std::filesystem::path data = TENURE_TEST_DATA;
};

TEST_F(public_data, the_examples_of_rfc_6902_pass) {
    const tenure::value cases = json::parse(support::read_file(data / "json-patch/spec_tests.json"));
    ASSERT_FALSE(cases.as_array().empty());
    for (const tenure::value& each : cases.as_array()) {
        SCOPED_TRACE(json::dump(each));
        const auto has = [&](std::string_view key) { return each.as_object().contains(key); };
        import("a", json::dump(each["doc"]));
        EXPECT_EQ(run({"patch", "a", "-"}, {.input = json::dump(each["patch"])}).status != 0, has("error"));
        EXPECT_EQ(json::parse(ok({"dump", "a"})), each[has("expected") ? "expected" : "doc"]);
    }
}

TEST_F(public_data, real_documents_come_back_equal) {
    for (const std::string name : {"canada", "citm_catalog"}) {
        const std::string text = spawn({"gzip", "-dc", data / "json-documents" / (name + ".json.gz")}).out;
        import(name, text);
        const std::string dumped = ok({"dump", name});
        const tenure::value original = json::parse(text);
        EXPECT_TRUE(json::parse(dumped) == original) << name;
        EXPECT_TRUE(dumped == json::dump(original)) << name;
    }
}

}  // namespace
}  // namespace cli_test
