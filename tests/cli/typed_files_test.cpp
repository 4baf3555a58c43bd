#ifdef __linux__
#include <linux/capability.h>
#include <sys/prctl.h>
#endif

#include <cmath>
#include <tenure/tenure.hpp>
#include <thread>

#include "cli/process.hpp"
#include "support/child.hpp"

namespace cli_test {
namespace {

using support::long_text;

enum class Level : std::uint8_t { low, high };
TENURE_ENUM(Level, low, high)

struct Person {
    tenure::string name;
    tenure::shared<Person> deputy{};
};
TENURE_RECORD(Person, name, deputy)

struct Task {
    tenure::string title;
    Level level = Level::low;
    std::optional<std::chrono::seconds> due{};
    std::variant<std::monostate, double, Person> result{};
    tenure::shared<Person> owner{};
};
TENURE_RECORD(Task, title, level, due, result, owner)

struct Board {
    tenure::vector<Task> open, done;
    tenure::map<std::pair<std::int32_t, tenure::string>, tenure::integer> totals;
    tenure::value settings;
};
TENURE_RECORD(Board, open, done, totals, settings)

class typed_files : public command_test {
protected:
    /// Two tasks with one owner, who is her own deputy.
    void SetUp() override {
        auto file = tenure::open<Board>(folder / "board");
        auto board = file.edit();
        const auto owner = tenure::make_shared<Person>(Person{.name = "caf\xE9"});
        board.open().push_back({.title = long_text(0), .result = HUGE_VAL, .owner = owner});
        board.open().push_back({.title = long_text(1), .level = Level::high, .owner = owner});
        board.open()[0].owner().value().deputy().set(owner);
        board.totals().insert_or_assign({-1, "a"}, tenure::integer("1234567890123456789012345678901234567890"));
        board.settings().set(tenure::value::array{std::nan(""), "NaN", nullptr});
    }

    /// Kills a writer while it holds a task that it took out.
    void crash() const {
        const auto take_and_die = [](const std::filesystem::path& path, int) {
            auto file = tenure::open<Board>(path);
            const auto taken = file.edit().open().pop();
            support::kill_this_process();
        };
        EXPECT_FALSE(support::child(take_and_die, folder / "board").succeeds());
    }

    void expect_readers_work(const surroundings& around = {}) const {
        const std::string before = read("board");
        const support::scratch elsewhere;
        const std::vector<std::vector<std::string>> readers = {{"dump", "board"},
                                                               {"schema", "board"},
                                                               {"stat", "board"},
                                                               {"du", "board"},
                                                               {"gc", "board", "--dry-run"},
                                                               {"backup", "board", (elsewhere / "copy").string()},
                                                               {"salvage", "board", (elsewhere / "saved").string()}};
        for (const auto& call : readers) {
            const outcome result = run(call, around);
            EXPECT_EQ(result.status, 0) << call[0] << ": " << result.err;
        }
        EXPECT_LE(run({"check", "board"}, around).status, 1);
        EXPECT_EQ(ok({"dump", (elsewhere / "copy").string()}), ok({"dump", "board"}));
        EXPECT_EQ(ok({"dump", (elsewhere / "saved").string()}), ok({"dump", "board"}));
        EXPECT_TRUE(read("board") == before);
    }
};

TEST_F(typed_files, dump_and_schema_show_the_programs_names) {
    EXPECT_EQ(ok({"dump", "board", "/open/1"}), R"({"title":")" + long_text(1) +
                                                    R"(","level":"high","due":null,"result":{"unit":null},)" +
                                                    R"("owner":{"$id":1,"name":"caf\udce9","deputy":{"$ref":1}}})");
    const std::string types = ok({"schema", "board"});
    EXPECT_TRUE(contains(types,
                         "record Person {  // 20 bytes, owns\n"
                         "    name: string            // 16 bytes, owns\n"
                         "    deputy: shared<Person>  // 4 bytes, owns\n}"))
        << types;
    EXPECT_TRUE(contains(types, "enum Level: uint8 {  // 1 byte\n    low = 0\n    high = 1\n}")) << types;
    EXPECT_EQ(report({"du", "board"})["bytes"], report({"stat", "board"})["live_bytes"]);
}

TEST_F(typed_files, the_program_opens_a_file_rebuilt_from_schema_and_dump) {
    write("types.json", ok({"schema", "board", "--json"}));
    ok({"import", "rebuilt", "-", "--schema", "types.json"}, ok({"dump", "board"}));
    const auto original = tenure::open<Board>(folder / "board"), file = tenure::open<Board>(folder / "rebuilt");
    EXPECT_EQ(file.census(), original.census());
    EXPECT_TRUE(file->open[0].owner == file->open[1].owner && file->open[0].owner->deputy == file->open[0].owner);
    EXPECT_EQ(file->open[0].owner->name, "caf\xE9");
    EXPECT_EQ(std::get<double>(file->open[0].result), HUGE_VAL);
    EXPECT_TRUE(file->totals == original->totals);
    EXPECT_TRUE(std::isnan(file->settings[0].as_double()) && file->settings[1].is_string());
}

