// What only POSIX has: symbolic links, pipes, modes, leases and forks.

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>

#include "store/files.hpp"
#include "support/channel.hpp"

namespace files_test {
namespace {

TEST_F(files, are_the_same_under_a_symbolic_link_which_stays) {
    const fs::path soft = folder / "soft";
    auto file = open(path);
    fs::create_symlink(path, soft);
    EXPECT_EQ(refusal(soft), errc::locked);
    EXPECT_EQ(failure_of([&] { file.backup(soft); }), errc::locked);
    file.edit().push_back("a");
    file.compact();
    file.close();
    EXPECT_EQ(failure_of([&] { tenure::salvage(path, soft); }), errc::locked);
    EXPECT_EQ(*open(soft), texts{"a"});
    EXPECT_TRUE(fs::is_symlink(soft));
}

TEST_F(files, are_not_pipes) {
    ASSERT_EQ(mkfifo((folder / "pipe").c_str(), 0600), 0);
    EXPECT_EQ(refusal(folder / "pipe", {.read_only = true}), errc::not_a_tenure_file);
}

TEST_F(files, a_backup_keeps_its_targets_permissions) {
    open(path).close();
    fs::permissions(path, fs::perms{0600});
    tenure::open_in_memory<texts>().backup(path);
    EXPECT_EQ(fs::status(path).permissions(), fs::perms{0600});
}

TEST_F(files, may_have_any_bytes_in_their_names) {
    const fs::path odd = folder / "r\xC3\xA9sum\xC3\xA9 {} \xFF\n.tenure";
    auto file = open(odd);
    file.edit().push_back("a");
    try {
        open(odd);
        ADD_FAILURE();
    } catch (const tenure::error& error) {
        EXPECT_EQ(error.what(), odd.string() + ": the file is already open for writing");
    }
    EXPECT_EQ(read(odd), texts{"a"});
}

TEST_F(files, open_once_a_lease_on_them_is_given_up) {
    open(path).edit().push_back("a");
    for (const bool read_only : {true, false}) {
        support::channel leased;
        child server([&] {
            sigset_t told;
            sigemptyset(&told);
            sigaddset(&told, SIGIO);
            sigprocmask(SIG_BLOCK, &told, nullptr);
            leased.send(fcntl(::open(path.c_str(), O_RDWR), F_SETLEASE, F_WRLCK));
            sigwaitinfo(&told, nullptr);
        });
        if (leased.receive() != 0) GTEST_SKIP() << "this file system has no leases";
        EXPECT_EQ(*open(path, {.read_only = read_only}), texts{"a"});
        EXPECT_TRUE(server.succeeds());
    }
}

TEST_F(files, need_no_write_permission_to_be_read) {
    open(path).edit().push_back("a");
    fs::permissions(folder.folder(), fs::perms{0755});
    fs::permissions(path, fs::perms{0444});
    EXPECT_TRUE(child([&] {
                    ASSERT_TRUE(getuid() != 0 || setuid(65534) == 0) << "root can write any file";
                    EXPECT_EQ(refusal(path), errc::io);
                    EXPECT_EQ(read(path), texts{"a"});
                    EXPECT_TRUE(tenure::check(path).clean());
                }).succeeds());
}

TEST_F(files, are_closed_to_a_forked_child_which_may_exit_normally) {
    auto file = open(path);
    for (int i = 0; i < 300; ++i) file.edit().push_back(long_text(i));
    auto held = file.edit().pop();
    file.sync();
    const std::string before = support::read_file(path);
    EXPECT_TRUE(child([&] {
                    EXPECT_EQ(failure_of([&] { file.edit().clear(); }), errc::closed);
                    EXPECT_EQ(failure_of([&] { file.sync(); }), errc::closed);
                    const auto destroyed = std::pair(std::move(file), std::move(held));
                }).succeeds());
    EXPECT_TRUE(support::read_file(path) == before);
    EXPECT_EQ(refusal(path), errc::locked);
    file.edit().push_back(std::move(held));
    file.close();
    EXPECT_EQ(read(path).size(), 300U);
}

TEST_F(files, are_free_at_once_when_their_writer_is_killed_though_its_child_lives_on) {
    support::channel ready, released;
    child writer([&] {
        auto file = open(path);
        for (int i = 0; i < 300; ++i) file.edit().push_back(long_text(i));
        const child survivor([&] {
            ready.send(1);
            released.receive();
        });
        pause();
    });
    ready.receive();
    EXPECT_EQ(refusal(path), errc::locked);
    writer.kill();
    EXPECT_EQ(open(path)->size(), 300U);
    released.send(1);
}

}  // namespace
}  // namespace files_test
