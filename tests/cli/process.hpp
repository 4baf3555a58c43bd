#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <string>
#include <string_view>
#include <tenure/json.hpp>
#include <vector>

#include "support/scratch.hpp"

namespace cli_test {

struct outcome {
    int status = 0;  ///< The exit status, or 128 and the signal's number.
    std::string out, err;

    /// Whether it ended so, with `phrase` on standard error and nothing on standard output.
    [[nodiscard]] testing::AssertionResult refused(std::string_view phrase, int expected_status = 2) const;
};

struct surroundings {
    std::string input{};
#ifndef _WIN32
    /// Whether standard output and standard error are one terminal, whose screen comes back as `out`.
    bool terminal = false;
    /// Runs in the new process, just before the command does.
    std::function<void()> prepare{};
#endif
    /// Runs in the test while the command does, with the descriptor of the terminal.
    std::function<void(int)> meanwhile{};
};

inline bool contains(std::string_view text, std::string_view phrase) {
    return text.find(phrase) != std::string_view::npos;
}

/// Runs the command in a folder of its own.
class command_test : public testing::Test {
protected:
    /// Any program, by its name.
    outcome spawn(std::vector<std::string> words, const surroundings& around = {}) const;
    outcome run(std::vector<std::string> arguments, const surroundings& around = {}) const;
    /// The output, without its last line break, of a run that has to succeed in silence.
    std::string ok(const std::vector<std::string>& arguments, const std::string& input = "") const;
    tenure::value report(std::vector<std::string> arguments) const;

    void import(const std::string& name, const std::string& text) const { ok({"import", name, "-", "--force"}, text); }
    [[nodiscard]] std::string read(const std::string& name) const { return support::read_file(folder / name); }
    void write(const std::string& name, const std::string& bytes) const { support::write_file(folder / name, bytes); }
    /// The folder's names, sorted and joined by spaces.
    [[nodiscard]] std::string listing() const;
    /// What a command that is still running has printed.
    [[nodiscard]] std::string output_so_far() const { return support::read_file(streams_ / "out"); }

    support::scratch folder;

private:
    support::scratch streams_;
};

}  // namespace cli_test
