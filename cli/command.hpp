#pragma once

#include <charconv>
#include <functional>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace cli {

/// As with `diff` and `grep`, 1 is an answer and 2 is trouble.
enum class status { success = 0, negative = 1, failure = 2 };

/// A positional argument such as "FILE", or an option such as "--force".
struct parameter {
    enum class form { required, optional, repeated, flag };

    std::string name;
    std::string help;
    parameter::form form = form::required;
    std::string placeholder{};  ///< What the help calls an option's value.
    unsigned highest = 0;       ///< Unless 0, the value is a whole number up to this.
};

inline parameter flag(std::string name, std::string help) {
    return {std::move(name), std::move(help), parameter::form::flag};
}

inline parameter option(std::string name, std::string placeholder, std::string help) {
    return {std::move(name), std::move(help), parameter::form::optional, std::move(placeholder)};
}

inline parameter repeated_option(std::string name, std::string placeholder, std::string help) {
    return {std::move(name), std::move(help), parameter::form::repeated, std::move(placeholder)};
}
inline parameter number_option(std::string name, unsigned highest, std::string help) {
    return {std::move(name), std::move(help), parameter::form::optional, "N", highest};
}

inline parameter json_flag() { return flag("--json", "Print the report as JSON"); }
inline parameter wait_option() {
    return option("--wait", "SECONDS", "How long to wait for another writer (default: 5 if it takes turns, else 0)");
}

/// In decimal, whatever zeros lead, or in hexadecimal after "0x".
inline std::optional<unsigned> whole_number(std::string_view text) {
    if (text.starts_with('+')) text.remove_prefix(1);
    const bool hexadecimal = text.starts_with("0x");
    if (hexadecimal) text.remove_prefix(2);
    unsigned number = 0;
    const auto [stop, failure] = std::from_chars(text.data(), text.data() + text.size(), number, hexadecimal ? 16 : 10);
    if (failure != std::errc() || stop != text.data() + text.size()) return std::nullopt;
    return number;
}

/// What was given, by the name of its parameter.
struct arguments {
    std::map<std::string, std::vector<std::string>, std::less<>> given;

    [[nodiscard]] bool has(std::string_view name) const { return given.contains(name); }
    /// Empty if it was left out.
    std::string operator[](std::string_view name) const { return has(name) ? given.find(name)->second.back() : ""; }
    [[nodiscard]] std::vector<std::string> all(std::string_view name) const {
        return has(name) ? given.find(name)->second : std::vector<std::string>();
    }
    void require_at_most_one(std::initializer_list<std::string> names) const {
        std::string first;
        for (const std::string& name : names) {
            if (has(name) && !first.empty()) throw std::runtime_error(first + " and " + name + " exclude each other");
            if (has(name)) first = name;
        }
    }
    [[nodiscard]] unsigned number(std::string_view name, unsigned otherwise) const {
        return has(name) ? whole_number((*this)[name]).value() : otherwise;
    }
};

/// A subcommand as data, so that only main.cpp needs the argument parser.
struct command {
    std::string name;
    std::string summary;
    std::vector<parameter> parameters;
    std::string example;
    status (*run)(const arguments&);
    bool takes_key = true;
};

command import_command();
command dump_command();
command sql_command();
command load_command();
command watch_command();
command set_command();
command rm_command();
command patch_command();
command schema_command();
command stat_command();
command du_command();
command check_command();
command gc_command();
command compact_command();
command backup_command();
command convert_command();
command salvage_command();
command encrypt_command();
command decrypt_command();
command rekey_command();
command replicate_command();
command restore_command();
command generations_command();
command diff_command();

}  // namespace cli
