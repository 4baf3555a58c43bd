#include "cli/process.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdlib>

namespace cli_test {
namespace {

void redirect(int descriptor, const char* path, int flags) {
    const int opened = open(path, flags, 0600);
    if (opened < 0 || dup2(opened, descriptor) < 0) _exit(126);
    close(opened);
}

/// Both ends of a pseudo-terminal. The test holds the command's end too, so that an early read waits.
struct terminal {
    terminal() : screen(posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC)) {
        if (screen < 0 || grantpt(screen) != 0 || unlockpt(screen) != 0) {
            throw std::system_error(errno, std::generic_category(), "posix_openpt");
        }
        name = ptsname(screen);
        device = open(name.c_str(), O_RDWR | O_NOCTTY | O_CLOEXEC);
    }

    [[nodiscard]] std::string read_to_end() const {
        close(device);
        std::string shown;
        std::array<char, 4096> piece{};
        for (ssize_t count = 0; (count = read(screen, piece.data(), piece.size())) > 0;) {
            shown.append(piece.data(), static_cast<std::size_t>(count));
        }
        close(screen);
        return shown;
    }

    int screen, device = -1;
    std::string name;
};

}  // namespace

outcome command_test::spawn(std::vector<std::string> words, const surroundings& around) const {
    const std::filesystem::path in = streams_ / "in", out = streams_ / "out", err = streams_ / "err";
    support::write_file(in, around.input);
    std::vector<char*> argv(words.size() + 1);
    std::ranges::transform(words, argv.begin(), [](std::string& word) { return word.data(); });
    const std::optional<terminal> shown = around.terminal ? std::optional(terminal()) : std::nullopt;

    const pid_t child = fork();
    if (child == 0) {
        // A new session takes the first terminal that it opens as its own, with the command in the foreground.
        if (chdir(folder.folder().c_str()) != 0 || (shown && setsid() < 0)) _exit(126);
        redirect(STDIN_FILENO, in.c_str(), O_RDONLY);
        redirect(STDOUT_FILENO, shown ? shown->name.c_str() : out.c_str(), O_RDWR | O_CREAT | O_TRUNC);
        redirect(STDERR_FILENO, shown ? shown->name.c_str() : err.c_str(), O_RDWR | O_CREAT | O_TRUNC);
        setenv("TERM", "xterm", 1);
        unsetenv("NO_COLOR");
        if (around.prepare) around.prepare();
        execvp(argv[0], argv.data());
        _exit(127);
    }
    if (around.meanwhile) around.meanwhile(shown ? shown->screen : -1);
    const std::string screen = shown ? shown->read_to_end() : "";
    int ended = 0;
    waitpid(child, &ended, 0);
    const int status = WIFSIGNALED(ended) ? 128 + WTERMSIG(ended) : WEXITSTATUS(ended);
    return shown ? outcome{status, screen, ""} : outcome{status, support::read_file(out), support::read_file(err)};
}

}  // namespace cli_test
