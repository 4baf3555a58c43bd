// Allocations so large that opening assembles and decodes them where they lie.

#include <gtest/gtest.h>

#include <random>
#include <tenure/tenure.hpp>

#include "store/model.hpp"
#include "support/scratch.hpp"

namespace large_test {
namespace {

using support::long_text;

struct Row {
    bool is_on = false;
    tenure::string name{};
    std::optional<std::int16_t> rank{};
    friend bool operator==(const Row&, const Row&) = default;
};
TENURE_RECORD(Row, is_on, name, rank)

class large : public testing::Test {
protected:
    template <class T>
    void expect_to_reopen(const T& written) {
        std::filesystem::remove(path);
        tenure::open<T>(path).edit().set(written);
        const auto file = tenure::open<T>(path, {.read_only = true});
        EXPECT_TRUE(*file == written);
        tenure::dynamic_file::open(path, {.read_only = true}).backup(folder / "copy");
        EXPECT_TRUE(*tenure::open<T>(folder / "copy") == written);
    }

    support::scratch folder;
    std::filesystem::path path = folder / "f.tenure";
};

TEST_F(large, texts_reopen_after_any_splices) {
    for (const std::size_t size : {std::size_t{20'000}, std::size_t{1'050'000}}) {
        std::mt19937 random(static_cast<unsigned>(size));
        const auto letters = [&](std::size_t count) {
            std::string made(count, ' ');
            for (char& letter : made) letter = static_cast<char>('a' + random() % 26);
            return made;
        };
        std::string expected = letters(size);
        auto file = tenure::open<tenure::string>(path);
        file.edit().set(expected);
        for (int turn = 1; turn <= 1500; ++turn) {
            const std::size_t most = turn % 50 == 0 ? size / 8 : 30, way = random() % 8;
            const std::size_t removed = std::min<std::size_t>(random() % most, expected.size() / 2);
            const std::size_t last = expected.size() - removed, at = way == 0 ? 0 : way < 3 ? last : random() % last;
            const std::string inserted = letters(random() % most);
            file.edit().replace(at, removed, inserted);
            expected.replace(at, removed, inserted);
            if (turn % 250 != 0) continue;
            ASSERT_TRUE(*tenure::open<tenure::string>(path, {.read_only = true}) == expected) << turn;
        }
    }
}

TEST_F(large, containers_reopen_whether_a_slot_is_smaller_than_its_value_or_not) {
    tenure::vector<Row> smaller;
    tenure::vector<tenure::string> as_large;
    tenure::vector<tenure::value> larger;
    tenure::map<int, tenure::string> map;
    for (int number = 0; number < 66'000; ++number) {
        const tenure::string text = number % 100 == 0 ? long_text(number) : std::to_string(number);
        smaller.push_back({number % 3 == 0, text, static_cast<std::int16_t>(number)});
        as_large.push_back(text);
        larger.push_back(text);
        map[number] = text;
    }
    expect_to_reopen(smaller);
    expect_to_reopen(as_large);
    expect_to_reopen(larger);
    expect_to_reopen(map);
}

TEST_F(large, damage_behind_what_was_decoded_is_named_by_its_path) {
    constexpr std::size_t row_bytes = 1 + 16 + 3, damaged = 40'000;
    tenure::vector<Row> rows(60'000);
    rows[5].name = rows[damaged - 1].name = rows[59'999].name = long_text(0);
    tenure::open<tenure::vector<Row>>(path).edit().set(rows);
    {
        model::store raw(path);
        const auto slots = std::ranges::max_element(raw.now(), {}, [](const auto& one) { return one.second.size(); });
        raw.splice(static_cast<std::uint32_t>(slots->first), damaged * row_bytes, 1, "\7").commit();
    }
    try {
        (void)tenure::open<tenure::vector<Row>>(path);
        FAIL();
    } catch (const tenure::error& failure) {
        EXPECT_EQ(failure.code(), tenure::errc::corrupt);
        EXPECT_NE(std::string(failure.what()).find("/40000/is_on"), std::string::npos) << failure.what();
    }
}

}  // namespace
}  // namespace large_test
