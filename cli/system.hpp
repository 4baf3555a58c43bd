#pragma once

#include <cstdint>
#include <cstdio>
#include <optional>
#include <span>
#include <string>

/// All that the command asks of the operating system. See the folder of this name.
namespace cli {

/// Makes the standard streams carry bytes as they are. A closed pipe then ends the command quietly, and a file size
/// limit is an error.
void prepare_process();
/// From here on, a closed pipe or socket is an error of the write.
void outlive_closed_pipes();

bool is_terminal(std::FILE* stream);
/// Whether that terminal understands escape codes, for all that the system knows.
bool takes_escape_codes(std::FILE* terminal);
/// False for a job that a shell runs in the background.
bool is_in_foreground();
/// None unless it is a regular file.
std::optional<std::uint64_t> file_bytes(std::FILE* stream);

/// Only its owner may enter it.
std::string make_temporary_folder();

/// Whether there is a terminal on which a person would see a question.
bool can_ask();
/// Reads a line from the terminal into `room` without an echo, and returns its length without the line break.
/// Ctrl-C ends the command as ever, with the echo back on.
std::size_t ask_secret(const std::string& prompt, std::span<unsigned char> room);

}  // namespace cli
