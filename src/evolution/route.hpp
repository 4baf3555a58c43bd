#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <tenure/schema.hpp>
#include <vector>

namespace tenure::detail {

/// What a migration function takes and returns.
struct migration_types {
    schema from;
    schema to;
};

/// Which functions of a chain to run, in order, on the way from `stored` to `expected`. The rules bridge the gaps.
/// Throws `errc::schema_mismatch` if it cannot tell whether the file has been through a function already.
std::vector<std::size_t> choose_migrations(const schema& stored, std::span<const migration_types> chain,
                                           const schema& expected, std::string_view file_name);

}  // namespace tenure::detail
