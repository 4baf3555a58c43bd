// Allocations so large that opening assembles and decodes them where they lie.

#include <dlfcn.h>
#include <gtest/gtest.h>
#include <sys/resource.h>

#include <random>
#include <tenure/tenure.hpp>

#include "store/child.hpp"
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

    /// One process calls `add(guard, number)` until it runs out of address space, and another gets no more.
    template <class T>
    void expect_to_open_under_the_same_limit(auto add) {
        if (dlsym(RTLD_DEFAULT, "__asan_init") != nullptr) GTEST_SKIP() << "The sanitizer reserves terabytes.";
        rlim_t used_pages = 0;
        std::ifstream("/proc/self/statm") >> used_pages;
        const rlim_t bytes = used_pages * static_cast<rlim_t>(sysconf(_SC_PAGESIZE)) + (rlim_t{56} << 20);
        const rlimit limit{bytes, bytes};
        const support::channel sizes;
        ASSERT_TRUE(support::child([&] {
                        ASSERT_EQ(setrlimit(RLIMIT_AS, &limit), 0);
                        auto file = tenure::open<T>(path);
                        try {
                            for (int number = 0;; ++number) add(file.edit(), number);
                        } catch (const std::exception&) {
                            sizes.send(static_cast<std::int32_t>(file->size()));
                        }
                        _exit(0);
                    }).succeeds());
        const std::int32_t size = sizes.receive();
        EXPECT_GT(size, 50'000);
        EXPECT_TRUE(support::child([&] {
                        ASSERT_EQ(setrlimit(RLIMIT_AS, &limit), 0);
                        EXPECT_EQ(std::ssize(*tenure::open<T>(path)), size);
                    }).succeeds());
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

TEST_F(large, a_text_that_cannot_be_replaced_stays) {
    ASSERT_TRUE(support::child([&] {
                    auto file = tenure::open<tenure::string>(path);
                    file.edit().set(long_text(1));
                    const tenure::census before = file.census();
                    const rlimit limit{1 << 20, 1 << 20};
                    ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &limit), 0);
                    EXPECT_EQ(support::failure_of([&] { file.edit().set(tenure::string(2 << 20, 'x')); }),
                              tenure::errc::disk_full);
                    EXPECT_EQ(*file, long_text(1));
                    EXPECT_EQ(file.census(), before);
                    file.edit().append("!");
                }).succeeds());
    EXPECT_EQ(*tenure::open<tenure::string>(path), long_text(1) + "!");
}

TEST_F(large, texts_in_a_vector_open_under_the_limit_that_they_filled) {
    expect_to_open_under_the_same_limit<tenure::vector<tenure::string>>(
        [](const auto& texts, int number) { texts.push_back(long_text(number)); });
}

TEST_F(large, texts_in_a_map_open_under_the_limit_that_they_filled) {
    expect_to_open_under_the_same_limit<tenure::map<int, tenure::string>>(
        [](const auto& texts, int number) { texts.insert_or_assign(number, long_text(number)); });
}

TEST_F(large, small_vectors_open_under_the_limit_that_they_filled) {
    expect_to_open_under_the_same_limit<tenure::vector<tenure::vector<Row>>>(
        [](const auto& lists, int /*number*/) { lists.push_back(tenure::vector<Row>(4)); });
}

TEST_F(large, one_text_opens_under_the_limit_that_it_filled) {
    expect_to_open_under_the_same_limit<tenure::string>([](const auto& text, int /*number*/) {
        text.insert(text->size() - std::min<std::size_t>(text->size(), 10), std::string(40'000, 'x'));
    });
}

}  // namespace
}  // namespace large_test
