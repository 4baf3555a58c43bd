#pragma once

#include <sys/types.h>

#include <cstddef>
#include <cstdint>

namespace tenure::detail {

/// A file descriptor that neither `fork` nor `exec` passes on, and that is never one of the standard streams.
class private_descriptor {
public:
    private_descriptor() = default;
    private_descriptor(const private_descriptor&) = delete;
    private_descriptor& operator=(const private_descriptor&) = delete;
    ~private_descriptor() { close(); }

    /// As `openat`. Returns 0 or the error's number.
    [[nodiscard]] int open(int folder, const char* path, int flags, mode_t permissions = 0);
    void close() noexcept;
    /// Negative unless open.
    [[nodiscard]] int number() const noexcept { return number_; }

    /// A shared, writable mapping that a child does not get either, or null. `offset` is a multiple of the page size.
    [[nodiscard]] void* map(std::uint64_t offset, std::size_t bytes) const noexcept;

private:
    friend struct fork_handlers;
    int number_ = -1;
    private_descriptor* previous_ = nullptr;
    private_descriptor* next_ = nullptr;
};

}  // namespace tenure::detail
