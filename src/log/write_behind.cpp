#include "log/write_behind.hpp"

namespace tenure::detail {

std::unique_ptr<write_behind> write_behind::start(log_output& output) {
    auto made = std::make_unique_for_overwrite<write_behind>();
    made->writing_ = relay::start([&output, &buffers = made->buffers_](std::size_t number) {
        buffer& full = buffers[number];
        output.write_frames(full.offset, {full.bytes.data(), std::exchange(full.used_bytes, 0)});
    });
    return made->writing_ ? std::move(made) : nullptr;
}

void write_behind::add(std::uint64_t offset, std::size_t frame_bytes, bool ends_extent) {
    if (filling_->used_bytes == 0) filling_->offset = offset;
    filling_->used_bytes += frame_bytes;
    if (ends_extent || filling_->used_bytes >= passed_bytes) pass();
}

void write_behind::pass() { filling_ = &buffers_[writing_->pass()]; }

void write_behind::drain() {
    if (filling_->used_bytes != 0) pass();
    writing_->drain();
}

}  // namespace tenure::detail
