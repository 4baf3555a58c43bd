#include "trial.hpp"

#include <fmt/core.h>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <deque>
#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <system_error>
#include <utility>

#include "results.hpp"

namespace bench {
namespace {

double number_after(std::string_view name, const char* path) {
    std::ifstream status(path);
    for (std::string word; status >> word && word != name;) continue;
    double number = 0;
    status >> number;
    return number;
}

double status_bytes(std::string_view name) { return number_after(name, "/proc/self/status") * 1024; }

[[noreturn]] void run_child(const std::function<std::uint64_t()>& work, int result_pipe) {
    try {
        const std::uint64_t result = work();
        _exit(write(result_pipe, &result, sizeof result) < 0 ? 1 : 0);
    } catch (const std::exception& failure) {
        fmt::print(stderr, "{}\n", failure.what());
        _exit(1);
    }
}

}  // namespace

void Trial::report(std::string_view suffix, double value) const {
    append_sample(samples_path, fmt::format("{}{}", workload, suffix), engine.name, value);
}

std::uint64_t isolated(const std::function<std::uint64_t()>& work) {
    int ends[2];
    const pid_t child = pipe(ends) == 0 ? fork() : -1;
    if (child < 0) throw std::system_error(errno, std::generic_category(), "fork");
    if (child == 0) run_child(work, ends[1]);
    close(ends[1]);
    std::uint64_t result = 0;
    const bool finished = read(ends[0], &result, sizeof result) > 0;
    close(ends[0]);
    waitpid(child, nullptr, 0);
    if (!finished) throw std::runtime_error("the trial failed");
    return result;
}

void verify(bool holds) {
    if (!holds) throw std::runtime_error("the engine gave back the wrong data");
}

void wake_memory(const Trial& trial) {
    const std::size_t bytes = std::size_t{trial.records} * 600;
    for (const int pages : {MADV_NOHUGEPAGE, MADV_HUGEPAGE}) {
        isolated([&] {
            void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
            if (memory == MAP_FAILED) throw std::system_error(errno, std::generic_category(), "mmap");
            madvise(memory, bytes, pages);
            std::memset(memory, 1, bytes);
            return 0;
        });
    }
}

double heap_bytes() {
    const struct mallinfo2 heap = mallinfo2();
    return static_cast<double>(heap.uordblks + heap.hblkhd);
}

double resident_bytes() { return status_bytes("VmRSS:"); }

double peak_resident_bytes() { return status_bytes("VmHWM:"); }

double written_bytes() { return number_after("write_bytes:", "/proc/self/io"); }

void report_worst(const Trial& trial, const std::function<void()>& commit) {
    const Stopwatch committing;
    double worst = 0, file_bytes = 0;
    for (int part = 0; part < 1000; ++part) {
        worst = std::max(worst, worst_of(trial.records / 100, commit));
        file_bytes = std::max(file_bytes, static_cast<double>(std::filesystem::file_size(trial.path)));
    }
    const double seconds = committing.seconds();
    double idle = 0, before = 0;
    for (const Stopwatch watch; before < seconds;) {
        const double now = watch.seconds();
        idle = std::max(idle, now - std::exchange(before, now));
    }
    trial.report("", worst);
    trial.report(".file", file_bytes);
    trial.report(".idle", idle);
    trial.report(".allowed", std::max(5 * idle, 2e-3));
}

void report_pauses(const Trial& trial, const std::function<void()>& commit) {
    std::deque<float> pauses;
    for (double total = 0; total < trial.seconds; total += pauses.back()) {
        const Stopwatch watch;
        commit();
        pauses.push_back(static_cast<float>(watch.seconds()));
    }
    const auto percentile = pauses.begin() + static_cast<std::ptrdiff_t>(pauses.size() * 999 / 1000);
    std::nth_element(pauses.begin(), percentile, pauses.end());
    trial.report(".p999", *percentile);
    trial.report(".worst", *std::max_element(percentile, pauses.end()));
}

}  // namespace bench
