#include <gtest/gtest.h>

#include "store/model.hpp"
#include "support/scratch.hpp"

namespace {

using tenure::detail::environment;

TEST(journal, random_commits_match_the_model_through_reopening_compacting_and_backups) {
    for (unsigned seed = 0; seed < 8; ++seed) {
        SCOPED_TRACE(seed);
        const support::scratch folder;
        const environment setting = seed < 6 ? environment::tiny() : environment{};
        const tenure::options settings{.environment = &setting};
        std::mt19937_64 random(seed);
        model::state expected;
        for (int run = 0; run < 6; ++run) {
            model::store file(folder / "f", settings);
            ASSERT_EQ(file.now(), expected);
            for (int commit = 0; commit < 300; ++commit) {
                file.change_randomly(random, 3 + 7 * seed, seed < 6 ? 400 : 40'000).commit();
                if (commit % 50 == 0) ASSERT_EQ(model::load(folder / "f"), file.now());
            }
            if (run % 3 == 1) file->compact();
            file->backup(folder / "copy");
            ASSERT_EQ(model::load(folder / "copy"), file.now());
            if (run % 2 == 0) file->close();
            expected = file.now();
        }
    }
}

TEST(journal, a_journal_in_memory_stays_small_and_can_be_backed_up) {
    const support::scratch folder;
    std::mt19937_64 random(1);
    model::store file(tenure::options{});
    for (int commit = 0; commit < 20'000; ++commit) file.change_randomly(random, 20, 2000).commit();
    EXPECT_LT(file->stats().file_bytes, file->stats().journal_bytes / 8);
    file->backup(folder / "copy");
    EXPECT_EQ(model::load(folder / "copy"), file.now());
}

}  // namespace
