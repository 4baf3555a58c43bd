
#include "cli/process.hpp"

namespace cli_test {
namespace {

using namespace std::string_literals;
using tenure::value;

class commands : public command_test {
protected:
    /// An array of strings that each take an allocation.
    static std::string texts(int count) {
        value::array all;
        for (int i = 0; i < count; ++i) all.push_back(support::long_text(i));
        return tenure::json::dump(all);
    }
};

TEST_F(commands, an_imported_document_dumps_as_it_was) {
    const std::string text = R"({"z":[1,2.5,null,"NaN"],"$ref":1,"$id":{"$value":123456789012345678901234567890}})";
    write("doc.json", "\xEF\xBB\xBF" + text + "\r\n");
    EXPECT_EQ(ok({"import", "a", "doc.json"}), "");
    EXPECT_EQ(ok({"dump", "a"}), text);
    EXPECT_EQ(ok({"dump", "a", ""}), text);
    EXPECT_EQ(ok({"dump", "a", "/z/1"}), "2.5");
    EXPECT_EQ(ok({"dump", "a", "/$id", "--indent", "1"}), "{\n \"$value\": 123456789012345678901234567890\n}");
    EXPECT_TRUE(run({"dump", "a", "/z/4"}).refused("tenure: a: nothing at /z/4"));
    EXPECT_EQ(listing(), "a doc.json");
}

TEST_F(commands, import_overwrites_only_when_forced) {
    write("a", "precious");
    EXPECT_TRUE(run({"import", "a", "-"}, {.input = "1"}).refused("a: already exists; add --force"));
    EXPECT_TRUE(run({"import", "a", "-", "--force"}, {.input = "["}).refused("line 1, column 2"));
    EXPECT_TRUE(run({"import", "a", "./a", "--force"}).refused("the same file"));
    EXPECT_EQ(read("a"), "precious");
    ok({"import", "a", "-", "--force"}, "1");
    EXPECT_EQ(ok({"dump", "a"}), "1");
}

TEST_F(commands, a_refused_import_leaves_no_file) {
    write("bad.json", "{\n  \"a\": tru\n}");
    write("types.json", R"({"root":{"kind":"vector","of":"uint8"}})");
    const auto from = [&](const std::string& text) { return run({"import", "a", "-"}, {.input = text}); };
    EXPECT_TRUE(run({"import", "a", "bad.json"}).refused("bad.json: line 2, column 8: expected a value, found tru"));
    EXPECT_TRUE(run({"import", "a", "none.json"}).refused("none.json: cannot read: No such file"));
    EXPECT_TRUE(run({"import", "a", "."}).refused("Is a directory"));
    EXPECT_TRUE(from("\xFF\xFE[\0]\0"s).refused("standard input: line 1, column 1: the text is UTF-16"));
    EXPECT_TRUE(from(std::string(1'000'000, '[')).refused("limit of 10000 levels"));
    EXPECT_TRUE(from(std::string(1'000'000, '1')).refused("limit of 10000 characters"));
    EXPECT_TRUE(run({"import", "a", "-", "--schema", "types.json"}, {.input = "[1,256]"})
                    .refused("standard input: at /1: expected uint8"));
    EXPECT_TRUE(run({"import", "a", "types.json", "--schema", "bad.json"}).refused("bad.json: line 2"));
    EXPECT_EQ(listing(), "bad.json types.json");
}

TEST_F(commands, set_and_rm_edit_and_free) {
    import("a", R"({"list":)" + texts(3) + "}");
    ok({"set", "a", "/list/0", "-1.5e3"});
    ok({"set", "a", "/list/-", "-"}, "[1, 2]");
    ok({"rm", "a", "/list/1"});
    ok({"rm", "a", "/list/1"});
    EXPECT_EQ(ok({"dump", "a"}), R"({"list":[-1500.0,[1,2]]})");
    import("b", ok({"dump", "a"}));
    EXPECT_EQ(report({"check", "a"})["allocations"], report({"check", "b"})["allocations"]);
}

TEST_F(commands, arguments_that_look_like_something_else_are_taken_as_they_are) {
    import("check", "0");
    for (const char* text : {"-5", "-0.5", "[1,2]", "[]", "{}", R"("a b,c")", R"("--help")", R"("")"}) {
        ok({"set", "check", "", text});
        EXPECT_EQ(ok({"dump", "check"}), text);
    }
    EXPECT_TRUE(run({"set", "check", "", "milk"}).refused("a string needs both quotes"));
    EXPECT_TRUE(run({"set", "check", "", ""}).refused("expected a value"));
}

TEST_F(commands, patch_is_all_or_nothing) {
    import("a", R"({"n":1,"list":[]})");
    const std::string before = read("a");
    const auto patch = [&](const char* expected) {
        write("p.json", R"([{"op":"move","from":"/n","path":"/list/-"},{"op":"test","path":"/list/0","value":)"s +
                            expected + "}]");
        return run({"patch", "a", "p.json"});
    };
    EXPECT_TRUE(patch("2").refused("a: operation 2 of 2: at /list/0: expected 2, found 1", 1));
    EXPECT_TRUE(run({"patch", "a", "-"}, {.input = "[{}]"}).refused("standard input: operation 1 of 1"));
    EXPECT_TRUE(read("a") == before);
    EXPECT_EQ(patch("1").status, 0);
    EXPECT_EQ(ok({"dump", "a"}), R"({"list":[1]})");
}

TEST_F(commands, no_command_creates_or_changes_a_file_that_it_cannot_read) {
    write("text", std::string(20'000, 'x'));
    write("empty", "");
    for (const std::string name : {"missing", "text", "empty"}) {
        const std::vector<std::vector<std::string>> calls = {
            {"dump", name},   {"set", name, "", "1"}, {"rm", name, "/a"},     {"patch", name, "-"},
            {"schema", name}, {"stat", name},         {"du", name},           {"check", name},
            {"gc", name},     {"compact", name},      {"backup", name, "to"}, {"salvage", name, "to"}};
        for (const auto& call : calls) {
            EXPECT_TRUE(run(call, {.input = "[]"}).refused("tenure: " + name + ": ")) << call[0];
        }
    }
    EXPECT_EQ(report({"check", "text"})["status"], "unreadable");
    EXPECT_EQ(listing(), "empty text");
    EXPECT_EQ(read("text"), std::string(20'000, 'x'));
    EXPECT_EQ(read("empty"), "");
}

TEST_F(commands, du_ranks_the_parts_and_adds_up_to_the_census) {
    import("a", R"({"small":)" + texts(10) + R"(,"none":1,"a key too long to sit inline":)" + texts(100) + "}");
    const value tree = report({"du", "a", "--top", "3"}), facts = report({"stat", "a"});
    EXPECT_EQ(tree["bytes"], facts["live_bytes"]);
    EXPECT_EQ(tree["allocations"], facts["allocations"]);
    ASSERT_EQ(tree["parts"].as_array().size(), 2U);
    EXPECT_EQ(tree["parts"][0]["path"], "/a key too long to sit inline");
    EXPECT_EQ(tree["parts"][0]["allocations"], 101);
    EXPECT_EQ(tree["parts"][0]["other_parts"], 97);
    EXPECT_EQ(report({"du", "a", "/small", "--depth", "0"})["bytes"], tree["parts"][1]["bytes"]);
    EXPECT_EQ(facts["by_type"]["string"]["allocations"], 111);

    EXPECT_TRUE(tree["parts"][1]["parts"].as_array().empty());
    EXPECT_EQ(report({"du", "a", "--depth", "2"})["parts"][1]["parts"].as_array().size(), 5U);

    const std::string shown = ok({"du", "a"});
    EXPECT_TRUE(contains(shown, "100% ████████████████████ (root)") && contains(shown, "└─ small")) << shown;
}

TEST_F(commands, compact_gives_back_about_what_stat_says) {
    import("a", R"({"kept":)" + texts(10'000) + R"(,"dropped":)" + texts(3000) + "}");
    ok({"rm", "a", "/dropped"});
    const value facts = report({"stat", "a"}), sizes = report({"compact", "a"});
    EXPECT_EQ(facts["file_bytes"], sizes["bytes_before"]);
    EXPECT_EQ(sizes["bytes_after"], read("a").size());
    const tenure::integer given_back = sizes["bytes_before"].as_integer() - sizes["bytes_after"].as_integer();
    EXPECT_GT(given_back, 100'000);
    EXPECT_GT(facts["reclaimable_bytes"].as_integer(), given_back - 40'000);
    EXPECT_LT(facts["reclaimable_bytes"].as_integer(), given_back + 40'000);
    EXPECT_TRUE(ok({"dump", "a", "/kept"}) == texts(10'000));
}

TEST_F(commands, backup_replaces_an_older_copy_but_never_its_source) {
    import("a", "[1]");
    ok({"backup", "a", "b"});
    ok({"set", "a", "/0", "2"});
    EXPECT_EQ(ok({"dump", "b"}), "[1]");
    ok({"backup", "a", "b"});
    EXPECT_EQ(ok({"dump", "b"}), "[2]");
    write("text", "precious");
    EXPECT_TRUE(run({"backup", "a", "text"}).refused("add --force"));
    EXPECT_EQ(read("text"), "precious");
    ok({"backup", "a", "text", "--force"});
    EXPECT_EQ(ok({"dump", "text"}), "[2]");
    EXPECT_TRUE(run({"backup", "a", "./a"}).refused("the same file"));
}

TEST_F(commands, damage_is_reported_and_salvage_saves_the_rest) {
    import("a", texts(20'000));
    std::string bytes = read("a");
    bytes.at(bytes.find(support::long_text(10'000))) ^= 1;
    write("a", bytes);

    const outcome checked = run({"check", "a"});
    EXPECT_EQ(checked.status, 2);
    EXPECT_TRUE(contains(checked.out, "damaged") && contains(checked.out, "offset")) << checked.out;
    EXPECT_EQ(report({"check", "a"})["status"], "damaged");
    EXPECT_TRUE(run({"dump", "a"}).refused("tenure salvage"));
    EXPECT_TRUE(run({"gc", "a"}).refused("tenure salvage"));

    std::filesystem::permissions(folder / "a", std::filesystem::perms::owner_read);
    const value losses = report({"salvage", "a", "b"});
    EXPECT_TRUE(read("a") == bytes);
#ifndef _WIN32
    EXPECT_EQ(status(folder / "b").permissions() & ~std::filesystem::perms::owner_all, std::filesystem::perms::none);
#endif
    EXPECT_TRUE(contains(ok({"check", "b"}), "clean"));
    const value saved = tenure::json::parse(ok({"dump", "b"}));
    const std::string listed = tenure::json::dump(losses);
    int intact = 0;
    for (int i = 0; i < 20'000; ++i) {
        if (saved[i] == value(support::long_text(i))) {
            ++intact;
        } else if (i % 50 == 0) {
            EXPECT_TRUE(contains(listed, "\"/" + std::to_string(i) + '"')) << i;
        }
    }
    EXPECT_GT(intact, 15'000);
    EXPECT_TRUE(contains(listed, "\"/10000\""));
    EXPECT_TRUE(run({"salvage", "a", "b"}).refused("already exists"));
}

TEST_F(commands, a_long_report_has_a_line_for_each_container_and_json_has_every_place) {
    import("a", R"({"old":)" + texts(3000) + R"(,"new":)" + texts(3000) + R"(,"last":"the last of the texts"})");
    std::string bytes = read("a");
    bytes.at(bytes.rfind(support::long_text(2900))) ^= 1;
    write("a", bytes);
    const std::string shown = ok({"salvage", "a", "b"});
    EXPECT_LT(std::ranges::count(shown, '\n'), 20) << shown;
    EXPECT_TRUE(contains(shown, "doubtful /old: 3001 places, such as /old") && contains(shown, "reset    /new: ") &&
                contains(shown, "--json lists each place"))
        << shown;
    const value all = report({"salvage", "a", "c"});
    const auto is_old = [](const value& each) { return contains(tenure::json::dump(each["path"]), "/old"); };
    EXPECT_EQ(std::ranges::count_if(all["doubtful"].as_array(), is_old), 3001);
}

TEST_F(commands, salvage_takes_lost_types_from_json_or_from_another_file) {
    const std::string name(4000, 'n');
    write("types.json",
          R"({"root":{"kind":"record","name":")" + name + R"(","fields":[{"name":"all","type":"value"}]}})");
    const std::string document = R"({"all":)" + texts(500) + '}';
    ok({"import", "a", "-", "--schema", "types.json"}, document);
    ok({"import", "other", "-", "--schema", "types.json"}, R"({"all":null})");
    import("plain", "1");
    EXPECT_TRUE(run({"salvage", "a", "b", "--schema", "plain"}).refused("its own types are intact"));
    std::string bytes = read("a");
    bytes.at(bytes.find("nnnn")) ^= 1;
    write("a", bytes);

    EXPECT_TRUE(run({"salvage", "a", "b"}).refused("--schema"));
    EXPECT_TRUE(run({"salvage", "a", "other", "--schema", "other", "--force"}).refused("the same file"));
    EXPECT_TRUE(run({"salvage", "a", "b", "--schema", "absent"}).refused("absent: cannot open"));
    for (const char* types : {"types.json", "other", "-"}) {
        ok({"salvage", "a", "b", "--force", "--schema", types}, read("types.json"));
        EXPECT_TRUE(ok({"dump", "b"}) == document) << types;
    }
}

}  // namespace
}  // namespace cli_test
