#pragma once

#include <cstdint>
#include <cstdio>
#include <string>
#include <string_view>
#include <tenure/json/text.hpp>

/// What the commands print, and how.
namespace cli {

/// Whether this is a terminal that understands escape codes.
bool is_capable_terminal(std::FILE* stream);

enum class style { strong, faint, good, warning, bad, accent };

/// Coloured only if standard output is a terminal and NO_COLOR is not set.
std::string styled(style how, std::string_view text);

/// With control characters, and bytes that are not UTF-8, as JSON escapes. All stored text goes through this.
std::string printable(std::string_view text);
/// The same for a JSON Pointer, with the root's empty one made visible.
std::string printable_pointer(std::string_view pointer);

/// "1.5 MiB"
std::string size_text(std::uint64_t bytes);
/// "1 allocation", "2 allocations"
std::string counted(std::uint64_t count, std::string_view noun);

/// Indented and coloured on a terminal, and one line elsewhere.
tenure::json::dump_options output_layout();
void print_json(const tenure::value& report);

/// Writes "tenure: MESSAGE" to standard error.
void complain(std::string_view message);
/// Flushes standard output, and throws if any write to it has failed.
void finish_output();

}  // namespace cli
