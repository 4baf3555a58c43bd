#include "io/background.hpp"

#include <condition_variable>
#include <list>
#include <mutex>
#include <utility>

#include "io/fork.hpp"
#include "io/process.hpp"

namespace tenure::detail {

class background_threads {
public:
    using clock = background_job::clock;

    /// A forked child has none of its parent's threads, so it gets new ones.
    static std::shared_ptr<background_threads> of_this_process() {
        // Never destroyed, since a global file may be opened while the program exits.
        static auto& current = *new std::weak_ptr<background_threads>;
        std::shared_ptr<background_threads> found, made = std::make_shared<background_threads>();
        const auto lock = forbid_forks();
        found = current.lock();
        if (found && !found->process_.inherited()) return found;
        current = made;
        return made;
    }

    ~background_threads() {
        {
            const std::lock_guard lock(mutex_);
            is_stopping_ = true;
        }
        changed_.notify_all();
        for (std::thread& thread : threads_) thread.join();
        if (left_.joinable()) left_.join();
    }

    void add() {
        const std::lock_guard lock(mutex_);
        if (idle_count_ == 0 && threads_.size() < most_threads) start_thread();
        ++job_count_;
    }

    void remove(background_job& job) noexcept {
        std::unique_lock lock(mutex_);
        job.is_ending_ = true;
        job_done_.wait(lock, [&] { return !job.is_running_; });
        if (!job.entry_) timetable_.erase(job.position_);
        --job_count_;
    }

    void schedule(background_job& job, clock::duration delay) noexcept {
        const clock::time_point latest = clock::now() + delay;
        const std::lock_guard lock(mutex_);
        if (latest >= job.latest_ || job.is_ending_) return;
        job.latest_ = latest;
        job.earliest_ = latest - delay / 8;
        if (job.is_running_) return;
        enter(job);
        if (job.position_ == timetable_.begin()) changed_.notify_all();
    }

private:
    static constexpr std::size_t most_threads = 64;
    static constexpr std::chrono::seconds spare_lifetime{1};

    void enter(background_job& job) noexcept {
        if (!job.entry_) job.entry_ = timetable_.extract(job.position_);
        job.entry_.key() = job.latest_;
        job.position_ = timetable_.insert(std::move(job.entry_));
    }

    void start_thread() {
        std::list<std::thread> added(1);
        added.front() = start_quiet_thread([this, own = added.begin()] { serve(own); });
        threads_.splice(threads_.end(), added);
        ++idle_count_;
    }

    void serve(std::list<std::thread>::iterator own) noexcept {
        std::unique_lock lock(mutex_);
        for (auto last_needed = clock::now(); !is_stopping_;) {
            // The last idle thread lets the busy ones catch up, since taking a job makes it start another.
            const bool is_last = idle_count_ == 1 && threads_.size() > 1;
            const background_job* next = timetable_.empty() ? nullptr : timetable_.begin()->second;
            const auto now = clock::now();
            const auto start = next == nullptr ? now + std::chrono::hours(1)
                               : is_last       ? next->latest_
                                               : next->earliest_;
            if (start <= now) {
                run_next(lock);
                last_needed = clock::now();
            } else if (idle_count_ == 1) {
                changed_.wait_until(lock, start);
            } else if (now < last_needed + spare_lifetime) {
                changed_.wait_until(lock, std::min(start, last_needed + spare_lifetime));
            } else {
                return leave(own, lock);
            }
        }
    }

    void run_next(std::unique_lock<std::mutex>& lock) noexcept {
        background_job& job = *timetable_.begin()->second;
        job.entry_ = timetable_.extract(timetable_.begin());
        job.latest_ = clock::time_point::max();
        job.is_running_ = true;
        try {
            if (--idle_count_ == 0 && threads_.size() < std::min(job_count_, most_threads)) start_thread();
        } catch (const std::exception&) {
            // The other jobs wait for this one.
        }
        lock.unlock();
        job.work_();
        lock.lock();
        ++idle_count_;
        job.is_running_ = false;
        if (job.latest_ != clock::time_point::max()) enter(job);
        // This thread may take an earlier job next, and the others may be asleep until a later one.
        if (timetable_.size() > 1) changed_.notify_all();
        if (job.is_ending_) job_done_.notify_all();
    }

    /// Each thread that leaves joins the one that left before it.
    void leave(std::list<std::thread>::iterator own, std::unique_lock<std::mutex>& lock) noexcept {
        std::thread before = std::exchange(left_, std::move(*own));
        threads_.erase(own);
        --idle_count_;
        changed_.notify_all();
        lock.unlock();
        if (before.joinable()) before.join();
    }

    process_mark process_;
    std::mutex mutex_;
    std::condition_variable changed_, job_done_;
    background_job::timetable timetable_;  ///< By the latest time to begin.
    std::list<std::thread> threads_;
    std::thread left_;
    std::size_t idle_count_ = 0, job_count_ = 0;
    bool is_stopping_ = false;
};

background_job::background_job(std::function<void()> work)
    : work_(std::move(work)), threads_(background_threads::of_this_process()) {
    timetable one{{latest_, this}};
    entry_ = one.extract(one.begin());
    threads_->add();
}

void background_job::cancel() noexcept {
    if (!threads_) return;
    threads_->remove(*this);
    threads_.reset();
}

void background_job::schedule(clock::duration delay) noexcept {
    if (threads_) threads_->schedule(*this, delay);
}

}  // namespace tenure::detail
