// The command beside a program that has the file open.
#include <tenure/on_disk.hpp>
#include <tenure/tenure.hpp>
#include <thread>

#include "cli/process.hpp"

namespace cli_test {
namespace {

using namespace std::chrono_literals;
using counters = tenure::map<tenure::string, int>;

class beside_a_program : public command_test {};

TEST_F(beside_a_program, that_takes_turns_every_edit_works) {
    auto file = tenure::open<counters>(folder / "f", {.take_turns = true});
    const auto count_up = [&] { file.write([](const auto& all) { all["own"] += 1; }); };
    for (const auto& edit : std::vector<std::vector<std::string>>{{"set", "f", "/a", "1"},
                                                                  {"set", "f", "/b", "2"},
                                                                  {"rm", "f", "/a"},
                                                                  {"patch", "f", "-"},
                                                                  {"gc", "f"},
                                                                  {"compact", "f"}}) {
        count_up();
        ok(edit, R"([{"op": "copy", "from": "/b", "path": "/c"}])");
    }
    EXPECT_EQ(file.read([](const counters& all) { return all; }), (counters{{"own", 6}, {"b", 2}, {"c", 2}}));
}

TEST_F(beside_a_program, that_does_not_an_edit_names_the_option_or_waits) {
    auto file = tenure::open<counters>(folder / "f");
    EXPECT_TRUE(run({"set", "f", "/a", "1"}).refused("take_turns"));
    EXPECT_TRUE(run({"rm", "f", "/a", "--wait", "0.05"}).refused("take_turns"));
    EXPECT_TRUE(run({"set", "f", "/a", "1", "--wait", "soon"}).refused("--wait: expected a number of seconds"));
    const auto close_soon = [&](int) {
        std::this_thread::sleep_for(100ms);
        file.close();
    };
    EXPECT_EQ(run({"set", "f", "/a", "1", "--wait=600"}, {.meanwhile = close_soon}).status, 0);
    EXPECT_EQ(ok({"dump", "f"}), R"({"a":1})");
}

TEST_F(beside_a_program, that_writes_a_file_is_not_replaced_and_the_advice_is_to_stop_it) {
    import("other", "1");
    write("key", std::string(32, 'k'));
    ASSERT_EQ(run({"replicate", "other", "store", "--once"}).status, 0);
    const auto replace = [&] {
        for (const auto& words : std::vector<std::vector<std::string>>{{"backup", "other", "f"},
                                                                       {"encrypt", "f", "--key-file", "key"},
                                                                       {"restore", "store", "f", "--force"}}) {
            EXPECT_TRUE(run(words).refused("open for writing; stop the program that writes it first")) << words[0];
        }
    };
    auto file = tenure::open<counters>(folder / "f");
    replace();
    file.close();
    tenure::open<counters>(folder / "f", {.take_turns = true}).write([&](const auto& /*all*/) { replace(); });
}

TEST_F(beside_a_program, that_holds_erased_values_compact_says_so) {
    using body = tenure::on_disk<tenure::string>;
    auto file = tenure::open<body>(folder / "f");
    file.edit().set(tenure::string(std::string(2 << 20, 'x')));
    auto follower = tenure::follow<body>(folder / "f");
    file.edit().set(tenure::string("small"));
    file.close();
    const outcome held = run({"compact", "f"});
    EXPECT_TRUE(held.status == 0 && contains(held.err, "neither given back nor wiped")) << held.err;
    follower.close();
    ok({"compact", "f"});
}

TEST_F(beside_a_program, that_has_ended_compact_does_not_take_rounding_for_held_space) {
    for (const std::size_t size : {1U, 130U, 2100U, 4100U}) {
        const std::string name = std::to_string(size);
        auto file = tenure::open<tenure::vector<tenure::on_disk<tenure::string>>>(folder / name);
        file.transact([&] {
            for (std::size_t room = 0; room < 2 << 20; room += size + 128)
                file.edit().push_back(tenure::string(std::string(size, 'x')));
        });
        file.close();
        ok({"compact", name});
    }
}

TEST_F(beside_a_program, watch_prints_each_change_and_goes_on_through_a_change_of_types) {
    SKIP_WHERE_NO_OPEN_FILE_IS_REPLACED();
    auto file = tenure::open<counters>(folder / "f");
    import("other", R"({"a/b": [true]})");
    const auto await_lines = [&](std::ptrdiff_t count) {
        while (std::ranges::count(output_so_far(), '\n') < count) std::this_thread::sleep_for(1ms);
    };
    const auto change = [&](int) {
        await_lines(1);
        file.edit()["a/b"].set(1);
        await_lines(2);
        file.close();
        std::filesystem::rename(folder / "other", folder / "f");
        await_lines(3);
        write("junk", "no Tenure file");
        std::filesystem::rename(folder / "junk", folder / "f");
    };
    const outcome watched = run({"watch", "f", "--initial"}, {.meanwhile = change});
    EXPECT_EQ(watched.out, R"([{"op":"replace","path":"","value":{}}]
[{"op":"add","path":"/a~1b","value":1}]
[{"op":"replace","path":"/a~1b","value":[true]}]
)");
    EXPECT_TRUE(watched.status == 2 && contains(watched.err, "not a Tenure file"));
    import("g", "{}");
    EXPECT_TRUE(run({"watch", "g", "/none"}).refused("g: nothing at /none"));
}

}  // namespace
}  // namespace cli_test
