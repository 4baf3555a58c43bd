// What a file meets on a real system: other names, other processes and kills.

#include "store/files.hpp"

#include <malloc.h>

#include <atomic>
#include <thread>

#include "io/environment.hpp"
#include "log/header.hpp"
#include "store/model.hpp"

namespace files_test {
namespace {

using namespace std::chrono_literals;

TEST_F(files, have_one_writer_under_any_name) {
    auto file = open(path);
    fs::create_hard_link(path, folder / "hard");
    EXPECT_TRUE(read(path).empty()) << "and closing a reader must not release the writer's lock";
    for (const fs::path& name : {path, folder / "hard"}) {
        EXPECT_EQ(refusal(name), errc::locked);
        EXPECT_EQ(failure_of([&] { file.backup(name); }), errc::locked);
    }
    EXPECT_TRUE(child([](const fs::path& name, int) { EXPECT_EQ(refusal(name), errc::locked); }, path).succeeds());
    file.edit().push_back("a");
    file.compact();
    file.close();
    EXPECT_EQ(*open(folder / "hard"), texts{"a"});
}

TEST_F(files, go_on_after_a_rename_and_a_change_of_the_working_directory) {
    const fs::path start = fs::current_path();
    fs::current_path(folder.folder());
    auto file = open("f.tenure");
    fs::current_path(start);
    fs::rename(path, folder / "renamed");
    file.edit().push_back("a");
    file.compact();
    file.close();
    EXPECT_EQ(read(folder / "renamed"), texts{"a"});
    EXPECT_EQ(entry_count(), 1);
}

TEST_F(files, acknowledge_no_sync_once_deleted_but_can_still_be_backed_up) {
    if (support::is_under_wine) GTEST_SKIP() << "Wine does not say that an open file was deleted";
    auto file = open(path), powered = open(folder / "p", {.durability = tenure::durability::power});
    file.edit().push_back("a");
    file.sync();
    fs::remove(path);
    fs::remove(folder / "p");
    EXPECT_EQ(failure_of([&] { powered.edit().push_back("a"); }), errc::io);
    EXPECT_EQ(failure_of([&] { file.sync(); }), errc::io);
    file.backup(folder / "rescued");
    EXPECT_EQ(read(folder / "rescued"), texts{"a"});
    EXPECT_EQ(failure_of([&] { file.close(); }), errc::io);
}

TEST_F(files, that_are_missing_or_empty_start_afresh) {
    EXPECT_EQ(refusal(path, {.create = false}), errc::io);
    EXPECT_EQ(refusal(path, {.read_only = true}), errc::io);
    EXPECT_EQ(refusal(folder / "no such folder/f"), errc::io);
    try {
        tenure::open_in_memory<texts>().backup("");
        ADD_FAILURE();
    } catch (const tenure::error& error) {
        EXPECT_STREQ(error.what(), "the path is empty");
    }
    EXPECT_EQ(entry_count(), 0);
    support::write_file(path, "");
    EXPECT_TRUE(read(path).empty());
    EXPECT_EQ(fs::file_size(path), 0U);
    open(path, {.create = false}).edit().push_back("a");
    EXPECT_EQ(read(path), texts{"a"});
}

TEST_F(files, that_are_not_whole_tenure_files_are_refused_and_left_alone) {
    open(path).edit().push_back("a");
    const std::string whole = support::read_file(path);
    for (const auto& [bytes, code] : {std::pair{std::string(20'000, '\0'), errc::not_a_tenure_file},
                                      {"name,age\r\n", errc::not_a_tenure_file},
                                      {whole.substr(0, 72), errc::corrupt},
                                      {whole.substr(0, 8192), errc::corrupt}}) {
        support::write_file(path, bytes);
        EXPECT_EQ(refusal(path), code);
        EXPECT_TRUE(support::read_file(path) == bytes);
    }
    EXPECT_EQ(refusal(folder.folder()), errc::io);
    EXPECT_EQ(refusal(folder.folder(), {.read_only = true}), errc::io);
}

TEST_F(files, are_not_mistaken_for_the_one_whose_name_ends_at_a_nul) {
    auto file = open(path);
    file.edit().push_back("a");
    open(folder / "keep").edit().push_back("kept");
    const fs::path cut = folder / std::string("keep\0.bak", 9);
    EXPECT_EQ(failure_of([&] { file.backup(cut); }), errc::io);
    EXPECT_EQ(failure_of([&] { tenure::salvage(path, cut); }), errc::io);
    EXPECT_EQ(failure_of([&] { tenure::salvage(cut, folder / "saved"); }), errc::io);
    EXPECT_EQ(failure_of([&] { static_cast<void>(tenure::check(cut)); }), errc::io);
    EXPECT_EQ(refusal(cut), errc::io);
    EXPECT_EQ(read(folder / "keep"), texts{"kept"});
    EXPECT_EQ(entry_count(), 2);
}

TEST_F(files, are_not_replaced_by_what_is_salvaged_of_them) {
    open(path).edit().push_back("a");
    fs::create_hard_link(path, folder / "hard");
    const std::string before = support::read_file(path);
    for (const fs::path& target : {path, folder / "hard"}) {
        EXPECT_EQ(failure_of([&] { tenure::salvage(path, target); }), errc::locked);
    }
    EXPECT_TRUE(support::read_file(path) == before);
}

TEST_F(files, a_backup_refuses_a_target_that_has_a_writer) {
    auto file = tenure::open_in_memory<texts>();
    file.edit().push_back("a");
    auto target = open(path);
    EXPECT_EQ(failure_of([&] { file.backup(path); }), errc::locked);
    target.close();
    const auto uncommitted = file.begin();
    file.edit().push_back("b");
    file.backup(path);
    EXPECT_EQ(failure_of([&] { open(path, {.read_only = true}).backup(path); }), errc::locked);
    EXPECT_EQ(read(path), texts{"a"});
    EXPECT_EQ(entry_count(), 1);
}

TEST_F(files, a_backup_refuses_a_target_that_was_created_while_it_was_written) {
    auto staged = tenure::detail::system_files().stage(path, {}, fs::perms::unknown);
    const auto newcomer = open(path);
    EXPECT_EQ(failure_of([&] { staged->publish(); }), errc::locked);
    staged.reset();
    EXPECT_EQ(entry_count(), 1);
}

TEST_F(files, that_are_damaged_after_a_power_safe_writer_was_killed_are_refused_checked_and_salvaged_as_such) {
    const auto write_and_die = [](const fs::path& name, int) {
        auto file = open(name, {.durability = tenure::durability::power, .sync_interval = 1h});
        for (int i = 0; i < 50; ++i) file.edit().push_back(long_text(100 + i));
        support::kill_this_process();
    };
    EXPECT_FALSE(child(write_and_die, path).succeeds());
    const std::string intact = support::read_file(path);
    for (const int damaged : {5, 49}) {
        std::string bytes = intact;
        bytes.at(bytes.find(long_text(100 + damaged))) ^= 1;
        support::write_file(path, bytes);
        EXPECT_FALSE(tenure::check(path).errors.empty());
        const tenure::salvage_report report = tenure::salvage(path, folder / "saved");
        EXPECT_FALSE(report.reset.empty() && report.doubtful.empty());
        EXPECT_EQ(refusal(path), errc::corrupt);
    }
}

TEST_F(files, are_synced_in_the_background) {
    auto file = open(path, {.sync_interval = std::chrono::milliseconds(1)});
    const auto disk = tenure::detail::system_files().open(path, tenure::detail::open_mode::read);
    file.sync();
    const std::uint64_t before = read_header(*disk)->newest.synced_position;
    file.edit().push_back("a");
    for (int waited = 0; waited < 60'000 && read_header(*disk)->newest.synced_position == before; ++waited)
        std::this_thread::sleep_for(1ms);
    EXPECT_GT(read_header(*disk)->newest.synced_position, before);
}

void expect_to_level_off(const fs::path& path, const tenure::options& settings) {
    auto file = tenure::open<texts>(path, settings);
    const std::string value(75'000, 'a');
    const auto peak_over = [&](std::size_t turns) {
        std::uintmax_t peak = 0;
        for (; turns > 0; --turns) {
            file.edit().push_back(value);
            if (file->size() > 200) file.edit().erase(0);
            peak = std::max(peak, fs::file_size(path));
        }
        return peak;
    };
    const std::uintmax_t bound = 200 * value.size() * 17 / 10 + (16 << 20);
    EXPECT_LE(peak_over(10'000 / model::stride(10)), bound);

    const auto reader = tenure::detail::system_files().open(path, tenure::detail::open_mode::read);
    auto stalled = std::make_unique<tenure::detail::log_pin>(*reader, read_header(*reader)->newest.start.position);
    EXPECT_GT(peak_over(800), bound);
    stalled.reset();
    peak_over(800);
    file.sync();
    EXPECT_LE(peak_over(1), bound);
}

TEST_F(files, level_off_under_a_rolling_window_and_grow_for_a_stalled_reader_only_until_it_is_done) {
    expect_to_level_off(path, {});
}

TEST_F(files, level_off_also_when_the_writer_outruns_every_sync) {
    const tenure::detail::environment lagging{.background_turn = [] { return false; }};
    expect_to_level_off(path, {.environment = &lagging});
}

/// Zero under a sanitizer, which looks for leaks itself, and where the C library does not say.
std::size_t heap_bytes_in_use() {
#ifdef __GLIBC__
    return mallinfo2().uordblks + mallinfo2().hblkhd;
#else
    return 0;
#endif
}

TEST_F(files, are_untouched_by_a_hundred_large_aborted_transactions) {
    auto file = open(path);
    file.edit().resize(100);
    file.sync();
    const std::string before = support::read_file(path);
    const tenure::census census = file.census();
    const texts many(10'000 / model::stride(50), tenure::string(std::string(1000, 'a')));
    std::size_t settled_bytes = 0;
    for (int round = 0; round < 100; ++round) {
        auto aborted = file.begin();
        file.edit().append(many);
        file.edit().erase(0, 50);
        aborted.rollback();
        if (round == 1) settled_bytes = heap_bytes_in_use();
    }
    EXPECT_LE(heap_bytes_in_use(), settled_bytes + (64 << 10));
    EXPECT_EQ(file.census(), census);
    EXPECT_TRUE(support::read_file(path) == before);
}

using counted = std::pair<std::int32_t, texts>;
using last_returned = support::shared_memory<std::atomic<std::int32_t>>;

std::string text_of(std::int32_t commit) { return std::string(commit % 200, 'a') + std::to_string(commit); }

/// Shows -1 just before it opens the file.
void count_until_killed(const fs::path& path, int is_tiny) {
    const last_returned returned(path.parent_path() / "returned");
    const auto tiny = tenure::detail::environment::tiny();
    *returned = -1;
    auto file = tenure::open<counted>(path, {.sync_interval = 1ms, .environment = is_tiny != 0 ? &tiny : nullptr});
    for (auto root = file.edit();; *returned = file->first) {
        file.transact([&] {
            root.get<0>() += 1;
            root.get<1>().push_back(text_of(file->first));
            if (file->second.size() > 20) root.get<1>().erase(0);
        });
        if (file->first % 500 == 0) file.compact();
    }
}

TEST_F(files, lose_no_commit_when_killed_at_200_random_moments) {
    const last_returned returned(folder / "returned");
    std::mt19937 random(1);
    for (int kills = 0; kills < 200; ++kills) {
        *returned = 0;
        child writer(count_until_killed, path, kills % 2);
        // One in ten is killed at about the time that it opens the file.
        const auto has_started = [&] { return kills % 10 == 9 ? *returned != 0 : *returned > 0; };
        const auto deadline = std::chrono::steady_clock::now() + 60s;
        while (!has_started() && std::chrono::steady_clock::now() < deadline) std::this_thread::sleep_for(100us);
        ASSERT_TRUE(has_started());
        std::this_thread::sleep_for(random() % 5000 * 1us);
        if (kills % 4 == 0) static_cast<void>(tenure::open<counted>(path, {.read_only = true}));
        writer.kill();
        const std::int32_t last = *returned;

        const auto file = tenure::open<counted>(path, {.read_only = true});
        ASSERT_GE(file->first, last);
        ASSERT_EQ(std::ssize(file->second), std::min(file->first, 20));
        std::int32_t commit = std::max(file->first - 20, 0);
        for (const tenure::string& text : file->second) ASSERT_EQ(text, text_of(++commit));
        ASSERT_TRUE(tenure::check(path).clean());
    }
}

}  // namespace
}  // namespace files_test
