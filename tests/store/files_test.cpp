// What a file meets on a real system: other names, other processes and kills.

#include <gtest/gtest.h>
#include <malloc.h>
#include <sys/stat.h>
#include <unistd.h>

#include <tenure/tenure.hpp>

#include "io/environment.hpp"
#include "log/header.hpp"
#include "store/child.hpp"
#include "store/model.hpp"
#include "support/scratch.hpp"

namespace {

namespace fs = std::filesystem;
using support::child;
using support::failure_of;
using support::long_text;
using tenure::errc;
using texts = tenure::vector<tenure::string>;

class files : public testing::Test {
protected:
    static tenure::file<texts> open(const fs::path& name, const tenure::options& settings = {}) {
        return tenure::open<texts>(name, settings);
    }
    static texts read(const fs::path& name) { return *open(name, {.read_only = true}); }
    static std::optional<errc> refusal(const fs::path& name, const tenure::options& settings = {}) {
        return failure_of([&] { open(name, settings); });
    }
    [[nodiscard]] auto entry_count() const { return std::distance(fs::directory_iterator(folder.folder()), {}); }

    support::scratch folder;
    fs::path path = folder / "f.tenure";
};

TEST_F(files, have_one_writer_under_any_name) {
    auto file = open(path);
    fs::create_symlink(path, folder / "soft");
    fs::create_hard_link(path, folder / "hard");
    EXPECT_TRUE(read(path).empty()) << "and closing a reader must not release the writer's lock";
    for (const fs::path& name : {path, folder / "soft", folder / "hard"}) {
        EXPECT_EQ(refusal(name), errc::locked);
        EXPECT_EQ(failure_of([&] { file.backup(name); }), errc::locked);
    }
    EXPECT_TRUE(child([&] { EXPECT_EQ(refusal(path), errc::locked); }).succeeds());
    file.edit().push_back("a");
    file.compact();
    file.close();
    EXPECT_EQ(*open(folder / "hard"), texts{"a"});
    EXPECT_TRUE(fs::is_symlink(folder / "soft"));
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
    ASSERT_EQ(mkfifo((folder / "pipe").c_str(), 0600), 0);
    EXPECT_EQ(refusal(folder / "pipe", {.read_only = true}), errc::not_a_tenure_file);
}

TEST_F(files, may_have_any_bytes_in_their_names) {
    const fs::path odd = folder / "r\xC3\xA9sum\xC3\xA9 {} \xFF\n.tenure";
    auto file = open(odd);
    file.edit().push_back("a");
    try {
        open(odd);
        ADD_FAILURE();
    } catch (const tenure::error& error) {
        EXPECT_EQ(error.what(), odd.string() + ": the file is already open for writing");
    }
    EXPECT_EQ(read(odd), texts{"a"});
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
    fs::create_symlink(path, folder / "soft");
    const std::string before = support::read_file(path);
    for (const fs::path& target : {path, folder / "soft"}) {
        EXPECT_EQ(failure_of([&] { tenure::salvage(path, target); }), errc::locked);
    }
    EXPECT_TRUE(support::read_file(path) == before);
}

TEST_F(files, open_once_a_lease_on_them_is_given_up) {
    open(path).edit().push_back("a");
    for (const bool read_only : {true, false}) {
        support::channel leased;
        child server([&] {
            sigset_t told;
            sigemptyset(&told);
            sigaddset(&told, SIGIO);
            sigprocmask(SIG_BLOCK, &told, nullptr);
            leased.send(fcntl(::open(path.c_str(), O_RDWR), F_SETLEASE, F_WRLCK));
            sigwaitinfo(&told, nullptr);
        });
        if (leased.receive() != 0) GTEST_SKIP() << "this file system has no leases";
        EXPECT_EQ(*open(path, {.read_only = read_only}), texts{"a"});
        EXPECT_TRUE(server.succeeds());
    }
}

TEST_F(files, need_no_write_permission_to_be_read) {
    open(path).edit().push_back("a");
    fs::permissions(folder.folder(), fs::perms{0755});
    fs::permissions(path, fs::perms{0444});
    EXPECT_TRUE(child([&] {
                    ASSERT_TRUE(getuid() != 0 || setuid(65534) == 0) << "root can write any file";
                    EXPECT_EQ(refusal(path), errc::io);
                    EXPECT_EQ(read(path), texts{"a"});
                    EXPECT_TRUE(tenure::check(path).clean());
                }).succeeds());
}

TEST_F(files, a_backup_keeps_its_targets_permissions_and_refuses_one_that_has_a_writer) {
    auto file = tenure::open_in_memory<texts>();
    file.edit().push_back("a");
    auto target = open(path);
    fs::permissions(path, fs::perms{0600});
    EXPECT_EQ(failure_of([&] { file.backup(path); }), errc::locked);
    target.close();
    const auto uncommitted = file.begin();
    file.edit().push_back("b");
    file.backup(path);
    EXPECT_EQ(fs::status(path).permissions(), fs::perms{0600});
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
    support::channel done;
    child writer([&] {
        auto file = open(path, {.durability = tenure::durability::power, .sync_interval = std::chrono::hours(1)});
        for (int i = 0; i < 50; ++i) file.edit().push_back(long_text(100 + i));
        done.send(1);
        pause();
    });
    done.receive();
    writer.kill();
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
        usleep(1000);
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

/// Zero under a sanitizer, which looks for leaks itself.
std::size_t heap_bytes_in_use() { return mallinfo2().uordblks + mallinfo2().hblkhd; }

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

TEST_F(files, are_closed_to_a_forked_child_which_may_exit_normally) {
    auto file = open(path);
    for (int i = 0; i < 300; ++i) file.edit().push_back(long_text(i));
    auto held = file.edit().pop();
    file.sync();
    const std::string before = support::read_file(path);
    EXPECT_TRUE(child([&] {
                    EXPECT_EQ(failure_of([&] { file.edit().clear(); }), errc::closed);
                    EXPECT_EQ(failure_of([&] { file.sync(); }), errc::closed);
                    const auto destroyed = std::pair(std::move(file), std::move(held));
                }).succeeds());
    EXPECT_TRUE(support::read_file(path) == before);
    EXPECT_EQ(refusal(path), errc::locked);
    file.edit().push_back(std::move(held));
    file.close();
    EXPECT_EQ(read(path).size(), 300U);
}

TEST_F(files, are_free_at_once_when_their_writer_is_killed_though_its_child_lives_on) {
    support::channel ready, released;
    child writer([&] {
        auto file = open(path);
        for (int i = 0; i < 300; ++i) file.edit().push_back(long_text(i));
        const child survivor([&] {
            ready.send(1);
            released.receive();
        });
        pause();
    });
    ready.receive();
    EXPECT_EQ(refusal(path), errc::locked);
    writer.kill();
    EXPECT_EQ(open(path)->size(), 300U);
    released.send(1);
}

TEST_F(files, lose_no_commit_when_killed_at_200_random_moments) {
    using counted = std::pair<std::int32_t, texts>;
    const auto text_of = [](std::int32_t commit) { return std::string(commit % 200, 'a') + std::to_string(commit); };
    const auto tiny = tenure::detail::environment::tiny();
    std::mt19937 random(1);
    for (int kills = 0; kills < 200; ++kills) {
        support::channel returned;
        child writer([&] {
            auto file = tenure::open<counted>(
                path, {.sync_interval = std::chrono::milliseconds(1), .environment = kills % 2 == 0 ? &tiny : nullptr});
            for (auto root = file.edit();; returned.send(file->first)) {
                file.transact([&] {
                    root.get<0>() += 1;
                    root.get<1>().push_back(text_of(file->first));
                    if (file->second.size() > 20) root.get<1>().erase(0);
                });
                if (file->first % 500 == 0) file.compact();
            }
        });
        // One in ten is killed at about the time that it opens the file.
        std::int32_t last = kills % 10 == 9 ? 0 : returned.receive();
        usleep(random() % 5000);
        if (kills % 4 == 0) static_cast<void>(tenure::open<counted>(path, {.read_only = true}));
        writer.kill();
        last = returned.last_or(last);

        const auto file = tenure::open<counted>(path, {.read_only = true});
        ASSERT_GE(file->first, last);
        ASSERT_EQ(std::ssize(file->second), std::min(file->first, 20));
        std::int32_t commit = std::max(file->first - 20, 0);
        for (const tenure::string& text : file->second) ASSERT_EQ(text, text_of(++commit));
        ASSERT_TRUE(tenure::check(path).clean());
    }
}

}  // namespace
