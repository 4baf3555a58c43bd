#pragma once

#include <functional>
#include <tenure/detail/description.hpp>
#include <vector>

namespace tenure::detail {

/// Gives the default of a record, as the one element of a plain block.
struct default_maker {
    const block_type* type;
    std::function<block*()> make;
};

/// The schema of a program's type.
struct described {
    tenure::schema types;
    /// By type id, the structs that are stored as that record. There are several if they agree in name and fields.
    std::vector<std::vector<default_maker>> defaults;
};

described describe(description_source root);

}  // namespace tenure::detail
