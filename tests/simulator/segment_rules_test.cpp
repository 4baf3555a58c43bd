// The rules that order a segment's writing and reuse, each in a coincidence that random trials seldom make.
#include <gtest/gtest.h>

#include <iostream>
#include <tenure/on_disk.hpp>
#include <tenure/tenure.hpp>

#include "simulator/disk.hpp"
#include "support/scratch.hpp"

namespace segment_rules_test {
namespace {

using parcel = tenure::on_disk<tenure::string>;
using support::failure_of;

std::string text_of(char letter) {
    std::string text(300, letter);
    return text;
}

/// Its letter, or `?` if it cannot be read.
char letter_in(const parcel& stored) {
    char letter = '?';
    failure_of([&] { letter = stored.load()[0]; });
    return letter;
}

void reuse_all_space(tenure::file<parcel>& file) {
    for (const char letter : {'x', 'y', 'z'}) {
        file.write([&](const tenure::guard<parcel>& stored) { stored.set(text_of(letter)); });
        file.compact();
    }
}

TEST(segment_rules, one_that_did_not_arrive_makes_a_torn_tail) {
    simulator::disk disk(1), cut(1);
    disk.background_percent = 0;
    auto file = tenure::open<parcel>("f", disk.options());
    file.edit().set(text_of('a'));
    file.sync();
    file.edit().set(text_of('b'));
    std::string bytes = disk.contents("f");
    bytes.at(bytes.find(text_of('b'))) = 'a';
    cut.set_contents("f", bytes);

    auto follower = tenure::follow<parcel>("f", cut.options());
    EXPECT_EQ(letter_in(*follower), 'a');
    EXPECT_FALSE(follower.refresh());
    auto recovered = tenure::open<parcel>("f", cut.options());
    EXPECT_EQ(letter_in(*recovered), 'a');
    EXPECT_GT(recovered.recovery().discarded_bytes, 0U);
    recovered.edit().set(text_of('c'));
    EXPECT_TRUE(follower.refresh());
    EXPECT_EQ(letter_in(*follower), 'c');
}

TEST(segment_rules, the_next_writer_writes_again_what_a_failed_sync_dropped) {
    int losses = 0;
    for (unsigned seed = 0; seed < 10; ++seed) {
        simulator::disk disk(seed);
        disk.background_percent = 0;
        auto file = tenure::open<parcel>("f", disk.options());
        file.edit().set(text_of('a'));
        disk.failing = {simulator::operation::sync};
        EXPECT_EQ(failure_of([&] { file.close(); }), tenure::errc::io);
        tenure::open<parcel>("f", disk.options()).sync();
        const auto survivor = disk.after_power_cut();
        losses += letter_in(*tenure::open<parcel>("f", survivor->options())) == 'a' ? 0 : 1;
    }
    std::cout << "measured: " << losses << " of 10 synced segments lost\n";
    EXPECT_EQ(losses, 0);
}

TEST(segment_rules, none_is_reused_while_a_crash_could_bring_it_back) {
    int losses = 0;
    for (unsigned seed = 0; seed < 10; ++seed) {
        simulator::disk disk(seed);
        // So that several commits come within each round of the background.
        disk.setting.backlog_bytes = 8192;
        disk.background_percent = 5;
        auto file = tenure::open<parcel>("f", disk.options());
        for (char letter = 'a'; letter <= 'z'; ++letter) {
            file.edit().set(text_of(letter));
            if (letter == 'a') file.sync();
            losses += letter_in(*tenure::open<parcel>("f", disk.after_power_cut()->options())) == '?' ? 1 : 0;
            // Opening verifies what lies past the synced position, and would take a reused segment for a torn tail.
            losses += letter_in(*tenure::open<parcel>("f", disk.after_process_crash()->options())) != letter ? 1 : 0;
        }
    }
    std::cout << "measured: " << losses << " of 520 crashes lost a commit\n";
    EXPECT_EQ(losses, 0);
}

TEST(segment_rules, a_follower_guards_what_it_is_about_to_mark) {
    int losses = 0;
    for (int quiet_reads = 0; quiet_reads < 10; ++quiet_reads) {
        simulator::disk disk(1);
        disk.background_percent = 0;
        auto file = tenure::open<parcel>("f", disk.options());
        file.edit().set(text_of('a'));
        auto follower = tenure::follow<parcel>("f", disk.options());
        file.edit().set(text_of('b'));
        disk.during_read = [&, left = quiet_reads]() mutable {
            if (left-- != 0) return;
            for (const char letter : {'c', 'd', 'e'}) {
                file.edit().set(text_of(letter));
                file.sync();
            }
        };
        follower.refresh();
        disk.during_read = nullptr;
        losses += letter_in(*follower) == '?' ? 1 : 0;
    }
    std::cout << "measured: " << losses << " of 10 followers lost a segment\n";
    EXPECT_EQ(losses, 0);
}

TEST(segment_rules, a_writer_whose_turn_has_ended_keeps_its_state) {
    const support::scratch folder;
    auto one = tenure::open<parcel>(folder / "f", {.take_turns = true});
    auto other = tenure::open<parcel>(folder / "f", {.take_turns = true});
    one.write([](const tenure::guard<parcel>& stored) { stored.set(text_of('a')); });
    reuse_all_space(other);
    EXPECT_EQ(letter_in(*one), 'a');
    EXPECT_EQ(one.read(letter_in), 'z');
}

TEST(segment_rules, a_reader_keeps_its_state_through_one_writer_and_the_next) {
    simulator::disk disk(1);
    auto file = tenure::open<parcel>("f", disk.options());
    file.edit().set(text_of('a'));
    tenure::options settings = disk.options();
    settings.read_only = true;
    const auto reader = tenure::open<parcel>("f", settings);
    reuse_all_space(file);
    EXPECT_EQ(letter_in(*reader), 'a');
    file.close();
    file = tenure::open<parcel>("f", disk.options());
    reuse_all_space(file);
    EXPECT_EQ(letter_in(*reader), 'a');
}

TEST(segment_rules, a_follower_keeps_copies_from_before_and_after_a_reload) {
    simulator::disk disk(1);
    auto file = tenure::open<parcel>("f", disk.options());
    file.edit().set(text_of('a'));
    auto follower = tenure::follow<parcel>("f", disk.options());
    const parcel first = *follower;
    reuse_all_space(file);
    file.edit().set(text_of('b'));
    follower.refresh();
    const parcel second = *follower;
    file.edit().set(text_of('c'));
    follower.refresh();
    reuse_all_space(file);
    EXPECT_EQ(letter_in(first), 'a');
    EXPECT_EQ(letter_in(second), 'b');
}

}  // namespace
}  // namespace segment_rules_test
