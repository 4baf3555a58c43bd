// Writers that take turns, and those that wait for the lock.
#include <gtest/gtest.h>

#include <tenure/check.hpp>

#include "sharing/bank.hpp"
#include "sharing/watched_files.hpp"
#include "simulator/disk.hpp"
#include "simulator/turn_watcher.hpp"

namespace {

using namespace std::chrono_literals;
using banking::bank;
using support::failure_of;
using tenure::errc;

class turns : public testing::Test {
protected:
    static void pay(tenure::file<bank>& file, std::size_t teller = 0) {
        file.write([&](const auto& state) { banking::transfer(state, teller); });
    }

    support::scratch folder;
    const std::filesystem::path path = folder / "bank";
    tenure::file<bank> one = tenure::open<bank>(path, {.take_turns = true});
    tenure::file<bank> other = tenure::open<bank>(path, {.take_turns = true});
};

TEST_F(turns, allow_no_edit_outside_write) {
    pay(one);
    for (auto* file : {&one, &other}) {
        EXPECT_EQ(failure_of([&] { file->edit().balances()[0] += 1; }), errc::read_only);
        EXPECT_EQ(failure_of([&] { file->edit().receipts().clear(); }), errc::read_only);
        EXPECT_EQ(failure_of([&] { file->transact([] {}); }), errc::read_only);
    }
}

TEST_F(turns, go_on_in_a_backup_that_was_moved_over_the_file) {
    SKIP_WHERE_NO_OPEN_FILE_IS_REPLACED();
    auto counter = tenure::open<int>(folder / "counter", {.take_turns = true});
    const auto count_up = [&] { counter.write([](const auto& count) { count += 1; }); };
    count_up();
    counter.backup(folder / "copy");
    count_up();
    // Now it has been idle since a look.
    simulator::turn_watcher::look(counter);
    std::filesystem::rename(folder / "copy", folder / "counter");
    count_up();
    count_up();
    counter.close();
    EXPECT_EQ(*tenure::open<int>(folder / "counter"), 3);
}

TEST_F(turns, tell_one_who_will_not_wait_how_to_join) {
    pay(one);
    try {
        (void)tenure::open<bank>(path);
        ADD_FAILURE();
    } catch (const tenure::error& failure) {
        EXPECT_TRUE(failure.cause().ends_with("open it with take_turns, or with a lock_timeout")) << failure.what();
    }
}

TEST_F(turns, keep_guards_and_notify_of_the_others_commits) {
    const auto balance = one.edit().balances()[1];
    int heard = 0;
    const auto listening =
        one.on_change([&](const tenure::changes& changes) { heard += changes.touches(balance) ? 1 : 0; });
    pay(other);
    one.write([&](const auto&) { balance += 1000; });
    EXPECT_EQ(heard, 2);
    EXPECT_EQ(other.read(&bank::balances)[1], 1101);
}

TEST_F(turns, end_a_detached_value_with_its_write) {
    one.keep_history(1);
    pay(one);
    const auto taken = one.write([](const auto& state) { return state.receipts()[1].exchange("short"); });
    EXPECT_FALSE(taken);
    EXPECT_TRUE(tenure::check(path).clean());
    EXPECT_TRUE(one.undo() && one->receipts.at(1) == support::long_text(1));
    EXPECT_TRUE(one.redo() && !taken && tenure::check(path).clean());
}

TEST_F(turns, clear_the_history_only_when_another_commits) {
    one.keep_history(5);
    pay(one);
    pay(one);
    other.write([](const auto&) {});
    EXPECT_TRUE(one.undo());
    pay(other, 1);
    EXPECT_FALSE(one.undo());
    EXPECT_EQ(one->transfers, (std::array{1, 1, 0, 0, 0, 0, 0, 0}));
}

TEST_F(turns, pass_to_a_writer_that_waits_and_keeps_the_lock) {
    pay(one);
    EXPECT_EQ(tenure::writer_of(path), tenure::writer_kind::takes_turns);
    EXPECT_EQ(failure_of([&] { (void)tenure::open<bank>(path); }), errc::locked);
    auto owner = tenure::open<bank>(path, {.lock_timeout = 60s});
    EXPECT_EQ(tenure::writer_of(path), tenure::writer_kind::exclusive);
    banking::transfer(owner.edit(), 1);

    auto impatient = tenure::open<bank>(path, {.lock_timeout = 10ms, .take_turns = true});
    EXPECT_EQ(failure_of([&] { pay(impatient); }), errc::locked);
    EXPECT_EQ(one.read(banking::transfers_in), 2);
    owner.close();
    EXPECT_EQ(tenure::writer_of(path), tenure::writer_kind::none);
    pay(impatient);
    EXPECT_EQ(one.read(banking::transfers_in), 3);
}

TEST_F(turns, go_on_in_the_file_that_has_replaced_theirs) {
    SKIP_WHERE_NO_OPEN_FILE_IS_REPLACED();
    one.backup(folder / "old");
    pay(one);
    one.close();
    const auto receipts = other.edit().receipts();
    tenure::open<bank>(folder / "old").backup(path);
    pay(other, 1);
    EXPECT_EQ(receipts->size(), 1U);
    EXPECT_EQ(tenure::open<bank>(path, {.read_only = true})->transfers, (std::array{0, 1, 0, 0, 0, 0, 0, 0}));
}

TEST_F(turns, end_for_good_once_another_upgrades_the_file) {
    const tenure::migration to_count([](const bank& old) { return banking::transfers_in(old); });
    pay(one);
    auto newer = tenure::open<int>(path, {.take_turns = true}, to_count);
    EXPECT_EQ(failure_of([&] { pay(one); }), errc::schema_mismatch);
    newer.write([](const auto& count) { count += 1; });
    EXPECT_EQ(*tenure::open<int>(path, {.read_only = true}), 2);
}

/// One commit, and then the turn passes to another writer while the disk fails so.
struct passed_turn {
    passed_turn(std::uint64_t seed, simulator::fault failing) : disk(seed) {
        disk.background_percent = 0;
        tenure::open<int>("f", disk.options()).close();
        tenure::options settings = disk.options();
        settings.take_turns = true;
        file = tenure::open<int>("f", settings);
        file->write([](const auto& number) { number.set(7); });
        disk.while_waiting = [&] {
            disk.failing = failing;
            simulator::turn_watcher::look(*file);
            disk.failing.reset();
        };
        disk.open("f", tenure::detail::open_mode::write);
    }

