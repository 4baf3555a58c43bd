// The commands on values that stay on disk.
#include "cli/process.hpp"

namespace cli_test {
namespace {

/// The same rows in a `disk_map` and in a `sorted_map`, which is the one to go by.
class on_disk : public command_test {
protected:
    static std::string types(const std::string& map, const std::string& picture) {
        const std::string message = R"({"kind": "record", "name": "Message", "fields": [
            {"name": "body", "type": "string"}, {"name": "tags", "type": {"kind": "vector", "of": "string"}}]})";
        return R"({"root": {"kind": "record", "name": "Mail", "fields": [{"name": "messages", "type": {"kind": ")" +
               map + R"(", "key": "int64", "of": )" + message + R"(}}, {"name": "wallpaper", "type": )" + picture +
               "}]}}";
    }

    void SetUp() override {
        const std::string picture = R"({"kind": "vector", "of": "uint8"})";
        write("disk.json", types("disk_map", R"({"kind": "on_disk", "of": )" + picture + '}'));
        write("memory.json", types("sorted_map", picture));
        std::string rows;
        for (int id = 3; id < 1000; ++id)
            rows.append("{\"key\":")
                .append(std::to_string(id))
                .append(R"(,"body":")")
                .append(support::long_text(id))
                .append("\",\"tags\":[]}\n");
        write("rows.jsonl", rows);
        for (const std::string name : {"disk", "memory"}) {
            ok({"import", name, "-", "--schema", name + ".json"},
               R"({"messages": {"2": {"body": "two", "tags": ["a"]}, "1": {"body": "one", "tags": []}}, "wallpaper": [1, 2]})");
            ok({"load", name, "/messages", "rows.jsonl"});
        }
    }

    void expect_alike(std::vector<std::string> words, const std::string& input = "") {
        SCOPED_TRACE(words.back() + input);
        words.insert(words.begin() + 1, "memory");
        const outcome expected = run(words, {input});
        words[1] = "disk";
        const outcome found = run(words, {input});
        EXPECT_EQ(found.status, expected.status) << found.err;
        EXPECT_EQ(found.out, expected.out);
    }
};

TEST_F(on_disk, every_edit_and_query_gives_what_it_does_in_memory) {
    expect_alike({"set", "/messages/77/body", "\"changed\""});
    expect_alike({"set", "/messages/77/tags/-", "\"new\""});
    expect_alike({"set", "/messages/-4", R"({"body": "b", "tags": []})"});
    expect_alike({"set", "/messages/x", R"({"body": "b", "tags": []})"});
    expect_alike({"set", "/messages/5000/body", "\"b\""});
    expect_alike({"set", "/wallpaper/0", "256"});
    expect_alike({"set", "/wallpaper/-", "3"});
    expect_alike({"rm", "/messages/78"});
    expect_alike({"rm", "/messages/78"});
    expect_alike({"rm", "/messages/2/tags/0"});
    expect_alike({"patch", "-"}, R"([{"op": "move", "from": "/messages/77/tags/0", "path": "/messages/900/tags/0"},
        {"op": "move", "from": "/messages/5", "path": "/messages/2000"}, {"op": "copy", "from": "/messages/6/body", "path": "/messages/7/body"},
        {"op": "test", "path": "/messages/900/tags", "value": ["new"]}, {"op": "remove", "path": "/wallpaper/0"}])");
    expect_alike({"patch", "-"},
                 R"([{"op": "remove", "path": "/messages/9"}, {"op": "test", "path": "/wallpaper/0", "value": 9}])");
    expect_alike({"load", "/messages", "rows.jsonl"});
    expect_alike({"dump", ""});
    expect_alike({"dump", "--lines", "/messages"});
    expect_alike({"dump", "/messages/900/tags/0"});
    expect_alike({"sql", "--csv", "SELECT * FROM messages WHERE key = 900 OR key BETWEEN 70 AND 80 ORDER BY key DESC"});
    expect_alike(
        {"sql", "--csv", "SELECT count(*), sum(length(body)), (SELECT sum(value) FROM wallpaper) FROM messages"});
    expect_alike({"sql", "--csv", "SELECT key, value FROM tenure_each('/messages/900')"});
    ok({"check", "disk"});

    ok({"convert", "disk", "back", "--schema", "memory.json"});
    ok({"backup", "disk", "copy"});
    ok({"compact", "copy"});
    EXPECT_EQ(ok({"dump", "back"}), ok({"dump", "memory"}));
    EXPECT_EQ(ok({"dump", "copy"}), ok({"dump", "memory"}));
    EXPECT_TRUE(contains(ok({"schema", "copy"}), "disk_map<int64, Message>"));
    EXPECT_TRUE(contains(ok({"du", "copy"}), "─ messages"));
}

TEST_F(on_disk, a_lookup_reads_only_its_own_leaf) {
    ok({"compact", "disk"});
    std::string bytes = read("disk");
    for (const int id : {10, 990}) bytes.at(bytes.find(support::long_text(id) + '\x08')) = '#';
    write("disk", bytes);
    expect_alike({"dump", "/messages/500"});
    expect_alike({"set", "/messages/500/body", "\"changed\""});
    expect_alike({"sql", "--csv", "SELECT body FROM messages WHERE key = 500"});
    expect_alike({"sql", "--csv", "SELECT count(*) FROM messages WHERE key > 400 AND key < 600"});
    EXPECT_TRUE(run({"dump", "disk", "/messages/10"}).refused("is damaged", 2));
    EXPECT_TRUE(run({"sql", "disk", "SELECT body FROM messages WHERE key = 10"}).refused("tenure salvage", 2));
    EXPECT_EQ(run({"check", "disk"}).status, 2);
}

TEST_F(on_disk, a_test_reads_no_further_than_it_could_match) {
    ok({"set", "disk", "/messages/1/body", "-"}, '"' + std::string(1 << 20, 'x') + '"');
    const outcome tested = run({"patch", "disk", "-"}, {R"([{"op": "test", "path": "/messages", "value": {}}])"});
    EXPECT_TRUE(tested.refused("far larger", 1));
}

}  // namespace
}  // namespace cli_test
