#pragma once

#include <array>
#include <memory>

#include "io/relay.hpp"
#include "log/log_output.hpp"

namespace tenure::detail {

/// Has a second thread write the frames of one large commit, in their order, while the next are being made.
/// From `add` until `drain` has returned, that thread has the `log_output`. Both throw what a write has thrown.
class write_behind {
public:
    /// Null if there is no such thread.
    static std::unique_ptr<write_behind> start(log_output& output);

    /// For the next frame, and the zeros after it.
    [[nodiscard]] std::byte* room() const noexcept { return filling_->bytes.data() + filling_->used_bytes; }
    /// The frame is there. It follows the last in the file, unless that ended its extent.
    void add(std::uint64_t offset, std::size_t frame_bytes, bool ends_extent);
    void drain();

private:
    static constexpr std::size_t passed_bytes = 256 << 10;

    struct buffer {
        std::uint64_t offset = 0;
        std::size_t used_bytes = 0;
        std::array<std::byte, passed_bytes + max_staged_frame_bytes> bytes;
    };

    void pass();

    std::array<buffer, relay::buffer_count> buffers_;
    buffer* filling_ = buffers_.data();
    std::unique_ptr<relay> writing_;
};

}  // namespace tenure::detail
