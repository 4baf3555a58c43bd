#include <CLI/CLI.hpp>
#include <algorithm>
#include <csignal>
#include <iostream>
#include <new>
#include <tenure/core/error.hpp>

#include "command.hpp"
#include "terminal.hpp"

namespace cli {
namespace {

void declare(CLI::App& app, const command& definition) {
    CLI::App* subcommand = app.add_subcommand(definition.name, definition.summary)->group("Commands");
    subcommand->footer("Example:\n  " + definition.example);
    for (const parameter& each : definition.parameters) {
        CLI::Option* added = each.form == parameter::form::flag
                                 ? subcommand->add_flag(each.name)->disable_flag_override()
                                 : subcommand->add_option(each.name);
        added->description(each.help)->type_name(each.placeholder)->required(each.form == parameter::form::required);
        if (each.highest != 0) added->check(CLI::Range(0U, each.highest).description(""));
    }
}

arguments collect(const CLI::App& subcommand, const command& definition) {
    arguments all;
    for (const parameter& each : definition.parameters) {
        const CLI::Option* parsed = subcommand.get_option(each.name);
        if (parsed->count() != 0) all.given[each.name] = parsed->results().back();
    }
    return all;
}

status misuse(std::string_view cause, std::string_view command_prefix) {
    complain(cause);
    std::cerr << "Try: tenure " << command_prefix << "--help\n";
    return status::failure;
}

status run(int argc, char** argv) {
    const std::vector<command> commands = {import_command(), dump_command(),   set_command(),     rm_command(),
                                           patch_command(),  schema_command(), stat_command(),    du_command(),
                                           check_command(),  gc_command(),     compact_command(), backup_command(),
                                           salvage_command()};

    CLI::App app("Read, edit, check and repair a Tenure file without the program that wrote it.", "tenure");
    app.set_version_flag("--version", "tenure " TENURE_VERSION);
    app.get_formatter()->column_width(20);
    app.get_formatter()->label("SUBCOMMAND", "COMMAND");
    app.get_formatter()->label("REQUIRED", "");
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
    if (!words.empty() && !words.back().starts_with('-') &&
        std::ranges::find(commands, words.back(), &command::name) == commands.end()) {
        return misuse("there is no command " + words.back(), "");
    }
    try {
        app.parse(words);
    } catch (const CLI::Success& request) {
        return static_cast<status>(app.exit(request));
    } catch (const CLI::ParseError& failure) {
        const auto chosen = app.get_subcommands();
        return misuse(failure.what(), chosen.empty() ? "" : chosen.front()->get_name() + ' ');
    }
    for (const command& each : commands) {
        if (app.got_subcommand(each.name)) return each.run(collect(*app.get_subcommand(each.name), each));
    }
    std::cerr << app.help();
    return status::failure;
}

status run_and_report(int argc, char** argv) {
    try {
        const status result = run(argc, argv);
        finish_output();
        return result;
    } catch (const tenure::error& failure) {
        complain(failure.what());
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
    // A closed pipe ends the command quietly even if the parent ignores the signal, and a file size limit is an error.
    std::signal(SIGPIPE, SIG_DFL);
    std::signal(SIGXFSZ, SIG_IGN);
    return static_cast<int>(cli::run_and_report(argc, argv));
}
