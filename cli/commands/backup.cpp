#include "command.hpp"
#include "files.hpp"
#include "progress.hpp"

namespace cli {
namespace {

status run_backup(const arguments& given) {
    require_target(given["TO"], {given["FILE"]}, /*replace=*/true);
    tenure::dynamic_file file = open_to_read(given["FILE"]);
    with_progress("Writing the copy", [&] { file.backup(given["TO"]); });
    return status::success;
}

}  // namespace

command backup_command() {
    return {"backup",
            "Make a consistent copy, also while the program is running",
            {{"FILE", "The file to read"}, {"TO", "The copy; an older one is replaced atomically"}},
            "tenure backup notes.tenure notes.backup",
            run_backup};
}

}  // namespace cli
