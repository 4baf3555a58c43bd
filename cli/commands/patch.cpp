#include <tenure/json.hpp>

#include "command.hpp"
#include "files.hpp"
#include "input.hpp"

namespace cli {
namespace {

status run_patch(const arguments& given) {
    const tenure::value operations = read_json(given["PATCH.json"], {.exact = true});
    edit_file(given, [&](tenure::dynamic_file& file) {
        try {
            tenure::json::patch(file, operations);
        } catch (const tenure::error& failure) {
            if (failure.code() != tenure::errc::malformed) throw;
            throw tenure::error(failure.code(), input_name(given["PATCH.json"]), failure.cause());
        }
    });
    return status::success;
}

}  // namespace

command patch_command() {
    return {"patch",
            "Apply a JSON Patch (RFC 6902), all or nothing",
            {{"FILE", "The file to edit"}, {"PATCH.json", "The operations, or - for standard input"}, wait_option()},
            R"(echo '[{"op":"move","from":"/notes/0","path":"/archive/-"}]' | tenure patch notes.tenure -)",
            run_patch};
}

}  // namespace cli
