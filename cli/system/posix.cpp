#include <fcntl.h>
#include <sys/stat.h>
#include <termios.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <system_error>

#include "input.hpp"
#include "system.hpp"

namespace cli {
namespace {

int own_terminal() {
    static const int opened = open("/dev/tty", O_RDWR | O_NOCTTY | O_CLOEXEC);
    return opened;
}

termios echoing_terminal;

extern "C" void end_with_echo(int signal) {
    tcsetattr(own_terminal(), TCSANOW, &echoing_terminal);
    std::signal(signal, SIG_DFL);
    std::raise(signal);
}

}  // namespace

// The parent may have ignored SIGPIPE.
void prepare_process() {
    std::signal(SIGPIPE, SIG_DFL);
    std::signal(SIGXFSZ, SIG_IGN);
}

void outlive_closed_pipes() { std::signal(SIGPIPE, SIG_IGN); }

bool is_terminal(std::FILE* stream) { return isatty(fileno(stream)) == 1; }

bool takes_escape_codes(std::FILE* /*terminal*/) { return true; }

bool is_in_foreground() { return tcgetpgrp(STDERR_FILENO) == getpgrp(); }

std::optional<std::uint64_t> file_bytes(std::FILE* stream) {
    struct stat facts {};
    if (fstat(fileno(stream), &facts) != 0 || !S_ISREG(facts.st_mode)) return std::nullopt;
    return facts.st_size;
}

path_facts examine(const std::string& path) {
    std::error_code ignored;
    struct stat facts {};
    if (stat(path.c_str(), &facts) == 0) {
        return {std::filesystem::status(path, ignored).type(),
                static_cast<std::uint64_t>(facts.st_size),
                {facts.st_dev, facts.st_ino}};
    }
    return std::filesystem::is_symlink(path, ignored) ? path_facts{std::filesystem::file_type::symlink} : path_facts{};
}

std::FILE* open_stream(const std::string& path) { return std::fopen(path.c_str(), "rb"); }

const std::string_view quoted_string_example = R"('"text"')";

std::string make_temporary_folder() {
    const char* const home = std::getenv("TMPDIR");
    std::string path = (home != nullptr ? home : "/tmp") + std::string("/tenure-XXXXXX");
    if (mkdtemp(path.data()) == nullptr)
        throw std::system_error(errno, std::generic_category(), "cannot make a folder in TMPDIR, " + path);
    return path;
}

bool can_ask() { return own_terminal() >= 0 && is_terminal(stderr); }

// `getpass` would take Ctrl-C for a part of the passphrase.
std::size_t ask_secret(const std::string& prompt, std::span<unsigned char> room) {
    const int terminal = own_terminal();
    if (tcgetattr(terminal, &echoing_terminal) != 0) fail_to_read();
    std::array<std::pair<int, void (*)(int)>, 4> handlers{{{SIGINT, {}}, {SIGQUIT, {}}, {SIGTERM, {}}, {SIGHUP, {}}}};
    for (auto& [signal, before] : handlers) before = std::signal(signal, end_with_echo);
    termios silent = echoing_terminal;
    silent.c_lflag = (silent.c_lflag & ~tcflag_t{ECHO}) | ECHONL | ICANON;
    const bool is_ready =
        tcsetattr(terminal, TCSAFLUSH, &silent) == 0 && write(terminal, prompt.data(), prompt.size()) >= 0;
    const ssize_t count = is_ready ? read(terminal, room.data(), room.size()) : -1;
    const int failure = errno;
    tcsetattr(terminal, TCSANOW, &echoing_terminal);
    for (const auto& [signal, before] : handlers) std::signal(signal, before);
    errno = failure;
    if (count < 0) fail_to_read();
    const auto size = static_cast<std::size_t>(count);
    return size != 0 && room[size - 1] == '\n' ? size - 1 : size;
}

}  // namespace cli
