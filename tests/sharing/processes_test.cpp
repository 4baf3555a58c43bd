// Real processes on one file, killed and stopped at random.
#include <gtest/gtest.h>

#include <atomic>
#include <tenure/check.hpp>

#include "io/environment.hpp"
#include "sharing/bank.hpp"
#include "store/model.hpp"
#include "support/child.hpp"

namespace {

using namespace std::chrono_literals;

/// In memory that all the processes share.
struct board {
    std::array<std::atomic<int>, 8> acknowledged;
    std::atomic<int> violations, refreshes;
};

void run_teller(const std::filesystem::path& path, std::size_t teller, board& seen) {
    const auto small =
        tenure::detail::environment{.max_window_bytes = 8192, .idle_garbage_bytes = 8192, .backlog_bytes = 65536};
    auto file = tenure::open<banking::bank>(
        path, {.durability = teller == 0 ? tenure::durability::power : tenure::durability::process,
               .environment = &small,
               .lock_timeout = 60s,
               .take_turns = true});
    for (;;) {
        const int count = file.write([&](const auto& state) {
            const bool is_sound = total_of(*state) == 400 && state->transfers[teller] >= seen.acknowledged.at(teller);
            seen.violations += is_sound ? 0 : 1;
            return banking::transfer(state, teller);
        });
        seen.acknowledged.at(teller) = count;
        if (count % 2000 == 0) file.compact();
    }
}

void run_auditor(const std::filesystem::path& path, board& seen) {
    auto view = tenure::follow<banking::bank>(path);
    for (int shown = 0;; ++seen.refreshes) {
        int acknowledged = 0;
        view.wait(60s);
        for (const auto& count : seen.acknowledged) acknowledged += count;
        view.refresh();
        const int before = std::exchange(shown, transfers_in(*view));
        seen.violations += total_of(*view) == 400 && shown >= std::max(before, acknowledged) ? 0 : 1;
    }
}

void run_employee(const std::filesystem::path& folder, int number) {
    const support::shared_memory<board> seen(folder / "board");
    try {
        number < 3 ? run_teller(folder / "bank", static_cast<std::size_t>(number), *seen)
                   : run_auditor(folder / "bank", *seen);
    } catch (...) {
        ++seen->violations;
        throw;
    }
}

TEST(processes, keep_the_banks_total_and_every_acknowledged_transfer) {
    const support::scratch folder;
    tenure::open<banking::bank>(folder / "bank").close();
    const support::shared_memory<board> memory(folder / "board");
    const board& seen = *memory;

    std::array<std::optional<support::child>, 4> running;
    const auto start = [&](std::size_t number) {
        running.at(number).emplace(run_employee, folder.folder(), static_cast<int>(number));
    };
    for (std::size_t number = 0; number < running.size(); ++number) start(number);
    std::mt19937 random(1);
    const auto all_have_worked = [&] {
        return std::min({+seen.acknowledged[0], +seen.acknowledged[1], +seen.acknowledged[2], +seen.refreshes}) > 0;
    };
    for (std::size_t blow = 0; seen.violations == 0 && (blow < 1500 / model::stride(10) || !all_have_worked());
         ++blow) {
        const std::size_t victim = random() % running.size();
        const bool kills = random() % 3 == 0;
        kills ? start(victim) : running.at(victim)->stop();
        std::this_thread::sleep_for(std::chrono::microseconds(random() % 30'000));
        if (!kills) running.at(victim)->resume();
    }
    for (auto& one : running) one.reset();

    const auto file = tenure::open<banking::bank>(folder / "bank");
    EXPECT_EQ(seen.violations, 0);
    EXPECT_EQ(total_of(*file), 400);
    for (std::size_t teller = 0; teller < 3; ++teller) EXPECT_GE(file->transfers[teller], seen.acknowledged.at(teller));
    EXPECT_TRUE(tenure::check(folder / "bank").clean());
}

// On Windows, one that stops just as it looks at the locks keeps all others out.
#ifndef _WIN32
TEST(processes, pass_over_a_waiter_that_was_stopped) {
    const support::scratch folder;
    auto owner = tenure::open<int>(folder / "f");
    support::child stopped([&] { (void)tenure::open<int>(folder / "f", {.lock_timeout = 1h}); });
    const auto raw = tenure::detail::system_files().open(folder / "f", tenure::detail::open_mode::read);
    while (!raw->is_lock_wanted()) std::this_thread::sleep_for(1ms);
    stopped.stop();
    owner.close();
    // At its deadline a waiter tries the lock in any case, so that must lie beyond the test's own.
    EXPECT_EQ(*tenure::open<int>(folder / "f", {.lock_timeout = 1h}), 0);
}

TEST(processes, that_fork_while_their_threads_use_a_file_can_drop_it_and_open_others) {
    const support::scratch folder;
    std::optional file = tenure::open<int>(folder / "f", {.take_turns = true});
    tenure::subscription listening = file->on_change([](const auto&) {});
    const auto count_up = [](const auto& number) { number += 1; };
    file->write([&](const auto& number) {
        count_up(number);
        std::thread([&] {
            support::child([&] {
                EXPECT_EQ(support::failure_of([&] { file->write(count_up); }), tenure::errc::closed);
                listening.reset();
                file->close();
                tenure::open<int>(folder / "g", {.take_turns = true}).write(count_up);
            }).succeeds();
        }).join();
    });
    EXPECT_EQ(**file + *tenure::open<int>(folder / "g"), 2);
}
#endif

}  // namespace
