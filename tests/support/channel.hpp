#pragma once

#include <poll.h>
#include <unistd.h>

#include <array>
#include <cstdint>
#include <stdexcept>

namespace support {

/// Numbers between a process and its forks.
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

private:
    [[nodiscard]] bool arrives_within(int milliseconds) const {
        pollfd readable{ends_[0], POLLIN, 0};
        return poll(&readable, 1, milliseconds) == 1;
    }

    std::array<int, 2> ends_{};
};

}  // namespace support
