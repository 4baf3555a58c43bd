// `exit` in a signal handler runs a global file's destructor at any instruction.
#include <gtest/gtest.h>
#include <sys/time.h>

#include <csignal>
#include <random>
#include <tenure/tenure.hpp>

#include "support/channel.hpp"
#include "support/child.hpp"
#include "support/scratch.hpp"

namespace {

using Accounts = std::pair<std::array<int, 64>, tenure::vector<tenure::string>>;

[[noreturn]] void transfer_until_signalled(const std::filesystem::path& path, int microseconds) {
    static auto file = tenure::open<Accounts>(path);
    const auto balances = file.edit().get<0>();
    const auto lines = file.edit().get<1>();
    static const auto held = lines.exchange({});
    const std::string line = support::long_text(0);
    std::signal(SIGALRM, [](int) { std::exit(0); });  // NOLINT(bugprone-signal-handler): the mistake under test.
    const itimerval soon{{}, {0, microseconds}};
    setitimer(ITIMER_REAL, &soon, nullptr);
    for (;;) {
        file.transact([&] {
            for (std::size_t at = 0; at < 64; ++at) balances[at] += at % 2 == 0 ? 1 : -1;
            lines.push_back(line);
            if (lines->size() > 20) lines.erase(0);
        });
    }
}

TEST(Exit, InASignalHandlerSavesNoPartOfATransactionAndDoesNotHang) {
    const support::scratch folder;
    std::mt19937 random(1);
    for (int round = 0; round < 300; ++round) {
        support::channel ended;
        const int microseconds = 200 + static_cast<int>(random() % 2000);
        const support::child program([&] {
            // This runs after the file's destructor.
            static const support::channel* const to_parent = &ended;
            std::atexit([] {
                to_parent->send(1);
                _exit(0);
            });
            transfer_until_signalled(folder / "f", microseconds);
        });
        ASSERT_NO_THROW(ended.receive()) << "it hung or crashed in round " << round;
        const auto saved = tenure::open<Accounts>(folder / "f", {.read_only = true});
        for (std::size_t at = 0; at < 64; ++at) ASSERT_EQ(saved->first[at], saved->first[0] * (at % 2 == 0 ? 1 : -1));
    }
}

struct Interrupting {
    static inline std::function<void()> action;
    int number = 0;
};

}  // namespace

template <>
struct tenure::stored_as<Interrupting> {
    using type = int;
    static int to(Interrupting value) {
        if (Interrupting::action) std::exchange(Interrupting::action, nullptr)();
        return value.number;
    }
    static Interrupting from(int number) { return {number}; }
};

namespace {

TEST(Exit, ACloseThatInterruptsAnEditWritesNothingAndReturns) {
    const support::scratch folder;
    auto file = tenure::open<tenure::vector<Interrupting>>(folder / "f", {.sync_interval = std::chrono::hours(1)});
    const std::string before = support::read_file(folder / "f");
    Interrupting::action = [&] {
        file.close();
        EXPECT_TRUE(support::read_file(folder / "f") == before);
    };
    file.edit().push_back({7});
    EXPECT_FALSE(Interrupting::action);
    EXPECT_EQ(file->at(0).number, 7);
}

}  // namespace
