// The ways in which a log in reused space goes wrong, one at a time. The simulator looks for their combinations.

#include <gtest/gtest.h>

#include <cstring>
#include <set>
#include <thread>

#include "log/log_writer.hpp"
#include "simulator/disk.hpp"
#include "store/model.hpp"
#include "support/scratch.hpp"

namespace {

using namespace tenure::detail;
using simulator::operation;
using support::failure_of;
using tenure::errc;

model::state load_bytes(std::string bytes) {
    simulator::disk disk(0);
    disk.set_contents("f", std::move(bytes));
    return model::load("f", disk.options());
}

/// A log with the headers of another.
std::string with_headers_of(const std::string& donor, const std::string& log) {
    return donor.substr(0, first_extent_offset) + log.substr(first_extent_offset);
}

/// A crash tears one commit and keeps the next. The program then commits `retried` in the torn one's place, and
/// a second crash keeps any part of that. Returns how many of those states bring back what was lost.
int revivals_after_retrying(const std::string& torn, const std::string& retried) {
    simulator::disk disk(1);
    disk.background_percent = 0;
    disk.setting.backlog_bytes = 0;
    disk.setting.idle_garbage_bytes = 1 << 20;
    model::store first("f", disk.options());
    first.create(1, "base").commit();
    first->close();
    const auto run = [&](const std::string& value, bool goes_on) {
        model::store file("f", disk.options());
        file.create(1, value).commit();
        if (goes_on) file.create(2, "lost").commit();
        return disk.contents("f");
    };
    std::string before = run(torn, true);
    before[before.find(torn.substr(0, 4), first_extent_offset)] = '?';
    disk.set_contents("f", before);
    const std::string after = run(retried, false);
    before.resize(std::max(before.size(), after.size()));

    int revivals = 0;
    for (std::size_t kept = first_extent_offset; kept <= after.size(); ++kept) {
        const model::state found = load_bytes(after.substr(0, kept) + before.substr(kept));
        revivals += found != first.now() && found != model::state{{allocation_id{1}, retried}} ? 1 : 0;
    }
    return revivals;
}

TEST(stale_frames, do_not_follow_a_commit_that_is_retried_after_a_crash) {
    const int revivals = revivals_after_retrying("torn", "torn") + revivals_after_retrying("torn", "else") +
                         revivals_after_retrying(std::string(300, 't'), std::string(300, 'e'));
    std::cout << "measured: " << revivals << " lost commits revived\n";
    EXPECT_EQ(revivals, 0);
}

TEST(stale_frames, are_not_mended_by_the_one_sector_of_a_retry_that_arrives) {
    simulator::disk disk(1);
    disk.background_percent = 0;
    // All of it then fits one extent, so that nothing syncs to make room.
    disk.setting.alignment_bytes = 4096;
    disk.setting.idle_garbage_bytes = 1 << 20;
    model::store first("f", disk.options());
    first.create(1, "base").commit();
    first->close();
    {
        model::store file("f", disk.options());
        file.create(2, "retried").commit();
        file.create(3, "lost").commit();
    }
    std::string torn = disk.contents("f");
    const std::size_t lacking = torn.find("retried", first_extent_offset);
    torn[lacking] = '?';
    disk.set_contents("f", torn);
    model::store("f", disk.options()).create(2, "retried").commit();
    ASSERT_EQ(disk.contents("f").find("retried", first_extent_offset), lacking);

    int revivals = 0;
    for (int cut = 0; cut < 100; ++cut) {
        const std::string left = disk.after_power_cut()->contents("f").replace(lacking, 1, "r");
        revivals += load_bytes(left).contains(allocation_id{3}) ? 1 : 0;
    }
    std::cout << "measured: " << revivals << " lost commits revived\n";
    EXPECT_EQ(revivals, 0);
}

// At some length the run's first frame only just fits its extent, and at others the commit spans sectors.
TEST(stale_frames, stay_lost_when_the_same_commit_is_made_again_and_the_power_fails_twice) {
    int revivals = 0;
    for (std::size_t seed = 0; seed < 1500; ++seed) {
        auto disk = std::make_unique<simulator::disk>(seed);
        model::store first("f", disk->options());
        first.create(1, std::string(1 + seed % 128, 'a')).commit();
        first->close();
        const auto run = [&](simulator::disk& holder, bool goes_on) {
            holder.background_percent = 0;
            holder.setting.backlog_bytes = 0;
            model::store file("f", holder.options());
            if (file.now() != first.now()) return false;
            file.create(2, "the commit that is retried").commit();
            if (goes_on) file.create(3, "lost").commit();
            return true;
        };
        run(*disk, true);
        const auto survivor = disk->after_power_cut();
        if (!run(*survivor, false)) continue;
        for (int cut = 0; cut < 6; ++cut) {
            revivals += model::load("f", survivor->after_power_cut()->options()).contains(allocation_id{3}) ? 1 : 0;
        }
    }
    std::cout << "measured: " << revivals << " lost commits revived\n";
    EXPECT_EQ(revivals, 0);
}

TEST(stale_frames, in_a_reused_extent_do_not_pass_for_those_that_an_old_header_names) {
    simulator::disk disk(1);
    disk.setting.backlog_bytes = 0;
    model::store file("f", disk.options());
    std::vector<std::string> versions;
    for (int commit = 0; commit < 60; ++commit) {
        file.create(1, std::string(34, '.')).commit();
        file->sync();
        versions.push_back(disk.contents("f"));
    }
    int accepted = 0;
    const std::string last = disk.contents("f");
    for (const std::string& old : versions) {
        simulator::disk copy(0);
        copy.set_contents("f", with_headers_of(old, last));
        const auto opened = copy.open("f", open_mode::read);
        const header fields = read_header(*opened)->newest;
        frame found;
        if (!frame_reader(*opened, fields, fields.start).next(found)) continue;
        const auto start = static_cast<std::size_t>(fields.start.offset);
        accepted += last.compare(start, 36, old, start, 36) != 0 ? 1 : 0;
    }
    std::cout << "measured: " << accepted << " reused extents taken for old ones\n";
    EXPECT_EQ(accepted, 0);
}

TEST(stale_frames, of_another_file_are_not_taken_for_ours) {
    simulator::disk disk(1);
    for (const char* name : {"ours", "else"}) {
        model::store file(name, disk.options());
        file.create(1, name).commit();
        file->close();
    }
    const auto failure = failure_of([&] { load_bytes(with_headers_of(disk.contents("ours"), disk.contents("else"))); });
    std::cout << "measured: another file's log is " << (failure ? "refused" : "accepted") << '\n';
    EXPECT_EQ(failure, errc::corrupt);
}

TEST(torn_tail, a_log_cut_at_any_unsynced_byte_gives_a_whole_prefix_and_takes_new_commits) {
    simulator::disk disk(1);
    disk.background_percent = 0;
    disk.setting.idle_garbage_bytes = 1 << 20;
    std::mt19937_64 random(1);
    model::store file("f", disk.options());
    std::vector<model::state> states{{}};
    for (int commit = 0; commit < 12; ++commit) {
        file.change_randomly(random, 4, 150).commit();
        states.push_back(file.now());
    }
    const std::string whole = disk.contents("f");
    auto reached = states.begin();
    std::set<std::uint64_t> discarded;
    for (std::size_t size = first_extent_offset; size <= whole.size(); size += model::stride(5)) {
        simulator::disk cut(size);
        cut.set_contents("f", whole.substr(0, size));
        model::store recovered("f", cut.options());
        reached = std::find(reached, states.end(), recovered.now());
        ASSERT_NE(reached, states.end()) << size;
        discarded.insert(recovered->discarded_bytes());
        recovered.create(9, "more").commit();
        ASSERT_EQ(model::load("f", cut.options()), recovered.now()) << size;
    }
    EXPECT_EQ(*reached, states.back());
    EXPECT_TRUE(discarded.contains(0) && discarded.size() > 10);
}

TEST(failed_sync, makes_the_handle_refuse_writes_and_the_next_open_write_the_tail_again) {
    int losses = 0;
    for (unsigned seed = 0; seed < 10; ++seed) {
        simulator::disk disk(seed);
        disk.background_percent = 0;
        model::store file("f", disk.options());
        file.create(1, std::string(500, 'a')).commit();
        disk.failing = {operation::sync};
        EXPECT_EQ(failure_of([&] { file->sync(); }), errc::io);
        const std::string left = disk.contents("f");
        EXPECT_EQ(failure_of([&] { file->sync(); }), errc::io);
        EXPECT_EQ(failure_of([&] { file.free(1).commit(); }), errc::io);
        EXPECT_EQ(failure_of([&] { file->close(); }), errc::io);
        EXPECT_EQ(disk.contents("f"), left);

        model::store("f", disk.options())->sync();
        const auto survivor = disk.after_power_cut();
        model::state found;
        failure_of([&] { found = model::load("f", survivor->options()); });
        losses += found != file.now() ? 1 : 0;
    }
    std::cout << "measured: " << losses << " of 10 synced commits lost\n";
    EXPECT_EQ(losses, 0);
}

TEST(failed_sync, whose_pages_are_evicted_during_the_next_open_does_not_pass_for_damage) {
    int false_alarms = 0;
    for (unsigned seed = 0; seed < 200; ++seed) {
        simulator::disk disk(seed);
        disk.background_percent = 0;
        model::store file("f", disk.options());
        file.create(1, std::string(500, 'a')).commit();
        disk.failing = {operation::sync};
        EXPECT_EQ(failure_of([&] { file->close(); }), errc::io);
        disk.eviction_percent = 20;
        false_alarms += failure_of([&] { model::load("f", disk.options()); }) == errc::corrupt ? 1 : 0;
    }
    std::cout << "measured: " << false_alarms << " of 200 sound files called damaged\n";
    EXPECT_EQ(false_alarms, 0);
}

/// How many of some power cuts before each further write or sync leave a file that does not open.
template <class Action>
int refusals_during(simulator::disk& disk, Action&& action) {
    int refusals = 0;
    disk.before = [&](operation kind) {
        for (int cut = 0; cut < 8 && (kind == operation::write || kind == operation::sync); ++cut) {
            refusals += failure_of([&] { model::load("f", disk.after_power_cut()->options()); }) ? 1 : 0;
        }
    };
    action();
    disk.before = nullptr;
    return refusals;
}

TEST(header_in_the_cache_alone, is_written_again_before_the_other_is_replaced) {
    int refusals = 0;
    for (unsigned seed = 0; seed < 120; ++seed) {
        simulator::disk disk(seed);
        disk.background_percent = 0;
        {
            model::store file("f", disk.options());
            file.create(1, "a").commit();
            file->sync();
            file.create(1, "b").commit();
            disk.failing = {operation::sync, 1 + seed % 2};
            EXPECT_EQ(failure_of([&] { file->sync(); }), errc::io);
        }
        refusals += refusals_during(disk, [&] {
            model::store file("f",
                              disk.options(seed % 4 < 2 ? tenure::durability::power : tenure::durability::process));
            file.create(1, "c").commit();
            file->sync();
        });
    }
    std::cout << "measured: " << refusals << " files refused\n";
    EXPECT_EQ(refusals, 0);
}

TEST(header_that_finds_no_room, costs_neither_the_commit_nor_the_other_copy) {
    int refusals = 0;
    for (unsigned seed = 0; seed < 100; ++seed) {
        simulator::disk disk(seed);
        disk.background_percent = 0;
        disk.setting.alignment_bytes = 4096;
        model::store file("f", disk.options(tenure::durability::power));
        file.create(1, "a").commit();
        // The write after the commit's sync is the header's. It comes up short, and then the disk is full.
        disk.before = [&](operation kind) {
            if (kind != operation::sync) return;
            disk.short_transfers = true;
            disk.failing = {operation::write, 1, false, errc::disk_full};
        };
        file.create(1, "b").commit();
        disk.failing.reset();
        disk.short_transfers = false;
        refusals += refusals_during(disk, [&] {
            file.create(1, "c").commit();
            file->sync();
        });
    }
    std::cout << "measured: " << refusals << " files refused\n";
    EXPECT_EQ(refusals, 0);
}

TEST(creation, leaves_a_file_that_opens_wherever_the_power_fails) {
    simulator::disk disk(1);
    disk.background_percent = 0;
    int refusals = 0;
    disk.before = [&](operation) {
        for (int cut = 0; cut < 40; ++cut) {
            const auto survivor = disk.after_power_cut();
            refusals += failure_of([&] { model::store("f", survivor->options()); }) ? 1 : 0;
        }
    };
    model::store("f", disk.options()).create(1, std::string(200, 'a')).commit();
    std::cout << "measured: " << refusals << " new files refused\n";
    EXPECT_EQ(refusals, 0);
}

TEST(headers, each_lead_to_the_values_by_the_time_that_space_is_reused) {
    simulator::disk disk(1);
    disk.background_percent = 0;
    disk.setting.backlog_bytes = 0;
    model::store file("f", disk.options());
    int refusals = 0;
    for (int round = 0; round < 30; ++round) {
        file.create(1, std::string(200, 'a')).commit();
        file->sync();
        file.create(1, std::string(200, 'b')).commit();
        const std::string left = disk.after_power_cut()->contents("f");
        for (const std::uint64_t offset : header_offsets) {
            const std::string damaged = std::string(left).replace(static_cast<std::size_t>(offset), 1, "?");
            refusals += failure_of([&] { load_bytes(damaged); }) ? 1 : 0;
        }
    }
    std::cout << "measured: " << refusals << " of 60 files with one damaged header refused\n";
    EXPECT_EQ(refusals, 0);
}

TEST(refused_commit, stays_lost_even_if_all_but_its_last_bytes_were_written) {
    int revivals = 0;
    for (unsigned seed = 0; seed < 300; ++seed) {
        simulator::disk disk(seed);
        model::store file("f", disk.options(tenure::durability::power));
        disk.background_percent = 0;
        file.create(1, "a").commit();
        disk.short_transfers = true;
        disk.failing = {operation::write, 1, false, errc::disk_full};
        if (failure_of([&] { file.create(1, "b").commit(); }) != errc::disk_full) continue;
        for (int cut = 0; cut < 4; ++cut)
            revivals += model::load("f", disk.after_power_cut()->options()) != file.now() ? 1 : 0;
    }
    std::cout << "measured: " << revivals << " refused commits revived\n";
    EXPECT_EQ(revivals, 0);
}

TEST(cleaning, that_fails_does_not_fail_the_commit_before_it) {
    int failures = 0;
    for (unsigned nth = 0; nth < 60; nth += model::stride(3)) {
        simulator::disk disk(nth);
        disk.mappable = false;
        disk.background_percent = 0;
        model::store file("f", disk.options());
        file.create(1, std::string(1000, 'a')).commit();
        for (int commit = 0; commit < 30; ++commit) file.splice(1, 0, 20, std::string(20, 'b')).commit();
        disk.failing = {operation::write, nth, false, errc::disk_full};
        for (char letter = 'c'; letter < 'z'; ++letter) {
            const unsigned before = disk.failures;
            const bool refused = failure_of([&] { file.splice(1, 0, 1, {letter}).commit(); }).has_value();
            failures += disk.failures != before && !refused ? 1 : 0;
        }
        ASSERT_EQ(model::load("f", disk.options()), file.now());
    }
    EXPECT_GT(failures, 0);
}

TEST(the_syncing_thread, rests_between_tries_at_a_header_that_finds_no_room) {
    simulator::disk disk(1);
    const std::shared_ptr<disk_file> file = disk.open("f", open_mode::write_or_create);
    {
        segment_register segments(file);
        log_writer log(*file, {}, segments, disk.setting, tenure::durability::process);
        disk.failing = {operation::write, 1, true, errc::disk_full};
        std::atomic<int> writes = 0;
        disk.before = [&](operation kind) { writes += kind == operation::write ? 1 : 0; };
        log.syncing().start_background(std::chrono::hours(1));
        log.syncing().request();
        while (writes < 2) std::this_thread::yield();
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
    disk.before = nullptr;
    EXPECT_EQ(disk.failures, 1U);
}

TEST(reader, loads_one_committed_state_while_the_writer_cleans_between_its_reads) {
    for (unsigned seed = 0; seed < 12 / model::stride(4); ++seed) {
        simulator::disk disk(seed);
        disk.setting.backlog_bytes = 0;
        disk.background_percent = 90;
        std::mt19937_64 random(seed);
        model::store file("f", disk.options());
        for (int commit = 0; commit < 100; ++commit) file.change_randomly(random, 20, 600).commit();
        std::set<model::state> states{file.now()};
        disk.before = [&](operation) {
            for (int commit = 0; commit < 12; ++commit) {
                file.change_randomly(random, 20, 600).commit();
                states.insert(file.now());
            }
        };
        const model::state found = model::load("f", disk.options());
        disk.before = nullptr;
        EXPECT_TRUE(states.contains(found));
    }
}

TEST(reader, is_not_misled_by_a_writer_that_tears_each_of_its_reads_of_the_headers) {
    simulator::disk disk(1);
    model::store file("f", disk.options());
    disk.during_read = [&] {
        file.create(1, "a").commit();
        file->sync();
    };
    int false_alarms = 0;
    for (int load = 0; load < 10'000; ++load) {
        false_alarms += failure_of([&] { read_header(*disk.open("f", open_mode::read)); }) ? 1 : 0;
    }
    std::cout << "measured: " << false_alarms << " of 10,000 sound files called damaged\n";
    EXPECT_EQ(false_alarms, 0);
}

// Moving the vector at each splice would copy four terabytes, and never end within the test's time limit.
TEST(replay, does_not_move_a_huge_allocation_at_every_splice) {
    struct zeros final : contents {
        std::uint32_t size_bytes(allocation_id) const noexcept override { return 40'000'000; }
        void read(allocation_id, std::uint32_t, std::span<std::byte> out) const noexcept override {
            std::memset(out.data(), 0, out.size());
        }
    } source;
    const support::scratch folder;
    const environment uncleaned{.idle_garbage_bytes = 1 << 30};
    image state;
    const auto file = journal::open(folder / "f", {.environment = &uncleaned}, state);
    file->start_writing(source);
    const std::array id{allocation_id::root};
    file->commit({.created = id});
    const std::vector<edit> edits(100'000, {id[0], 0, 0, 1});
    file->commit({.edits = edits, .inserted = std::vector(edits.size(), std::byte{'x'})});
    const std::string found = model::load(folder / "f").at(id[0]);
    EXPECT_EQ(found.size(), 40'100'000U);
    EXPECT_EQ(found.find('\0'), 100'000U);
}

/// A file whose one commit is these bytes.
std::string file_of_records(std::initializer_list<unsigned char> records) {
    simulator::disk disk(1);
    const std::shared_ptr<disk_file> file = disk.open("f", open_mode::write_or_create);
    const environment setting{.files = &disk};
    segment_register segments(file);
    log_writer log(*file, {}, segments, setting, tenure::durability::process);
    log.begin({});
    log.advance_to(std::ranges::copy(std::as_bytes(std::span(records)), log.room(records.size()).data()).out);
    log.commit(true);
    return disk.contents("f");
}

TEST(replay, believes_no_size_that_the_log_does_not_bear_out) {
    const auto failure = [](std::initializer_list<unsigned char> records) {
        return failure_of([&] { load_bytes(file_of_records(records)); });
    };
    // The last piece of something huge is fine if that is then freed.
    EXPECT_EQ(failure({0x09, 0xFE, 0xFF, 0xFF, 0xFF, 0x0F, 0, 1, 'a', 0x0D}), std::nullopt);
    EXPECT_EQ(failure({0x09, 0xFE, 0xFF, 0xFF, 0xFF, 0x0F, 0, 1, 'a'}), errc::corrupt);
    EXPECT_EQ(failure({0x08, 1, 'a', 0x0C, 0, 0, 0xFF, 0xFF, 0xFF, 0xFF, 0x07}), errc::corrupt) << "an unfilled gap";
    EXPECT_EQ(failure({0x08, 9, 'a'}), errc::corrupt) << "more bytes than the frame has";
    EXPECT_EQ(failure({0x08, 1, 'a', 0x0A, 1, 1, 'b'}), errc::corrupt) << "a write past the end";
    EXPECT_EQ(failure({0x08, 1, 'a', 0x0B, 0, 1, 0}), errc::corrupt) << "an empty allocation";
    EXPECT_EQ(failure({0x00, 1, 'a'}), errc::corrupt) << "the null id";
    EXPECT_EQ(failure({0x0F}), errc::corrupt) << "an unknown kind";
    EXPECT_EQ(load_bytes(file_of_records({0xF8, 0xFF, 0xFF, 0xFF, 0x7F, 1, 'a'})),
              (model::state{{allocation_id{0xFFFF'FFFF}, "a"}}));
}

}  // namespace
