#include <gtest/gtest.h>

#include <numeric>

#include "journal/rope.hpp"
#include "store/records.hpp"
#include "support/scratch.hpp"

namespace {

using namespace tenure::detail;
using support::failure_of;
using tenure::errc;

TEST(rope, tags_follow_their_bytes_through_random_splices) {
    for (const auto tagging : {rope::tagging::constant, rope::tagging::ascending}) {
        const std::uint64_t stride = tagging == rope::tagging::ascending ? 1 : 0;
        std::mt19937 random(1);
        const auto below = [&](std::size_t limit) { return static_cast<std::uint32_t>(random() % limit); };
        rope runs(tagging);
        std::vector<std::uint64_t> expected;
        for (int step = 0; step < 1500; ++step) {
            const std::uint32_t offset = below(expected.size() + 1), inserted = below(10), tag = below(5);
            const std::uint32_t removed = below(std::min<std::size_t>(expected.size() - offset, 9) + 1);
            runs.replace(offset, removed, inserted, tag);
            auto at = expected.erase(expected.begin() + offset, expected.begin() + offset + removed);
            for (std::uint32_t i = 0; i < inserted; ++i) at = expected.insert(at, tag + i * stride) + 1;

            std::vector<std::uint64_t> found;
            runs.for_each(0, runs.size_bytes(), [&](rope::run part) {
                EXPECT_TRUE(found.empty() || found.back() + stride != part.tag) << "two runs that should be one";
                for (std::uint32_t i = 0; i < part.bytes; ++i) found.push_back(part.tag + i * stride);
            });
            ASSERT_EQ(found, expected);
            if (expected.empty()) continue;
            ASSERT_EQ(runs.lowest().offset_bytes, std::ranges::min_element(expected) - expected.begin());
        }
    }
}

TEST(journal, random_commits_match_the_model_through_reopening_compacting_and_backups) {
    for (unsigned seed = 0; seed < 12 / model::stride(4); ++seed) {
        SCOPED_TRACE(seed);
        const support::scratch folder;
        const bool tiny = seed > 0;
        const environment setting = tiny ? environment::tiny() : environment{};
        const tenure::options settings{.environment = &setting};
        std::mt19937_64 random(seed);
        model::state expected;
        for (int run = 0; run < 6; ++run) {
            model::store file(folder / "f", settings);
            ASSERT_EQ(file.now(), expected);
            for (int commit = 1; commit <= 200; ++commit) {
                file.change_randomly(random, 3 + 9 * seed, tiny ? 400 : 40'000).commit();
                if (commit % 50 != 0) continue;
                ASSERT_EQ(model::load(folder / "f"), file.now());
            }
            ASSERT_EQ(model::replay_records(folder / "f", [](auto&&...) {}), file.now());
            if (run % 3 == 1) file->compact();
            file->backup(folder / "copy");
            ASSERT_EQ(model::load(folder / "copy"), file.now());
            if (run % 2 == 0) file->close();
            expected = file.now();
        }
    }
}

TEST(journal, one_in_memory_stays_small_and_can_be_backed_up) {
    const support::scratch folder;
    std::mt19937_64 random(1);
    model::store file(tenure::options{});
    for (int commit = 0; commit < 10'000; ++commit) file.change_randomly(random, 20, 2000).commit();
    EXPECT_LT(file->stats().file_bytes, file->stats().journal_bytes / 6);
    file->backup(folder / "copy");
    EXPECT_EQ(model::load(folder / "copy"), file.now());
}

TEST(journal, a_commit_is_logged_in_the_order_prepare_publish_free) {
    const support::scratch folder;
    model::store file(folder / "f");
    file.create(1, "root").create(2, "old").commit();
    file.free(2).splice(1, 0, 1, "b").create(3, "new").commit();
    std::vector<record_kind> kinds;
    model::replay_records(folder / "f", [&](const record& change, auto&&...) { kinds.push_back(change.kind); });
    using enum record_kind;
    EXPECT_EQ(kinds, (std::vector{whole, whole, whole, write, free}));
}

TEST(journal, a_commit_writes_in_proportion_to_its_change) {
    const support::scratch folder;
    model::store file(folder / "f");
    file.create(2, std::string(1 << 20, 'a')).commit();
    const std::uint64_t before = file->stats().journal_bytes;
    file.splice(2, 500'000, 8, "12345678").commit();
    EXPECT_EQ(file->stats().journal_bytes - before, 25U);
}

// The bytes that docs/format.md takes apart, but for the salts and what depends on them.
TEST(journal, records_have_the_documented_bytes) {
    const support::scratch folder;
    model::store file(folder / "f");
    file.create(2, "Milk").commit();
    file.create(16, "x").splice(2, 0, 1, "Oat m").commit();
    const std::string bytes = support::read_file(folder / "f");
    using namespace std::string_literals;
    EXPECT_EQ(bytes.substr(0, 24), "\x89Tenure\n\1\0\0\0\0\0\0\0\0\0\0\0\0\x10\0\0"s);
    EXPECT_EQ(bytes.substr(8192, 4), "\x01\x18\0\0"s);
    EXPECT_EQ(bytes.substr(8228, 4), "\x03\x08\0\0"s);
    EXPECT_EQ(bytes.substr(8248, 10), "\x05\x06\0\0\x10\x04Milk"s);
    EXPECT_EQ(bytes.substr(8266, 17), "\x05\x0D\0\0\x80\x01\x01x\x13\0\x01\x05Oat m"s);
}

TEST(journal, opening_and_closing_leave_a_closed_file_as_it_was) {
    const support::scratch folder;
    std::mt19937_64 random(1);
    for (int run = 0; run < 5; ++run) {
        model::store file(folder / "f");
        for (int commit = 0; commit < 300; ++commit) file.change_randomly(random, 50, 3000).commit();
        file->close();
        const std::string before = support::read_file(folder / "f");
        model::store(folder / "f")->close();
        EXPECT_TRUE(support::read_file(folder / "f") == before);
    }
}

TEST(journal, a_closed_or_read_only_one_refuses_to_write) {
    const support::scratch folder;
    model::store file(folder / "f");
    file.create(1, "a").commit();
    model::store reader(folder / "f", {.read_only = true});
    EXPECT_EQ(failure_of([&] { reader.free(1).commit(); }), errc::read_only);
    EXPECT_EQ(failure_of([&] { reader->compact(); }), errc::read_only);
    file->close();
    file->close();
    EXPECT_EQ(failure_of([&] { file.free(1).commit(); }), errc::closed);
    EXPECT_EQ(failure_of([&] { file->sync(); }), errc::closed);
    EXPECT_EQ(failure_of([&] { file->backup(folder / "copy"); }), errc::closed);
}

}  // namespace
