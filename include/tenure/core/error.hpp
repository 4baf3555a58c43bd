#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <tenure/core/compiler.hpp>

namespace tenure {

/// Why a call failed. The numbers never change.
enum class errc {
    io = 1,                 ///< The system failed a read, write or sync.
    disk_full = 2,          ///< Out of space, quota or file size limit. The commit was rolled back.
    locked = 3,             ///< The file already has a writer, who kept it for all of `lock_timeout`.
    not_a_tenure_file = 4,  ///< The file is of another kind.
    newer_format = 5,       ///< The file needs a later version of Tenure.
    corrupt = 6,            ///< The file is damaged.
    schema_mismatch = 7,    ///< The stored types cannot become the expected ones without loss.
    stale_guard = 8,        ///< The target was freed, shifted or replaced by another alternative.
    foreign_value = 9,      ///< Another open file holds this `shared`.
    cycle = 10,             ///< A detached value was stored inside itself.
    read_only = 11,         ///< The file was opened with `read_only`, or takes turns and is edited outside `write`.
    closed = 12,            ///< The file was closed, or belongs to the parent of this forked process.
    limit = 13,             ///< A size, count or depth is past a documented limit.
    in_transaction = 14,    ///< The call is not allowed while a transaction is open.
    malformed = 15,         ///< A text is not the JSON, JSON Pointer, patch or schema that it should be.
    not_found = 16,         ///< A JSON Pointer names no place.
    test_failed = 17,       ///< A `test` in a JSON patch did not hold.
    constraint = 18,        ///< Two entries of an `indexed_map` would have one key in a unique index.
    wrong_key = 19,         ///< The file's key is another or was not given, or one was given for a file in the clear.
};

/// The enumerator's name, such as "disk_full".
TENURE_API std::string_view to_string(errc code) noexcept;

/// Every failure of Tenure's own. `what()` reads "FILE: CAUSE", or "CAUSE" where no file is involved.
class TENURE_API error : public std::runtime_error {
public:
    error(errc code, std::string_view file, std::string_view cause, int system_code = 0);

    [[nodiscard]] errc code() const noexcept { return code_; }
    /// `what()` without the file's name.
    [[nodiscard]] std::string_view cause() const noexcept { return what() + cause_offset_; }
    /// The `errno` of the system call that failed, if that is known; otherwise 0.
    [[nodiscard]] int system_code() const noexcept { return system_code_; }

private:
    errc code_;
    int system_code_;
    std::size_t cause_offset_;
};

}  // namespace tenure
