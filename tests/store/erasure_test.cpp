// What `compact` must not leave in a file, wherever the log has put it.

#include <gtest/gtest.h>

#include "log/header.hpp"
#include "simulator/disk.hpp"
#include "store/model.hpp"
#include "support/scratch.hpp"

namespace {

using simulator::operation;
using support::failure_of;
using tenure::errc;

std::string secret(std::size_t bytes) {
    std::string text(bytes, 'S');
    return text;
}

bool shows_secret(simulator::disk& disk) { return disk.contents("f").find(secret(5)) != std::string::npos; }

/// Stores secrets among other text, through commits that fail and lives that end in a crash.
void scatter_secrets(std::unique_ptr<simulator::disk>& disk, std::mt19937_64& random) {
    for (int life = 0; life < 3; ++life) {
        std::unique_ptr<simulator::disk> survivor;
        {
            model::store file("f", disk->options());
            for (int commit = 0; commit < 20; ++commit) {
                const auto id = static_cast<std::uint32_t>(1 + random() % 8);
                if (random() % 8 == 0) disk->failing = {operation::reserve, 1, false, errc::disk_full};
                file.create(id, std::string(random() % 100, 'k') + secret(5 + random() % 400));
                failure_of([&] { file.commit(); });
            }
            survivor = random() % 2 == 0 ? disk->after_power_cut() : disk->after_process_crash();
        }
        disk = std::move(survivor);
    }
}

void erase_secrets(model::store& file, std::mt19937_64& random) {
    for (const auto& [id, bytes] : model::state(file.now())) {
        const auto number = static_cast<std::uint32_t>(id);
        const std::size_t first = bytes.find('S'), count = bytes.size() - first;
        switch (random() % 3) {
            case 0: file.free(number); break;
            case 1: file.splice(number, first, count, "k"); break;
            default: file.splice(number, first, count, std::string(count, 'k'));
        }
        file.commit();
    }
}

TEST(erasure, leaves_nothing_after_compacting_not_even_if_the_power_then_fails) {
    int revealing = 0;
    for (unsigned seed = 0; seed < 40; ++seed) {
        std::mt19937_64 random(seed);
        auto disk = std::make_unique<simulator::disk>(seed);
        scatter_secrets(disk, random);
        model::store file("f", disk->options(seed % 4 == 0 ? tenure::durability::power : tenure::durability::process));
        erase_secrets(file, random);
        ASSERT_TRUE(shows_secret(*disk));
        if (seed % 2 == 0) disk->capacity_bytes = disk->contents("f").size();
        file->compact();
        const auto survivor = disk->after_power_cut();
        revealing += shows_secret(*disk) || shows_secret(*survivor) ? 1 : 0;
        ASSERT_EQ(model::load("f", survivor->options()), file.now());
    }
    std::cout << "measured: " << revealing << " of 40 files show erased text\n";
    EXPECT_EQ(revealing, 0);
}

// The extents that compacting lays over such a file have secrets in whatever room their frames leave.
TEST(erasure, covers_the_room_between_frames_in_a_file_that_was_all_secrets) {
    int revealing = 0;
    for (unsigned seed = 0; seed < 40; ++seed) {
        simulator::disk disk(seed);
        model::store file("f", disk.options());
        for (std::uint32_t id = 1; id <= 20; ++id) file.create(id, secret(2000)).commit();
        for (std::uint32_t id = 1; id <= 20; ++id) file.create(id, std::string(1 + seed * 7, 'k')).commit();
        file->compact();
        revealing += shows_secret(disk) ? 1 : 0;
    }
    std::cout << "measured: " << revealing << " of 40 files show erased text\n";
    EXPECT_EQ(revealing, 0);
}

TEST(erasure, takes_in_the_torn_first_commit_of_a_file) {
    simulator::disk disk(1);
    disk.background_percent = 0;
    model::store("f", disk.options()).create(1, "torn" + secret(300)).commit();
    std::string bytes = disk.contents("f");
    bytes.at(bytes.find("torn", tenure::detail::first_extent_offset)) = '?';
    disk.set_contents("f", bytes);
    model::store file("f", disk.options());
    file->compact();
    EXPECT_FALSE(shows_secret(disk));
    file.create(1, "kept").commit();
    EXPECT_EQ(model::load("f", disk.options()), file.now());
}

TEST(erasure, is_repeated_after_a_failed_sync_though_the_cache_shows_it_done) {
    int failed = 0;
    for (unsigned seed = 0; seed < 60; ++seed) {
        simulator::disk disk(seed);
        disk.background_percent = 0;
        {
            model::store file("f", disk.options());
            file.create(1, secret(1000)).commit();
            file->sync();
            file.create(1, "kept").commit();
            disk.failing = {operation::sync, seed % 15};
            failed += failure_of([&] { file->compact(); }) ? 1 : 0;
            disk.failing.reset();
        }
        model::store("f", disk.options())->compact();
        EXPECT_FALSE(shows_secret(*disk.after_power_cut())) << seed;
    }
    EXPECT_GT(failed, 0);
}

TEST(erasure, spares_what_a_reader_needs_until_the_next_compaction) {
    int failed_loads = 0;
    for (const bool reopens : {false, true}) {
        simulator::disk disk(1);
        auto file = std::make_unique<model::store>("f", disk.options());
        file->create(1, secret(1000)).commit();
        (*file)->sync();
        const std::string headers = disk.contents("f").substr(0, tenure::detail::first_extent_offset);

        const auto opened = disk.open("f", tenure::detail::open_mode::read);
        auto reader = std::make_unique<tenure::detail::log_pin>(*opened, read_header(*opened)->newest.start.position);
        file->create(1, "kept").commit();
        (*file)->compact();
        if (reopens) {
            file.reset();
            file = std::make_unique<model::store>("f", disk.options());
            (*file)->compact();
        }
        disk.set_contents("as read", disk.contents("f").replace(0, headers.size(), headers));
        failed_loads += failure_of([&] { model::load("as read", disk.options()); }) ? 1 : 0;

        reader.reset();
        (*file)->compact();
        EXPECT_FALSE(shows_secret(disk));
    }
    std::cout << "measured: " << failed_loads << " of 2 readers lost their log\n";
    EXPECT_EQ(failed_loads, 0);
}

}  // namespace
