#include <fcntl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <stdexcept>
#include <utility>

#include "support/child.hpp"
#include "support/child_main.hpp"

namespace support {

child::child(const std::function<void()>& body) {
    std::fflush(nullptr);
    id_ = fork();
    if (id_ < 0) throw std::runtime_error("cannot fork");
    if (id_ == 0) run_and_exit(body);
}

child::child(job body, const std::filesystem::path& path, int number) : child([&] { body(path, number); }) {}

bool child::succeeds() {
    int status = -1;
    waitpid(static_cast<pid_t>(std::exchange(id_, 0)), &status, 0);
    return status == 0;
}

void child::stop() const {
    ::kill(static_cast<pid_t>(id_), SIGSTOP);
    siginfo_t change{};
    waitid(P_PID, static_cast<id_t>(id_), &change, WSTOPPED | WEXITED | WNOWAIT);
}

void child::resume() const { ::kill(static_cast<pid_t>(id_), SIGCONT); }

bool child::kill() { return id_ > 0 && ::kill(static_cast<pid_t>(id_), SIGKILL) == 0 && succeeds(); }

void run_job_if_child() {}

void kill_this_process() {
    std::raise(SIGKILL);
    std::abort();
}

void* map_shared(const std::filesystem::path& path, std::size_t bytes) {
    const int file = open(path.c_str(), O_RDWR | O_CREAT, 0600);
    const bool has_room = ftruncate(file, static_cast<off_t>(bytes)) == 0;
    void* const memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    if (!has_room || memory == MAP_FAILED) throw std::runtime_error("cannot share memory");
    return memory;
}

void unmap_shared(void* memory, std::size_t bytes) { munmap(memory, bytes); }

}  // namespace support
