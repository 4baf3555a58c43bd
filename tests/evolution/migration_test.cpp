// Migration functions, and upgrades that do not get to finish.
#ifndef _WIN32
#include <sys/resource.h>
#endif

#include <thread>

#include "evolution/versions.hpp"
#include "support/child.hpp"

using support::long_text;

namespace {

struct V1 {
    tenure::vector<tenure::string> lines;
};
TENURE_RECORD(V1, lines)

struct V2 {
    tenure::string text;
};
TENURE_RECORD(V2, text)

struct V3 {
    tenure::map<tenure::string, std::int32_t> lengths;
};
TENURE_RECORD(V3, lengths)

/// Follows from `V3` by the rules alone.
struct V4 {
    tenure::sorted_map<tenure::string, std::int64_t> lengths;
    std::int32_t revision = 4;
};
TENURE_RECORD(V4, lengths, revision)

/// Follows from `V1` by the rules alone, and takes more room.
struct Wider {
    tenure::vector<std::optional<tenure::string>> lines;
};
TENURE_RECORD(Wider, lines)

/// The rules could turn any of these into the next, or `Cents` into `Dollars`, and be wrong by a factor of 100.
struct Dollars {
    double price = 0;
};
TENURE_RECORD(Dollars, price)
struct Cents {
    std::int64_t price = 0;
};
TENURE_RECORD(Cents, price)
struct Unknown {
    float price = 0;
};
TENURE_RECORD(Unknown, price)
namespace later {
struct Cents {
    std::int64_t price = 0;
    bool taxed = false;
};
TENURE_RECORD(Cents, price, taxed)
}  // namespace later

namespace first {
struct Cents {
    double price = 0;
};
TENURE_RECORD(Cents, price)
}  // namespace first
namespace spelled {
struct Cents {
    tenure::string price;
};
TENURE_RECORD(Cents, price)
}  // namespace spelled

spelled::Cents spell(const Dollars& old) { return {std::to_string(static_cast<int>(old.price))}; }

template <class Result>
Result in_cents(const Dollars& old) {
    return {static_cast<std::int64_t>(old.price * 100)};
}

V2 join(const V1& old) {
    V2 joined;
    for (const tenure::string& line : old.lines) joined.text.append(line);
    return joined;
}

V3 measure(const V2& old) { return {{{old.text, static_cast<std::int32_t>(old.text.size())}}}; }

V4 revise(const V3& old) {
    V4 revised{.revision = 40};
    for (const auto& [text, length] : old.lengths) revised.lengths[text] = length;
    return revised;
}

V1 numbered_lines(int count) {
    V1 made;
    for (int line = 0; line < count; ++line) made.lines.push_back(long_text(line));
    return made;
}

TEST_F(Evolution, AChainOfMigrationsStartsAtTheStoredVersion) {
    const auto to_version_4 = [&] {
        return upgrade<V4>(tenure::migration(join), tenure::migration(measure), tenure::migration(revise));
    };
    store(V1{{long_text(1), "!"}});
    EXPECT_EQ(to_version_4().lengths.at(long_text(1) + '!'), 40);
    store(V2{"two"});
    EXPECT_EQ(to_version_4().lengths.at("two"), 3);
    EXPECT_EQ(to_version_4().lengths.at("two"), 3);
    EXPECT_EQ(tenure::check(path).allocations, 2U);
}

TEST_F(Evolution, AMigrationForTheStoredTypesGoesBeforeTheRules) {
    store(V3{{{"three", 5}}});
    EXPECT_EQ(upgrade<V4>(tenure::migration(revise)).revision, 40);
    store(V3{{{"three", 5}}});
    EXPECT_EQ(upgrade<V4>().revision, 4);
}

TEST_F(Evolution, TheRulesLeadToAMigration) {
    store(V1{{"one"}});
    const auto first_line = [](const Wider& old) { return V2{old.lines.at(0).value()}; };
    EXPECT_EQ(upgrade<V2>(tenure::migration(first_line)).text, "one");
}

TEST_F(Evolution, AMigrationDoesNotRunAgainOnItsOwnResult) {
    store(Dollars{2});
    EXPECT_EQ(upgrade<Cents>(tenure::migration(in_cents<Cents>)).price, 200);
    EXPECT_EQ(upgrade<later::Cents>(tenure::migration(in_cents<Cents>)).price, 200);
}

TEST_F(Evolution, AFileThatMayOrMayNotHaveBeenThroughAMigrationIsRefused) {
    store(Unknown{2});
    EXPECT_SAYS(refusal<Cents>(tenure::migration(in_cents<Cents>)), "could be a version of Dollars or of Cents");
    store(Cents{200});
    EXPECT_SAYS(refusal<later::Cents>(tenure::migration(in_cents<later::Cents>)), "of Dollars or of Cents");
    EXPECT_SAYS(refusal<spelled::Cents>(tenure::migration(spell)), "of Dollars or of Cents");
}

TEST_F(Evolution, AnOldRootMayGiveUpItsNameToTheNewOne) {
    store(first::Cents{2});
    EXPECT_EQ(upgrade<spelled::Cents>(tenure::migration(spell)).price, "2");
}

TEST_F(Evolution, ANewFileNeedsNoMigration) { EXPECT_EQ(upgrade<V4>(tenure::migration(revise)).revision, 4); }

TEST_F(Evolution, AFileThatNoMigrationFitsIsRefused) {
    store(V1{{"one"}});
    EXPECT_SAYS(refusal<V3>(tenure::migration(measure)), "/lines: stored vector<string>, expected nothing");
}

TEST_F(Evolution, AReadOnlyOpenMigratesInMemory) {
    store(V1{{"one", "two"}});
    const std::string before = support::read_file(path);
    EXPECT_EQ(tenure::open<V2>(path, {.read_only = true}, tenure::migration(join))->text, "onetwo");
    EXPECT_TRUE(support::read_file(path) == before);
}

TEST_F(Evolution, AnExceptionInAMigrationLeavesTheOldFile) {
    store(numbered_lines(3));
    const std::string before = support::read_file(path);
    const auto fail = [](const V2&) -> V3 { throw std::domain_error("no"); };
    EXPECT_THROW((void)tenure::open<V3>(path, {}, tenure::migration(join), tenure::migration(fail)), std::domain_error);
    EXPECT_TRUE(support::read_file(path) == before);
    EXPECT_EQ(tenure::open<V1>(path)->lines, numbered_lines(3).lines);
}

TEST_F(Evolution, AnUpgradeHoldsTheLockAndKeepsTheFile) {
    store(numbered_lines(3));
    std::filesystem::create_hard_link(path, folder / "link");
    upgrade<V2>(tenure::migration([&](const V1& old) {
        EXPECT_EQ(support::failure_of([&] { (void)tenure::open<V1>(path); }), tenure::errc::locked);
        return join(old);
    }));
    EXPECT_TRUE(std::filesystem::equivalent(path, folder / "link"));
}

/// Upgrades in a child process, which can be killed or given a size limit.
class InterruptedUpgrade : public Evolution, public testing::WithParamInterface<bool> {
protected:
    static constexpr int lines = 10'000;

