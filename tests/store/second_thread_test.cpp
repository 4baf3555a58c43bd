// What other threads do for a writer and for an open, and what waits for them.

#include <gtest/gtest.h>

#include <atomic>
#include <future>
#include <tenure/tenure.hpp>

#include "sharing/watched_files.hpp"
#include "support/scratch.hpp"

namespace {

using lines = tenure::vector<tenure::string>;

class second_thread : public testing::Test {
protected:
    static lines some_lines(int count) {
        lines made;
        for (int number = 0; number < count; ++number)
            made.push_back(support::long_text(number) + std::string(2000, '.'));
        return made;
    }
    void SetUp() override {
        if (std::thread::hardware_concurrency() < 2) GTEST_SKIP() << "With one core there is no second thread.";
    }
    [[nodiscard]] lines stored() const { return *tenure::open<lines>(path, {.read_only = true}); }

    support::scratch folder;
    std::filesystem::path path = folder / "f";
    support::watched_files files;
    const std::thread::id own = std::this_thread::get_id();
    const tenure::options watched{.sync_interval = std::chrono::hours(1), .environment = &files.setting};
    const lines many = some_lines(2500);
};

TEST_F(second_thread, has_written_a_large_commit_when_that_returns) {
    std::atomic<int> writes = 0;
    files.before_write = [&] {
        if (std::this_thread::get_id() == own) return;
        ++writes;
        std::this_thread::sleep_for(std::chrono::milliseconds(2));
    };
    auto file = tenure::open<lines>(path, watched);
    file.edit().set(many);
    EXPECT_TRUE(stored() == many);
    EXPECT_GT(writes, 10);
    file.edit().push_back("last");
    EXPECT_EQ(stored().back(), "last");
}

TEST_F(second_thread, fails_the_commit_at_whichever_write_finds_no_room) {
    std::atomic<int> writes_left = -1;
    files.before_write = [&] {
        if (std::this_thread::get_id() != own && writes_left-- == 0)
            throw tenure::error(tenure::errc::disk_full, "", "");
    };
    files.setting.shared_work_bytes = 100'000;
    files.setting.max_window_bytes = 100'000;
    const lines few = some_lines(3), more = some_lines(100);
    auto file = tenure::open<lines>(path, watched);
    file.edit().set(few);
    int failures = 0;
    for (; writes_left = failures, support::failure_of([&] { file.edit().set(more); }); ++failures) {
        ASSERT_TRUE(*file == few && stored() == few) << failures;
    }
    writes_left = -1;
    EXPECT_GT(failures, 3);
    EXPECT_TRUE(stored() == more);
}

TEST_F(second_thread, reads_a_large_file_and_passes_on_what_is_wrong) {
    tenure::open<lines>(path).edit().set(many);
    std::atomic<int> reads = 0, failing_read = -1;
    files.before_read = [&] {
        if (std::this_thread::get_id() != own && reads++ == failing_read) throw tenure::error(tenure::errc::io, "", "");
    };
    EXPECT_TRUE(*tenure::open<lines>(path, watched) == many);
    EXPECT_GT(reads, 10);

    failing_read = reads + 8;
    EXPECT_EQ(support::failure_of([&] { (void)tenure::open<lines>(path, watched); }), tenure::errc::io);
    std::string bytes = support::read_file(path);
    bytes[bytes.find("number 2000.")] = 'N';
    support::write_file(path, bytes);
    EXPECT_EQ(support::failure_of([&] { (void)tenure::open<lines>(path); }), tenure::errc::corrupt);
}

TEST_F(second_thread, in_a_stalled_sync_holds_up_only_a_writer_that_waits_for_the_disk) {
    files.setting = tenure::detail::environment::tiny();
    files.setting.files = &files;
    for (const bool waits : {false, true}) {
        std::promise<void> resumed;
        files.before_sync = [this, resuming = resumed.get_future().share()] {
            if (std::this_thread::get_id() != own) resuming.wait();
        };
        auto file = tenure::open<lines>(folder / (waits ? "waits" : "grows"),
                                        {.environment = &files.setting, .wait_for_disk = waits});
        file.edit().resize(1);
        auto writing = std::async(std::launch::async, [&] {
            for (int number = 0; number < 400; ++number)
                file.edit()[0].set(support::long_text(number) + std::string(300, '.'));
        });
        const bool has_ended =
            writing.wait_for(std::chrono::milliseconds(waits ? 300 : 60'000)) == std::future_status::ready;
        const std::uintmax_t stalled_bytes = std::filesystem::file_size(folder / (waits ? "waits" : "grows"));
        resumed.set_value();
        writing.get();
        EXPECT_EQ(has_ended, !waits);
        EXPECT_EQ(stalled_bytes > 600'000, !waits) << stalled_bytes;
        for (int number = 0; number < 100; ++number) {
            file.edit()[0].set(support::long_text(number));
            file.sync();
        }
        EXPECT_LT(file.stats().file_bytes, 100'000U);
    }
}

}  // namespace
