// Changed types, for values that go to disk, come back from it, or stay there.
#include "disk/mail.hpp"

namespace mail {
namespace {

using upgrades = in_folder;

struct Rated {
    std::int16_t stars = 5;
    tenure::string body{};
    bool seen = false;
};
TENURE_RECORD(Rated, stars, body, seen)

template <class Map, class Picture>
struct Box {
    Map messages{};
    Picture wallpaper{};
};
TENURE_RECORD_TEMPLATE((class Map, class Picture), (Box<Map, Picture>), messages, wallpaper)

using InMemory = Box<tenure::map<int, Message>, tenure::string>;
using OnDisk = Box<tenure::disk_map<int, Message>, tenure::on_disk<tenure::string>>;
using Wider = Box<tenure::disk_map<std::int64_t, Rated>, tenure::on_disk<std::optional<tenure::string>>>;
using BackInMemory = Box<tenure::sorted_map<std::int64_t, Rated>, std::optional<tenure::string>>;

constexpr int box_count = 1000;
std::string body_for(std::int64_t id) { return id == 7 ? std::string(9000, 'L') : long_text(static_cast<int>(id)); }

template <class Root>
void fill_box(const std::filesystem::path& path) {
    auto file = tenure::open<Root>(path);
    for (int id = box_count; id-- > -box_count;) file.edit().messages().insert_or_assign(id, {body_for(id)});
    file.edit().wallpaper().set(tenure::string(long_text(0)));
}

template <class Root>
void expect_box(const std::filesystem::path& path, bool read_only) {
    const std::string before = support::read_file(path);
    {
        const auto file = tenure::open<Root>(path, {.read_only = read_only});
        std::int64_t next = -box_count;
        for (const auto& [id, message] : file->messages) {
            ASSERT_TRUE(id == next++ && message.body == body_for(id) && file->messages.at(id).body == message.body);
            if constexpr (requires { message.stars; }) {
                EXPECT_EQ(message.stars, 5);
            }
        }
        EXPECT_TRUE(next == box_count && file->wallpaper == decltype(Root::wallpaper)(tenure::string(long_text(0))));
        EXPECT_TRUE(read_only || tenure::check(path).bytes == file.census().bytes);
    }
    EXPECT_TRUE(tenure::check(path).clean());
    EXPECT_EQ(support::read_file(path) == before, read_only);
}

TEST_F(upgrades, go_to_disk_and_back_without_code) {
    fill_box<InMemory>(path);
    for (const bool read_only : {true, false}) expect_box<OnDisk>(path, read_only);
    for (const bool read_only : {true, false}) expect_box<Wider>(path, read_only);
    for (const bool read_only : {true, false}) expect_box<BackInMemory>(path, read_only);
}

TEST_F(upgrades, a_follower_converts_what_an_older_program_writes) {
    fill_box<OnDisk>(path);
    auto writer = tenure::open<OnDisk>(path);
    auto follower = tenure::follow<Wider>(path);
    std::vector<std::int64_t> keys;
    const auto listening =
        follower.on_change([&](const auto& changed) { keys = changed.keys(follower.edit().messages()); });
    writer.edit().messages().insert_or_assign(3, {"new"});
    EXPECT_TRUE(follower.refresh());
    EXPECT_EQ(keys, std::vector<std::int64_t>{3});
    EXPECT_TRUE(follower->messages.at(3).body == "new" && follower->messages.at(3).stars == 5);
    writer.compact();
    EXPECT_FALSE(follower.refresh());
}

TEST_F(upgrades, a_value_that_would_be_lost_refuses_before_anything_is_written) {
    using Wide = tenure::disk_map<int, std::int64_t>;
    using Narrow = tenure::disk_map<int, std::int16_t>;
    {
        auto file = tenure::open<Wide>(path);
        for (int key = 0; key < 5000; ++key) file.edit().insert_or_assign(key, key == 4000 ? 1 << 20 : key);
    }
    const std::string before = support::read_file(path);
    EXPECT_EQ(failure_of([&] { (void)tenure::open<Narrow>(path); }), errc::schema_mismatch);
    EXPECT_TRUE(support::read_file(path) == before);
    {
        const auto reader = tenure::open<Narrow>(path, {.read_only = true});
        EXPECT_EQ(reader->at(1), 1);
        EXPECT_EQ(failure_of([&] { (void)reader->at(4000); }), errc::schema_mismatch);
    }
    // The old value is still in its segment, and must not count.
    tenure::open<Wide>(path).edit().insert_or_assign(4000, 4);
    EXPECT_EQ(tenure::open<Narrow>(path)->at(4000), 4);
}

struct Square {
    int row = 0, column = 0;
};
TENURE_RECORD(Square, row, column)
struct Turned {
    int column = 0, row = 0;
};
TENURE_RECORD(Turned, column, row)
struct Row {
    int row = 0;
};
TENURE_RECORD(Row, row)
TENURE_DROPPED(Row, column)

TEST_F(upgrades, keys_may_come_to_sort_in_another_way_but_not_to_be_equal) {
    {
        auto file = tenure::open<tenure::disk_map<Square, int>>(path);
        for (int number = 0; number < 3000; ++number) file.edit().insert_or_assign({number / 50, number % 50}, number);
    }
    EXPECT_EQ(failure_of([&] { (void)tenure::open<tenure::disk_map<Row, int>>(path); }), errc::schema_mismatch);
    const auto file = tenure::open<tenure::disk_map<Turned, int>>(path);
    EXPECT_EQ(std::next(file->begin())->second, 50);
    EXPECT_TRUE(file->size() == 3000 && file->at({.column = 3, .row = 59}) == 2953 && tenure::check(path).clean());
}

TEST_F(upgrades, a_conversion_outlives_the_call_that_opens) {
    fill_box<OnDisk>(path);
    using Sizes = Box<tenure::disk_map<int, std::uint64_t>, tenure::on_disk<tenure::string>>;
    for (const bool read_only : {true, false}) {
        const auto file = tenure::open<Sizes>(
            path, {.read_only = read_only},
            tenure::conversion([extra = std::string(100, '.')](const Message& old) -> std::uint64_t {
                return old.body.size() + extra.size();
            }));
        EXPECT_EQ(file->messages.at(7), 9100U);
    }
}

TEST_F(upgrades, a_migration_reads_what_is_on_disk_and_moves_it_without_a_copy) {
    fill_box<OnDisk>(path);
    using Between = std::pair<tenure::disk_map<int, Message>, tenure::string>;
    const auto file = tenure::open<Mail>(
        path, tenure::migration([](OnDisk old) {
            return Between{std::move(old.messages), old.wallpaper.load()};
        }),
        tenure::migration([](Between old) {
            return Mail{.messages = {{1, old.first.at(1)}}, .archive = std::move(old.first), .wallpaper = old.second};
        }));
    EXPECT_TRUE(file->archive.size() == 2 * box_count && file->messages.at(1) == file->archive.at(1));
    EXPECT_LT(file.stats().journal_bytes, file.census().bytes / 2);
    EXPECT_TRUE(tenure::check(path).clean());
}

}  // namespace
}  // namespace mail
