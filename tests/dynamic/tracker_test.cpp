// Each item has a serial number of its own, so a tracker that has strayed shows another.
#include <gtest/gtest.h>

#include <list>
#include <numeric>
#include <random>
#include <set>
#include <tenure/check.hpp>
#include <tenure/tracker.hpp>

#include "dynamic/access.hpp"
#include "dynamic/samples.hpp"
#include "support/scratch.hpp"

namespace tracking {
namespace {

using support::failure_of;
using tenure::cursor;
using tenure::dynamic_file;
using tenure::errc;
using tenure::kind;
using tenure::view;

/// An item has a serial, a count, a list of items and a map of them.
tenure::schema item_schema() {
    return samples::schema_of([](tenure::schema_builder& b) {
        const tenure::type_id item = b.declare(), number = b.add_number(kind::signed_integer, 8);
        b.define(item, {.kind = kind::record,
                        .name = "Item",
                        .members = {{"serial", number},
                                    {"count", number},
                                    {"list", b.add(kind::vector, {item})},
                                    {"map", b.add(kind::map, {b.add(kind::string), item})}}});
        return item;
    });
}

std::int64_t serial_of(const view& item) { return item["serial"].as_int64(); }

struct witness final : tenure::tracker {
    explicit witness(const cursor& item) : tracker(item), serial(serial_of(*item)) {}

    void on_leave(const view& last, bool by_refresh) noexcept override {
        EXPECT_EQ(serial_of(last), serial);
        EXPECT_FALSE(std::exchange(has_left, true));
        was_by_refresh = by_refresh;
    }
    void on_return() noexcept override {
        EXPECT_TRUE(std::exchange(has_left, false));
        ++returns;
    }

    const std::int64_t serial;
    bool has_left = false, was_by_refresh = false;
    int returns = 0;
};

void collect(const cursor& item, std::vector<cursor>& all) {
    all.push_back(item);
    for (std::size_t at = 0; at < item["list"]->size(); ++at) collect(item["list"][at], all);
    for (const view::entry& entry : item["map"]->entries()) collect(*item["map"].find(entry.key), all);
}

std::vector<cursor> items_of(dynamic_file& file) {
    std::vector<cursor> all;
    collect(file.edit(), all);
    return all;
}

std::set<std::int64_t> serials_in(dynamic_file& file) {
    std::set<std::int64_t> all;
    for (const cursor& item : items_of(file)) all.insert(serial_of(*item));
    return all;
}

class random_editor {
public:
    random_editor(dynamic_file& file, unsigned seed) : file_(file), random_(seed) {}

    std::size_t below(std::size_t count) { return random_() % count; }
    /// The root is the likeliest, so that its containers grow long.
    cursor any_item(dynamic_file& file) {
        const std::vector<cursor> all = items_of(file);
        return all[below(2) == 0 ? 0 : below(all.size())];
    }

    /// With `moves`, also those edits that another writer's log shows as replacements.
    void edit(bool moves) {
        const cursor item = any_item(file_), list = item["list"], map = item["map"];
        const std::size_t size = list->size();
        file_.transact([&] {
            switch (below(moves ? 13 : 11)) {
                case 0:
                case 1:
                case 2: return name(list.insert(below(size + 1)));
                case 3: return size == 0 ? void() : list.erase(below(size));
                case 4: return size == 0 ? void() : replace(list[below(size)]);
                case 5:
                case 6: return replace(map.append_key(std::to_string(below(60))));
                case 7:
                    return void(map->size() != 0 && map.erase_key(std::string(map->items().begin()->key.as_string())));
                case 8: return below(20) == 0 ? (below(2) == 0 ? list : map).erase_all() : void();
                case 9:
                case 10: return item["count"].set_int64(++last_serial_);
                case 11: return shuffle(list);
                default: return size == 0 ? void() : move_to_root(list, below(size));
            }
        });
    }

private:
    void name(const cursor& item) { item["serial"].set_int64(++last_serial_); }
    void replace(const cursor& item) {
        item.clear();
        name(item);
    }
    void shuffle(const cursor& list) {
        std::vector<std::uint32_t> order(list->size());
        std::iota(order.begin(), order.end(), 0U);
        std::ranges::shuffle(order, random_);
        list.reorder(order);
    }
    void move_to_root(const cursor& list, std::size_t index) {
        tenure::detached_value taken = list[index].take();
        list.erase(index);
        file_.edit()["list"].insert(0).set(std::move(taken));
    }

