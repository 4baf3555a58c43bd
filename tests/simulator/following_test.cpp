// Followers beside a writer on the simulated disk.
#include <gtest/gtest.h>

#include "simulator/park.hpp"
#include "simulator/sharing_trial.hpp"
#include "store/model.hpp"

namespace {

/// The follower's backup comes from its memory.
void expect_the_files_own_bytes(tenure::detail::file_base& follower, const simulator::disk& disk) {
    follower.backup("copy");
    const model::state in_file = model::load("f", disk.options());
    for (const auto& [id, bytes] : model::load("copy", disk.options())) {
        ASSERT_TRUE(in_file.contains(id) && in_file.at(id) == bytes) << "allocation " << static_cast<unsigned>(id);
    }
}

TEST(followers, have_the_writers_values_and_the_files_bytes_after_any_commits) {
    unsigned refreshes = 0, reloads = 0;
    for (std::uint64_t seed = 1; seed <= 400 / model::stride(50); ++seed) {
        simulator::disk disk(seed);
        world::source random(seed);
        // Where space is not reused, a follower is overtaken only by compaction.
        disk.background_percent = seed % 2 == 0 ? 30 : 0;
        tenure::options settings = disk.options();
        settings.debug_heap = seed % 5 == 0;
        auto file = tenure::open<park::root>("f", disk.options());
        file.keep_history(seed % 3);
        auto typed = tenure::follow<park::root>("f", settings);
        auto dynamic = tenure::dynamic_file::follow("f", settings);
        std::optional<tenure::detached<park::node>> held;
        for (int turn = 0; turn < 200; ++turn) {
            SCOPED_TRACE(testing::Message() << "seed " << seed << ", turn " << turn);
            const std::size_t action = random.below(60);
            if (action < 6) {
                action < 4 ? file.undo() : file.redo();
            } else if (action < 8) {
                action == 6 ? file.collect() : file.compact();
            } else if (action == 8) {
                typed = tenure::follow<park::root>("f", settings);
            } else {
                file.write([&](const auto& top) { park::edit(top, random.below(1U << 30), &held); });
            }
            if (random.below(1 + seed % 7) != 0) continue;
            const std::string before = park::spell(*typed);
            const unsigned loads = disk.pins_taken;
            const bool has_changed = typed.refresh();
            reloads += disk.pins_taken - loads;
            ++refreshes;
            ASSERT_EQ(park::spell(*typed), park::spell(*file));
            ASSERT_TRUE(has_changed || park::spell(*typed) == before);
            if (turn % 4 != 0) continue;
            dynamic.refresh();
            ASSERT_NO_FATAL_FAILURE(expect_the_files_own_bytes(typed, disk));
            ASSERT_NO_FATAL_FAILURE(expect_the_files_own_bytes(dynamic, disk));
        }
    }
    std::cout << "measured: " << reloads << " reloads in " << refreshes << " refreshes\n";
    EXPECT_GT(reloads, 0U);
    EXPECT_LT(reloads, refreshes / 8);
}

TEST(sharing, keeps_its_guarantees_through_failures_and_crashes) {
    simulator::sharing_tally counts;
    std::string violation;
    std::uint64_t seed = 0;
    while (violation.empty() && seed < 1000 / model::stride(80)) violation = run_sharing_trial(++seed, counts);
    std::cout << "measured: " << (violation.empty() ? "no violation in " : "a violation after ") << seed << " trials\n";
    EXPECT_EQ(violation, "");
    EXPECT_GT(std::min({counts.turns, counts.refreshes, counts.kills, counts.disk_failures, counts.power_cuts}), 0U);
}

}  // namespace
