// The command with terminals, pipes and limits.
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "cli/process.hpp"

namespace cli_test {
namespace {

using on_posix = command_test;

TEST_F(on_posix, indentation_and_colour_are_for_terminals_only) {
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

TEST_F(on_posix, stored_text_never_reaches_a_terminal_as_control_codes) {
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

TEST_F(on_posix, long_work_shows_progress_on_a_terminal_and_erases_it) {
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

TEST_F(on_posix, a_closed_pipe_is_quiet_and_any_other_failed_write_is_not) {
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

TEST_F(on_posix, only_a_regular_file_is_ever_replaced) {
    import("a", "1");
    ASSERT_EQ(mkfifo((folder / "pipe").c_str(), 0600), 0);
    std::filesystem::create_directory(folder / "folder");
    for (const char* target : {"pipe", "folder"}) {
        EXPECT_TRUE(run({"import", target, "-", "--force"}, {.input = "1"}).refused("regular file"));
        EXPECT_TRUE(run({"backup", "a", target}).refused("regular file"));
        EXPECT_TRUE(run({"salvage", "a", target, "--force"}).refused("regular file"));
    }
    EXPECT_TRUE(run({"backup", "a", "-"}).refused("needs a name"));
    EXPECT_TRUE(std::filesystem::is_fifo(folder / "pipe"));
}

TEST_F(on_posix, an_import_past_the_limit_on_file_size_leaves_no_file) {
    const auto limit_file_size = [] {
        const rlimit limit{20'000, 20'000};
        setrlimit(RLIMIT_FSIZE, &limit);
    };
    write("long.json", '"' + std::string(200'000, 'x') + '"');
    EXPECT_TRUE(run({"import", "a", "long.json"}, {.prepare = limit_file_size}).refused("tenure: a: "));
    EXPECT_EQ(listing(), "long.json");
}

}  // namespace
}  // namespace cli_test
