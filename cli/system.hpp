#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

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

/// What a path leads to. With MinGW, `std::filesystem` would miss one that is long.
struct path_facts {
    /// `not_found` also if it cannot be examined, and `symlink` for a link that leads nowhere.
    std::filesystem::file_type type = std::filesystem::file_type::not_found;
    std::uint64_t size_bytes = 0;
    std::pair<std::uint64_t, std::uint64_t> identity{};  ///< The same under each name of a file.

    [[nodiscard]] bool is_regular() const noexcept { return type == std::filesystem::file_type::regular; }
};
path_facts examine(const std::string& path);
/// Null, with the cause in `errno`.
std::FILE* open_stream(const std::string& path);

/// How to give a JSON string to this system's shell.
extern const std::string_view quoted_string_example;

/// Only its owner may enter it.
std::string make_temporary_folder();

/// Whether there is a terminal on which a person would see a question.
bool can_ask();
/// Reads a line from the terminal into `room` without an echo, and returns its length without the line break.
/// Ctrl-C ends the command as ever, with the echo back on.
std::size_t ask_secret(const std::string& prompt, std::span<unsigned char> room);

}  // namespace cli
