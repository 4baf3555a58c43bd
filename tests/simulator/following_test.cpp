// Followers beside a writer on the simulated disk.
#include <gtest/gtest.h>

#include "simulator/park.hpp"
#include "simulator/sharing_trial.hpp"
#include "store/model.hpp"
#include "support/scratch.hpp"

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

/// Commits bytes that no typed writer would: a changed byte, a pointer's copy, a cut, or the freeing of anything.
void commit_at_random(model::store& raw, world::source& random) {
    const auto any = [&] {
        return std::next(raw.now().begin(), static_cast<std::ptrdiff_t>(1 + random.below(raw.now().size() - 1)));
    };
    const auto [id, bytes] = *any();
    const auto number = static_cast<std::uint32_t>(id);
    const std::size_t at = random.below(bytes.size());
    const std::string pointer{static_cast<char>(any()->first), 0, 0, 0};
    const std::size_t found =
        bytes.size() < 4 ? std::string::npos : bytes.find(std::string{static_cast<char>(any()->first), 0, 0, 0});
    switch (random.below(found == std::string::npos ? 4 : 12)) {
        case 0: raw.splice(number, at, 1, {static_cast<char>(random.below(3))}); break;
        case 1: raw.splice(number, at, 0, bytes); break;
        case 2: raw.create(number, bytes.substr(0, at + 1)); break;
        case 3: id == tenure::detail::allocation_id::root ? raw.create(number, bytes) : raw.free(number); break;
        default: raw.splice(number, found, 4, pointer);
    }
    raw.commit();
}

TEST(followers, refuse_the_commits_that_an_open_refuses_and_keep_their_state) {
    unsigned refusals = 0, trials = 0;
    for (; trials < 6000 / model::stride(40); ++trials) {
        SCOPED_TRACE(trials);
        simulator::disk disk(trials);
        disk.setting.idle_garbage_bytes = 1 << 20;
        world::source random(trials);
        tenure::open<park::root>("f", disk.options()).write([&](const auto& top) {
            for (int edits = 0; edits < 40; ++edits) park::edit(top, random.below(1U << 30));
        });
        auto view = tenure::follow<park::root>("f", disk.options());
        std::string expected = park::spell(*view);
        model::store raw("f", disk.options());
        for (std::size_t left = 1 + random.below(2); left > 0; --left) commit_at_random(raw, random);
        const auto refusal =
            support::failure_of([&] { expected = park::spell(*tenure::follow<park::root>("f", disk.options())); });
        ASSERT_EQ(support::failure_of([&] { view.refresh(); }), refusal);
        ASSERT_EQ(park::spell(*view), expected);
        refusals += refusal ? 1 : 0;
    }
    EXPECT_TRUE(refusals > trials / 4 && refusals < trials);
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