    simulator::disk disk;
    std::optional<tenure::file<int>> file;
};

TEST(ending_a_turn, lets_a_read_see_the_next_writer_from_the_moment_of_unlocking) {
    const support::scratch folder;
    support::watched_files files;
    files.after_unlock = [] { std::this_thread::sleep_for(100ms); };
    auto slow = tenure::open<int>(folder / "f", {.environment = &files.setting, .take_turns = true});
    auto next = tenure::open<int>(folder / "f", {.take_turns = true});
    next.write([](const auto& number) { number.set(7); });
    EXPECT_EQ(slow.read([](int number) { return number; }), 7);
}

TEST(ending_a_turn, with_a_failed_sync_is_reported_by_each_later_call) {
    passed_turn one(1, {simulator::operation::sync});
    EXPECT_EQ(failure_of([&] { one.file->sync(); }), errc::io);
    EXPECT_EQ(failure_of([&] { one.file->write([](const auto&) {}); }), errc::io);
    EXPECT_EQ(failure_of([&] { one.file->close(); }), errc::io);
}

TEST(ending_a_turn, without_room_for_a_header_still_syncs_its_commits) {
    for (std::uint64_t seed = 0; seed < 10; ++seed) {
        passed_turn one(seed, {simulator::operation::write, 0, true, errc::disk_full});
        one.file->sync();
        const auto survivor = one.disk.after_power_cut();
        EXPECT_EQ(*tenure::open<int>("f", survivor->options()), 7);
        EXPECT_EQ(one.file->write([](const auto& number) { return *number; }), 7);
    }
}

}  // namespace
