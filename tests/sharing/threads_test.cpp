// Threads on one open file. These mean most under ThreadSanitizer. Nothing is timed: what starves or waits hangs.
#include <gtest/gtest.h>

#include <atomic>
#include <future>
#include <latch>
#include <tenure/document.hpp>
#include <thread>

#include "sharing/bank.hpp"
#include "sharing/watched_files.hpp"

namespace {

using namespace banking;
using namespace std::chrono_literals;
using support::failure_of;
using tenure::errc;
using bank_guard = tenure::guard<bank>;

template <class Work>
void on_threads(std::size_t count, Work work) {
    std::vector<std::jthread> all;
    for (std::size_t number = 0; number < count; ++number) all.emplace_back(work, number);
}

void await(const std::function<bool()>& condition) {
    while (!condition()) std::this_thread::sleep_for(100us);
}

class many_threads : public testing::Test {
protected:
    support::scratch folder;
    const std::filesystem::path path = folder / "bank";
    tenure::detail::environment tiny = tenure::detail::environment::tiny();
    support::watched_files files;
};

TEST_F(many_threads, read_whole_transfers_beside_every_kind_of_upkeep) {
    for (const bool take_turns : {false, true}) {
        std::filesystem::remove(path);
        const tenure::options settings{.sync_interval = 1ms, .environment = &tiny, .take_turns = take_turns};
        auto file = tenure::open<bank>(path, settings);
        auto other = take_turns ? tenure::open<bank>(path, settings) : tenure::follow<bank>(path);
        std::atomic<int> writing = 3;
        on_threads(8, [&](std::size_t number) {
            if (number < 3) {
                auto& own = number == 2 && take_turns ? other : file;
                for (int count = 1; count <= 100; ++count) {
                    EXPECT_EQ(own.write([&](bank_guard state) { return transfer(state, number); }), count);
                }
                --writing;
            }
            for (; writing > 0; std::this_thread::sleep_for(1ms)) {
                EXPECT_EQ(file.read(total_of), 400);
                if (number == 3 && other.wait(1ms)) other.refresh();
                if (number == 4) {
                    file.backup(folder / "copy");
                    EXPECT_EQ(total_of(*tenure::open<bank>(folder / "copy")), 400);
                }
                if (number == 5) file.sync();
                if (number == 6) file.compact();
                const auto listening = file.on_change([&](const auto&) { EXPECT_EQ(file.read(total_of), 400); });
                EXPECT_GT(file.census().bytes + file.stats().file_bytes + other.read(total_of), 400U);
            }
        });
        other.refresh();
        EXPECT_EQ(other.read(transfers_in), 300);
        EXPECT_TRUE(tenure::check(path).clean());
    }
}

TEST_F(many_threads, nest_and_roll_back_as_the_manual_says) {
    auto file = tenure::open<bank>(path);
    file.keep_history(9);
    const auto nothing = [](bank_guard) {};
    file.write({.label = "outer"}, [&](bank_guard state) {
        transfer(state, 0);
        EXPECT_THROW(file.write([](auto& inner) { transfer(inner, 1), throw std::runtime_error("no"); }),
                     std::runtime_error);
        EXPECT_EQ(file.read([&](const bank&) { return file.read(transfers_in); }), 1);
        file.read([&](const bank&) { EXPECT_EQ(failure_of([&] { file.write(nothing); }), errc::in_transaction); });
    });
    file.read([&](const bank&) {
        EXPECT_EQ(failure_of([&] { file.write(nothing); }), errc::in_transaction);
        EXPECT_EQ(failure_of([&] { file.undo(); }), errc::in_transaction);
        EXPECT_EQ(failure_of([&] { file.close(); }), errc::in_transaction);
        EXPECT_EQ(file.undo_label(), "outer");
        tenure::open_in_memory<bank>().write(nothing);
    });
    auto balances = file.read(&bank::balances);
    static_assert(std::is_same_v<decltype(balances), tenure::vector<int>>);
    EXPECT_EQ(balances, (tenure::vector<int>{99, 101, 100, 100}));
    file.close();
    EXPECT_EQ(failure_of([&] { file.read(total_of); }), errc::closed);
    EXPECT_EQ(failure_of([&] { file.write(nothing); }), errc::closed);
}

TEST_F(many_threads, starve_neither_side_when_the_other_never_leaves) {
    auto file = tenure::open_in_memory<bank>();
    for (const bool readers_are_greedy : {true, false}) {
        std::atomic<bool> is_done = false;
        on_threads(4, [&](std::size_t number) {
            const auto use = [&](bool reads) {
                const auto linger = [&](const auto&) { std::this_thread::sleep_for(number == 0 ? 0us : 300us); };
                reads ? file.read(linger) : file.write(linger);
            };
            for (int turn = 0; number == 0 && turn < 40; ++turn) use(turn % 2 == 0);
            is_done = is_done || number == 0;
            while (!is_done) use(readers_are_greedy);
        });
        EXPECT_TRUE(is_done);
    }
}

TEST_F(many_threads, may_drop_a_detached_value_that_a_write_returned) {
    auto file = tenure::open<tenure::vector<tenure::string>>(path);
    on_threads(4, [&](std::size_t) {
        for (int turn = 0; turn < 200; ++turn) {
            file.write([&](auto all) { all.push_back(support::long_text(1)); });
            EXPECT_EQ(*file.write([](auto all) { return all.remove(0); }), support::long_text(1));
        }
    });
    EXPECT_EQ(file.census().allocations, 1U);
}

TEST_F(many_threads, all_get_closed_once_one_closes) {
    auto file = tenure::open<bank>(path, {.durability = tenure::durability::power});
    std::atomic<int> acknowledged = 0;
    on_threads(5, [&](std::size_t number) {
        if (number == 4) return await([&] { return acknowledged > 40; }), file.close();
        const auto work = [&] {
            for (;; number == 3 ? file.sync() : void(++acknowledged)) {
                if (number != 3) file.write([&](bank_guard state) { transfer(state, number); });
            }
        };
        EXPECT_EQ(failure_of(work), errc::closed);
    });
    EXPECT_EQ(transfers_in(*tenure::open<bank>(path)), acknowledged);
}

/// Holds the first sync after `arm` until the test lets it go.
class held_sync : public many_threads {
protected:
    held_sync() {
        files.before_sync = [this] {
            if (!is_armed) return;
            if (++syncs == 1) let_go.wait();
            if (syncs == failing) throw tenure::error(errc::io, "", "the test's failure");
        };
    }

