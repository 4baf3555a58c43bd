#include <CLI/CLI.hpp>
#include <algorithm>
#include <iostream>
#include <new>
#include <tenure/core/error.hpp>

#include "command.hpp"
#include "keys.hpp"
#include "system.hpp"
#include "terminal.hpp"

namespace cli {
namespace {

/// Goes before each value on its way through the parser, which gives a meaning of its own to some: to "[[11]]", "++"
/// or the name of a command, depending on its version. It gives none to a word that starts with this.
constexpr char shield = '\x1f';

/// Newer versions of the parser would wrap an example as if it were prose.
void keep_lines_of_footer(auto& formatter) {
    if constexpr (requires { formatter.enable_footer_formatting(); }) formatter.enable_footer_formatting(false);
}

void shield_value(std::string& word, const command& definition) {
    const std::size_t equals = word.find('=');
    if (!word.starts_with('-')) {
        word.insert(0, 1, shield);
    } else if (equals != std::string::npos) {
        const auto named = std::ranges::find(definition.parameters, word.substr(0, equals), &parameter::name);
        if (named != definition.parameters.end() && named->form != parameter::form::flag)
            word.insert(equals + 1, 1, shield);
    }
}

void declare(CLI::App& app, const command& definition) {
    CLI::App* subcommand = app.add_subcommand(definition.name, definition.summary)->group("Commands");
    subcommand->footer("Example:\n  " + definition.example);
    for (const parameter& each : definition.parameters) {
        CLI::Option* added = each.form == parameter::form::flag
                                 ? subcommand->add_flag(each.name)->disable_flag_override()
                                 : subcommand->add_option(each.name);
        added->description(each.help)->type_name(each.placeholder)->required(each.form == parameter::form::required);
        if (each.form == parameter::form::repeated) added->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    }
}

arguments collect(const CLI::App& subcommand, const command& definition) {
    arguments all;
    for (const parameter& each : definition.parameters) {
        const CLI::Option* parsed = subcommand.get_option(each.name);
        if (parsed->count() == 0) continue;
        for (std::string& text : all.given[each.name] = parsed->results()) {
            if (text.starts_with(shield)) text.erase(0, 1);
        }
        const std::string text = all[each.name];
        if (each.highest != 0 && whole_number(text).value_or(each.highest + 1) > each.highest) {
            throw CLI::ValidationError(
                each.name, "expected a whole number from 0 to " + std::to_string(each.highest) + ", found " + text);
        }
    }
    return all;
}

/// The parser would repeat its value in the complaint.
bool is_secret_option(const std::string& word, const command* chosen) {
    const std::string name = word.substr(0, word.find('='));
    if (chosen != nullptr && std::ranges::count(chosen->parameters, name, &parameter::name) != 0) return false;
    constexpr std::string_view names[] = {"--key",      "--new-key", "--passphrase", "--new-passphrase",
                                          "--password", "--secret",  "--secret-key", "--secret-access-key"};
    return std::ranges::count(names, name) != 0;
}

status misuse(std::string_view cause, std::string_view command_prefix) {
    complain(cause);
    std::cerr << "Try: tenure " << command_prefix << "--help\n";
    return status::failure;
}

status run(int argc, char** argv) {
    std::vector<command> commands = {import_command(),    dump_command(),    sql_command(),         load_command(),
                                     watch_command(),     set_command(),     rm_command(),          patch_command(),
                                     schema_command(),    stat_command(),    du_command(),          check_command(),
                                     gc_command(),        compact_command(), backup_command(),      convert_command(),
                                     salvage_command(),   encrypt_command(), decrypt_command(),     rekey_command(),
                                     replicate_command(), restore_command(), generations_command(), diff_command()};
    for (command& each : commands) {
        if (each.takes_key) std::ranges::move(key_options(), std::back_inserter(each.parameters));
    }

    CLI::App app("Read, edit, check and repair a Tenure file without the program that wrote it.", "tenure");
    app.set_version_flag("--version", "tenure " TENURE_VERSION);
    app.get_formatter()->column_width(20);
    app.get_formatter()->label("SUBCOMMAND", "COMMAND");
    app.get_formatter()->label("REQUIRED", "");
    keep_lines_of_footer(*app.get_formatter());
    app.require_subcommand(0, 1);
    std::string examples = "Examples:\n";
    for (const command& each : commands) {
        declare(app, each);
        examples += "  " + each.example + '\n';
    }
    app.footer(examples + "\nA POINTER is a JSON Pointer, such as /notes/0/title. See also: tenure COMMAND --help");

    // `help COMMAND` is `COMMAND --help`. The parser takes the words from the back.
    std::vector<std::string> words(std::make_reverse_iterator(argv + argc), std::make_reverse_iterator(argv + 1));
    if (!words.empty() && words.back() == "help") {
        words.pop_back();
        words.insert(words.begin(), "--help");
    }
    const command* chosen = nullptr;
    bool has_options = true;
    for (auto word = words.rbegin(); word != words.rend(); ++word) {
        has_options = has_options && *word != "--";
        if (has_options && is_secret_option(*word, chosen))
            return misuse("no option takes a secret; there are --key-file and --passphrase-file", "");
        if (chosen != nullptr) {
            shield_value(*word, *chosen);
        } else if (!word->starts_with('-')) {
            const auto named = std::ranges::find(commands, *word, &command::name);
            if (named != commands.end()) chosen = &*named;
            if (chosen == nullptr && word == words.rbegin()) return misuse("there is no command " + *word, "");
        }
    }
    arguments given;
    try {
        app.parse(words);
        if (chosen != nullptr) given = collect(*app.get_subcommand(chosen->name), *chosen);
    } catch (const CLI::Success& request) {
        return static_cast<status>(app.exit(request));
    } catch (const CLI::ParseError& failure) {
        std::string cause = failure.what();
        std::erase(cause, shield);
        return misuse(cause, chosen == nullptr ? "" : chosen->name + ' ');
    }
    read_given_key(given);
    if (chosen != nullptr) return chosen->run(given);
    std::cerr << app.help();
    return status::failure;
}

/// Where a writer keeps a file from being replaced, the library's advice is for a programmer.
std::string for_an_operator(const tenure::error& failure) {
    constexpr std::string_view in_use = "the file is already open for writing";
    std::string text = failure.what();
    const std::size_t at = text.rfind(in_use);
    if (failure.code() == tenure::errc::locked && at != std::string::npos &&
        (text.ends_with(in_use) || text.ends_with("lock_timeout"))) {
        text.erase(at + in_use.size()).append("; stop the program that writes it first");
    }
    return text;
}

status run_and_report(int argc, char** argv) {
    try {
        const status result = run(argc, argv);
        finish_output();
        return result;
    } catch (const tenure::error& failure) {
        complain(for_an_operator(failure));
        if (failure.code() == tenure::errc::corrupt)
            std::cerr << "To save what can still be read: tenure salvage FILE TO\n";
        if (failure.code() == tenure::errc::test_failed) return status::negative;
    } catch (const std::bad_alloc&) {
        complain("out of memory");
    } catch (const std::exception& failure) {
        complain(failure.what());
    }
    return status::failure;
}

}  // namespace
}  // namespace cli

int main(int argc, char** argv) {
    cli::prepare_process();
    return static_cast<int>(cli::run_and_report(argc, argv));
}
