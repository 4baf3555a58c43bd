#pragma once

#include <fcntl.h>
#include <gtest/gtest.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <stdexcept>
#include <utility>

namespace support {

/// A forked process that runs `body`, whose failed expectations make it fail. It is killed if it is still running.
class child {
public:
    template <class Body>
    explicit child(Body body) {
        std::fflush(nullptr);
        id_ = fork();
        if (id_ < 0) throw std::runtime_error("cannot fork");
        if (id_ > 0) return;
        try {
            body();
        } catch (const std::exception& failure) {
            ADD_FAILURE() << failure.what();
        }
        std::fflush(nullptr);
        _exit(testing::Test::HasFailure() ? 1 : 0);
    }
    child(const child&) = delete;
    ~child() { kill(); }

    bool succeeds() {
        int status = -1;
        waitpid(std::exchange(id_, 0), &status, 0);
        return status == 0;
    }
    void signal(int number) const { ::kill(id_, number); }
    /// Returns once it stands still.
    void stop() const {
        signal(SIGSTOP);
        waitpid(id_, nullptr, WUNTRACED);
    }
    void kill() {
        if (id_ > 0 && ::kill(id_, SIGKILL) == 0) succeeds();
    }

private:
    pid_t id_ = 0;
};

/// Numbers from one process to another.
class channel {
public:
    channel() {
        if (pipe(ends_.data()) != 0) throw std::runtime_error("cannot make a pipe");
    }
    channel(const channel&) = delete;
    ~channel() {
        for (const int end : ends_) close(end);
    }

    void send(std::int32_t number) const {
        if (write(ends_[1], &number, sizeof number) != sizeof number) throw std::runtime_error("cannot send");
    }
    std::int32_t receive() const {
        std::int32_t number = 0;
        if (!arrives_within(60'000) || read(ends_[0], &number, sizeof number) != sizeof number) {
            throw std::runtime_error("nothing was sent");
        }
        return number;
    }
    /// The last that has been sent, or `otherwise`.
    [[nodiscard]] std::int32_t last_or(std::int32_t otherwise) const {
        while (arrives_within(0)) otherwise = receive();
        return otherwise;
    }

private:
    [[nodiscard]] bool arrives_within(int milliseconds) const {
        pollfd readable{ends_[0], POLLIN, 0};
        return poll(&readable, 1, milliseconds) == 1;
    }

    std::array<int, 2> ends_{};
};

}  // namespace support
