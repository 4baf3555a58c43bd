

#include "cli/process.hpp"
#include "support/windows_paths.hpp"

namespace cli_test {
namespace {

using manners = command_test;

#ifdef _WIN32
const char* const odd_name = "^&";
#else
const char* const odd_name = "\x1f";
#endif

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

#ifndef _WIN32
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
#endif

TEST_F(manners, a_wrong_call_says_how_to_get_help) {
    EXPECT_TRUE(run({}).refused("tenure [OPTIONS] [COMMAND]"));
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
    for (const std::string name :
         {"[[aa]]", "++", "%%", "{}", "check", "a=b", "r\xC3\xA9sum\xC3\xA9 \xE6\x97\xA5", odd_name}) {
        import(name, "7");
        EXPECT_TRUE(std::filesystem::exists(folder.folder() / tenure::utf8_path(name))) << name;
        EXPECT_EQ(ok({"schema", name, "--diff", name}), "The types are the same.");
        EXPECT_EQ(ok({"schema", "--diff=" + name, "--", name}), "The types are the same.");
    }
    const std::string wide = "\xC3\xA9\xE6\x97\xA5";
    support::write_file(folder.folder() / u8"\u00e9\u65e5.json", "[8]");
    ok({"import", wide, wide + ".json"});
    EXPECT_EQ(run({"replicate", wide, wide + " store", "--once"}).status, 0);
    EXPECT_TRUE(exists(folder.folder() / u8"\u00e9\u65e5") && is_directory(folder.folder() / u8"\u00e9\u65e5 store"));
    EXPECT_TRUE(run({"dump", wide + "?"}).refused("tenure: " + wide + "?: "));
    EXPECT_TRUE(run({"check", "a", "extra"}).refused(": extra\n"));
}

#ifdef _WIN32
TEST_F(manners, a_store_and_its_files_are_found_whatever_the_form_of_their_path) {
    import("f", "[1]");
    for (const std::string& place : support::unusual_folders(folder.folder())) {
        SCOPED_TRACE(place);
        const std::string store = place + "\\deep\\store", copy = place + "\\copy";
        EXPECT_EQ(run({"replicate", "f", store, "--once"}).status, 0);
        EXPECT_EQ(run({"restore", store, copy}).status, 0);
        EXPECT_TRUE(run({"import", copy, "-"}, {.input = "2"}).refused("already exists"));
        EXPECT_TRUE(run({"import", "g", place + "\\deep"}).refused("Is a directory"));
        EXPECT_EQ(ok({"dump", copy, "/0"}), "1");
    }
}
#endif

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

}  // namespace
}  // namespace cli_test
