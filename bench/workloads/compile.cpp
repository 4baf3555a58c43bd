#include <sys/wait.h>
#include <unistd.h>

#include <fstream>
#include <stdexcept>

#include "workloads/workloads.hpp"

namespace bench {

void compile(const Trial& trial) {
    const std::string source = trial.path + ".cpp";
    std::ifstream readme(SOURCE_FOLDER "/README.md");
    std::ofstream program(source);
    std::string line;
    while (std::getline(readme, line) && line != "```cpp") continue;
    while (std::getline(readme, line) && line != "```") program << line << '\n';
    if (!readme) throw std::runtime_error("README.md has no program");
    program.close();

    const Stopwatch watch;
    const pid_t compiler = fork();
    if (compiler == 0) {
        execl(COMPILER, COMPILER, "-std=c++20", "-O2", "-I" SOURCE_FOLDER "/include", "-c", source.c_str(), "-o",
              trial.path.c_str(), nullptr);
        _exit(127);
    }
    int status = -1;
    waitpid(compiler, &status, 0);
    if (status != 0) throw std::runtime_error("the README's program does not compile");
    trial.report("", watch.seconds());
}

}  // namespace bench
