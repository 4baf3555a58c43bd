#include "progress.hpp"

#include <fmt/format.h>

#include <chrono>
#include <iostream>

#include "system.hpp"
#include "terminal.hpp"

namespace cli {

progress::progress(const std::string& activity, const std::atomic<std::uint64_t>* count) : count_(count) {
    if (is_capable_terminal(stderr) && is_in_foreground()) painter_ = std::thread(&progress::show, this, activity);
}

progress::~progress() {
    if (!painter_.joinable()) return;
    {
        const std::lock_guard lock(mutex_);
        done_ = true;
    }
    wake_.notify_one();
    painter_.join();
}

void progress::show(const std::string& activity) {
    using namespace std::chrono_literals;
    constexpr std::string_view spinner = "|/-\\", erase_line = "\r\x1b[K";
    const auto start = std::chrono::steady_clock::now();
    std::unique_lock lock(mutex_);
    std::size_t frames = 0;
    while (!wake_.wait_for(lock, frames == 0 ? 300ms : 100ms, [this] { return done_; })) {
        const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
        // Activities name no file, so the line is short enough never to wrap, and can always be erased.
        std::clog << fmt::format("{}{} {}{} ({:.1f} s)", erase_line, spinner[frames++ % spinner.size()], activity,
                                 count_ == nullptr ? "" : fmt::format(": {}", count_->load()), elapsed.count())
                  << std::flush;
    }
    if (frames != 0) std::clog << erase_line << std::flush;
}

}  // namespace cli
