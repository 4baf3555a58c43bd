#pragma once

#include <tenure/detail/description.hpp>
#include <vector>

namespace tenure::detail {

/// The schema of a C++ type.
struct described {
    tenure::schema types;
    std::vector<const root_type*> defaults;  ///< By type id; null except for records.
};

described describe(description_source root);

}  // namespace tenure::detail
