#include "terminal.hpp"

#include "system.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <cstdlib>
#include <iostream>
#include <system_error>

namespace cli {
namespace {

std::string_view environment(const char* name) {
    const char* setting = std::getenv(name);
    return setting == nullptr ? "" : setting;
}

bool output_has_colour() {
    static const bool has_colour = is_capable_terminal(stdout) && environment("NO_COLOR").empty();
    return has_colour;
}

}  // namespace

bool is_capable_terminal(std::FILE* stream) {
    return is_terminal(stream) && takes_escape_codes(stream) && environment("TERM") != "dumb";
}

std::string styled(style how, std::string_view text) {
    constexpr std::string_view codes[] = {"1", "2", "32", "33", "31", "36"};
    if (!output_has_colour()) return std::string(text);
    return fmt::format("\x1b[{}m{}\x1b[0m", codes[static_cast<int>(how)], text);
}

std::string printable(std::string_view text) {
    std::string safe;
    while (!text.empty()) {
        // Quotes and backslashes do no harm, and would make a message hard to read if they were escaped.
        const std::string_view piece = text.substr(0, text.find_first_of("\"\\"));
        const std::string quoted = tenure::json::dump(tenure::string(piece));
        const std::string_view kept = text.substr(piece.size(), 1);
        safe.append(quoted, 1, quoted.size() - 2).append(kept);
        text.remove_prefix(piece.size() + kept.size());
    }
    return safe;
}

std::string printable_pointer(std::string_view pointer) { return pointer.empty() ? "(root)" : printable(pointer); }

std::string size_text(std::uint64_t bytes) {
    if (bytes < 1024) return fmt::format("{} B", bytes);
    double amount = static_cast<double>(bytes) / 1024;
    std::string_view prefixes = "KMGTPE";
    for (; amount >= 1023.95; amount /= 1024) prefixes.remove_prefix(1);
    return fmt::format("{:.1f} {}iB", amount, prefixes.front());
}

std::string counted(std::uint64_t count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

tenure::json::dump_options output_layout() {
    return {.indent = is_terminal(stdout) ? 2U : 0U, .colour = output_has_colour()};
}

void print_json(const tenure::value& report) { std::cout << tenure::json::dump(report, output_layout()) << '\n'; }

void complain(std::string_view message) { std::cerr << "tenure: " + printable(message) + '\n'; }

void finish_output() {
    if (!std::cout.flush()) throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
}

}  // namespace cli
