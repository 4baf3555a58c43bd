// These mean most under ThreadSanitizer.

#include <gtest/gtest.h>

#include <atomic>
#include <tenure/tenure.hpp>
#include <thread>

#include "io/environment.hpp"
#include "support/scratch.hpp"

namespace {

using support::long_text;
using labels = tenure::map<tenure::string, tenure::shared<tenure::string>>;

class threads : public testing::Test {
protected:
    support::scratch folder;
    tenure::detail::environment tiny = tenure::detail::environment::tiny();
    tenure::file<labels> file =
        tenure::open<labels>(folder / "f", {.sync_interval = std::chrono::milliseconds(1), .environment = &tiny});

    void store(int number) {
        file.edit().insert_or_assign(long_text(number % 50),
                                     tenure::make_shared<tenure::string>(long_text(number % 50)));
    }
};

TEST_F(threads, read_and_copy_shared_values_at_once) {
    for (int number = 0; number < 50; ++number) store(number);
    file.close();
    file = tenure::open<labels>(folder / "f");
    std::array<std::jthread, 4> readers;
    for (std::jthread& reader : readers) {
        reader = std::jthread([this] {
            for (int number = 0; number < 100; ++number) {
                const auto copy = file->at(long_text(number % 50));
                EXPECT_EQ(*copy, long_text(number % 50));
                EXPECT_EQ(labels(*file).size(), 50U);
            }
        });
    }
}

TEST_F(threads, drop_copies_of_a_shared_value_while_the_file_drops_it_too) {
    for (int round = 0; round < 100; ++round) {
        store(round);
        const std::jthread holder([copy = file->begin()->second]() mutable {
            const auto second = std::exchange(copy, {});
            EXPECT_TRUE(second);
        });
        file.edit().clear();
    }
    EXPECT_EQ(file.census().allocations, 1U);
}

TEST_F(threads, sync_and_load_beside_the_writer_until_it_closes) {
    std::atomic<int> syncs = 0, loads = 0;
    const std::jthread syncing([&] {
        std::optional<tenure::errc> failure;
        while (!(failure = support::failure_of([&] { file.sync(); }))) ++syncs;
        EXPECT_EQ(failure, tenure::errc::closed);
        syncs += 1000;
    });
    const std::jthread loading([&](const std::stop_token& stop) {
        for (; !stop.stop_requested(); ++loads) {
            const auto loaded = tenure::open<labels>(folder / "f", {.read_only = true});
            for (const auto& [key, label] : *loaded) EXPECT_EQ(key, *label);
        }
    });
    for (int number = 0; number < 1500 || syncs < 3 || loads < 3; ++number) {
        store(number);
        if (number % 500 == 499) file.compact();
        if (number % 500 == 250) file.backup(folder / "backup");
    }
    file.close();
    EXPECT_TRUE(tenure::check(folder / "f").clean());
}

}  // namespace
