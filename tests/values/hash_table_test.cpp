#include <gtest/gtest.h>

#include <random>
#include <tenure/tenure.hpp>
#include <unordered_map>

namespace {

using numbers = tenure::map<int, int>;

void expect_same(const numbers& found, const std::unordered_map<int, int>& expected, int limit) {
    ASSERT_EQ(found.size(), expected.size());
    for (int key = 0; key < limit; ++key) {
        const auto one = found.find(key);
        ASSERT_EQ(one != found.end(), expected.contains(key)) << key;
        ASSERT_TRUE(one == found.end() || one->second == expected.at(key)) << key;
    }
}

TEST(hash_table, finds_entries_whose_hashes_all_collide_as_they_come_and_go) {
    tenure::detail::hash_table table(64);
    const auto finds = [&](std::uint32_t entry) {
        return table.find(15, [entry](std::uint32_t one) { return one == entry; }) == entry;
    };
    for (std::uint32_t entry = 0; entry < 64; ++entry) table.insert(15, entry);
    for (std::uint32_t entry = 0; entry < 64; entry += 2) table.erase(15, entry);
    for (std::uint32_t entry = 64; entry < 80; ++entry) table.insert(15, entry);
    for (std::uint32_t entry = 0; entry < 100; ++entry)
        EXPECT_EQ(finds(entry), entry < 64 ? entry % 2 == 1 : entry < 80) << entry;
}

// A table that is full at 2,048 entries hands over to its successor during the next 64 insertions.
TEST(hash_table, keeps_a_map_right_through_erasures_rollbacks_and_copies_while_it_grows) {
    for (unsigned seed = 1; seed <= 4; ++seed) {
        std::mt19937 random(seed);
        auto file = tenure::open_in_memory<numbers>();
        std::unordered_map<int, int> expected;
        int next = 0;
        const auto add = [&] { file.edit().insert_or_assign(next, expected[next] = next * 3), ++next; };
        while (next < 2040) add();
        while (expected.size() < 2140) {
            const int erased = static_cast<int>(random() % static_cast<unsigned>(next));
            EXPECT_EQ(file.edit().erase(erased), expected.erase(erased));
            add(), add();
            {
                const tenure::transaction abandoned = file.begin();
                file.edit().erase(erased / 2);
                for (int key = next; key < next + 3; ++key) file.edit().insert_or_assign(key, -1);
            }
            if (next % 16 != 0) continue;
            numbers copy = *file;
            for (int key = -100; key < 0; ++key) copy[key] = 0;
            for (int key = -100; key < 0; ++key) ASSERT_EQ(copy.erase(key), 1U);
            expect_same(copy, expected, next + 3);
        }
        expect_same(*file, expected, next + 3);
    }
}

}  // namespace
