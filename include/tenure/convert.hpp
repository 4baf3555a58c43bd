#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <tenure/core/compiler.hpp>
#include <tenure/core/options.hpp>
#include <tenure/schema_difference.hpp>
#include <vector>

namespace tenure {

/// Does for a stored field what `TENURE_RENAMED` does, or without a `new_name` what `TENURE_DROPPED` does.
struct field_change {
    /// As in a `schema_difference`, such as "/notes/*/title". It stands for that field of every record of its type.
    std::string pointer;
    std::string new_name{};
};

/// Writes the committed state of `source`, converted to `types` by the rules of an upgrade, to a new file that replaces
/// `target` atomically. New fields are zero, and an optional may become plain if none is empty. Returns the differences
/// that it converted. Throws `errc::schema_mismatch` as opening does, and `errc::not_found` for a change that names no
/// stored field.
TENURE_API std::vector<schema_difference> convert(const std::filesystem::path& source,
                                                  const std::filesystem::path& target, const schema& types,
                                                  std::span<const field_change> changes = {},
                                                  const options& settings = {});

}  // namespace tenure
