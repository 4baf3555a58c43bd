#include <unistd.h>

#include <array>
#include <csignal>

#include "cli/process.hpp"

namespace cli_test {
namespace {

class encryption : public command_test {
protected:
    void SetUp() override {
        write("key", std::string(32, 'k'));
        import("a", document);
    }

    std::string keyed(std::vector<std::string> arguments, const std::string& input = "") const {
        arguments.insert(arguments.end(), {"--key-file", "key"});
        return ok(arguments, input);
    }

#ifndef _WIN32
    /// Gives the next answer whenever the screen ends in a prompt. What it read of the screen comes first in `out`.
    outcome answering(const std::vector<std::string>& arguments, const std::vector<std::string>& answers) const {
        std::string screen;
        const auto type = [&](int terminal) {
            for (const std::string& answer : answers) {
                std::array<char, 1> next{};
                while (::read(terminal, next.data(), 1) == 1 && !(screen += next[0]).ends_with(": ")) {
                }
                EXPECT_GT(::write(terminal, (answer + '\n').data(), answer.size() + 1), 0);
            }
        };
        outcome result = run(arguments, {.terminal = true, .meanwhile = type});
        result.out.insert(0, screen);
        return result;
    }
#endif

    const std::string document = R"({"rows":[{"token":"a marker that is long"}]})";
};

TEST_F(encryption, every_command_works_with_the_key_and_leaves_nothing_in_the_clear) {
    keyed({"encrypt", "a"});
    keyed({"import", "b", "-"}, document);
    keyed({"set", "a", "/rows/-", R"({"token":"another marker"})"});
    keyed({"load", "a", "/rows", "-", "--lines"}, R"({"token":"a third marker"})");
    keyed({"patch", "a", "-"}, R"([{"op":"remove","path":"/rows/2"}])");
    keyed({"rm", "a", "/rows/1"});
    for (const char* name : {"stat", "du", "schema", "gc", "compact"}) keyed({name, "a"});
    keyed({"backup", "a", "c"});
    keyed({"backup", "a", "c"});
    keyed({"salvage", "a", "d"});
    keyed({"convert", "a", "e", "--schema", "b"});
    EXPECT_EQ(keyed({"sql", "a", "SELECT count(*) AS n FROM tenure_each('/rows'); PRAGMA temp_store", "--lines"}),
              "{\"n\":1}\n{\"temp_store\":2}");
    for (const char* name : {"a", "b", "c", "d", "e"}) {
        EXPECT_EQ(keyed({"dump", name}), document);
        EXPECT_FALSE(contains(read(name), "marker")) << name;
        EXPECT_TRUE(run({"dump", name}).refused("the file is encrypted; give --key-file or --passphrase-file"));
    }
    EXPECT_EQ(listing(), "a b c d e key");
}

TEST_F(encryption, check_says_how_far_it_got) {
    keyed({"encrypt", "a"});
    EXPECT_EQ(ok({"check", "a"}),
              "a: checksums intact; the file is encrypted, and without its key that is all that was checked");
    EXPECT_EQ(report({"check", "a"}).as_object().at("checksums_only"), true);
    EXPECT_TRUE(keyed({"check", "a"}).starts_with("a: clean"));
    write("a", read("a").replace(8300, 4, "xxxx"));
    EXPECT_EQ(run({"check", "a"}).status, 2);
}

TEST_F(encryption, conversions_refuse_what_makes_no_sense_and_change_nothing) {
    const std::string plain = read("a");
    write("new", std::string(32, 'n'));
    EXPECT_TRUE(run({"encrypt", "a"}).refused("there is no terminal to ask on"));
    EXPECT_TRUE(run({"decrypt", "a", "--key-file", "key"}).refused("a: the file is not encrypted"));
    EXPECT_TRUE(run({"dump", "a", "--key-file", "key"}).refused("a key was given, but the file is not encrypted"));
    EXPECT_TRUE(run({"encrypt", "a", "new", "--key-file", "key"}).refused("--force"));
    EXPECT_TRUE(read("a") == plain);
    keyed({"encrypt", "a", "b"});
    EXPECT_TRUE(run({"backup", "a", "b"}).refused("--force"));
    EXPECT_EQ(keyed({"schema", "a", "--diff", "b"}), "The types are the same.");
    EXPECT_TRUE(run({"encrypt", "b", "--key-file", "key"}).refused("tenure rekey"));
    EXPECT_TRUE(run({"decrypt", "b", "--key-file", "new"}).refused("b: the key is wrong"));
    keyed({"rekey", "b", "--new-key-file", "new"});
    EXPECT_TRUE(run({"dump", "b", "--key-file", "key"}).refused("b: the key is wrong"));
    ok({"decrypt", "b", "--key-file", "new"});
    EXPECT_EQ(ok({"dump", "b"}), document);
    EXPECT_EQ(listing(), "a b key new");
}

TEST_F(encryption, a_key_is_read_however_it_was_saved_and_is_never_shown) {
    keyed({"encrypt", "a"});
    std::string hex;
    for (int byte = 0; byte < 32; ++byte) hex += byte % 2 == 0 ? "6b" : "6B";
    const std::string base64 = "a2tra2tra2tra2tra2tra2tra2tra2tra2tra2tra2s=";
    for (const std::string& text : {hex, hex + "\n", "\xEF\xBB\xBF" + hex + " \r\n", base64, base64 + "\r\n"})
        EXPECT_EQ(ok({"dump", "a", "--key-file", "-"}, text), document);
    for (const std::string& text :
         {hex.substr(2), hex + "6b", std::string(33, 'k'), std::string(31, 'k') + '\n', std::string()}) {
        const outcome result = run({"dump", "a", "--key-file", "-"}, {.input = text});
        EXPECT_TRUE(result.refused("--key-file: a key is 32 random bytes"));
        EXPECT_FALSE(contains(result.err, "6b") || contains(result.err, "kk"));
    }
    write("long", std::string(100'000, '\0'));
    EXPECT_TRUE(run({"dump", "a", "--key-file", "long"}).refused("no key or passphrase is 4 KiB long"));
    for (const char* option :
         {"--key-file=hunter2", "--passphrase-file=hunter2", "--passphrase=hunter2", "--key=hunter2"}) {
        const outcome result = run({"dump", "a", option});
        EXPECT_TRUE(result.refused("-file") && !contains(result.err, "hunter2")) << result.err;
    }
    EXPECT_TRUE(run({"patch", "a", "-", "--key-file", "-"}).refused("cannot both come from standard input"));
    EXPECT_TRUE(run({"dump", "a", "--key-file", "key", "--passphrase-file", "key"}).refused("exclude each other"));
    EXPECT_TRUE(run({"dump", "a", "--passphrase-file", "-"}, {.input = "\nx"}).refused("is empty"));
    EXPECT_TRUE(run({"dump", "a", "--passphrase-file", "-"}, {.input = "x\n\x01"}).refused("this is not text"));
}

#ifndef _WIN32
TEST_F(encryption, a_terminal_is_asked_without_an_echo) {
    EXPECT_TRUE(contains(answering({"encrypt", "a"}, {"one", "two"}).out, "the two passphrases differ"));
    EXPECT_EQ(answering({"encrypt", "a"}, {"\x03"}).status, 128 + SIGINT);
    const outcome made = answering({"encrypt", "a"}, {"open sesame", "open sesame"});
    EXPECT_EQ(made.status, 0) << made.out;
    const outcome shown = answering({"dump", "a"}, {"open sesame"});
    EXPECT_TRUE(shown.out.starts_with("Passphrase for a: ") && contains(shown.out, "a marker")) << shown.out;
    EXPECT_FALSE(contains(made.out + shown.out, "sesame"));
    EXPECT_TRUE(contains(answering({"check", "a"}, {""}).out, "checksums intact"));
    EXPECT_EQ(ok({"dump", "a", "--passphrase-file", "-"}, "\xEF\xBB\xBFopen sesame\r\nurl: none\r\n"), document);
}
#endif

}  // namespace
}  // namespace cli_test
