#pragma once

#include <string>
#include <tenure/core/compiler.hpp>
#include <tenure/schema.hpp>
#include <vector>

namespace tenure {

/// One way in which the types that a file stores differ from those that a program expects.
struct schema_difference {
    std::string path;      ///< From the root, such as "/notes/*/title"; `*` stands for every element.
    std::string stored;    ///< The stored type's name; empty for what is new.
    std::string expected;  ///< The expected type's name; empty for what is gone.
    std::string remedy;    ///< What opening does about it if it is `automatic`, or else what the program must do.
    /// Whether opening converts it. A change of number type is still refused if it would alter a stored value.
    bool automatic = false;
};

/// Each difference once, under the shortest path that leads to it. Empty if the two are equal.
[[nodiscard]] TENURE_API std::vector<schema_difference> differences(const schema& stored, const schema& expected);

/// One line, as in the message of `errc::schema_mismatch`.
[[nodiscard]] TENURE_API std::string to_string(const schema_difference& difference);

}  // namespace tenure
