#include <tenure/core/error.hpp>

namespace tenure {

std::string_view to_string(errc code) noexcept {
    switch (code) {
        case errc::io: return "io";
        case errc::disk_full: return "disk_full";
        case errc::locked: return "locked";
        case errc::not_a_tenure_file: return "not_a_tenure_file";
        case errc::newer_format: return "newer_format";
        case errc::corrupt: return "corrupt";
        case errc::schema_mismatch: return "schema_mismatch";
        case errc::stale_guard: return "stale_guard";
        case errc::foreign_value: return "foreign_value";
        case errc::cycle: return "cycle";
        case errc::read_only: return "read_only";
        case errc::closed: return "closed";
        case errc::limit: return "limit";
        case errc::in_transaction: return "in_transaction";
        case errc::malformed: return "malformed";
        case errc::not_found: return "not_found";
        case errc::test_failed: return "test_failed";
        case errc::constraint: return "constraint";
        case errc::wrong_key: return "wrong_key";
    }
    return "unknown";
}

error::error(errc code, std::string_view file, std::string_view cause, int system_code)
    : std::runtime_error(std::string(file).append(file.empty() ? "" : ": ").append(cause)),
      code_(code),
      system_code_(system_code),
      cause_offset_(file.empty() ? 0 : file.size() + 2) {}

}  // namespace tenure
