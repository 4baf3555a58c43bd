// Segments in real files: what is written and kept, damage, space, and a full disk.
#ifndef _WIN32
#include <sys/resource.h>
#endif

#include <numeric>
#include <random>

#include "disk/mail.hpp"
#include "io/environment.hpp"
#include "journal/image_contents.hpp"
#include "journal/journal.hpp"
#include "support/child.hpp"

namespace mail {
namespace {

using segments = in_folder;

/// Overwrites the first letter of a text that the file has once.
void damage(const std::filesystem::path& file, const std::string& text) {
    std::string bytes = support::read_file(file);
    bytes.at(bytes.find(text)) = '#';
    support::write_file(file, bytes);
}

TEST_F(segments, a_transfer_writes_no_content) {
    auto file = tenure::open<Mail>(path);
    add_messages(file, 0, 20'000);
    file.keep_history(5);
    const std::uint64_t before = file.stats().journal_bytes;
    file.edit().archive().set(file.edit().messages().exchange({}));
    file.edit().modify([](Mail& all) { std::swap(all.messages, all.archive); });
    file.edit().messages().clear();
    EXPECT_TRUE(file.undo() && file.undo());
    EXPECT_LT(file.stats().journal_bytes - before, file.census().bytes / 10);
    EXPECT_EQ(file->archive.at(19'999).body, long_text(19'999));
}

TEST_F(segments, a_copy_reads_what_it_held_until_the_file_closes) {
    auto file = tenure::open<Mail>(path);
    add_messages(file, 0, 2000);
    const tenure::on_disk<tenure::string> plain = long_text(1);
    file.edit().wallpaper().set(plain);
    const Mail copy = *file;
    file.edit().set({});
    file.compact();
    add_messages(file, 5000, 9000);
    EXPECT_TRUE(copy.messages.at(5).body == long_text(5) && copy.wallpaper == plain);

    auto other = tenure::open<Mail>(folder / "other");
    other.edit().set(copy);
    file.close();
    EXPECT_EQ(failure_of([&] { (void)copy.messages.get(5); }), errc::closed);
    EXPECT_TRUE(other->messages.at(5).body == long_text(5) && plain.load() == long_text(1));
}

TEST_F(segments, a_reader_keeps_its_own_and_no_others) {
    tenure::detail::environment setting{.backlog_bytes = 64 << 10, .idle_change_bytes = 0};
    setting.max_window_bytes = 64 << 10;
    setting.background_turn = [] { return false; };
    auto file = tenure::open<Mail>(path, {.environment = &setting});
    add_messages(file, 0, 5000);
    const auto earlier = tenure::open<Mail>(path, {.read_only = true});
    for (int round = 0; round < 20; ++round) {
        file.edit().messages().clear();
        add_messages(file, round + 1, 5000);
    }
    EXPECT_LT(file.stats().file_bytes, file.stats().written_bytes / 2);
    // The next writer knows nothing of what lies in the free space.
    file.close();
    file = tenure::open<Mail>(path);
    file.compact();
    add_messages(file, 10'000, 40'000);
    EXPECT_EQ(std::ranges::count_if(earlier->messages,
                                    [](const auto& one) { return one.second.body == long_text(one.first); }),
              5000);
}

TEST_F(segments, damage_costs_one_leaf) {
    auto file = tenure::open<Mail>(path);
    add_messages(file, 0, 2000);
    file.edit().wallpaper().set("a picture of a mountain");
    file.compact();
    file.edit().messages().insert_or_assign(1001, {"newer"});
    file.close();
    damage(path, long_text(1000));
    damage(path, "a picture");

    file = tenure::open<Mail>(path);
    EXPECT_EQ(failure_of([&] { (void)file->wallpaper.load(); }), errc::corrupt);
    EXPECT_EQ(failure_of([&] { file.backup(folder / "backup"); }), errc::corrupt);
    std::vector<int> readable;
    for (int id = 0; id < 2000; ++id) {
        const auto failure = failure_of([&] { (void)file->messages.at(id); });
        EXPECT_EQ(failure.value_or(errc::corrupt), errc::corrupt);
        if (!failure) readable.push_back(id);
    }
    EXPECT_TRUE(readable.size() > 1800 && readable.size() < 2000);
    file.close();

    const tenure::check_report report = tenure::check(path);
    ASSERT_EQ(report.errors.size(), 2U);
    EXPECT_TRUE(report.errors[0].path == "/messages" && report.errors[1].path == "/wallpaper");
    EXPECT_EQ(tenure::salvage(path, folder / "saved").reset.size(), 2U);
    EXPECT_TRUE(tenure::check(folder / "saved").clean());
    const auto saved = tenure::open<Mail>(folder / "saved");
    EXPECT_TRUE(std::ranges::equal(saved->messages | std::views::transform([](const auto& one) { return one.first; }),
                                   readable));
    EXPECT_TRUE(saved->messages.at(1001).body == "newer" && saved->wallpaper.load().empty());
}

TEST_F(segments, check_finds_one_that_is_leaked_or_owned_twice) {
    using Two = std::array<tenure::on_disk<tenure::string>, 2>;
    tenure::open<Two>(path).edit().set({long_text(1), long_text(2)});
    tenure::detail::image state;
    const auto log = tenure::detail::journal::open(path, {.read_only = true}, state);
    std::byte* root = bytes_of(state[tenure::detail::allocation_id::root].get());
    std::copy_n(root, 4, root + 4);
    const tenure::detail::image_contents changed(state);
    tenure::detail::write_file(folder / "wrong", {}, changed.ids(), changed);

    const tenure::check_report report = tenure::check(folder / "wrong");
    ASSERT_TRUE(report.errors.size() == 1 && report.leaks.size() == 1);
    EXPECT_TRUE(report.errors[0].path == "/1" && report.errors[0].cause.ends_with("has another owner"));
    EXPECT_GT(report.leaked_bytes, long_text(2).size());
    EXPECT_EQ(failure_of([&] { (void)tenure::open<Two>(folder / "wrong"); }), errc::corrupt);
}

TEST_F(segments, only_a_file_that_has_one_needs_the_feature) {
    auto file = tenure::open<Mail>(path);
    const auto features = [&](std::size_t copy) { return support::read_file(path).at(4096 * copy + 12); };
    file.edit().unread() += 1;
    file.sync();
    EXPECT_EQ(features(0) + features(1), 0);
    file.edit().wallpaper().set(long_text(1));
    EXPECT_TRUE(features(0) == 1 && features(1) == 1);
}

TEST_F(segments, compact_leaves_nothing_that_was_erased) {
    using Vault =
        std::pair<tenure::disk_map<tenure::string, tenure::string>, tenure::vector<tenure::on_disk<tenure::string>>>;
    auto file = tenure::open<Vault>(path);
    const auto [entries, values] = std::pair(file.edit().get<0>(), file.edit().get<1>());
    const auto key = [](int number, const char* ending) { return std::to_string(1000 + number) + ending; };
    for (int number = 0; number < 900; ++number) {
        entries.insert_or_assign(key(number, "SECRET"), std::string(number % 100 == 0 ? 9000 : 100, '.') + "SECRET");
        entries.insert_or_assign(key(number, "SECRE+"), "SECRET, until it is overwritten");
        values.push_back(std::string(number * 7, '.') + (number % 2 == 0 ? "SECRET" : "plain"));
    }
    file.sync();
    for (int number = 0; number < 900; ++number) {
        entries.erase(key(number, "SECRET"));
        entries.insert_or_assign(key(number, "SECRE+"), "plain");
        if (number % 2 == 0) values[number].set(std::string(number * 7 - number % 50, '-'));
    }
    file.compact();
    EXPECT_EQ(support::read_file(path).find("SECRET"), std::string::npos);
    EXPECT_TRUE(file->first.size() == 900 && tenure::check(path).clean());
}

TEST_F(segments, stay_within_their_bounds_on_space) {
    tenure::detail::environment setting{
        .idle_garbage_bytes = 32 << 10, .backlog_bytes = 128 << 10, .idle_change_bytes = 16 << 10};
    setting.max_window_bytes = 64 << 10;
    // The slowest background there can be, and the same in every run.
    setting.background_turn = [] { return false; };
    auto file = tenure::open<Mail>(path, {.environment = &setting});
    const std::uint64_t empty_bytes = (file.compact(), file.stats().file_bytes);
    constexpr int count = 40'000;
    add_messages(file, 0, count);
    const std::uint64_t live = file.census().bytes;
    EXPECT_LT(file.stats().file_bytes, live * 12 / 10);

    std::mt19937 random(1);
    const auto largest_file_under = [&](auto change) {
        std::uint64_t largest = 0;
        for (int turn = 0; turn < 20'000; ++turn) {
            file.edit().messages().modify(static_cast<int>(random() % count), change);
            largest = std::max(largest, file.stats().file_bytes);
        }
        return largest;
    };
    const std::uint64_t log_bytes = setting.backlog_bytes + 2 * std::uint64_t{setting.max_window_bytes};
    const auto bound_for = [&](std::uint64_t rooms) { return rooms * 3 / 2 + setting.backlog_bytes + log_bytes; };
    EXPECT_LT(largest_file_under([](Message& one) { one.body[0] ^= 1; }), bound_for(live));
    // Each leaf grows just past 8 KiB, and so takes 12.
    EXPECT_LT(largest_file_under([](Message& one) { one.seen = true; }), bound_for(live * 3 / 2));
    EXPECT_LT(file.census().by_type.at("disk_map").bytes, live / 30);

    for (int id = 0; id < count; id += 2) file.edit().messages().erase(id);
    file.compact();
    EXPECT_LT(file.stats().file_bytes, file.census().bytes * 11 / 10 + (96 << 10));
    file.edit().messages().erase_between(0, count);
    file.compact();
    EXPECT_EQ(file.stats().file_bytes, empty_bytes);
}

TEST_F(segments, compact_closes_gaps_that_none_fits) {
    auto file = tenure::open<tenure::vector<tenure::on_disk<tenure::string>>>(path);
    for (int number = 0; number < 60; ++number)
        file.edit().push_back(std::string(number % 2 == 0 ? 60'000 : 100'000, 'x'));
    for (std::size_t index = 0; index < 30; ++index) file.edit().erase(index);
    file.compact();
    EXPECT_LT(file.stats().file_bytes, file.census().bytes * 11 / 10 + (96 << 10));
}

#ifndef _WIN32
TEST_F(segments, can_be_erased_on_a_full_disk) {
    EXPECT_TRUE(support::child([&] {
                    const rlimit limit{2 << 20, 2 << 20};
                    ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &limit), 0);
                    const tenure::detail::environment setting{.idle_garbage_bytes = 64 << 10};
                    auto file = tenure::open<Mail>(path, {.environment = &setting});
                    int next = 0;
                    const auto fill = [&] {
                        const auto add = [&] {
                            for (;; ++next) add_messages(file, next, next + 1);
                        };
                        EXPECT_EQ(failure_of(add), errc::disk_full);
                        return file->messages.size();
                    };
                    const std::size_t count = fill();
                    EXPECT_GT(count, 20'000U);
                    file.close();
                    file = tenure::open<Mail>(path, {.environment = &setting});
                    std::vector<int> ids(count);
                    std::iota(ids.begin(), ids.end(), 0);
                    std::shuffle(ids.begin(), ids.end(), std::mt19937(1));
                    for (const int id : std::span(ids).first(count / 2))
                        ASSERT_EQ(file.edit().messages().erase(id), 1U);
                    file.compact();
                    EXPECT_GT(fill(), count * 8 / 10);
                    file.edit().messages().clear();
                    file.close();
                    EXPECT_TRUE(tenure::check(path).clean());
                }).succeeds());
}
#endif

}  // namespace
}  // namespace mail
