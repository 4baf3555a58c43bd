#include <gtest/gtest.h>

#include <atomic>
#include <thread>

#include "crypto/keys.hpp"
#include "disk/mail.hpp"

namespace {

using namespace mail;
using encrypted_threads = in_folder;

TEST_F(encrypted_threads, write_sync_back_up_follow_and_change_the_key_at_once) {
    const tenure::key key = numbered_key(1);
    for (const auto level : {tenure::durability::process, tenure::durability::power}) {
        auto file =
            tenure::open<Mail>(path, {.durability = level, .sync_interval = std::chrono::milliseconds(1), .key = &key});
        file.edit().set({});
        std::atomic<int> writers = 2;
        const auto write = [&] {
            for (int turn = 0; turn < 150; ++turn) {
                file.write([](auto top) {
                    top.unread() += 1;
                    top.wallpaper().set(tenure::string(long_text(top->unread)));
                });
            }
            --writers;
        };
        const auto expect_whole = [](const Mail& all) {
            EXPECT_EQ(all.wallpaper.load(), all.unread == 0 ? "" : long_text(all.unread));
        };
        const auto meanwhile = [&](auto work) {
            return std::jthread([&, work] {
                while (writers != 0) work();
            });
        };
        auto follower = tenure::follow<Mail>(path, {.key = &key});
        {
            const std::jthread threads[] = {std::jthread(write), std::jthread(write),
                                            meanwhile([&] { file.change_key(numbered_key(1)); }), meanwhile([&] {
                                                file.backup(folder / "copy");
                                                expect_whole(*tenure::open<Mail>(folder / "copy", {.key = &key}));
                                            }),
                                            meanwhile([&] {
                                                follower.refresh();
                                                expect_whole(*follower);
                                            })};
        }
        file.close();
        EXPECT_EQ(tenure::open<Mail>(path, {.key = &key})->unread, 300);
    }
}

}  // namespace
