#pragma once

#include <span>
#include <string>

namespace cli {

/// Whether there is a terminal on which a person would see a question.
bool can_ask();
/// Reads a line from the terminal into `room` without an echo, and returns its length without the line break.
/// Ctrl-C ends the command as ever, with the echo back on.
std::size_t ask_secret(const std::string& prompt, std::span<unsigned char> room);

}  // namespace cli