TEST_F(typed_files, the_program_sees_each_edit) {
    ok({"set", "board", "/open/0/owner/name", R"("Ada")"});
    ok({"set", "board", "/open/0/due", "90"});
    ok({"set", "board", "/open/0/result", R"({"Person":{"name":"Bo"}})"});
    ok({"set", "board", R"(/totals/[2,"b"])", "7"});
    ok({"rm", "board", R"(/totals/[-1,"a"])"});
    ok({"patch", "board", "-"}, R"([{"op":"move","from":"/open/1","path":"/done/-"},
                                    {"op":"copy","from":"/done/0","path":"/done/-"}])");
    EXPECT_TRUE(contains(ok({"check", "board"}), "clean"));

    const auto file = tenure::open<Board>(folder / "board");
    ASSERT_TRUE(file->open.size() == 1 && file->done.size() == 2);
    EXPECT_EQ(file->open[0].due, std::chrono::seconds(90));
    EXPECT_EQ(std::get<Person>(file->open[0].result).name, "Bo");
    EXPECT_TRUE(file->done[1].owner == file->open[0].owner && file->done[1].owner->name == "Ada");
    EXPECT_TRUE(file->totals.size() == 1 && file->totals.at({2, "b"}) == 7);
}

TEST_F(typed_files, an_edit_that_cuts_off_a_cycle_frees_it) {
    ok({"set", "board", "/open", "[]"});
    EXPECT_EQ(report({"check", "board"})["status"], "clean");
}

TEST_F(typed_files, a_wrong_type_leaves_every_byte) {
    const std::string before = read("board");
    EXPECT_TRUE(run({"set", "board", "/open/0", R"({"title":"","level":"urgent","result":{"unit":null}})"})
                    .refused(R"(board: at /open/0/level: expected Level ("low" or "high")"));
    EXPECT_TRUE(run({"rm", "board", "/open/0/title"}).refused("at /open/0/title"));
    EXPECT_TRUE(read("board") == before);
}

TEST_F(typed_files, schema_diff_lists_what_another_version_would_meet) {
    EXPECT_EQ(ok({"schema", "board", "--diff", "board"}), "The types are the same.");
    tenure::value types = report({"schema", "board"});
    tenure::value& fields = types.as_object().at("types").as_object().at("Person").as_object().at("fields");
    fields.as_array()[0] = tenure::value::object{{"name", "age"}, {"type", "uint8"}};
    write("types.json", tenure::json::dump(types));
    ok({"import", "next", "-", "--schema", "types.json"}, R"({"open":[],"done":[],"totals":{},"settings":null})");

    const outcome listed = run({"schema", "board", "--diff", "next"});
    EXPECT_EQ(listed.status, 1);
    EXPECT_TRUE(contains(listed.out, "converts ") && contains(listed.out, "refused ")) << listed.out;
    const tenure::value differences = report({"schema", "board", "--diff", "next"});
    ASSERT_EQ(differences.as_array().size(), 2U);
    for (const tenure::value& each : differences.as_array()) {
        EXPECT_EQ(std::string_view(each["path"].as_string()).ends_with("/age"), each["automatic"].as_bool());
    }
}

TEST_F(typed_files, a_crash_leaves_leaks_that_check_reports_and_gc_frees) {
    crash();
    expect_readers_work();
    const outcome checked = run({"check", "board"});
    EXPECT_EQ(checked.status, 1);
    EXPECT_TRUE(contains(checked.out, "leaks")) << checked.out;
    const tenure::value leaked = report({"check", "board"})["leaked_allocations"];
    EXPECT_GT(leaked.as_integer(), 0);
    EXPECT_EQ(report({"gc", "board", "--dry-run"})["allocations"], leaked);
    EXPECT_EQ(report({"gc", "board"})["allocations"], leaked);
    EXPECT_TRUE(contains(ok({"check", "board"}), "clean"));
}

#ifdef __linux__
TEST_F(typed_files, readers_need_no_write_permission) {
    using std::filesystem::perms;
    crash();
    std::filesystem::permissions(folder / "board", perms::owner_read);
    std::filesystem::permissions(folder.folder(), perms::owner_read | perms::owner_exec);
    // Without this capability, root obeys permissions as anyone else does.
    const surroundings unprivileged{.prepare = [] { prctl(PR_CAPBSET_DROP, CAP_DAC_OVERRIDE, 0, 0, 0); }};
    expect_readers_work(unprivileged);
    EXPECT_TRUE(run({"set", "board", "/settings", "1"}, unprivileged).refused("Permission denied"));
    std::filesystem::permissions(folder.folder(), perms::owner_all);
}
#endif

TEST_F(typed_files, beside_a_writer_readers_work_and_edits_are_refused) {
    auto file = tenure::open<Board>(folder / "board");
    file.edit().settings().set("committed");
    file.sync();
    const tenure::transaction unfinished = file.begin();
    file.edit().settings().set("not yet");
    expect_readers_work();
    EXPECT_EQ(ok({"dump", "board", "/settings"}), R"("committed")");

    import("other", "1");
    const std::vector<std::vector<std::string>> writers = {{"set", "board", "/settings", "1"},
                                                           {"gc", "board"},
                                                           {"compact", "board"},
                                                           {"import", "board", "-", "--force"},
                                                           {"backup", "other", "board"}};
    for (const auto& call : writers) EXPECT_TRUE(run(call, {.input = "1"}).refused("writ")) << call[0];
}

TEST_F(typed_files, a_dump_beside_a_busy_writer_shows_whole_commits) {
    auto file = tenure::open<tenure::vector<std::int64_t>>(folder / "pair");
    file.edit().resize(2);
    std::jthread writer([&](const std::stop_token& stop) {
        while (!stop.stop_requested()) {
            file.transact([&] {
                file.edit()[0] += 1;
                file.edit()[1] -= 1;
            });
            std::this_thread::sleep_for(std::chrono::microseconds(100));
        }
    });
    for (int i = 0; i < 10; ++i) {
        const tenure::value pair = tenure::json::parse(ok({"dump", "pair"}));
        EXPECT_EQ(pair[0].as_integer() + pair[1].as_integer(), 0);
    }
}

}  // namespace
}  // namespace cli_test
