#include <iostream>
#include <sstream>
#include <stdexcept>
#include <tenure/convert.hpp>

#include "command.hpp"
#include "files.hpp"
#include "keys.hpp"
#include "progress.hpp"
#include "terminal.hpp"

namespace cli {
namespace {

std::vector<tenure::field_change> changes_in(const arguments& given) {
    std::vector<tenure::field_change> changes;
    for (const std::string& pointer : given.all("--drop")) changes.push_back({pointer});
    for (const std::string& rename : given.all("--rename")) {
        const std::size_t equals = rename.rfind('=');
        if (equals == std::string::npos || equals + 1 == rename.size()) {
            throw std::runtime_error("--rename takes POINTER=NAME, found " + rename);
        }
        changes.push_back({rename.substr(0, equals), rename.substr(equals + 1)});
    }
    return changes;
}

status run_convert(const arguments& given) {
    if (!given.has("--schema")) throw std::runtime_error("convert needs the new types: --schema OTHER");
    const std::vector<tenure::field_change> changes = changes_in(given);
    const tenure::schema types = read_types(given["--schema"]);
    require_target(given["TO"], {given["FILE"]}, given.has("--force"));
    const tenure::options settings{.key = key_for(given["FILE"])};
    std::vector<tenure::schema_difference> converted;
    try {
        with_progress("Converting", [&] {
            converted = tenure::convert(tenure::utf8_path(given["FILE"]), tenure::utf8_path(given["TO"]), types,
                                        changes, settings);
        });
    } catch (const tenure::error& failure) {
        if (failure.code() != tenure::errc::schema_mismatch) throw;
        std::istringstream lines{std::string(failure.cause())};
        std::string line;
        std::getline(lines, line);
        complain(given["FILE"] + ": " + line);
        while (std::getline(lines, line)) std::cerr << printable(line) << '\n';
        std::cerr << "To lose a field's values, add --drop POINTER; to keep them under another name, "
                     "--rename POINTER=NAME\n";
        return status::failure;
    }
    for (tenure::schema_difference& each : converted) {
        if (each.remedy == "a new field takes its default") each.remedy = "a new field is zero";
        std::cout << printable(to_string(each)) << '\n';
    }
    return status::success;
}

}  // namespace

command convert_command() {
    return {"convert",
            "Write a copy with other types, newer or older",
            {{"FILE", "The file to read"},
             {"TO", "The file to write"},
             option("--schema", "OTHER", "The new types: a Tenure file, or JSON as `schema --json` prints it"),
             repeated_option("--drop", "POINTER", "Let this field go, such as /notes/*/draft"),
             repeated_option("--rename", "POINTER=NAME", "Keep this field under another name"),
             flag("--force", "Replace TO if it exists")},
            "tenure convert notes.tenure old.tenure --schema notes.tenure.before-upgrade --drop '/notes/*/tags'",
            run_convert};
}

}  // namespace cli
