#pragma once

#include <string>
#include <tenure/dynamic_file.hpp>
#include <vector>

/// Which places in a file are tables, and what they are called.
namespace tenure::sql {

struct table_place {
    std::string name;
    std::string pointer;
};

/// Each vector, map or dynamic value that the root reaches through records and optionals.
[[nodiscard]] std::vector<table_place> tables_in(const schema& types);

/// The type of the place at this pointer. Unlike `json::at`, it also passes through an empty optional.
[[nodiscard]] type_id type_at(const dynamic_file& file, const std::string& pointer);

}  // namespace tenure::sql
