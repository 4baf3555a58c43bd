#pragma once

#include "database.hpp"

namespace cli {

enum class result_form { table, csv, json, lines };

/// Runs a statement, and prints its rows as they come. One without columns prints nothing.
void print_result(statement& query, result_form form);

}  // namespace cli
