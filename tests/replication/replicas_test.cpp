// A file that is kept current, beside its readers.
#include "replication/fixture.hpp"

namespace replication_test {
namespace {

class live_replica : public replicated {
protected:
    void SetUp() override {
        file.edit().wallpaper().set(tenure::string(long_text(0)));
        commit(file, shipper, 1);
        copier.catch_up();
    }

    [[nodiscard]] std::uint64_t inode() const { return tenure::detail::system_files().find(copy).value().inode; }

    void paper(int number) {
        file.edit().wallpaper().set(tenure::string(long_text(number)));
        commit(file, shipper, number + 1);
    }

    tenure::file<Mail> file = tenure::open<Mail>(path, {.environment = &tiny});
    replication::replicator shipper{path, store};
    replication::replica copier{store, copy};
};

TEST_F(replicated, dead_segments_are_reused_while_the_log_stands_still_and_a_replica_stays_in_place) {
    auto file = tenure::open<Mail>(path);
    replication::replicator shipper(path, store);
    replication::replica copier(store, copy);
    std::uint64_t inode = 0;
    for (int round = 0; round < 30; ++round) {
        for (unsigned step = 0; step < 5; ++step) file.edit().wallpaper().set(tenure::string(noise(200'000, step)));
        file.edit().wallpaper().set(tenure::string(noise(200'000, 5 + static_cast<unsigned>(round))));
        commit(file, shipper, round + 1);
        copier.catch_up();
        const std::uint64_t now = tenure::detail::system_files().find(copy).value().inode;
        EXPECT_TRUE(std::exchange(inode, now) == now || round == 0) << round;
    }
    EXPECT_LT(fs::file_size(path), 16U << 20);
    EXPECT_EQ(tenure::open<Mail>(copy, {.read_only = true})->wallpaper.load(), file->wallpaper.load());

    // An idle replicator keeps no mark.
    shipper.ship();
    shipper.ship();
    file.edit().wallpaper().set("");
    file.compact();
    EXPECT_LT(fs::file_size(path), 100'000U);
}

TEST_F(replicated, a_replica_spares_its_own_segments_where_the_writer_has_reused_their_space) {
    SKIP_WHERE_NO_OPEN_FILE_IS_REPLACED();
    auto file = tenure::open<Mail>(path);
    replication::replica copier(store, copy);
    std::optional<tenure::file<Mail>> reader;
    for (unsigned round = 0; round < 12; ++round) {
        // A new one has no mark on the state that the replica is in.
        replication::replicator shipper(path, store);
        for (unsigned step = 0; step < 1 + round % 4; ++step) {
            file.edit().wallpaper().set(tenure::string(noise(2'000'000, 100 + step)));
            file.sync();
        }
        file.edit().wallpaper().set(tenure::string(noise(2'000'000, round)));
        commit(file, shipper, 1);
        copier.catch_up();
        ASSERT_TRUE(!reader || (*reader)->wallpaper.load() == noise(2'000'000, round - 1)) << round;
        reader = tenure::open<Mail>(copy, {.read_only = true});
    }
}

TEST_F(live_replica, moves_in_place_and_its_follower_is_told) {
    auto follower = tenure::follow<Mail>(copy);
    std::vector<std::string> changed;
    const auto told = follower.on_change([&](const tenure::changes& commit) { changed = commit.paths(); });
    const std::uint64_t first = inode();
    EXPECT_FALSE(copier.catch_up());
    for (int turn = 1; turn < 60; ++turn) {
        paper(turn);
        EXPECT_TRUE(copier.catch_up());
        EXPECT_TRUE(follower.wait(0s) && follower.refresh());
        EXPECT_EQ(changed, (std::vector<std::string>{"/unread", "/wallpaper"}));
        EXPECT_EQ(follower->wallpaper.load(), long_text(turn));
    }
    EXPECT_EQ(inode(), first);
    EXPECT_EQ(failure_of([&] { static_cast<void>(tenure::open<Mail>(copy)); }), errc::locked);
}

TEST_F(live_replica, a_reader_that_stands_still_keeps_its_segments) {
    SKIP_WHERE_NO_OPEN_FILE_IS_REPLACED();
    const auto reader = tenure::open<Mail>(copy, {.read_only = true});
    for (int turn = 1; turn < 60; ++turn) {
        paper(turn);
        copier.catch_up();
        ASSERT_EQ(reader->wallpaper.load(), long_text(0));
    }
    EXPECT_EQ(tenure::open<Mail>(copy, {.read_only = true})->unread, 60);
}

TEST_F(live_replica, is_in_a_shipped_state_at_each_request_on_the_way) {
    store.before = [&] {
        const auto reader = tenure::open<Mail>(copy, {.read_only = true});
        EXPECT_EQ(reader->wallpaper.load(), long_text(reader->unread - 1));
    };
    for (int turn = 1; turn < 40; ++turn) {
        // Without a pin between shipments, the writer reuses the space of the state that the replica is in.
        shipper = replication::replicator(path, store);
        for (int passing = 0; passing < 2; ++passing) {
            file.edit().wallpaper().set(tenure::string(long_text(-1)));
            file.sync();
        }
        paper(turn);
        copier.catch_up();
    }
}

TEST_F(live_replica, a_follower_sees_no_commit_before_its_segments) {
    auto follower = tenure::follow<Mail>(copy);
    paper(1);
    store.before = [&] { EXPECT_FALSE(follower.refresh()); };
    copier.catch_up();
    EXPECT_TRUE(follower.refresh());
}

TEST_F(live_replica, takes_from_its_own_file_the_segments_of_a_new_generation) {
    file.edit().wallpaper().set(tenure::string(noise(1 << 20, 1)));
    const std::string first = commit(file, shipper, 2).generation;
    copier.catch_up();
    for (int turn = 0; turn < 200; ++turn) file.edit().unread() += 1;
    EXPECT_NE(commit(file, shipper, 3).generation, first);
    store.read_bytes = 0;
    copier.catch_up();
    EXPECT_LT(store.read_bytes, 20'000U);
    EXPECT_TRUE(tenure::open<Mail>(copy, {.read_only = true})->wallpaper == file->wallpaper);
}

TEST_F(live_replica, goes_on_after_a_restart_but_replaces_no_file_that_has_more) {
    paper(1);
    copier = replication::replica(store, copy);
    EXPECT_TRUE(copier.catch_up());
    copier = replication::replica(store, copy);
    const std::string headers = support::read_file(copy).substr(0, 8192);
    tenure::open<Mail>(copy).edit().unread().set(-1);
    paper(2);
    EXPECT_EQ(failure_of([&] { copier.catch_up(); }), errc::constraint);
    // As if that writer had been killed before it synced.
    support::write_file(copy, support::read_file(copy).replace(0, 8192, headers));
    EXPECT_EQ(failure_of([&] { copier.catch_up(); }), errc::constraint);
    EXPECT_EQ(tenure::open<Mail>(copy)->unread, -1);
    EXPECT_TRUE(replication::replica(store, copy, true).catch_up());
    EXPECT_EQ(tenure::open<Mail>(copy)->unread, 3);
}

}  // namespace
}  // namespace replication_test
