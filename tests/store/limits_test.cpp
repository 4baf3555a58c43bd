// Under the limits that `ulimit` sets.

#include <dlfcn.h>
#include <gtest/gtest.h>
#include <sys/resource.h>

#include <tenure/tenure.hpp>

#include "support/channel.hpp"
#include "support/child.hpp"
#include "support/scratch.hpp"

namespace limits_test {
namespace {

using support::long_text;
using Row = std::tuple<bool, tenure::string, std::optional<std::int16_t>>;

class limited : public testing::Test {
protected:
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

TEST_F(limited, a_text_that_cannot_be_replaced_stays) {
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

TEST_F(limited, texts_in_a_vector_open_under_the_limit_that_they_filled) {
    expect_to_open_under_the_same_limit<tenure::vector<tenure::string>>(
        [](const auto& texts, int number) { texts.push_back(long_text(number)); });
}

TEST_F(limited, texts_in_a_map_open_under_the_limit_that_they_filled) {
    expect_to_open_under_the_same_limit<tenure::map<int, tenure::string>>(
        [](const auto& texts, int number) { texts.insert_or_assign(number, long_text(number)); });
}

TEST_F(limited, small_vectors_open_under_the_limit_that_they_filled) {
    expect_to_open_under_the_same_limit<tenure::vector<tenure::vector<Row>>>(
        [](const auto& lists, int /*number*/) { lists.push_back(tenure::vector<Row>(4)); });
}

TEST_F(limited, one_text_opens_under_the_limit_that_it_filled) {
    expect_to_open_under_the_same_limit<tenure::string>([](const auto& text, int /*number*/) {
        text.insert(text->size() - std::min<std::size_t>(text->size(), 10), std::string(40'000, 'x'));
    });
}

}  // namespace
}  // namespace limits_test
