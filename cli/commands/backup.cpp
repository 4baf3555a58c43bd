
#include "command.hpp"
#include "files.hpp"
#include "keys.hpp"
#include "progress.hpp"
#include "system.hpp"

namespace cli {
namespace {

/// Whether `path` is an empty file or a Tenure file, be it damaged or of a later version, and not an encrypted one in
/// the place of a copy in the clear.
bool may_be_older_copy(const std::string& path, bool of_encrypted) {
    const path_facts found = examine(path);
    if (!found.is_regular()) return false;
    if (found.size_bytes == 0) return true;
    try {
        return !tenure::is_encrypted(tenure::utf8_path(path)) || of_encrypted;
    } catch (const tenure::error& failure) {
        return failure.code() == tenure::errc::corrupt || failure.code() == tenure::errc::newer_format;
    }
}

status run_backup(const arguments& given) {
    require_target(given["TO"], {given["FILE"]},
                   given.has("--force") || may_be_older_copy(given["TO"], key_for(given["FILE"]) != nullptr));
    tenure::dynamic_file file = open_to_read(given["FILE"]);
    with_progress("Writing the copy", [&] { file.backup(tenure::utf8_path(given["TO"])); });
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
