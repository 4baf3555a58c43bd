#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "cli/process.hpp"

namespace cli_test {
namespace {

using manners = command_test;

const std::vector<std::string> command_names = {
    "import",  "dump",   "watch",   "set",     "rm",      "patch", "schema",    "stat",    "du",          "check", "gc",
    "compact", "backup", "salvage", "encrypt", "decrypt", "rekey", "replicate", "restore", "generations", "diff"};

TEST_F(manners, help_has_an_example_for_each_command) {
    const std::string overview = ok({"--help"});
    for (const std::string& name : command_names) {
        const std::string help = ok({name, "--help"});
        EXPECT_TRUE(contains(help.substr(help.find("Example:")), "tenure " + name + ' ')) << help;
        EXPECT_TRUE(contains(overview, "tenure " + name + ' ')) << name;
    }
    EXPECT_EQ(ok({"help"}), overview);
    EXPECT_EQ(ok({"help", "du"}), ok({"du", "--help"}));
    EXPECT_TRUE(ok({"--version"}).starts_with("tenure 1."));
}

TEST_F(manners, the_manual_pages_and_the_completion_know_every_option) {
    const std::filesystem::path source = TENURE_SOURCE_DIR;
    const std::string reference = support::read_file(source / "docs/cli.md");
    std::string manual = support::read_file(source / "cli/tenure.1");
    std::erase(manual, '\\');
    for (const std::string& name : command_names) {
        EXPECT_TRUE(contains(reference, "| `tenure " + name + ' ')) << name;
        EXPECT_TRUE(contains(manual, ".SS " + name + ' ')) << name;
        const std::string offered =
            spawn({"bash", "-c",
                   R"(. "$0"; COMP_WORDS=(tenure "$1" --); COMP_CWORD=2; _tenure; echo "${COMPREPLY[*]}")",
                   source / "cli/tenure.bash", name})
                .out;
        std::istringstream help(ok({name, "--help"}));
        for (std::string word; help >> word;) {
            if (!word.starts_with("--") || word.find_first_of("`,") != std::string::npos) continue;
            EXPECT_TRUE(contains(reference, word) && contains(manual, word) && contains(offered, word)) << word;
        }
    }
}

TEST_F(manners, a_wrong_call_says_how_to_get_help) {
    EXPECT_TRUE(run({}).refused("Usage"));
    EXPECT_TRUE(run({"dumb", "a"}).refused("there is no command dumb\nTry: tenure --help"));
    EXPECT_TRUE(run({"set", "a"}).refused("POINTER is required\nTry: tenure set --help"));
    EXPECT_TRUE(run({"du", "a", "--depth", "x"}).refused("--depth"));
    EXPECT_TRUE(run({"check", "a", "--force"}).refused("--force"));
}

TEST_F(manners, arguments_arrive_as_they_were_typed) {
    import("a", "null");
    for (const char* json : {"[[11]]", "[[]]", "[[1122]]", "[1,2]", "[]", "{}", R"("")", "-5", "-0.5", R"([[""]])"}) {
        ok({"set", "a", "", json});
        EXPECT_EQ(ok({"dump", "a"}), json);
    }
    for (const std::string name : {"[[aa]]", "++", "%%", "{}", "check", "a=b", "\x1f"}) {
        import(name, "7");
        EXPECT_TRUE(std::filesystem::exists(folder / name)) << name;
        EXPECT_EQ(ok({"schema", name, "--diff", name}), "The types are the same.");
        EXPECT_EQ(ok({"schema", "--diff=" + name, "--", name}), "The types are the same.");
    }
    EXPECT_TRUE(run({"check", "a", "extra"}).refused(": extra\n"));
}

TEST_F(manners, a_leading_zero_does_not_make_a_number_octal) {
    import("a", "[1]");
    EXPECT_EQ(ok({"dump", "a", "--indent", "08"}), "[\n        1\n]");
    EXPECT_EQ(ok({"dump", "a", "--indent=0x1"}), "[\n 1\n]");
    for (const std::string wrong : {"010", "-1", "2.0", "1e0", "4294967298", ""}) {
        EXPECT_TRUE(run({"dump", "a", "--indent", wrong}).refused("from 0 to 8, found " + wrong + '\n'));
    }
    import("a", std::string(12, '[') + "1" + std::string(12, ']'));
    EXPECT_EQ(std::ranges::count(ok({"du", "a", "--depth", "010"}), '\n'), 10);
    import("a", "[[1],[1],[1],[1],[1],[1],[1],[1],[1],[1],[1],[1]]");
    EXPECT_EQ(report({"du", "a", "--top", "010"})["parts"].as_array().size(), 10U);
}

TEST_F(manners, indentation_and_colour_are_for_terminals_only) {
    import("a", R"({"k":1})");
    EXPECT_EQ(ok({"dump", "a"}), R"({"k":1})");
    EXPECT_TRUE(contains(run({"dump", "a"}, {.terminal = true}).out, "{\r\n  \x1b[1;34m\"k\"\x1b[0m: 1\r\n}\r\n"));
    const surroundings plain{.terminal = true, .prepare = [] { setenv("NO_COLOR", "1", 1); }};
    EXPECT_TRUE(contains(run({"dump", "a"}, plain).out, "{\r\n  \"k\": 1\r\n}\r\n"));
    for (const char* name : {"schema", "stat", "du", "check"}) {
        EXPECT_FALSE(contains(ok({name, "a"}), "\x1b")) << name;
        EXPECT_TRUE(contains(run({name, "a"}, {.terminal = true}).out, "\x1b[0m")) << name;
    }
}

TEST_F(manners, stored_text_never_reaches_a_terminal_as_control_codes) {
    const std::string loud = R"(\u001b]0;x\u0007\u009b\udc9b\u007f)", name = "a\x1b]0;x\x07";
    write("types.json", R"({"root":{"kind":"record","name":"R)" + loud + R"(","fields":[{"name":"f)" + loud +
                            R"(","type":"value"},{"name":"e","type":{"kind":"enumeration","name":"E)" + loud +
                            R"(","of":"int8","enumerators":[{"name":")" + loud + R"(","number":0}]}}]}})");
    ok({"import", name, "-", "--schema", "types.json"},
       R"({"e":0,"f)" + loud + R"(":{")" + loud + R"(":"too long to sit inline)" + loud + R"("}})");
    import("other", "1");
    const std::vector<std::vector<std::string>> calls = {
        {"dump", name}, {"schema", name}, {"schema", name, "--diff", "other"}, {"stat", name},
        {"du", name},   {"check", name},  {"set", name, "/e", "[]"},           {"set", name, "", R"({"x":1})"}};
    for (const auto& call : calls) {
        const std::string shown = run(call, {.terminal = true}).out;
        EXPECT_TRUE(contains(shown, "\\u001b]0;x\\u0007")) << call[0];
        EXPECT_FALSE(contains(shown, "\x1b]") || shown.find_first_of("\x07\x9b\x7f") != std::string::npos) << call[0];
    }
}

