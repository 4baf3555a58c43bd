#include <tenure/json.hpp>

#include "command.hpp"
#include "files.hpp"
#include "input.hpp"
#include "system.hpp"

namespace cli {
namespace {

tenure::value read_content(const std::string& text) {
    if (text == "-") return read_json(text, {.exact = true});
    try {
        return tenure::json::parse(text, {.exact = true});
    } catch (const tenure::error& failure) {
        const bool bare = failure.code() == tenure::errc::malformed && text.find_first_of("\"[{") == std::string::npos;
        throw tenure::error(
            failure.code(), "the JSON argument",
            std::string(failure.cause()) +
                (bare ? "; a string needs both quotes, as in " + std::string(quoted_string_example) : ""));
    }
}

status run_set(const arguments& given) {
    const tenure::value content = read_content(given["JSON"]);
    edit_file(given, [&](tenure::dynamic_file& file) { tenure::json::set(file, given["POINTER"], content); });
    return status::success;
}

}  // namespace

command set_command() {
    return {"set",
            "Replace a value, or add one",
            {{"FILE", "The file to edit"},
             {"POINTER", "The place; it may end in a new key, or in /- to append"},
             {"JSON", "The new value, or - for standard input"},
             wait_option()},
            "tenure set notes.tenure /notes/0/title '\"Oat milk\"'",
            run_set};
}

}  // namespace cli
