#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <string>
#include <thread>

namespace cli {

/// While it lives, shows on standard error what is being done and for how long, if that is a terminal and the work
/// takes more than a moment. It leaves nothing on the screen. Print nothing else meanwhile.
class progress {
public:
    /// It also shows a `count`, which outlives it.
    explicit progress(const std::string& activity, const std::atomic<std::uint64_t>* count = nullptr);
    progress(const progress&) = delete;
    progress& operator=(const progress&) = delete;
    ~progress();

private:
    void show(const std::string& activity);

    const std::atomic<std::uint64_t>* count_;
    std::mutex mutex_;
    std::condition_variable wake_;
    bool done_ = false;
    std::thread painter_;
};

template <class Work>
auto with_progress(const std::string& activity, const Work& work) {
    const progress shown(activity);
    return work();
}

}  // namespace cli
