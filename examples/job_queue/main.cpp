// A job queue that any number of processes fill and work off, each with any number of threads.
//
//     job_queue jobs.tenure add 20000000 30000000 40000000    # count the primes below each
//     job_queue jobs.tenure work 4                            # in as many terminals as you like
//     job_queue jobs.tenure watch                             # in another; or: tenure watch jobs.tenure /done
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <csignal>
#include <future>
#include <iostream>
#include <tenure/tenure.hpp>

using namespace std::chrono_literals;

struct Job {
    std::uint64_t number = 0;
    std::uint32_t limit = 0;
    std::int64_t worker = 0;  ///< The id of its process.
    std::uint32_t primes = 0;
};
TENURE_RECORD(Job, number, limit, worker, primes)

struct Queue {
    std::uint64_t last_number = 0;
    tenure::vector<Job> waiting{};
    tenure::sorted_map<std::uint64_t, Job> running{};
    tenure::vector<Job> done{};
};
TENURE_RECORD(Queue, last_number, waiting, running, done)

namespace {

tenure::file<Queue> open_to_share(const std::string& path) { return tenure::open<Queue>(path, {.take_turns = true}); }

std::uint32_t count_primes(std::uint32_t limit) {
    std::vector<bool> is_multiple(limit);
    std::uint32_t primes = 0;
    for (std::uint64_t number = 2; number < limit; ++number) {
        if (is_multiple[number]) continue;
        ++primes;
        for (std::uint64_t multiple = number * number; multiple < limit; multiple += number)
            is_multiple[multiple] = true;
    }
    return primes;
}

bool has_died(std::int64_t worker) { return kill(static_cast<pid_t>(worker), 0) != 0 && errno == ESRCH; }

/// A job whose worker has died comes first. No two callers get the same one, since `write` runs alone.
std::optional<Job> claim(const tenure::guard<Queue>& queue) {
    const auto& running = queue->running;
    const auto orphan = std::ranges::find_if(running, [](const auto& entry) { return has_died(entry.second.worker); });
    if (orphan == running.end() && queue->waiting.empty()) return std::nullopt;
    Job job = orphan != running.end() ? orphan->second : queue.waiting().remove(0).release();
    job.worker = getpid();
    queue.running().insert_or_assign(job.number, job);
    return job;
}

void work_off(tenure::file<Queue>& file) {
    while (std::optional<Job> job = file.write(claim)) {
        // The slow part holds no lock.
        job->primes = count_primes(job->limit);
        file.write([&](const tenure::guard<Queue>& queue) {
            queue.running().erase(job->number);
            queue.done().push_back(*job);
        });
    }
}

void work(const std::string& path, std::uint32_t thread_count) {
    tenure::file<Queue> file = open_to_share(path);
    std::vector<std::future<void>> threads(thread_count);
    for (auto& thread : threads) thread = std::async(std::launch::async, work_off, std::ref(file));
    for (auto& thread : threads) thread.get();
    file.close();
}

void add(const std::string& path, const std::vector<std::uint32_t>& limits) {
    open_to_share(path).write([&](const tenure::guard<Queue>& queue) {
        for (const std::uint32_t limit : limits) {
            queue.last_number() += 1;
            queue.waiting().push_back({queue->last_number, limit});
        }
    });
}

/// Until nothing is left to do.
void watch(const std::string& path) {
    tenure::file<Queue> view = tenure::follow<Queue>(path);
    for (std::size_t shown = 0;;) {
        for (; shown < view->done.size(); ++shown) {
            const Job& job = view->done[shown];
            std::cout << "job " << job.number << ": " << job.primes << " primes below " << job.limit << '\n';
        }
        std::cout << view->waiting.size() << " waiting, " << view->running.size() << " running" << std::endl;
        if (view->waiting.empty() && view->running.empty()) return;
        while (!view.wait(1s) || !view.refresh()) continue;
    }
}

std::uint32_t number_in(const std::string& word) {
    std::uint32_t number = 0;
    const auto [end, failure] = std::from_chars(word.data(), word.data() + word.size(), number);
    if (failure != std::errc() || end != word.data() + word.size())
        throw std::invalid_argument("not a number: " + word);
    return number;
}

}  // namespace

int main(int argc, char** argv) {
    try {
        const std::string command = argc > 2 ? argv[2] : "";
        std::vector<std::uint32_t> numbers;
        for (int at = 3; at < argc; ++at) numbers.push_back(number_in(argv[at]));
        if (command == "add") {
            add(argv[1], numbers);
        } else if (command == "work" && numbers.size() == 1) {
            work(argv[1], numbers[0]);
        } else if (command == "watch") {
            watch(argv[1]);
        } else {
            throw std::invalid_argument("usage: job_queue FILE add LIMIT... | work THREADS | watch");
        }
    } catch (const std::exception& failure) {
        std::cerr << failure.what() << '\n';
        return 1;
    }
}
