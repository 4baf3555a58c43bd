// What a follower keeps, and what it tells, when the file changes under it.
#include <gtest/gtest.h>

#include <tenure/dynamic_file.hpp>

#include "log/header.hpp"
#include "sharing/bank.hpp"
#include "simulator/disk.hpp"

namespace {

using namespace std::chrono_literals;
using support::failure_of;
using support::long_text;
using tenure::errc;
using path_list = std::vector<std::string>;

struct entry_note {
    tenure::string title{};
    int stars = 0;
    tenure::vector<tenure::string> tags{};
};
TENURE_RECORD(entry_note, title, stars, tags)

struct book {
    tenure::vector<entry_note> notes{};
    tenure::map<int, entry_note> by_number{};
    tenure::vector<tenure::shared<entry_note>> objects{};
    tenure::weak<entry_note> chosen{};
};
TENURE_RECORD(book, notes, by_number, objects, chosen)

namespace later {
struct book : ::book {
    int edition = 2;
};
TENURE_RECORD(book, notes, by_number, objects, chosen, edition)
}  // namespace later

entry_note note_number(int number) { return {long_text(number), number, {long_text(-number)}}; }

class a_follower : public testing::Test {
protected:
    a_follower() {
        // No space is reused, and no cleaning comes between the test's commits.
        disk.background_percent = 0;
        disk.setting.idle_garbage_bytes = 1 << 20;
        file.close();
        file = tenure::open<book>("f", disk.options());
        fill(file.edit(), false);
        view.refresh();
        listening = view.on_change([this](const tenure::changes& changes) { heard.push_back(changes.paths()); });
    }

    /// In either order the values are the same, and the ids are not.
    static void fill(const tenure::guard<book>& whole, bool map_first) {
        for (const bool is_map : {map_first, !map_first}) {
            for (int number = 0; number < 8; ++number) {
                is_map ? void(whole.by_number().insert_or_assign(number, note_number(number)))
                       : void(whole.notes().push_back(note_number(number)));
            }
        }
        whole.objects().push_back(tenure::make_shared<entry_note>(note_number(9)));
        whole.chosen().set(whole->objects[0]);
    }

    /// What a refresh tells, and whether it reloads.
    void expect_refresh(const path_list& paths, bool reloads) {
        const unsigned before = disk.pins_taken;
        EXPECT_EQ(view.refresh(), !paths.empty());
        EXPECT_EQ(std::exchange(heard, {}), std::vector<path_list>(paths.empty() ? 0 : 1, paths));
        EXPECT_EQ(disk.pins_taken != before, reloads);
        EXPECT_FALSE(view.wait(0ms));
    }

    void kill_writer() {
        disk.is_caller_dead = true;
        EXPECT_THROW(file.sync(), tenure::error);
        EXPECT_THROW(file.close(), tenure::error);
        disk.is_caller_dead = false;
    }

    void erase_first_frame_since(const std::string& before) {
        const std::string after = disk.contents("f");
        std::size_t start = tenure::detail::first_extent_offset;
        while (before[start] == after[start]) ++start;
        disk.open("f", tenure::detail::open_mode::write)->write(start, std::array<std::byte, 20>{});
    }

