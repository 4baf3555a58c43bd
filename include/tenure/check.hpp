#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <tenure/core/compiler.hpp>
#include <tenure/core/error.hpp>
#include <tenure/core/options.hpp>
#include <tenure/schema.hpp>
#include <vector>

namespace tenure {

/// Something wrong in a file.
struct finding {
    /// From the root, as a JSON Pointer of field names, indexes and keys; none for damage to the log or the schema.
    std::optional<std::string> path;
    std::string cause;
};

/// An allocation that the root does not reach. The next writable open frees it.
struct leak {
    std::uint32_t allocation = 0;
    std::uint32_t bytes = 0;
};

struct check_report {
    std::uint64_t allocations = 0;  ///< As the writer's census counts them: the root and the leaks included.
    std::uint64_t bytes = 0;
    std::vector<leak> leaks{};
    std::uint64_t leaked_bytes = 0;
    std::vector<finding> errors{};      ///< The first thousand.
    std::uint64_t discarded_bytes = 0;  ///< The torn tail, which is no fault.
    std::uint64_t unlisted_errors = 0;  ///< How many there are after the first thousand.
    /// The file is encrypted, and no key was given. So nothing was counted, and no value or seal was looked at.
    bool checksums_only = false;

    [[nodiscard]] bool clean() const noexcept { return leaks.empty() && errors.empty(); }
};

/// Checks the checksums, structure and ownership of one committed state, and writes nothing. Damage is reported; a
/// file that cannot be judged throws `errc::io`, `errc::not_a_tenure_file`, `errc::newer_format` or `errc::wrong_key`.
[[nodiscard]] TENURE_API check_report check(const std::filesystem::path& path, const options& settings = {});

struct salvage_report {
    std::uint64_t allocations = 0;    ///< In the new file.
    std::vector<finding> reset{};     ///< Values that were lost: they are zero in the new file, or gone from their map.
    std::vector<finding> doubtful{};  ///< Values that were kept, but may be wrong, with all that they own.
};

/// Writes all that can still be read of `damaged` to a new file, on which `check` is clean, and which replaces
/// `target` atomically. Throws `errc::corrupt` if the schema is lost, or a root slot of more than 1 MiB.
TENURE_API salvage_report salvage(const std::filesystem::path& damaged, const std::filesystem::path& target,
                                  const options& settings = {});

/// The same for a file whose schema is lost or in doubt, by the `types` that it had. Throws `errc::schema_mismatch` if
/// what is left of the file contradicts them.
TENURE_API salvage_report salvage(const std::filesystem::path& damaged, const std::filesystem::path& target,
                                  const schema& types, const options& settings = {});

}  // namespace tenure
