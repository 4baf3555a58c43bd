#include <tenure/json.hpp>

#include "command.hpp"
#include "files.hpp"

namespace cli {
namespace {

status run_rm(const arguments& given) {
    edit_file(given, [&](tenure::dynamic_file& file) { tenure::json::remove(file, given["POINTER"]); });
    return status::success;
}

}  // namespace

command rm_command() {
    return {"rm",
            "Remove an element or an entry, or empty an optional field",
            {{"FILE", "The file to edit"}, {"POINTER", "What to remove"}, wait_option()},
            "tenure rm notes.tenure /notes/0",
            run_rm};
}

}  // namespace cli
