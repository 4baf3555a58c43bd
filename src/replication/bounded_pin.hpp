#pragma once

#include <mutex>
#include <optional>

#include "io/background.hpp"
#include "io/disk.hpp"

namespace tenure::replication {

/// A pin that lets go by itself once the file has grown too far, even while its owner waits for a store.
class bounded_pin {
public:
    /// `disk` outlives it.
    explicit bounded_pin(detail::disk_file& disk) : disk_(disk) {}

    /// Pins all of the log, unless it holds a pin already. It may let go once the file is larger than both
    /// `most_file_bytes` and what it is now.
    void hold(std::uint64_t most_file_bytes);
    void allow(std::uint64_t most_file_bytes);
    void raise_to(std::uint64_t position);
    /// Keeps only the segments of the state at this position, until the next `hold` or `release`.
    void trade_for_mark(std::uint64_t position);
    void release();
    /// Whether it has let go by itself since the last call.
    [[nodiscard]] bool take_overflow();

private:
    void watch() noexcept;
    void drop_mark();

    detail::disk_file& disk_;
    std::mutex mutex_;
    std::optional<detail::log_pin> pin_;
    std::optional<std::uint64_t> mark_;
    std::uint64_t first_file_bytes_ = 0, most_file_bytes_ = 0;
    bool has_overflowed_ = false;
    detail::background_job watching_{[this] { watch(); }};
};

}  // namespace tenure::replication
