// A `disk_map` against a `std::map`, with leaves so small that folding never rests.
#include "simulator/archive.hpp"

#include <gtest/gtest.h>

#include <tenure/dynamic_file.hpp>

#include "simulator/memory.hpp"
#include "simulator/sharing_trial.hpp"

namespace archive {
namespace {

std::vector<std::int32_t> differing_keys(const model::letters_by_number& one, const model::letters_by_number& other) {
    std::set<std::int32_t> keys;
    for (const auto& [left, right] : {std::pair(&one, &other), std::pair(&other, &one)}) {
        for (const auto& [key, value] : *left) {
            if (!right->contains(key) || right->at(key) != value) keys.insert(key);
        }
    }
    return {keys.begin(), keys.end()};
}

/// Keeps a copy of the letters up to date from notifications alone.
class listener {
public:
    explicit listener(tenure::file<root>& file)
        : letters(model_of(*file).letters), subscription_(file.on_change([&file, this](const tenure::changes& changed) {
              ++calls;
              const auto guard = file.edit().letters();
              keys = changed.keys(guard);
              EXPECT_TRUE(changed.touches(guard) || keys.empty());
              was_replaced = changed.replaced(guard);
              if (was_replaced) letters.clear();
              for (const std::int32_t key : keys) {
                  const std::optional<letter> now = file->letters.get(key);
                  now ? void(letters[key] = {now->body, now->stamp}) : void(letters.erase(key));
              }
          })) {}
    listener(const listener&) = delete;
    ~listener() { EXPECT_FALSE(subscription_.take_exception()); }

    model::letters_by_number letters;
    std::vector<std::int32_t> keys;
    bool was_replaced = false;
    int calls = 0;

private:
    tenure::subscription subscription_;
};

class history_of_a_file {
public:
    explicit history_of_a_file(std::uint64_t seed) : random_(seed), disk_(seed) {
        disk_.setting.backlog_bytes = seed % 2 == 0 ? 512 : 64 << 10;
        reopen();
        follower_ = tenure::follow<root>("f", disk_.options());
        heard_by_follower_.emplace(*follower_);
    }

    void step() {
        switch (below(30)) {
            case 0: return below(4) == 0 ? reopen() : compact();
            case 1: return roll_back();
            case 2:
            case 3: return take_step(undo_, redo_, &tenure::file<root>::undo);
            case 4: return take_step(redo_, undo_, &tenure::file<root>::redo);
            case 5:
            case 6: return follow();
            case 7: return keep_a_reader();
            case 8: return check_ranges();
            default: return commit();
        }
    }

    void verify() {
        ASSERT_EQ(spell(**file_), spell(now_));
        ASSERT_EQ(heard_->letters, now_.letters);
        const auto key = static_cast<std::int32_t>(below(120)) - 20;
        ASSERT_EQ((*file_)->letters.contains(key), now_.letters.contains(key));
    }

    void finish() {
        const tenure::check_report report = tenure::check("f", disk_.options());
        ASSERT_TRUE(report.clean()) << (report.errors.empty() ? "a leak" : report.errors[0].cause);
        EXPECT_EQ(report.bytes, file_->census().bytes);
        follow();
        EXPECT_EQ(follower_->census(), file_->census());
        keep_a_reader();

        kept_.clear();
        reader_.reset();
        heard_by_follower_.reset();
        follower_.reset();
        file_->keep_history(0);
        file_->edit().set({});
        file_->compact();
        EXPECT_EQ(file_->census().allocations, 1U);
        auto empty = tenure::open<root>("empty", disk_.options());
        empty.compact();
        EXPECT_LE(file_->stats().file_bytes, empty.stats().file_bytes + disk_.setting.max_window_bytes);
    }

private:
    std::size_t below(std::size_t limit) { return static_cast<std::size_t>(random_() % limit); }

    void reopen() {
        heard_.reset();
        std::erase_if(kept_, [](const copy& one) { return one.is_writers; });
        file_.reset();
        tenure::options settings = disk_.options();
        settings.debug_heap = below(2) == 0;
        file_ = tenure::open<root>("f", settings);
        has_history_ = below(3) != 0;
        file_->keep_history(has_history_ ? 1000 : 0);
        undo_.clear();
        redo_.clear();
        heard_.emplace(*file_);
    }

    void compact() {
        follow();
        const int calls = heard_->calls;
        const std::uint64_t revision = file_->revision();
        file_->compact();
        EXPECT_EQ(heard_->calls, calls);
        EXPECT_EQ(file_->revision(), revision);
        EXPECT_FALSE(follower_->refresh());
    }

    void commit() {
        if (has_history_) undo_.push_back(now_);
        redo_.clear();
        file_->transact([&] {
            for (std::size_t left = 1 + below(below(8) == 0 ? 30 : 2); left != 0; --left) {
                below(8) == 0 ? roll_back() : edit(file_->edit(), now_, random_());
            }
            file_->edit().serial().set(now_.serial = ++serial_);
        });
    }

    void roll_back() {
        const tenure::transaction undone = file_->begin();
        model meanwhile = now_;
        for (std::size_t left = 1 + below(12); left != 0; --left) edit(file_->edit(), meanwhile, random_());
        EXPECT_EQ(spell(**file_), spell(meanwhile));
    }

