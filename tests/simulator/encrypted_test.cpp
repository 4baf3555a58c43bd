// The same trials on encrypted files.
#include <gtest/gtest.h>

#include "simulator/secrecy.hpp"
#include "simulator/sharing_trial.hpp"
#include "store/model.hpp"

namespace {

TEST(encrypted, files_keep_the_guarantees_and_their_secrets) {
    simulator::secrecy watch;
    simulator::sharing_tally counts;
    std::string violation;
    std::uint64_t seed = 0;
    const auto run = [&](std::uint64_t crash_states, const auto& trial) {
        const std::uint64_t end = counts.crash_states() + crash_states;
        while (violation.empty() && counts.crash_states() < end) {
            violation = trial();
            violation += watch.violation();
        }
    };
    const auto alone = [&](const simulator::workload& work) {
        return [&, encrypted = watch.encrypted(work)] { return run_trial(encrypted, ++seed, counts); };
    };
    run(24'000 / model::stride(16), alone(simulator::journal_workload()));
    run(8'000 / model::stride(80), alone(simulator::typed_workload()));
    run(8'000 / model::stride(40), alone(simulator::archive_workload()));
    run(2'000 / model::stride(40), [&] { return run_sharing_trial(++seed, counts, watch.key_of({0})); });
    run(2'000 / model::stride(40), [&] { return run_archive_sharing_trial(++seed, counts, watch.key_of({0})); });
    std::cout << "measured: " << (violation.empty() ? "no violation" : "a violation") << '\n';
    EXPECT_EQ(violation, "");
    EXPECT_GT(std::min({counts.key_changes, counts.turns, counts.disk_failures, counts.power_cuts}), 0U);
    EXPECT_GT(watch.nonce_count(), counts.commits);
}

TEST(encrypted, the_watch_finds_the_markers_in_a_file_in_the_clear) {
    for (const auto& work : {simulator::typed_workload(), simulator::archive_workload()}) {
        const simulator::secrecy watch;
        simulator::disk disk(1);
        work.open("f", disk.options())->close();
        EXPECT_EQ(watch.violation(), "a disk was given a text in the clear");
    }
}

}  // namespace