    dynamic_file& file_;
    std::mt19937 random_;
    std::int64_t last_serial_ = 0;
};

void expect_all_in_place(dynamic_file& file, const std::list<witness>& witnesses) {
    const std::set<std::int64_t> present = serials_in(file);
    for (const witness& one : witnesses) {
        const std::optional<cursor> place = one.place();
        ASSERT_EQ(place.has_value(), present.contains(one.serial)) << one.serial;
        ASSERT_EQ(one.has_left, !place);
        ASSERT_EQ(place ? serial_of(**place) : one.serial, one.serial);
    }
}

TEST(Tracker, StaysWithItsValueThroughEditsRollbacksAndHistory) {
    for (unsigned seed = 0; seed < 8; ++seed) {
        SCOPED_TRACE(seed);
        auto file = dynamic_file::open_in_memory(item_schema(), {.debug_heap = seed % 2 == 0});
        file.keep_history(seed % 4 * 3);
        random_editor editor(file, seed);
        std::list<witness> witnesses;
        std::vector<tenure::transaction> open;
        for (int round = 0; round < 500; ++round) {
            const std::size_t choice = editor.below(16);
            if (choice == 0) {
                open.push_back(file.begin());
            } else if (choice <= 3 && !open.empty()) {
                choice == 1 ? open.back().commit() : open.back().rollback();
                open.pop_back();
            } else if (choice <= 3) {
                choice == 1 ? file.redo() : file.undo();
            } else {
                editor.edit(true);
            }
            witnesses.emplace_back(editor.any_item(file));
            if (witnesses.size() > 60)
                witnesses.erase(std::next(witnesses.begin(), static_cast<int>(editor.below(60))));
            ASSERT_NO_FATAL_FAILURE(expect_all_in_place(file, witnesses));
        }
    }
}

TEST(Tracker, FollowsAnotherWritersShiftsAndEdits) {
    for (unsigned seed = 0; seed < 6; ++seed) {
        SCOPED_TRACE(seed);
        const support::scratch folder;
        auto writer = dynamic_file::open(folder / "file", item_schema());
        auto follower = dynamic_file::follow(folder / "file");
        random_editor editor(writer, seed);
        std::list<witness> witnesses;
        for (int round = 0; round < 150; ++round) {
            for (std::size_t edits = editor.below(8); edits-- > 0;) editor.edit(false);
            follower.refresh();
            ASSERT_EQ(serials_in(follower), serials_in(writer));
            // In a map it is for the tracker's owner to compare.
            std::erase_if(witnesses, [](const witness& one) { return one.returns != 0; });
            ASSERT_NO_FATAL_FAILURE(expect_all_in_place(follower, witnesses));
            std::erase_if(witnesses, [](const witness& one) { return one.has_left && one.was_by_refresh; });
            for (int added = 0; added < 3; ++added) witnesses.emplace_back(editor.any_item(follower));
        }
    }
}

TEST(Tracker, NeverShowsAnotherUnannouncedAfterMovesAndReloads) {
    for (unsigned seed = 0; seed < 4; ++seed) {
        SCOPED_TRACE(seed);
        const support::scratch folder;
        auto writer = dynamic_file::open(folder / "file", item_schema());
        auto follower = dynamic_file::follow(folder / "file");
        random_editor editor(writer, seed);
        for (int round = 0; round < 100; ++round) {
            std::list<witness> witnesses;
            // After a reload, a key is all that tells which value is which.
            const bool reloads = round % 10 == 9;
            for (const cursor& item : items_of(follower)) {
                for (std::size_t at = 0; at < item["list"]->size(); ++at) witnesses.emplace_back(item["list"][at]);
            }
            for (int edits = 0; edits < 4; ++edits) editor.edit(true);
            if (reloads) writer.compact();
            follower.refresh();
            for (const witness& one : witnesses) {
                const std::optional<cursor> place = one.place();
                ASSERT_TRUE(!place || one.returns != 0 || serial_of(**place) == one.serial) << round;
            }
        }
    }
}

TEST(Tracker, AContainerIsTheSameOnceEmptiedAndAnotherOnceCleared) {
    auto file = dynamic_file::open_in_memory(item_schema());
    file.keep_history(10);
    const tenure::tracker list(file.edit()["list"]);
    list.place()->push_back();
    list.place()->erase(0);
    list.place()->push_back();
    list.place()->erase_all();
    while (file.undo()) ASSERT_TRUE(list.place());
    file.edit()["list"].clear();
    EXPECT_FALSE(list.place());
    EXPECT_TRUE(list.is_traceable());
    file.clear_history();
    EXPECT_FALSE(list.is_traceable());
    file.close();
    EXPECT_EQ(failure_of([&] { (void)list.place(); }), errc::closed);
}

TEST(AppendKey, KeepsTheOrderOfInsertionInBoundedSpaceAlsoInAFollower) {
    const support::scratch folder;
    auto file = dynamic_file::open(folder / "file", item_schema());
    auto follower = dynamic_file::follow(folder / "file");
    std::vector<std::string> paths;
    const tenure::subscription listing = file.on_change([&](const tenure::changes& commit) { paths = commit.paths(); });
    const cursor map = file.edit()["map"];
    for (int key = 0; key < 1000; ++key) {
        map.append_key(std::to_string(key));
        ASSERT_EQ(paths, std::vector{key == 0 ? "/map" : "/map/" + std::to_string(key)});
        if (key >= 20) map.erase_key(std::to_string(key - 20));
        if (key % 300 == 39) file.compact();
        if (key % 7 == 0) follower.refresh();
    }
    follower.refresh();
    for (dynamic_file* one : {&file, &follower}) {
        int next = 980;
        for (const view::entry& entry : (**one)["map"].items())
            EXPECT_EQ(entry.key.as_string(), std::to_string(next++));
        EXPECT_EQ(next, 1000);
        // An entry has 41 bytes.
        EXPECT_LT(one->census().bytes, 60 * 41U);
        EXPECT_LT(tenure::detail::handle_in(tenure::detail::dynamic_access::value_of((**one)["map"]))->count, 200U);
    }
    EXPECT_TRUE(tenure::check(folder / "file").clean());
}

TEST(DynamicDefaults, FillANewFileAndEachRecordThatGainsAField) {
    const support::scratch folder;
    const auto rows = [](bool has_name) {
        return samples::schema_of([=](tenure::schema_builder& b) {
            std::vector<tenure::member> fields{{"id", b.add(kind::integer)}};
            if (has_name) fields.push_back({"name", b.add(kind::string)});
            return b.add(kind::vector, {b.add_record("Row", fields)});
        });
    };
    const tenure::dynamic_defaults two_rows{.root = [](const cursor& zero) { zero.resize(2); }};
    EXPECT_EQ(dynamic_file::open_or_create(folder / "file", rows(false), {}, two_rows)->size(), 2U);
    EXPECT_TRUE(dynamic_file::open_or_create(folder / "file", item_schema()).schema() == rows(false));

    int made = 0;
    const auto name = [&](const cursor& zero) { zero["name"].set_string(support::long_text(made++)); };
    const auto file = dynamic_file::open(folder / "file", rows(true), {}, {.record = name});
    EXPECT_EQ((std::set<std::string_view>{(*file)[0]["name"].as_string(), (*file)[1]["name"].as_string()}),
              (std::set<std::string_view>{support::long_text(0), support::long_text(1)}));
}

}  // namespace
}  // namespace tracking