TEST_F(manners, long_work_shows_progress_on_a_terminal_and_erases_it) {
    const std::filesystem::path slow = folder / "slow.json";
    ASSERT_EQ(mkfifo(slow.c_str(), 0600), 0);
    std::string shown;
    const auto feed_once_progress_shows = [&](int screen) {
        std::ofstream feed(slow);
        for (char letter = 0; !contains(shown, "Reading JSON") && ::read(screen, &letter, 1) == 1;) shown += letter;
        feed << "[1]";
    };
    const outcome result = run({"import", "a", "slow.json"}, {.terminal = true, .meanwhile = feed_once_progress_shows});
    EXPECT_EQ(result.status, 0);
    EXPECT_TRUE(contains(shown, "Reading JSON"));
    EXPECT_TRUE(result.out.ends_with("\r\x1b[K"));
}

TEST_F(manners, a_closed_pipe_is_quiet_and_any_other_failed_write_is_not) {
    import("a", '"' + std::string(200'000, 'x') + '"');
    const auto close_pipe = [] {
        std::array<int, 2> ends{};
        if (pipe(ends.data()) != 0 || dup2(ends[1], STDOUT_FILENO) < 0) _exit(126);
        close(ends[0]);
        std::signal(SIGPIPE, SIG_IGN);
    };
    const auto fill_disk = [] { dup2(open("/dev/full", O_WRONLY), STDOUT_FILENO); };
    for (const char* name : {"dump", "du"}) {
        const outcome piped = run({name, "a"}, {.prepare = close_pipe});
        EXPECT_EQ(piped.status, 128 + SIGPIPE);
        EXPECT_EQ(piped.err, "");
        EXPECT_TRUE(run({name, "a"}, {.prepare = fill_disk}).refused("standard output: No space left on device"));
    }
}

}  // namespace
}  // namespace cli_test