    void take_step(std::vector<model>& from, std::vector<model>& to, bool (tenure::detail::file_base::*take)()) {
        ASSERT_EQ(((*file_).*take)(), !from.empty());
        if (from.empty()) return;
        to.push_back(std::exchange(now_, from.back()));
        from.pop_back();
    }

    void follow() {
        EXPECT_EQ(spell(**follower_), spell(followed_));
        const bool has_changed = follower_->refresh();
        EXPECT_TRUE(has_changed || followed_ == now_);
        const std::vector<std::int32_t> differing =
            differing_keys(std::exchange(followed_, now_).letters, now_.letters);
        EXPECT_TRUE(heard_by_follower_->was_replaced || std::ranges::includes(heard_by_follower_->keys, differing));
        EXPECT_EQ(heard_by_follower_->letters, now_.letters);
        EXPECT_EQ(spell(**follower_), spell(now_));
    }

    void keep_a_reader() {
        for (const copy& one : kept_) EXPECT_EQ(spell(one.values), spell(one.expected));
        EXPECT_TRUE(!reader_ || spell(**reader_) == spell(read_));
        if (kept_.size() == 2) kept_.erase(kept_.begin());
        below(2) == 0 ? kept_.push_back({**file_, now_, true}) : kept_.push_back({**follower_, followed_, false});
        if (below(3) != 0) return;
        tenure::options settings = disk_.options();
        settings.read_only = true;
        reader_ = tenure::open<root>("f", settings);
        read_ = now_;
    }

    void check_ranges() {
        const auto low = static_cast<std::int32_t>(below(100)) - 25,
                   high = low + static_cast<std::int32_t>(below(40)) - 2;
        std::vector<std::int32_t> expected, found;
        for (const auto& [key, one] : now_.letters) {
            if (key >= low && key < high) expected.push_back(key);
        }
        const letter_map& letters = (*file_)->letters;
        for (const auto& [key, one] : letters.between(low, high)) found.push_back(key);
        EXPECT_EQ(found, expected);
        found.clear();
        for (const auto& [key, one] : letters.between(low, high).reversed()) found.insert(found.begin(), key);
        EXPECT_EQ(found, expected);

        auto bound = letters.lower_bound(low);
        auto own = now_.letters.lower_bound(low);
        ASSERT_EQ(bound == letters.end(), own == now_.letters.end());
        for (int steps = 0; steps < 12 && own != now_.letters.begin(); ++steps)
            EXPECT_EQ((--bound)->first, (--own)->first);
    }

    struct copy {
        root values;
        model expected;
        bool is_writers;
    };

    std::mt19937_64 random_;
    simulator::disk disk_;
    std::optional<tenure::file<root>> file_, follower_, reader_;
    std::optional<listener> heard_, heard_by_follower_;
    std::vector<copy> kept_;
    model now_, followed_, read_;
    std::vector<model> undo_, redo_;
    std::uint64_t serial_ = 0;
    bool has_history_ = false;
};

TEST(disk_model, agrees_with_standard_containers) {
    const char* wanted = std::getenv("TENURE_TRIPS");
    for (int seed = 1; seed <= (wanted != nullptr ? std::stoi(wanted) / 10 : 6) && !HasFailure(); ++seed) {
        SCOPED_TRACE(seed);
        history_of_a_file history(seed);
        for (int step = 0; step < 400 && !HasFailure(); ++step) {
            history.step();
            history.verify();
        }
        history.finish();
    }
}

TEST(disk_model, any_allocation_may_fail_from_opening_to_closing) {
    simulator::disk original(1);
    fill(tenure::open<old_root>("f", original.options()).edit(), 1);
    const bool tries_all = std::getenv("TENURE_TRIPS") != nullptr;
    for (long allowed = 0;; allowed += tries_all ? 1 : 97) {
        simulator::disk disk(1);
        disk.set_contents("f", original.contents("f"));
        const tenure::options settings = disk.options();
        simulator::memory::failing = {allowed, allowed % 2 == 0};
        try {
            const simulator::memory::exposure library(true);
            auto file = tenure::open<root>("f", settings);
            auto follower = tenure::follow<root>("f", settings);
            file.keep_history(1);
            file.edit().letters().insert_or_assign(7, {"Seven"});
            file.edit().letters().erase_between(3, 20);
            file.undo();
            follower.refresh();
            file.compact();
            file.backup("copy");
            file.close();
            tenure::dynamic_file::open("copy", settings).close();
        } catch (const std::bad_alloc&) {
            // It may also have been borne.
        } catch (const tenure::error& failure) {
            EXPECT_EQ(failure.code(), tenure::errc::io) << failure.what();
        }
        const bool has_failed = std::exchange(simulator::memory::failing, {}).failures != 0;
        ASSERT_TRUE(tenure::check("f", settings).clean()) << allowed;
        if (!has_failed) break;
    }
}

TEST(disk_model, writers_take_turns_beside_followers_through_failures_and_crashes) {
    simulator::sharing_tally counts;
    const char* wanted = std::getenv("TENURE_TRIPS");
    for (int seed = 1; seed <= (wanted != nullptr ? std::stoi(wanted) / 4 : 8); ++seed)
        ASSERT_EQ(run_archive_sharing_trial(seed, counts), "");
    EXPECT_GT(counts.turns * counts.refreshes, 0U);
}

}  // namespace
}  // namespace archive
