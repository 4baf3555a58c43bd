#pragma once

#include <chrono>
#include <filesystem>
#include <tenure/core/utf8_path.hpp>

namespace tenure {

class key;

namespace detail {
struct environment;
}

/// What a commit has survived by the time it returns.
enum class durability {
    process,  ///< A crash of the program. A power cut keeps a whole prefix of the commits.
    power,    ///< A power cut too, at the price of one sync per commit.
};

/// What opening does with a file whose types differ from the program's.
enum class upgrade {
    in_place,
    refuse,       ///< Throws `errc::schema_mismatch`.
    keep_backup,  ///< First copies it to `PATH.before-upgrade`, with a number added if that exists.
};

struct options {
    bool read_only = false;  ///< Load one committed state and never write. Works beside a live writer.
    bool create = true;      ///< Whether a missing file is created.
    tenure::durability durability = tenure::durability::process;
    bool debug_heap = false;  ///< Poison and quarantine what is freed; stop the program on a misuse.
    /// A background sync starts within this long of a commit.
    std::chrono::milliseconds sync_interval = std::chrono::seconds(1);
    /// For Tenure's own tests, which replace the disk and shrink the log's units. Leave it null.
    const detail::environment* environment = nullptr;
    /// Exactly these for a file that is created, and at most these for a backup. `unknown` leaves it to the umask.
    std::filesystem::perms permissions = std::filesystem::perms::unknown;
    tenure::upgrade upgrade = tenure::upgrade::in_place;
    /// Lets a read-only open skip the fields that the program lacks. With `keep_backup`, a writable one drops them.
    bool ignore_unknown_fields = false;
    /// How long a writer waits for another's lock, before `errc::locked`. With `take_turns`, 0 stands for 5 seconds.
    std::chrono::milliseconds lock_timeout{0};
    /// Share the file with other writers that do the same. Then only `write` may edit it.
    bool take_turns = false;
    /// If not, a writer that outruns the background sync lets the file grow, in place of waiting for space to reuse.
    bool wait_for_disk = true;
    /// Opens an encrypted file, and encrypts a new one. It is read only during the call.
    const tenure::key* key = nullptr;
};

}  // namespace tenure
