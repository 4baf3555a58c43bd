#include <atomic>
#include <thread>

#include "disk/mail.hpp"
#include "io/environment.hpp"

namespace mail {
namespace {

using threads = in_folder;

TEST_F(threads, read_the_file_and_copies_of_it_beside_a_writer_and_a_backup) {
    const tenure::detail::environment setting{.backlog_bytes = 16 << 10, .leaf_bytes = 512, .idle_change_bytes = 0};
    auto file = tenure::open<Mail>(path, {.sync_interval = std::chrono::milliseconds(1), .environment = &setting});
    constexpr int count = 200;
    add_messages(file, 0, count);
    std::atomic<bool> is_done = false;
    const auto expect_one_state = [](const Mail& mail) {
        EXPECT_EQ(std::ranges::count_if(mail.messages, [](const auto& one) { return one.second.seen; }), mail.unread);
    };
    std::vector<std::jthread> readers;
    const auto keep = [&](auto reading) {
        readers.emplace_back([&is_done, reading] {
            while (!is_done) reading();
        });
    };
    keep([&] { file.read(expect_one_state); });
    keep([&] { expect_one_state(file.read([](const Mail& mail) { return mail; })); });
    keep([&] {
        file.backup(folder / "backup");
        expect_one_state(*tenure::open<Mail>(folder / "backup", {.read_only = true}));
        expect_one_state(*tenure::open<Mail>(path, {.read_only = true}));
    });
    for (int turn = 0; turn < 300; ++turn) {
        file.write([&](tenure::guard<Mail> mail) {
            mail.unread() +=
                mail.messages().modify(turn * 37 % count, [](Message& one) { return (one.seen ^= true) ? 1 : -1; });
        });
        if (turn % 100 == 0) file.compact();
    }
    is_done = true;
}

}  // namespace
}  // namespace mail
