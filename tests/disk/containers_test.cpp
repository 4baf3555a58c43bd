// What a program sees of `on_disk` and `disk_map`.
#include <cmath>
#include <tenure/changes.hpp>

#include "disk/mail.hpp"

namespace mail {
namespace {

static_assert(std::bidirectional_iterator<tenure::disk_map<int, Message>::iterator>);
static_assert(std::ranges::view<tenure::disk_range<int, Message>>);

std::vector<int> keys_in(auto&& range) {
    std::vector<int> keys;
    for (auto& [key, value] : range) keys.push_back(key);
    return keys;
}

TEST(disk_map, reads_as_a_sorted_map_does) {
    const tenure::disk_map<int, Message> map{{3, {"c"}}, {-1, {"a"}}, {3, {"again"}}, {2, {"b", true}}};
    EXPECT_EQ(map.size(), 3U);
    EXPECT_EQ(keys_in(map), (std::vector{-1, 2, 3}));
    EXPECT_EQ(keys_in(map.reversed()), (std::vector{3, 2, -1}));
    EXPECT_EQ(keys_in(map.between(-1, 3)), (std::vector{-1, 2}));
    EXPECT_EQ(keys_in(map.between(3, -1)), std::vector<int>());
    EXPECT_EQ(keys_in(map | std::views::reverse | std::views::take(2)), (std::vector{3, 2}));
    EXPECT_EQ(map.at(3).body, "c");
    EXPECT_THROW((void)map.at(0), std::out_of_range);
    EXPECT_THROW((void)*map.end(), std::out_of_range);
    EXPECT_EQ(map.get(0), std::nullopt);
    EXPECT_TRUE(map.find(0) == map.end() && map.find(2)->second.seen && map.upper_bound(2).key() == 3);
    EXPECT_EQ(std::prev(map.end())->first, 3);
    EXPECT_EQ(std::ranges::count_if(map, [](const auto& entry) { return entry.second.seen; }), 1);
    EXPECT_TRUE(map == decltype(map)(map.begin(), map.end()));
    EXPECT_FALSE((map == tenure::disk_map<int, Message>{{-1, {"a"}}, {2, {"b"}}, {3, {"c"}}}));
}

template <class K>
void expect_order(const std::vector<K>& ascending) {
    auto file = tenure::open_in_memory<tenure::disk_map<K, std::uint8_t>>();
    for (std::size_t rank = ascending.size(); rank-- != 0;)
        EXPECT_TRUE(file.edit().insert_or_assign(ascending[rank], static_cast<std::uint8_t>(rank)));
    file.compact();
    std::size_t rank = 0;
    for (const auto& [key, stored] : *file) {
        EXPECT_TRUE(key == ascending.at(rank) && stored == rank) << rank;
        ++rank;
    }
    EXPECT_EQ(rank, ascending.size());
}

TEST(disk_map, orders_every_kind_of_key) {
    using namespace std::string_literals;
    const tenure::integer huge("123456789012345678901234567890"), past_int64("9223372036854775808");
    expect_order<std::int64_t>({INT64_MIN, -256, -1, 0, 255, INT64_MAX});
    expect_order<float>({-INFINITY, -1.5F, -1e-40F, 0, 1e-40F, 2, INFINITY});
    expect_order<tenure::integer>({-huge, -past_int64 - 1, -past_int64, -256, -255, 0, 255, 256, past_int64, huge});
    expect_order<std::pair<tenure::string, char>>({{"", 'z'},
                                                   {"\0"s, 'a'},
                                                   {"\0\0"s, 'a'},
                                                   {"a", 'a'},
                                                   {"a", '\xFF'},
                                                   {"a\0"s, '\0'},
                                                   {long_text(1) + '\0', 'a'},
                                                   {"\xFF", 'a'}});
}

TEST(disk_map, takes_the_two_zeros_and_all_nans_for_one_key_each) {
    const tenure::disk_map<double, int> map{{-0.0, 1}, {0.0, 2}, {NAN, 3}, {-NAN, 4}};
    EXPECT_EQ(map.size(), 2U);
    EXPECT_EQ(map.at(0.0), 1);
    EXPECT_TRUE(std::isnan(map.rbegin()->first));
}

TEST(disk_map, refuses_a_key_past_the_limit) {
    auto file = tenure::open_in_memory<tenure::disk_map<tenure::string, int>>();
    file.edit().insert_or_assign(std::string(65'535, 'k'), 1);
    EXPECT_EQ(failure_of([&] { file.edit().insert_or_assign(std::string(65'536, 'k'), 2); }), errc::limit);
    EXPECT_TRUE(file->size() == 1 && file->at(std::string(65'535, 'k')) == 1);
}

TEST(disk_map, may_be_edited_in_a_loop_over_it) {
    auto file = tenure::open_in_memory<Mail>();
    add_messages(file, 0, 2000);
    const auto messages = file.edit().messages();
    int next = 0;
    for (const auto& [id, message] : *messages) {
        EXPECT_EQ(id, next++);
        id % 3 != 0 ? void(messages.erase(id))
                    : messages.modify(id, [](Message& one) { one.body += std::string(99, '+'); });
    }
    EXPECT_EQ(next, 2000);
    for (const auto& [id, message] : messages->reversed()) EXPECT_EQ(messages.erase(id), 1U);
    EXPECT_EQ(file.census().allocations, 1U);
}

TEST(disk_map, iterators_see_every_edit) {
    auto file = tenure::open_in_memory<Mail>();
    add_messages(file, 0, 2000);
    const auto messages = file.edit().messages();
    auto item = messages->find(3);
    for (int turn = 0; turn < 3; ++turn) messages.insert_or_assign(item->first, {item->second.body + "+"});
    EXPECT_EQ(messages->at(3).body, long_text(3) + "+++");
    messages.erase(4);
    messages.erase(2);
    EXPECT_EQ(std::next(item).key(), 5);
    EXPECT_EQ(std::prev(item).key(), 1);
    messages.clear();
    EXPECT_EQ(item.key(), 3);
    EXPECT_EQ(item.value().seen, false);
    EXPECT_TRUE(std::next(item) == messages->end());
}

TEST(disk_map, erases_by_iterator_and_by_predicate) {
    auto file = tenure::open_in_memory<Mail>();
    add_messages(file, 0, 600);
    const auto messages = file.edit().messages();
    for (auto item = messages->begin(); item != messages->end();)
        item.key() % 2 == 0 ? item = messages.erase(item) : ++item;
    EXPECT_EQ(messages.erase_if([](int id, const Message&) { return id % 3 == 0; }), 100U);
    EXPECT_EQ(messages.erase_if([](const auto& item) { return item.first > 7; }), 197U);
    std::vector<int> left;
    std::ranges::copy(*messages | std::views::keys, std::back_inserter(left));
    EXPECT_EQ(left, (std::vector{1, 5, 7}));
    const auto [first, end] = messages->equal_range(5);
    EXPECT_EQ(std::pair(first.key(), end.key()), std::pair(5, 7));
    static_assert(!std::is_assignable_v<decltype((messages->at(1).body)), const char*>);
}

TEST(disk_map, modify_commits_only_what_differs) {
    auto file = tenure::open_in_memory<Mail>();
    add_messages(file, 0, 2000);
    file.edit().wallpaper().set(long_text(1));
    const std::uint64_t before = file.stats().journal_bytes;
    EXPECT_EQ(file.edit().messages().modify(7, [](Message& one) { return one.body; }), long_text(7));
    file.edit().wallpaper().modify([](tenure::string&) {});
    file.edit().modify([](Mail& all) { all.wallpaper = all.wallpaper.load(); });
    EXPECT_THROW(file.edit().messages().modify(-1, [](Message&) {}), std::out_of_range);
    EXPECT_EQ(failure_of([&] { file.edit().messages().modify(7, [&](Message&) { file.edit().unread() += 1; }); }),
              errc::in_transaction);
    EXPECT_EQ(file.stats().journal_bytes, before);
}

TEST(disk_map, names_its_changed_keys) {
    auto file = tenure::open_in_memory<Mail>();
    add_messages(file, 0, 1000);
    std::vector<std::string> paths;
    std::vector<int> keys;
    const auto listening = file.on_change([&](const tenure::changes& changed) {
        paths = changed.paths();
        keys = changed.keys(file.edit().messages());
        EXPECT_FALSE(changed.touches(file.edit().archive()));
    });
    file.transact([&] {
        file.edit().messages().erase(77);
        file.edit().messages().insert_or_assign(-5, {});
        file.edit().wallpaper().set("new");
    });
    EXPECT_EQ(paths, (std::vector<std::string>{"/messages/-5", "/messages/77", "/wallpaper"}));
    EXPECT_EQ(keys, (std::vector{-5, 77}));
    file.edit().messages().erase_between(100, 900);
    EXPECT_TRUE(keys.size() == 800 && keys.front() == 100 && keys.back() == 899);
    file.edit().messages().clear();
    EXPECT_TRUE(keys.size() == 200 && paths == std::vector<std::string>{"/messages"});
}

TEST(disk_map, is_undone_within_a_scope_while_folding_goes_on_outside) {
    auto file = tenure::open_in_memory<Mail>();
    add_messages(file, 0, 500);
    file.keep_history({}, file.edit().messages());
    file.edit().messages().erase_between(10, 490);
    for (int id = 0; id < 500; ++id) file.edit().archive().insert_or_assign(id, {long_text(id)});
    file.compact();
    EXPECT_TRUE(file.undo() && !file.can_undo());
    EXPECT_TRUE(file->messages == file->archive);
}

struct Settings {
    int volume = 7;
};
TENURE_RECORD(Settings, volume)

TEST(on_disk, starts_as_its_type_does_and_keeps_a_zero) {
    const support::scratch folder;
    EXPECT_EQ(tenure::open<tenure::on_disk<Settings>>(folder / "f")->load().volume, 7);
    tenure::open<tenure::on_disk<Settings>>(folder / "f").edit().set({.volume = 0});
    const auto file = tenure::open<tenure::on_disk<Settings>>(folder / "f");
    EXPECT_TRUE(file->load().volume == 0 && file.census().allocations == 1);
}

TEST(cursors, read_copies_and_replace_whole_values) {
    const support::scratch folder;
    auto typed = tenure::open<Mail>(folder / "f");
    add_messages(typed, 0, 1000);
    typed.close();
    std::optional<tenure::view> kept;
    {
        auto file = tenure::dynamic_file::open(folder / "f", {.debug_heap = true});
        const tenure::cursor messages = file.edit()["messages"];
        const tenure::view key = std::next(messages->items().begin(), 500)->key;
        kept = messages->find(key);
        EXPECT_EQ(failure_of([&] { (void)messages.find(key); }), errc::schema_mismatch);
        EXPECT_EQ(failure_of([&] { (void)file.edit()["wallpaper"].value(); }), errc::schema_mismatch);
        EXPECT_EQ(failure_of([&] { messages.insert_or_assign(key, key); }), errc::schema_mismatch);
        EXPECT_EQ(messages.erase_between(messages->items().begin()->key, key), 500U);
        EXPECT_TRUE(messages.erase_key(key) && file.edit()["archive"].insert_or_assign(key, *kept));
        file.edit()["wallpaper"].set((*kept)["body"]);
        EXPECT_EQ(messages->lower_bound(key)->key.as_int64(), 501);
    }
    typed = tenure::open<Mail>(folder / "f");
    EXPECT_TRUE(typed->messages.size() == 499 && typed->archive.at(500).body == long_text(500));
    EXPECT_EQ(typed->wallpaper.load(), long_text(500));
}

TEST(cursors, an_undo_reaches_a_table_that_was_dropped) {
    tenure::schema_builder types;
    const tenure::type_id text = types.add(tenure::kind::string);
    auto file = tenure::dynamic_file::open_in_memory(types.finish(types.add(tenure::kind::disk_map, {text, text})),
                                                     {.debug_heap = true});
    const tenure::detached_value word = file.make(file.schema()[file.schema().root()].members[0].type);
    word.edit().set_string(std::string(9000, 'w'));
    file.keep_history(10);
    {
        tenure::detached_value draft = file.make(file.schema().root());
        for (const char* key : {"a", "b", "c"}) draft.edit().insert_or_assign(key, *word);
        file.edit().set(std::move(draft));
    }
    while (file.undo()) {
    }
    EXPECT_EQ(file->size(), 0U);
    while (file.redo()) {
    }
    EXPECT_TRUE(file->size() == 3 && (*file)["c"].as_string() == word->as_string());
}

TEST(cursors, a_schema_may_not_put_a_shared_on_disk) {
    tenure::schema_builder types;
    const tenure::type_id shared = types.add(tenure::kind::shared, {types.add(tenure::kind::string)});
    EXPECT_THROW((void)types.finish(types.add(tenure::kind::on_disk, {types.add(tenure::kind::vector, {shared})})),
                 std::invalid_argument);
}

}  // namespace
}  // namespace mail
