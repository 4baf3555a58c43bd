#include <filesystem>

#include "command.hpp"
#include "files.hpp"
#include "keys.hpp"
#include "progress.hpp"

namespace cli {
namespace {

/// Whether `path` is an empty file or a Tenure file, be it damaged or of a later version.
bool may_be_older_copy(const std::string& path) {
    if (std::error_code missing; !std::filesystem::is_regular_file(path, missing)) return false;
    if (std::filesystem::is_empty(path)) return true;
    try {
        static_cast<void>(tenure::is_encrypted(path));
    } catch (const tenure::error& failure) {
        return failure.code() == tenure::errc::corrupt || failure.code() == tenure::errc::newer_format;
    }
    return true;
}

status run_backup(const arguments& given) {
    require_target(given["TO"], {given["FILE"]}, given.has("--force") || may_be_older_copy(given["TO"]));
    tenure::dynamic_file file = open_to_read(given["FILE"]);
    with_progress("Writing the copy", [&] { file.backup(given["TO"]); });
    return status::success;
}

}  // namespace

command backup_command() {
    return {"backup",
            "Make a consistent copy, also while the program is running",
            {{"FILE", "The file to read"},
             {"TO", "The copy; an older one is replaced atomically"},
             flag("--force", "Replace TO even if it is not a Tenure file")},
            "tenure backup notes.tenure notes.backup",
            run_backup};
}

}  // namespace cli
