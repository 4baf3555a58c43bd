#include <gtest/gtest.h>

#include <cstring>
#include <set>

#include "simulator/trial.hpp"
#include "store/model.hpp"

namespace {

void expect_no_violation(const simulator::workload& work, std::uint64_t crash_states) {
    simulator::tally counts;
    std::string violation;
    for (std::uint64_t seed = 1; violation.empty() && counts.crash_states() < crash_states; ++seed) {
        violation = run_trial(work, seed, counts);
    }
    std::cout << "measured: " << (violation.empty() ? "no violation in " : "a violation after ")
              << counts.crash_states() << " crash states\n";
    EXPECT_EQ(violation, "");
    EXPECT_GT(counts.disk_failures + counts.memory_failures, 0U);
}

TEST(simulator, the_journal_keeps_its_guarantees) {
    expect_no_violation(simulator::journal_workload(), 50'000 / model::stride(16));
}

TEST(simulator, typed_files_keep_their_guarantees) {
    expect_no_violation(simulator::typed_workload(), 8'000 / model::stride(80));
}

TEST(simulator, cursors_keep_the_same_guarantees) {
    expect_no_violation(simulator::cursor_workload(), 4'000 / model::stride(80));
}

TEST(simulator, segments_keep_the_same_guarantees) {
    expect_no_violation(simulator::archive_workload(), 16'000 / model::stride(40));
}

TEST(simulator, a_failed_sync_is_an_io_error_even_without_memory_for_its_message) {
    simulator::disk disk(1);
    disk.background_percent = 0;
    model::store file("f", disk.options(tenure::durability::power));
    file.create(1, "first").commit();
    disk.failing = {simulator::operation::sync};
    disk.before = [](simulator::operation kind) {
        if (kind == simulator::operation::sync) simulator::memory::failing = {0, true};
    };
    EXPECT_THROW(file.splice(1, 0, 1, "F").commit(), tenure::error);
    simulator::memory::failing = {};
}

TEST(simulator, a_trial_replays_from_its_seed) {
    simulator::tally first, second;
    run_trial(simulator::journal_workload(), 7, first);
    run_trial(simulator::journal_workload(), 7, second);
    EXPECT_EQ(std::tie(first.power_cuts, first.commits, first.disk_failures),
              std::tie(second.power_cuts, second.commits, second.disk_failures));
}

TEST(simulator, a_power_cut_keeps_what_was_synced_and_any_part_of_the_rest) {
    simulator::disk disk(1);
    disk.set_contents("f", std::string(1024, 'a'));
    const auto file = disk.open("f", tenure::detail::open_mode::write);
    file->write(0, std::vector(1024, std::byte{'b'}));
    file->sync();
    std::fill_n(file->map(0, 1024), 1024, std::byte{'c'});
    std::set<std::string> ends;
    for (int cut = 0; cut < 200; ++cut) {
        const std::string left = disk.after_power_cut()->contents("f");
        EXPECT_EQ(left.find('a'), std::string::npos);
        ends.insert({left.front(), left.back()});
    }
    EXPECT_EQ(ends, (std::set<std::string>{"bb", "bc", "cb", "cc"}));
}

TEST(simulator, a_mapped_store_brings_back_the_page_that_a_failed_sync_dropped) {
    for (unsigned seed = 0; seed < 10; ++seed) {
        simulator::disk disk(seed);
        disk.set_contents("f", "aaaa");
        const auto file = disk.open("f", tenure::detail::open_mode::write);
        file->write(0, std::vector(4, std::byte{'b'}));
        disk.failing = {simulator::operation::sync};
        EXPECT_THROW(file->sync(), tenure::error);
        std::memcpy(file->map(0, 4), "bcbb", 4);
        file->sync();
        EXPECT_EQ(disk.after_power_cut()->contents("f"), "bcbb");
    }
}

TEST(simulator, an_evicted_page_shows_what_the_failed_sync_left_and_a_dirty_one_stays) {
    std::set<std::string> ends;
    std::array<std::byte, 1> unused{};
    for (unsigned seed = 0; seed < 40; ++seed) {
        simulator::disk disk(seed);
        disk.set_contents("f", std::string(1024, 'a'));
        disk.eviction_percent = 100;
        const auto file = disk.open("f", tenure::detail::open_mode::write);
        file->write(0, std::vector(1024, std::byte{'b'}));
        disk.failing = {simulator::operation::sync};
        EXPECT_THROW(file->sync(), tenure::error);
        file->write(1023, std::array{std::byte{'c'}});
        for (int turn = 0; turn < 20; ++turn) file->read(0, std::span(unused));
        const std::string shown = disk.contents("f");
        EXPECT_EQ(shown.substr(0, 896), disk.after_power_cut()->contents("f").substr(0, 896));
        ends.insert({shown.front(), shown.back()});
    }
    EXPECT_EQ(ends, (std::set<std::string>{"ac", "bc"}));
}

TEST(simulator, a_torn_read_shows_bytes_from_before_and_after_a_write) {
    simulator::disk disk(1);
    std::set<std::string> seen;
    for (int turn = 0; turn < 100; ++turn) {
        disk.set_contents("f", "aa");
        const auto writer = disk.open("f", tenure::detail::open_mode::write);
        disk.during_read = [&] { writer->write(0, std::vector(2, std::byte{'b'})); };
        std::string bytes(2, '?');
        disk.open("f", tenure::detail::open_mode::read)->read(0, std::as_writable_bytes(std::span(bytes)));
        seen.insert(bytes);
    }
    EXPECT_EQ(seen, (std::set<std::string>{"aa", "ab", "ba", "bb"}));
}

TEST(simulator, the_background_sync_takes_steps_in_the_middle_of_a_commit) {
    simulator::disk disk(1);
    model::store file("f", disk.options());
    disk.background_percent = 0;
    file.create(1, "unsynced").commit();
    int syncs_within = 0;
    disk.before = [&](simulator::operation kind) {
        const std::string bytes = disk.contents("f");
        const bool within = bytes.find("begun") != std::string::npos && bytes.find("ended") == std::string::npos;
        if (within) disk.background_percent = 100;
        syncs_within += kind == simulator::operation::sync && within ? 1 : 0;
    };
    file.create(2, "begun").create(3, std::string(1000, '.')).create(4, "ended").commit();
    EXPECT_GT(syncs_within, 0);
}

}  // namespace
