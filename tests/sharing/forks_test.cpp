// Where the system loses a page, the next writer goes on from before it. The frames after that page may stay intact.
#include <gtest/gtest.h>

#include <tenure/tenure.hpp>

#include "log/log_reader.hpp"
#include "simulator/disk.hpp"

namespace {

using texts = tenure::vector<tenure::string>;

/// A file with holes, so that the next writer need not write over the commits that were cut off.
struct forked_file {
    /// The handles have read all but the last `unread` of those. The commit in their place sets the first text.
    forked_file(unsigned unread, const tenure::string& kept) {
        auto first = tenure::open<texts>("f", disk.options());
        first.edit().set(texts(3));
        for (char letter = 'a'; letter <= 'z'; ++letter) first.edit()[0].set(std::string(100, letter));
        first.sync();
        kill(first);

        // Without cleaning, the length of the text decides that of the log.
        disk.background_percent = 0;
        disk.setting.idle_garbage_bytes = 1 << 20;
        first = tenure::open<texts>("f", disk.options());
        const std::uint64_t lost_offset = log_end().offset;
        for (unsigned left = 6; left-- > 0;) {
            first.edit()[1].set(std::string(17 + left, '-'));
            if (left != unread) continue;
            tenure::options turns = disk.options();
            turns.take_turns = true;
            follower = tenure::follow<texts>("f", disk.options());
            writer = tenure::open<texts>("f", turns);
        }
        kill(first);
        const std::uint64_t lost_position = log_end().position;
        disk.open("f", tenure::detail::open_mode::write)->write(lost_offset, std::array<std::byte, 20>{});

        auto second = tenure::open<texts>("f", disk.options());
        second.edit()[0].set(kept);
        second.sync();
        kill(second);
        are_equally_long = log_end().position == lost_position;
    }

    tenure::detail::log_cursor log_end() {
        const auto file = disk.open("f", tenure::detail::open_mode::read);
        tenure::detail::log_reader log(*file, false, nullptr);
        for (tenure::detail::frame found; log.next(found);) continue;
        return log.log().end;
    }

    void kill(tenure::file<texts>& file) {
        disk.is_caller_dead = true;
        EXPECT_THROW(file.close(), tenure::error);
        disk.is_caller_dead = false;
    }

    simulator::disk disk{1};
    std::optional<tenure::file<texts>> follower, writer;
    bool are_equally_long = false;
};

/// With a new branch that is shorter than the old, as long, and longer.
void for_each_fork(const std::function<void(forked_file&, const tenure::string&)>& check) {
    unsigned equally_long = 0;
    for (const unsigned unread : {0U, 2U}) {
        for (std::size_t length = 170; length < 210; ++length) {
            SCOPED_TRACE(testing::Message() << "unread " << unread << ", length " << length);
            const tenure::string kept(std::string(length, '+'));
            forked_file fork(unread, kept);
            equally_long += fork.are_equally_long ? 1 : 0;
            check(fork, kept);
        }
    }
    EXPECT_GT(equally_long, 0U);
}

TEST(a_fork, is_left_by_a_follower_in_one_refresh) {
    for_each_fork([](forked_file& fork, const tenure::string& kept) {
        fork.follower->refresh();
        EXPECT_EQ(**fork.follower, (texts{kept, "", ""}));
    });
}

TEST(a_fork, is_left_by_a_writer_before_its_turn) {
    for_each_fork([](forked_file& fork, const tenure::string& kept) {
        fork.writer->write([](const auto& all) { all[2].set("next"); });
        fork.writer->close();
        EXPECT_EQ(*tenure::open<texts>("f", fork.disk.options()), (texts{kept, "", "next"}));
    });
}

}  // namespace