    tenure::file<bank> open(tenure::durability level) {
        auto file =
            tenure::open<bank>(path, {.durability = level, .sync_interval = 24h, .environment = &files.setting});
        is_armed = true;
        return file;
    }

    /// The first is in its sync when the other seven commit.
    std::array<std::optional<errc>, 8> write_together(tenure::file<bank>& file) {
        std::array<std::optional<errc>, 8> failures;
        std::atomic<int> returned = 0;
        on_threads(9, [&](std::size_t number) {
            if (number != 0) await([&] { return syncs == 1; });
            if (number < 8) {
                failures.at(number) =
                    failure_of([&] { file.write([&](bank_guard state) { transfer(state, number); }); });
                ++returned;
                return;
            }
            await([&] { return file.read(transfers_in) == 8; });
            EXPECT_EQ(returned, 0);
            let_go.count_down();
        });
        return failures;
    }

    std::atomic<bool> is_armed = false;
    std::atomic<int> syncs = 0;
    int failing = 0;
    std::latch let_go{1};
};

TEST_F(held_sync, is_followed_by_one_for_all_the_writes_that_waited) {
    auto file = open(tenure::durability::power);
    EXPECT_EQ(write_together(file), decltype(write_together(file)){});
    EXPECT_EQ(syncs, 2);
    file.write([](bank_guard) {});
    EXPECT_EQ(syncs, 2);
}

TEST_F(held_sync, that_fails_fails_every_write_that_waited_and_no_other) {
    failing = 2;
    auto file = open(tenure::durability::power);
    const auto failures = write_together(file);
    EXPECT_EQ(failures[0], std::nullopt);
    EXPECT_EQ(std::ranges::count(failures, errc::io), 7);
    EXPECT_EQ(file.read(transfers_in), 8);
    EXPECT_EQ(failure_of([&] { file.write([](bank_guard state) { transfer(state, 0); }); }), errc::io);
    EXPECT_EQ(syncs, 2);
}

TEST_F(held_sync, holds_back_a_write_that_only_saw_its_commit) {
    auto file = open(tenure::durability::power);
    auto first = std::async(std::launch::async, [&] { file.write([](bank_guard state) { transfer(state, 0); }); });
    await([&] { return syncs == 1; });
    auto second = std::async(std::launch::async, [&] { file.write([](bank_guard) {}); });
    EXPECT_EQ(second.wait_for(50ms), std::future_status::timeout);
    let_go.count_down();
}

TEST_F(held_sync, holds_up_no_write_and_is_shared_by_calls_of_sync) {
    auto file = open(tenure::durability::process);
    std::atomic<int> calling = 0;
    on_threads(9, [&](std::size_t number) {
        if (number != 0) await([&] { return syncs == 1; });
        if (number == 8) {
            await([&] { return calling == 8; });
            std::this_thread::sleep_for(100ms);
            return let_go.count_down();
        }
        file.write([&](bank_guard state) { transfer(state, number); });
        ++calling;
        file.sync();
    });
    // A round takes three, and a thread that is late may need one of its own.
    EXPECT_GE(syncs, 6);
    EXPECT_LE(syncs, 8);
}

TEST_F(held_sync, of_one_file_keeps_no_other_from_its_background_sync) {
    auto stuck = tenure::open<bank>(folder / "stuck", {.sync_interval = 1ms, .environment = &files.setting});
    auto other = tenure::open<bank>(folder / "other", {.sync_interval = 1ms, .environment = &files.setting});
    stuck.sync();
    other.sync();
    std::this_thread::sleep_for(20ms);
    is_armed = true;
    transfer(stuck.edit(), 0);
    await([&] { return syncs == 1; });
    transfer(other.edit(), 0);
    await([&] { return syncs >= 4; });
    let_go.count_down();
    EXPECT_GE(syncs, 4);
}

TEST_F(many_threads, write_and_compact_in_the_middle_of_a_backup) {
    tiny.files = &files;
    std::optional<tenure::file<bank>> file;
    int reads = 0;
    const auto backing_up = std::this_thread::get_id();
    files.before_read = [&] {
        if (!file || std::this_thread::get_id() != backing_up || ++reads % 16 != 1 || reads > 100) return;
        on_threads(1, [&](std::size_t) {
            for (int turn = 0; turn < 64; ++turn) file->write([](bank_guard state) { transfer(state, 1); });
            file->compact();
        });
    };
    file = tenure::open<bank>(path, {.environment = &tiny});
    for (int turn = 0; turn < 100; ++turn) transfer(file->edit(), 0);
    const bank before = **file;
    file->backup(folder / "copy");
    const auto copy = tenure::open<bank>(folder / "copy");
    EXPECT_TRUE(copy->receipts == before.receipts && copy->transfers == before.transfers);
    EXPECT_GT((*file)->transfers[1], 64);
}

#ifdef __linux__
TEST_F(many_threads, are_not_started_for_each_idle_file) {
    const auto thread_count = [] {
        return std::ranges::distance(std::filesystem::directory_iterator("/proc/self/task"));
    };
    on_threads(1, [](std::size_t) {});
    const auto before = thread_count();
    std::vector<tenure::file<int>> open;
    open.reserve(100);
    for (int number = 0; number < 100; ++number) {
        open.push_back(tenure::open<int>(folder / std::to_string(number), {.environment = &files.setting}));
    }
    await([&] { return thread_count() <= before + 1; });
    open.clear();
    await([&] { return thread_count() <= before; });
    EXPECT_LE(thread_count(), before);
}
#endif

TEST_F(many_threads, find_a_documents_write_all_or_nothing_also_after_an_upgrade) {
    tenure::open<short>(path).edit().set(1);
    auto number = tenure::open_document<int>(path);
    number.keep_history(10);
    number.write([](int& model) { ++model; });
    EXPECT_EQ(failure_of([&] { number.write([&](int& model) { ++model, number.save(); }); }), errc::in_transaction);
    EXPECT_EQ(failure_of([&] { number.write([&](int& /*model*/) { number.undo(); }); }), errc::in_transaction);
    std::optional<errc> within_callback;
    const auto listening = number.on_change([&](const tenure::changes& /*commit*/) {
        within_callback = failure_of([&] { number.write([](int& model) { model = 0; }); });
    });
    number.write([&](int& /*model*/) { number.write([](int& model) { ++model; }); });
    EXPECT_EQ(within_callback, errc::in_transaction);
    EXPECT_EQ(std::pair(*number, *tenure::open<int>(path, {.read_only = true})), std::pair(3, 3));
}

TEST_F(many_threads, share_documents_that_take_turns_and_follow) {
    using names = std::map<int, std::string>;
    auto one = tenure::open_document<names>(path, {.take_turns = true});
    auto other = tenure::open_document<names>(path, {.take_turns = true});
    auto view = tenure::follow_document<names>(path);
    const auto size_of = [](const names& all) { return all.size(); };
    on_threads(4, [&](std::size_t number) {
        for (int turn = 0; turn < 50; ++turn) {
            (number % 2 == 0 ? one : other).write([](names& all) { all[static_cast<int>(all.size())] = "x"; });
            if (view.wait(0ms)) view.refresh();
            EXPECT_LE(view.read(size_of), 200U);
        }
    });
    EXPECT_THROW(one.write([](names& all) { all.clear(), throw std::runtime_error("no"); }), std::runtime_error);
    EXPECT_EQ(failure_of([&] { one.save(); }), errc::read_only);
    view.refresh();
    EXPECT_EQ(std::tuple(one.read(size_of), other.read(size_of), view->size()), std::tuple(200U, 200U, 200U));
}

}  // namespace