    static void widen(const std::filesystem::path& name, int is_by_hand) {
        const auto by_hand = [](const V1& old) { return Wider{{old.lines.begin(), old.lines.end()}}; };
        (is_by_hand != 0 ? tenure::open<Wider>(name, {}, tenure::migration(by_hand)) : tenure::open<Wider>(name))
            .close();
    }

    support::child start() {
        support::write_file(path, old_file_);
        return {widen, path, GetParam() ? 1 : 0};
    }

    /// Either way, the file must be whole.
    bool is_upgraded() {
        EXPECT_TRUE(tenure::check(path).clean());
        const auto refused = support::failure_of([&] { (void)tenure::open<V1>(path, {.read_only = true}); });
        const auto file = tenure::open<Wider>(path, {.read_only = true});
        EXPECT_TRUE(std::ranges::equal(file->lines, original_.lines, {}, [](const auto& line) { return *line; }));
        return refused == tenure::errc::schema_mismatch;
    }

    V1 original_ = numbered_lines(lines);
    std::string old_file_ = (store(original_), support::read_file(path));
};

TEST_P(InterruptedUpgrade, AKillLeavesOneVersionWhole) {
    const auto began = std::chrono::steady_clock::now();
    ASSERT_TRUE(start().succeeds());
    const auto whole_upgrade = std::chrono::steady_clock::now() - began;
    EXPECT_TRUE(is_upgraded());
    for (int moment = 0; moment < 12; ++moment) {
        support::child upgrading = start();
        std::this_thread::sleep_for(whole_upgrade * moment / 12);
        const bool finished = upgrading.kill();
        EXPECT_TRUE(is_upgraded() || !finished);
    }
}

#ifndef _WIN32
TEST_P(InterruptedUpgrade, AFullDiskLeavesTheOldVersion) {
    int refusals = 0;
    for (rlim_t room = 0;; room = 2 * room + 50'000, ++refusals) {
        ASSERT_LT(room, rlim_t{1} << 30);
        support::write_file(path, old_file_);
        support::child upgrading([&] {
            const rlimit limit{old_file_.size() + room, old_file_.size() + room};
            ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &limit), 0);
            const auto failure = support::failure_of([&] { widen(path, GetParam() ? 1 : 0); });
            EXPECT_EQ(failure.value_or(tenure::errc::disk_full), tenure::errc::disk_full);
            EXPECT_EQ(is_upgraded(), !failure);
        });
        ASSERT_TRUE(upgrading.succeeds());
        if (is_upgraded()) break;
    }
    EXPECT_GT(refusals, 0);
    EXPECT_TRUE(is_upgraded());
}
#endif

INSTANTIATE_TEST_SUITE_P(ByRulesAndByFunction, InterruptedUpgrade, testing::Bool());

}  // namespace
