#pragma once

#include <atomic>
#include <string>
#include <tenure/json/rows.hpp>

#include "database.hpp"
#include "lines.hpp"

/// Each gives all rows of one kind of input to a loader, and counts them. A failure names the row.
namespace cli {

using row_count = std::atomic<std::uint64_t>;

enum class text_form { unknown, csv, lines };

/// `separators` are those that CSV may have.
void load_text(line_reader& input, text_form form, std::string_view separators, tenure::json::row_loader& into,
               row_count& rows);

void load_query(statement& query, tenure::json::row_loader& into, row_count& rows);

}  // namespace cli
