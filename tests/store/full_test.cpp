// Real file systems that fill up. Each is mounted by a child process for itself, and ends with it.

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/resource.h>

#include <tenure/tenure.hpp>

#include "support/channel.hpp"
#include "support/child.hpp"
#include "support/scratch.hpp"

namespace {

namespace fs = std::filesystem;
using support::child;
using support::failure_of;
using tenure::errc;
using lines = tenure::vector<tenure::string>;

/// With room for about four megabytes.
void expect_to_survive_filling(const fs::path& folder) {
    auto file = tenure::open<lines>(folder / "f");
    const std::string value(1000, 'a');
    file.edit().push_back(value);
    file.backup(folder / "backup");
    const auto fill = [&] {
        EXPECT_EQ(failure_of([&] {
                      for (int i = 0; i < 10'000; ++i) file.edit().push_back(value);
                  }),
                  errc::disk_full);
        return file->size();
    };
    const std::size_t count = fill();
    EXPECT_GT(count, 3000U);

    const std::string old_backup = support::read_file(folder / "backup");
    rlimit limit{};
    getrlimit(RLIMIT_FSIZE, &limit);
    const rlimit halved{limit.rlim_cur == RLIM_INFINITY ? RLIM_INFINITY : limit.rlim_cur / 2, limit.rlim_max};
    setrlimit(RLIMIT_FSIZE, &halved);
    EXPECT_EQ(failure_of([&] { file.backup(folder / "backup"); }), errc::disk_full);
    setrlimit(RLIMIT_FSIZE, &limit);
    EXPECT_TRUE(support::read_file(folder / "backup") == old_backup);
    EXPECT_EQ(std::distance(fs::directory_iterator(folder), {}), 2);

    file.close();
    file = tenure::open<lines>(folder / "f");
    EXPECT_EQ(file->size(), count);
    while (file->size() > count / 2) file.edit().erase(file->size() / 2);
    file.compact();
    EXPECT_GT(fill(), count * 9 / 10);
    file.edit().clear();
    file.close();
    EXPECT_TRUE(tenure::check(folder / "f").clean());
}

TEST(size_limit, is_survived) {
    const support::scratch folder;
    EXPECT_TRUE(child([&] {
                    const rlimit limit{4 << 20, 4 << 20};
                    ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &limit), 0);
                    expect_to_survive_filling(folder.folder());
                }).succeeds());
}

/// Grows a file by all the blocks that are left.
void take_all_space(const fs::path& path) {
    const int taker = open(path.c_str(), O_WRONLY | O_CREAT, 0600);
    for (off_t bytes = 1 << 28; bytes >= 1024; bytes /= 2) {
        while (fallocate(taker, 0, lseek(taker, 0, SEEK_END), bytes) == 0) {
        }
    }
    close(taker);
}

struct volume {
    const char* name;
    const char* mount;  ///< Commands that mount it on `mounted`.
};

class full_volume : public testing::TestWithParam<volume> {
protected:
    /// Runs `body` on a file system with about four megabytes free.
    template <class Body>
    void on_volume(Body body) {
        fs::create_directory(mounted);
        const support::channel mounts;
        child user([&] {
            const std::string commands =
                std::string("PATH=$PATH:/usr/sbin:/sbin; (") + GetParam().mount + ") >log 2>&1";
            const bool able = chdir(folder.folder().c_str()) == 0 && unshare(CLONE_NEWNS) == 0 &&
                              mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) == 0 &&
                              std::system(commands.c_str()) == 0;
            mounts.send(able ? 1 : 0);
            if (!able) return;
            take_all_space(mounted / "ballast");
            free_space(4 << 20);
            body();
        });
        if (mounts.receive() == 0) {
            GTEST_SKIP() << "cannot mount here, which takes root and, but for tmpfs, mkfs and a loop device. "
                         << support::read_file(folder / "log");
        }
        EXPECT_TRUE(user.succeeds());
    }

    void free_space(std::uintmax_t bytes) const {
        const std::uintmax_t taken = fs::file_size(mounted / "ballast");
        fs::resize_file(mounted / "ballast", taken - std::min(bytes, taken));
    }

    static void add_lines(tenure::file<lines>& file) {
        for (int i = 0; i < 3000; ++i) file.edit().push_back(support::long_text(i));
    }

    support::scratch folder;
    fs::path mounted = folder / "mounted";
    fs::path path = mounted / "f";
};

TEST_P(full_volume, is_survived) {
    on_volume([&] {
        fs::create_directory(mounted / "alone");
        expect_to_survive_filling(mounted / "alone");
    });
}

TEST_P(full_volume, that_another_file_filled_lets_one_erase_compact_and_clear) {
    on_volume([&] {
        for (const auto level : {tenure::durability::process, tenure::durability::power}) {
            auto file = tenure::open<lines>(path);
            add_lines(file);
            file.close();
            take_all_space(mounted / "ballast");
            file = tenure::open<lines>(path, {.durability = level});
            for (int i = 0; i < 300; ++i) file.edit().erase(file->size() - 1);
            file.compact();
            EXPECT_EQ(support::read_file(path).find(support::long_text(2999)), std::string::npos);
            EXPECT_EQ(tenure::open<lines>(path, {.read_only = true})->back(), support::long_text(2699));
            take_all_space(mounted / "ballast");
            file.edit().clear();
            file.compact();
            file.close();
            EXPECT_TRUE(tenure::check(path).clean());
            free_space(1 << 20);
        }
    });
}

TEST_P(full_volume, lets_a_file_open_whose_growth_took_the_last_blocks_before_a_kill) {
    on_volume([&] {
        for (std::uintmax_t kilobytes = 1; kilobytes <= 4; ++kilobytes) {
            auto file = tenure::open<lines>(path);
            add_lines(file);
            file.close();
            take_all_space(mounted / "ballast");
            free_space(kilobytes << 10);
            take_all_space(path);
            file = tenure::open<lines>(path);
            EXPECT_EQ(file->size(), 3000U);
            file.edit().clear();
            file.close();
            free_space(512 << 10);
        }
    });
}

INSTANTIATE_TEST_SUITE_P(
    , full_volume,
    testing::Values(volume{"tmpfs", "mount -t tmpfs -o size=4m small mounted"},
                    volume{"ext4",
                           "truncate -s 16M image && mkfs.ext4 -q -b 1024 image && mount -o loop image mounted"},
                    volume{"xfs", "truncate -s 300M image && mkfs.xfs -q image && mount -o loop image mounted"}),
    [](const auto& tested) { return tested.param.name; });

}  // namespace
