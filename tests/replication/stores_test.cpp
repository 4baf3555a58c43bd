// What a replicator puts in a store, and what comes back.
#include <thread>

#include "crypto/keys.hpp"
#include "replication/fixture.hpp"

namespace replication_test {
namespace {

TEST_F(replicated, only_what_is_synced_and_new_is_shipped_and_an_idle_one_asks_nothing) {
    replication::replicator shipper(path, store);
    EXPECT_EQ(failure_of([&] { shipper.ship(); }), errc::io);
    auto file = tenure::open<Mail>(path, {.sync_interval = 1h, .permissions = fs::perms(0600)});
    EXPECT_EQ(failure_of([&] { shipper.ship(); }), errc::not_found);
    EXPECT_EQ(failure_of([&] { restored(); }), errc::not_found);
    add_messages(file, 0, 5000);
    commit(file, shipper, 1);
    file.edit().unread().set(2);
    const unsigned requests = store.requests;
    for (int turn = 0; turn < 5; ++turn) EXPECT_FALSE(shipper.ship());
    EXPECT_EQ(store.requests, requests);
    EXPECT_TRUE(shipper.has_later_commits());
    EXPECT_EQ(restored()->unread, 1);

    file.sync();
    EXPECT_LT(shipper.ship().value().bytes, 250U);
    EXPECT_FALSE(shipper.has_later_commits());
    EXPECT_FALSE(replication::replicator(path, store).ship());
    EXPECT_TRUE(restored()->messages == file->messages);
#ifndef _WIN32
    EXPECT_EQ(fs::status(copy).permissions(), fs::perms(0600));
    EXPECT_EQ(fs::status(home / objects().begin()->first).permissions(), fs::perms(0600));
#endif
    EXPECT_EQ(failure_of([&] { replication::restore(store, path); }), errc::locked);
}

TEST_F(replicated, a_time_gives_the_last_state_by_then) {
    auto file = tenure::open<Mail>(path);
    replication::replicator shipper(path, store);
    std::vector<replication::time_point> times;
    for (int unread = 0; unread < 9; ++unread) {
        std::this_thread::sleep_for(3ms);
        if (unread == 5) shipper = replication::replicator(path, store, {.starts_afresh = true});
        times.push_back(commit(file, shipper, unread).time);
    }
    EXPECT_EQ(failure_of([&] { restored({.at = times[0] - 1ms}); }), errc::not_found);
    for (int unread = 1; unread < 9; ++unread) {
        EXPECT_EQ(restored({.at = times[unread]})->unread, unread);
        EXPECT_EQ(restored({.at = times[unread] - 1ms})->unread, unread - 1);
    }
    const auto all = replication::generations(store);
    ASSERT_EQ(all.size(), 2U);
    EXPECT_TRUE(all[0].oldest == times[0] && all[0].newest == times[4] && all[1].newest == times[8]);
    EXPECT_EQ(all[0].bytes + all[1].bytes, store.created_bytes);
    EXPECT_EQ(restored({.generation = all[0].name})->unread, 4);
    EXPECT_EQ(failure_of([&] { restored({.generation = "none"}); }), errc::not_found);
}

TEST_F(replicated, a_segment_is_shipped_once_through_cleaning_restarts_and_generations) {
    auto file = tenure::open<Mail>(path, {.environment = &tiny});
    file.edit().wallpaper().set(tenure::string(noise(1 << 20, 1)));
    std::set<std::string> generations;
    for (int round = 0; round < 6; ++round) {
        replication::replicator shipper(path, store);
        for (int turn = 0; turn < 40; ++turn) {
            file.edit().unread() += 1;
            if (turn % 4 == 0 && round % 2 == 0) commit(file, shipper, turn);
        }
        generations.insert(commit(file, shipper, -round - 1).generation);
    }
    EXPECT_GT(generations.size(), 1U);
    EXPECT_LT(store.created_bytes, (1U << 20) + 50'000);
    EXPECT_TRUE(restored()->wallpaper.load() == noise(1 << 20, 1));
}

TEST_F(replicated, a_segment_that_an_undo_brings_back_is_in_the_store) {
    auto file = tenure::open<Mail>(path);
    file.edit().wallpaper().set("the first");
    file.keep_history(5);
    file.edit().wallpaper().set("the second");
    file.sync();
    replication::replicator shipper(path, store);
    shipper.ship();
    file.undo();
    commit(file, shipper, 1);
    EXPECT_EQ(restored()->wallpaper.load(), "the first");
}

TEST_F(replicated, a_restore_needs_only_the_live_log_and_keep_deletes_the_rest) {
    auto file = tenure::open<Mail>(path, {.environment = &tiny});
    replication::replicator shipper(path, store, {.keep = 0ms});
    for (int turn = 0; turn < 150; ++turn) {
        file.edit().wallpaper().set(tenure::string(noise(3000, static_cast<std::uint64_t>(turn))));
        commit(file, shipper, turn);
    }
    store.reads = 0;
    EXPECT_EQ(restored()->unread, 149);
    EXPECT_LT(store.reads, 40U);
    support::write_file(home / "log/not ours", "stays");
    std::this_thread::sleep_for(200ms);
    EXPECT_GT(shipper.prune(), 250U);
    EXPECT_LT(objects().size(), 40U);
    EXPECT_TRUE(objects().contains("log/not ours"));
    EXPECT_TRUE(restored()->wallpaper == file->wallpaper);
    const unsigned requests = store.requests;
    EXPECT_EQ(shipper.prune(), 0U);
    EXPECT_EQ(store.requests, requests);
    EXPECT_LE(restored({.at = replication::generations(store).at(0).oldest})->unread, 149);
}

TEST_F(replicated, keep_deletes_old_values_on_disk_while_the_log_still_has_their_commits) {
    auto file = tenure::open<Mail>(path);
    replication::replicator shipper(path, store, {.keep = 0ms});
    std::vector<replication::time_point> times;
    for (int turn = 0; turn < 20; ++turn) {
        file.edit().wallpaper().set(tenure::string(long_text(turn)));
        times.push_back(commit(file, shipper, turn).time);
    }
    std::this_thread::sleep_for(30ms);
    EXPECT_EQ(shipper.prune(), 19U);
    EXPECT_EQ(restored()->wallpaper.load(), long_text(19));
    EXPECT_TRUE(replication::generations(store).at(0).oldest == times.back());
    EXPECT_EQ(failure_of([&] { restored({.at = times[18]}); }), errc::not_found);
}

TEST_F(replicated, many_small_chunks_lead_to_a_new_generation) {
    auto file = tenure::open<Mail>(path);
    replication::replicator shipper(path, store);
    for (int turn = 0; turn < 1010; ++turn) commit(file, shipper, turn + 1);
    const auto all = replication::generations(store);
    ASSERT_EQ(all.size(), 2U);
    EXPECT_EQ(all[1].objects, 9U);
    EXPECT_EQ(restored()->unread, 1010);
}

TEST_F(replicated, a_large_log_goes_in_parts_and_one_that_was_cut_short_is_no_state) {
    using Texts = tenure::vector<tenure::string>;
    auto file = tenure::open<Texts>(path);
    file.sync();
    replication::replicator shipper(path, store);
    shipper.ship();
    file.edit().push_back(std::string(20 << 20, 'x'));
    file.sync();
    store.after_create = [] { throw tenure::error(errc::io, "", "cut"); };
    EXPECT_EQ(failure_of([&] { shipper.ship(); }), errc::io);
    store.after_create = [] {};
    replication::replica copier(store, folder / "replica");
    copier.catch_up();
    EXPECT_TRUE(tenure::open<Texts>(folder / "replica", {.read_only = true})->empty());
    EXPECT_EQ(shipper.ship().value().objects, 2U);
    replication::restore(store, copy);
    copier.catch_up();
    for (const fs::path& one : {copy, folder / "replica"})
        EXPECT_TRUE(*tenure::open<Texts>(one, {.read_only = true}) == *file);
}

TEST_F(replicated, each_missing_or_damaged_object_is_named_and_the_newest_earlier_state_offered) {
    auto file = tenure::open<Mail>(path);
    replication::replicator shipper(path, store);
    std::vector<replication::time_point> times;
    std::map<std::string, std::size_t> first_needed_by;
    for (int turn = 0; turn < 4; ++turn) {
        file.edit().messages().insert_or_assign(turn, {noise(9000, static_cast<std::uint64_t>(turn))});
        if (turn == 0) file.compact();
        if (turn == 2) file.edit().wallpaper().set("here");
        times.push_back(commit(file, shipper, turn).time);
        for (const auto& [name, bytes] : objects()) first_needed_by.emplace(name, times.size() - 1);
    }
    support::write_file(copy, "untouched");
    const std::string last_chunk = objects("log").rbegin()->first;
    for (const auto& [name, bytes] : objects()) {
        std::vector<std::optional<std::string>> versions{
            "", bytes.substr(0, bytes.size() - 1), bytes + '\0',
            objects().begin()->second.substr(name == objects().begin()->first)};
        for (std::size_t at = 0; at < bytes.size(); at += 1 + at / 2) versions.emplace_back(bytes)->at(at) ^= 4;
        // Nothing tells that there was a later one.
        if (name != last_chunk) versions.emplace_back();
        for (const std::optional<std::string>& version : versions) {
            version ? support::write_file(home / name, *version) : void(fs::remove(home / name));
            try {
                replication::restore(store, copy);
                ADD_FAILURE() << name;
            } catch (const replication::damaged_store& damage) {
                const std::size_t turn = first_needed_by.at(name);
                const bool was_first = !version && name == first_needed_by.begin()->first;
                EXPECT_NE(damage.cause().find(was_first ? "what came before" : name), std::string::npos)
                    << damage.what();
                EXPECT_TRUE(turn == 0 ? !damage.earlier() : damage.earlier() == times[turn - 1]) << damage.what();
                if (turn != 0) replication::restore(store, folder / "earlier", {.at = damage.earlier()});
            }
        }
        support::write_file(home / name, bytes);
    }
    EXPECT_EQ(support::read_file(copy), "untouched");
}

TEST_F(replicated, a_restart_heals_a_store_that_has_lost_objects) {
    auto file = tenure::open<Mail>(path);
    file.edit().wallpaper().set("here");
    replication::replicator shipper(path, store);
    for (int turn = 1; turn < 4; ++turn) commit(file, shipper, turn);
    for (const char* within : {"segments", "log"}) {
        fs::remove(home / objects(within).begin()->first);
        EXPECT_TRUE(replication::replicator(path, store).ship());
        EXPECT_EQ(restored()->wallpaper.load(), "here");
    }
    commit(file, shipper, 4);
    fs::remove_all(home);
    commit(file, shipper, 5);
    EXPECT_EQ(restored()->wallpaper.load(), "here");

    shipper = replication::replicator(path, store, {.check_interval = 0ms});
    for (int turn = 6; const char* within : {"segments", "log"}) {
        commit(file, shipper, turn++);
        fs::remove(home / objects(within).begin()->first);
        EXPECT_NE(replication::generations(store).back().damage, "");
        commit(file, shipper, turn++);
        EXPECT_EQ(restored()->wallpaper.load(), "here");
    }
}

TEST_F(replicated, two_replicators_of_one_file_share_a_generation) {
    auto file = tenure::open<Mail>(path);
    replication::replicator one(path, store), other(path, store);
    for (int turn = 1; turn < 10; ++turn) {
        file.edit().wallpaper().set(tenure::string(long_text(turn)));
        commit(file, turn % 3 == 0 ? one : other, turn);
        (turn % 3 == 0 ? other : one).ship();
        EXPECT_EQ(restored()->wallpaper.load(), long_text(turn));
    }
    EXPECT_EQ(replication::generations(store).size(), 1U);
}

TEST_F(replicated, a_copy_that_diverges_gets_its_own_generation_and_overwrites_nothing) {
    auto file = tenure::open<Mail>(path);
    std::string notices;
    replication::replicator one(path, store, {.on_notice = [&](const std::string& line) { notices += line; }});
    commit(file, one, 1);
    replication::restore(store, folder / "other");
    auto diverged = tenure::open<Mail>(folder / "other");
    replication::replicator other(folder / "other", store);
    std::map<std::string, std::string> seen;
    std::array<std::string, 2> generations;
    for (int turn = 2; turn < 9; ++turn) {
        std::this_thread::sleep_for(3ms);
        auto& writer = turn % 2 == 0 ? diverged : file;
        writer.edit().messages().insert_or_assign(turn, {long_text(turn)});
        generations.at(turn % 2) = commit(writer, turn % 2 == 0 ? other : one, turn).generation;
        EXPECT_TRUE(restored()->messages == writer->messages);
        const auto now = objects();
        EXPECT_TRUE(std::ranges::includes(now, std::exchange(seen, now)));
    }
    EXPECT_TRUE(restored({.generation = generations[0]})->messages == diverged->messages);
    EXPECT_TRUE(restored({.generation = generations[1]})->messages == file->messages);
    EXPECT_NE(notices.find("has diverged"), std::string::npos) << notices;
}

TEST_F(replicated, one_that_is_running_moves_to_a_generation_that_another_has_begun) {
    auto file = tenure::open<Mail>(path);
    replication::replicator service(path, store, {.check_interval = 0ms});
    replication::replica copier(store, copy);
    commit(file, service, 1);
    const auto fresh = replication::replicator(path, store, {.starts_afresh = true}).ship().value().state.generation;
    copier.catch_up();
    EXPECT_EQ(commit(file, service, 2).generation, fresh);
    EXPECT_TRUE(copier.catch_up());
}

TEST_F(replicated, after_damage_to_the_newest_state_no_older_pack_is_trusted) {
    auto file = tenure::open<Mail>(path);
    file.edit().wallpaper().set("here");
    file.sync();
    replication::replicator(path, store).ship();
    const auto [pack, bytes] = *objects("segments").begin();
    support::write_file(home / pack, bytes + 'x');
    replication::replicator(path, store, {.starts_afresh = true}).ship();
    support::write_file(home / objects("log").rbegin()->first, "");
    replication::replicator(path, store).ship();
    EXPECT_EQ(restored()->wallpaper.load(), "here");
}

TEST_F(replicated, a_file_that_is_replaced_or_overwritten_by_an_older_copy_is_shipped_as_it_is) {
    SKIP_WHERE_NO_OPEN_FILE_IS_REPLACED();
    auto file = tenure::open<Mail>(path);
    replication::replicator shipper(path, store);
    commit(file, shipper, 1);
    file.backup(folder / "backup");
    const std::string older = support::read_file(path);
    commit(file, shipper, 2);
    file.close();
    support::write_file(path, older);
    EXPECT_TRUE(shipper.ship());
    EXPECT_EQ(restored()->unread, 1);
    tenure::open<Mail>(folder / "backup").edit().unread().set(3);
    fs::rename(folder / "backup", path);
    EXPECT_TRUE(shipper.ship());
    EXPECT_EQ(restored()->unread, 3);
}

TEST_F(replicated, a_damaged_file_is_reported_and_not_shipped) {
    auto file = tenure::open<Mail>(path);
    file.edit().wallpaper().set("the only segment");
    file.close();
    const std::string bytes = support::read_file(path);
    for (const char* part : {"the only segment", "wallpaper"}) {
        support::write_file(path, std::string(bytes).replace(bytes.rfind(part), 1, "?"));
        EXPECT_EQ(failure_of([&] { replication::replicator(path, store).ship(); }), errc::corrupt);
        EXPECT_EQ(store.created_bytes, 0U);
    }
}

TEST_F(replicated, an_encrypted_file_needs_no_key_and_its_new_key_is_shipped) {
    const tenure::key first = numbered_key(1), second = numbered_key(2);
    auto file = tenure::open<Mail>(path, {.key = &first});
    file.edit().wallpaper().set(tenure::string(long_text(1)));
    replication::replicator shipper(path, store);
    commit(file, shipper, 1);
    file.change_key(second);
    EXPECT_TRUE(shipper.ship());
    replication::restore(store, copy);
    EXPECT_EQ(tenure::open<Mail>(copy, {.key = &second})->wallpaper.load(), long_text(1));
}

TEST_F(replicated, a_store_that_hangs_holds_up_no_commit_and_bounds_the_file) {
    using Texts = tenure::vector<tenure::string>;
    auto file = tenure::open<Texts>(path, {.sync_interval = 5ms});
    file.edit().push_back("");
    file.sync();
    std::string notices;
    replication::replicator shipper(
        path, store, {.max_growth_bytes = 4 << 20, .on_notice = [&](const std::string& line) { notices += line; }});
    const std::string first = shipper.ship().value().state.generation;
    file.edit().push_back("");
    file.sync();
    std::uintmax_t largest = 0;
    store.before = [&] {
        if (largest != 0) return;
        for (int turn = 0; turn < 400; ++turn) {
            file.edit()[0].set(std::string(200'000, static_cast<char>(turn)));
            if (turn % 20 == 0) std::this_thread::sleep_for(60ms);
            largest = std::max(largest, fs::file_size(path));
        }
    };
    shipper.ship();
    // 80 MB were written.
    EXPECT_LT(largest, 40U << 20);
    file.sync();
    EXPECT_NE(shipper.ship().value().state.generation, first);
    EXPECT_NE(notices.find("grown past its limit"), std::string::npos) << notices;
    replication::restore(store, copy);
    EXPECT_TRUE(*tenure::open<Texts>(copy) == *file);
}

TEST_F(replicated, an_idle_one_lets_the_file_be_compacted) {
    auto file = tenure::open<Mail>(path);
    replication::replicator shipper(path, store);
    file.edit().wallpaper().set(tenure::string(noise(2 << 20, 1)));
    commit(file, shipper, 1);
    file.edit().wallpaper().set("");
    commit(file, shipper, 2);
    shipper.ship();
    shipper.ship();
    file.compact();
    EXPECT_LT(fs::file_size(path), 200'000U);
}

TEST_F(replicated, the_golden_store_is_restored) {
    const auto golden = replication::open_store(TENURE_GOLDEN_DIR "/store");
    const auto all = replication::generations(*golden);
    ASSERT_EQ(all.size(), 1U);
    for (const auto& [at, text] : {std::pair(all[0].oldest, "the first state"), {all[0].newest, "the last state"}}) {
        replication::restore(*golden, copy, {.at = at});
        EXPECT_EQ(tenure::open<tenure::on_disk<tenure::string>>(copy)->load(), text);
    }
}

TEST(store_locations, that_make_no_sense_are_refused_before_any_request) {
    const replication::s3_options local{"http://127.0.0.1:1", "", "id", "secret"};
    for (const char* location :
         {"", "http://host/bucket", "s3:/bucket", "s3://", "s3://a b", "s3://b/../c", "s3://b/c//d"})
        EXPECT_THROW(static_cast<void>(replication::open_store(location, local)), std::invalid_argument) << location;
    for (const char* endpoint : {"127.0.0.1:1", "ftp://127.0.0.1:1", "http://id:secret@127.0.0.1:1"}) {
        EXPECT_THROW(static_cast<void>(replication::open_store("s3://bucket", {endpoint, "", "id", "secret"})),
                     std::invalid_argument);
    }
}

}  // namespace
}  // namespace replication_test