    simulator::disk disk{1};
    tenure::file<book> file = tenure::open<book>("f", disk.options());
    tenure::file<book> view = tenure::follow<book>("f", disk.options());
    tenure::subscription listening;
    std::vector<path_list> heard;
};

TEST_F(a_follower, stands_still_and_then_hears_once_of_the_net_change) {
    expect_refresh({}, false);
    file.edit().notes()[1].stars() += 1;
    file.edit().notes()[2].stars() += 1;
    file.edit().notes()[2].stars() -= 1;
    file.edit().by_number()[3].title().append("!");
    file.edit().by_number().erase(4);
    EXPECT_TRUE(view.wait(0ms) && view->notes[1].stars == 1);
    expect_refresh({"/by_number/3/title", "/by_number/4", "/notes/1/stars"}, false);
    EXPECT_EQ(view.census(), file.census());
}

TEST_F(a_follower, has_the_guards_go_stale_that_do_in_the_writer) {
    const auto notes = view.edit().notes();
    const auto before = notes[1], erased = notes[2], after = notes[3];
    const auto moved_tag = notes[5].tags()[0], erased_tag = erased.tags()[0];
    const char* const moved_text = moved_tag->data();
    file.edit().notes().erase(2);
    file.edit().by_number().insert_or_assign(20, file.edit().notes().remove(4));
    file.edit().notes().insert(2, note_number(2));
    expect_refresh({"/by_number/20", "/notes"}, false);
    EXPECT_TRUE(valid(before) && !valid(erased) && !valid(after) && !valid(erased_tag));
    EXPECT_EQ(&*moved_tag, view->by_number.at(20).tags.data());
    EXPECT_EQ(moved_tag->data(), moved_text);
}

TEST_F(a_follower, keeps_a_sparse_maps_entries_where_they_are_when_the_file_drops_the_dead_ones) {
    file.edit().by_number().erase_if([](const auto& item) { return item.first != 2 && item.first != 7; });
    view.refresh();
    heard.clear();
    const auto last = view.edit().by_number()[7];
    const entry_note* const address = &*last;
    file.compact();
    expect_refresh({}, true);
    EXPECT_EQ(view.census(), file.census());
    file.edit().by_number().insert_or_assign(30, note_number(30));
    file.edit().by_number()[7].stars().set(70);
    expect_refresh({"/by_number/30", "/by_number/7/stars"}, false);
    EXPECT_TRUE(&*last == address && last->stars == 70);
}

TEST_F(a_follower, keeps_what_is_equal_in_a_replacement_with_other_ids) {
    const auto tag = view.edit().notes()[3].tags()[0];
    const auto stars = view.edit().by_number()[5].stars();
    const char* const text = tag->data();
    const auto object = view->objects[0];
    file.close();
    for (const bool map_first : {true, false, true}) {
        auto other = tenure::open_in_memory<book>(disk.options());
        fill(other.edit(), map_first);
        other.backup("f");
        expect_refresh({}, true);
    }
    EXPECT_TRUE(tag->data() == text && view->objects[0] == object && view->chosen.lock() == object);

    const auto asking = view.on_change(
        [&](const tenure::changes& changes) { EXPECT_TRUE(changes.touches(stars) && !changes.touches(tag)); });
    tenure::open<book>("f", disk.options()).edit().by_number()[5].stars().set(50);
    expect_refresh({"/by_number/5/stars"}, false);
    EXPECT_EQ(*stars, 50);
}

TEST_F(a_follower, shows_a_weak_again_when_an_undo_brings_its_target_back) {
    file.keep_history(1);
    file.edit().objects().clear();
    auto late = tenure::follow<book>("f", disk.options());
    expect_refresh({"/objects"}, false);
    EXPECT_TRUE(view->chosen.expired() && late->chosen.expired());
    file.undo();
    for (auto* one : {&view, &late}) EXPECT_TRUE(one->refresh() && (*one)->chosen.lock() == (*one)->objects.at(0));
}

TEST_F(a_follower, hears_nothing_of_a_writer_that_restarts_and_tidies_up) {
    std::optional held = file.edit().notes().remove(0);
    file.edit().objects().clear();
    expect_refresh({"/notes", "/objects"}, false);
    kill_writer();
    file = tenure::open<book>("f", disk.options());
    EXPECT_GT(file.recovery().reclaimed_allocations, 0U);
    EXPECT_TRUE(view.wait(0ms));
    expect_refresh({}, false);
}

TEST_F(a_follower, refuses_types_that_it_cannot_read_and_converts_those_that_it_can) {
    tenure::options lenient = disk.options();
    lenient.ignore_unknown_fields = true;
    auto tolerant = tenure::follow<book>("f", lenient);
    const auto title = tolerant.edit().notes()[0].title(), kept = view.edit().notes()[0].title();
    file.close();
    auto upgraded = tenure::open<later::book>("f", disk.options());
    EXPECT_FALSE(tolerant.refresh());
    upgraded.edit().notes()[0].title().set("new");
    EXPECT_TRUE(tolerant.refresh() && *title == "new");
    for (int again = 0; again < 2; ++again) EXPECT_EQ(failure_of([&] { view.refresh(); }), errc::schema_mismatch);
    EXPECT_TRUE(*kept == long_text(0) && heard.empty());
}

TEST_F(a_follower, notices_a_commit_that_the_writer_takes_back) {
    const std::string before = disk.contents("f");
    file.edit().notes()[0].title().set(long_text(99));
    expect_refresh({"/notes/0/title"}, false);
    kill_writer();
    erase_first_frame_since(before);
    expect_refresh({"/notes/0/title"}, true);
    EXPECT_EQ(view->notes[0].title, long_text(0));
}

TEST_F(a_follower, notices_frames_that_were_lost_before_the_last_commit) {
    const std::string before = disk.contents("f");
    for (int stars = 1; stars <= 9; ++stars) file.edit().notes()[0].stars().set(stars);
    expect_refresh({"/notes/0/stars"}, false);
    kill_writer();
    erase_first_frame_since(before);
    tenure::open<book>("f", disk.options()).edit().notes()[1].stars().set(50);
    expect_refresh({"/notes/0/stars", "/notes/1/stars"}, true);
}

TEST_F(a_follower, notices_a_diverged_copy_of_the_same_length_that_is_written_over_the_file) {
    file.close();
    disk.set_contents("copy", disk.contents("f"));
    for (const int stars : {1, 2})
        tenure::open<book>(stars == 1 ? "f" : "copy", disk.options()).edit().notes()[0].stars().set(stars);
    expect_refresh({"/notes/0/stars"}, false);
    const std::string diverged = disk.contents("copy");
    disk.open("f", tenure::detail::open_mode::write)->write(0, std::as_bytes(std::span(diverged)));
    expect_refresh({"/notes/0/stars"}, true);
    EXPECT_EQ(view->notes[0].stars, 2);
}

TEST_F(a_follower, needs_no_reload_for_a_detached_value_that_is_stored_later) {
    auto held = file.edit().notes().remove(0);
    expect_refresh({"/notes"}, false);
    file.edit().by_number().insert_or_assign(9, std::move(held));
    expect_refresh({"/by_number/9"}, false);
    EXPECT_EQ(view->by_number.at(9).title, long_text(0));
}

TEST(following, begins_before_the_first_commit_and_outlives_a_rename) {
    const support::scratch folder;
    support::write_file(folder / "f", "");
    auto view = tenure::follow<int>(folder / "f");
    EXPECT_FALSE(view.wait(1ms) || view.refresh());
    auto file = tenure::open<int>(folder / "f");
    file.edit().set(1);
    EXPECT_TRUE(view.wait(std::chrono::hours::max()) && view.refresh() && *view == 1);
    std::filesystem::rename(folder / "f", folder / "g");
    file.edit().set(2);
    EXPECT_TRUE(view.refresh() && *view == 2);
    EXPECT_EQ(failure_of([&] { view.write([](auto) {}); }), errc::read_only);
    EXPECT_EQ(failure_of([&] { tenure::open<int>(folder / "g", {.read_only = true}).refresh(); }), errc::read_only);
    EXPECT_FALSE(file.refresh());
    view.close();
    EXPECT_EQ(failure_of([&] { view.wait(1ms); }), errc::closed);
}

}  // namespace
