#pragma once

#include "files.hpp"
#include "sqlite.hpp"

namespace tenure::sql {

/// The client data of both modules is a `std::shared_ptr<open_files>`.
/// `CREATE VIRTUAL TABLE name USING tenure(FILE, POINTER)`
extern const sqlite3_module table_module;
/// `tenure_each(POINTER, FILE)`
extern const sqlite3_module each_module;

}  // namespace tenure::sql
