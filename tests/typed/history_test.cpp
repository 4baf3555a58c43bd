// Random histories over every value type, against descriptions taken along the way.
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <map>

#include "simulator/disk.hpp"
#include "support/scratch.hpp"
#include "typed/tree.hpp"

namespace {

using support::failure_of;
using support::long_text;
using tenure::errc;
using tree::describe;
using tree::Node;

// A history is long, so one in three of RapidCheck's seeds is enough.
bool for_seeds(const std::function<void(std::uint64_t)>& property) {
    unsigned round = 0;
    return rc::check([&] {
        const auto seed = *rc::gen::noShrink(rc::gen::resize(100, rc::gen::arbitrary<std::uint64_t>()));
        if (round++ % 3 == 0) property(seed);
    });
}

// A file on a simulated disk, every other one with `debug_heap`, that counts the commits that edit it.
struct session {
    explicit session(std::uint64_t seed) : disk(seed), file(open(seed)), editor(file, seed) {}

    tenure::file<Node> open(std::uint64_t seed) const {
        tenure::options settings = disk.options(tenure::durability::power);
        settings.debug_heap = seed % 2 == 0;
        return tenure::open<Node>("tree", settings);
    }
    bool step() {
        const int before = commits;
        editor.step();
        return commits != before;
    }
    tenure::check_report check() const { return tenure::check("tree", disk.options()); }
    void expect_same_after_a_power_cut() {
        const auto survivor = disk.after_power_cut();
        RC_ASSERT(describe(*tenure::open<Node>("tree", survivor->options())) == describe(*file));
    }

    simulator::disk disk;
    tenure::file<Node> file;
    tree::editor editor;
    int commits = 0;
    tenure::subscription counter = file.on_change([this](const tenure::changes&) { ++commits; });
};

// Takes a step, or undoes or redoes some, and holds the file against what `snapshot` gave at that point before.
template <class Snapshot>
void wander(session& run, std::size_t limit, Snapshot snapshot, const std::function<void()>& after_each) {
    std::vector<decltype(snapshot())> states(1, snapshot());
    std::size_t at = 0, oldest = 0;
    run.file.keep_history(limit);
    for (int round = 0; round < 60; ++round) {
        const std::size_t way = run.editor.below(10);
        if (way < 6 && run.step()) {
            run.file.collect();
            states.resize(++at);
            states.push_back(snapshot());
            oldest = std::max(oldest, at - std::min(at, limit));
        }
        for (std::size_t count = way < 6 ? 0 : 1 + run.editor.below(5); count > 0; --count) {
            const bool undo = way < 8;
            const bool possible = undo ? at > oldest : at + 1 < states.size();
            RC_ASSERT((undo ? run.file.can_undo() : run.file.can_redo()) == possible);
            RC_ASSERT((undo ? run.file.undo() : run.file.redo()) == possible);
            if (possible) at = undo ? at - 1 : at + 1;
            if (!undo) run.file.collect();
            RC_ASSERT(snapshot() == states[at]);
        }
        RC_ASSERT(snapshot() == states[at]);
        if (round % 6 == 0) after_each();
    }
}

TEST(History, RestoresValuesOrderIdentityAndCensus) {
    EXPECT_TRUE(for_seeds([](std::uint64_t seed) {
        session run(seed);
        const auto snapshot = [&] {
            const tenure::census counted = run.file.census();
            return std::tuple(describe(*run.file, true), counted.allocations, counted.bytes);
        };
        wander(run, seed % 3 == 0 ? 4 : 1000, snapshot, [&] {
            const tenure::check_report report = run.check();
            RC_ASSERT(report.clean());
            RC_ASSERT(report.allocations == run.file.census().allocations);
            RC_ASSERT(report.bytes == run.file.census().bytes);
            run.expect_same_after_a_power_cut();
        });
    }));
}

TEST(History, NeverGivesADetachedValueTwoOwners) {
    EXPECT_TRUE(for_seeds([](std::uint64_t seed) {
        session run(seed);
        run.editor.keeps_detached = true;
        wander(
            run, seed % 3 == 0 ? 4 : 1000, [&] { return describe(*run.file, true); },
            [&] {
                const tenure::check_report report = run.check();
                RC_ASSERT(report.errors.empty());
                RC_ASSERT(report.allocations == run.file.census().allocations);
                run.expect_same_after_a_power_cut();
                for (const auto& value : run.editor.held) RC_ASSERT((!value || !describe(*value).empty()));
                if (run.editor.below(2) == 0) run.editor.held.clear();
            });
        run.editor.held.clear();
        run.file.collect();
        RC_ASSERT(run.check().clean());
    }));
}

TEST(Transactions, RollBackToTheSameValuesAndEndWhereTheyBegan) {
    EXPECT_TRUE(for_seeds([](std::uint64_t seed) {
        session run(seed);
        const tenure::census empty = run.file.census();
        run.editor.keeps_detached = seed % 3 == 0;
        for (int round = 0; round < 30; ++round) {
            run.step();
            const std::string before = describe(*run.file, true);
            const tenure::census counted = run.file.census();
            tenure::transaction abandoned = run.file.begin();
            run.step();
            run.step();
            if (round % 5 == 0) run.file.collect();
            abandoned.rollback();
            RC_ASSERT(describe(*run.file, true) == before);
            RC_ASSERT(run.editor.keeps_detached || run.file.census() == counted);
        }
        run.expect_same_after_a_power_cut();
        run.editor.held.clear();
        run.file.edit().set({});
        run.file.collect();
        RC_ASSERT(run.file.census() == empty);
        RC_ASSERT(run.check().clean());
    }));
}

// A view of the root's children and named nodes that learns of changes only from notifications.
struct mirror {
    void refresh(const tenure::changes& changes, const tenure::guard<Node>& root) {
        for (const tenure::index_range& range : changes.indexes(root.children())) {
            const auto first = children.begin() + std::ptrdiff_t(range.first);
            children.erase(first, range.removed == tenure::index_range::all ? children.end()
                                                                            : first + std::ptrdiff_t(range.removed));
            for (std::size_t at = range.first; at < range.first + range.inserted; ++at) {
                children.insert(children.begin() + std::ptrdiff_t(at), describe(root->children.at(at)));
            }
        }
        if (changes.replaced(root.named())) named.clear();
        for (const tenure::string& key : changes.keys(root.named())) {
            named.erase(key);
            if (root->named.contains(key)) named[key] = describe(root->named.at(key));
        }
        if (changes.touches(root.next())) next = root->next ? describe(*root->next) : "";
    }

    std::vector<std::string> children;
    std::map<std::string, std::string> named;
    std::string next;
};

TEST(Notifications, AreEnoughToKeepAViewExact) {
    EXPECT_TRUE(for_seeds([](std::uint64_t seed) {
        session run(seed);
        run.editor.keeps_detached = seed % 3 == 0;
        mirror view;
        auto watch =
            run.file.on_change([&](const tenure::changes& changes) { view.refresh(changes, run.file.edit()); });
        const auto snapshot = [&] {
            mirror fresh{.next = run.file->next ? describe(*run.file->next) : ""};
            for (const Node& child : run.file->children) fresh.children.push_back(describe(child));
            for (const auto& [key, child] : run.file->named) fresh.named[key] = describe(child);
            RC_ASSERT(!watch.take_exception());
            RC_ASSERT(view.children == fresh.children);
            RC_ASSERT(view.named == fresh.named);
            RC_ASSERT(view.next == fresh.next);
            return fresh.children;
        };
        wander(run, 1000, snapshot, [] {});
    }));
}

TEST(History, AnUndoThatTheDiskRefusesChangesNothingAndCanBeTriedAgain) {
    session run(1);
    run.file.keep_history(10);
    run.file.edit().text().set(std::string(200'000, 'x'));
    run.file.edit().text().clear();
    run.file.compact();
    run.disk.capacity_bytes = 0;
    const tenure::census counted = run.file.census();
    EXPECT_EQ(failure_of([&] { run.file.undo(); }), errc::disk_full);
    EXPECT_TRUE(run.file->text.empty() && run.file.census() == counted && !run.file.can_redo());
    run.disk.capacity_bytes = UINT64_MAX;
    EXPECT_TRUE(run.file.undo());
    EXPECT_EQ(run.file->text.size(), 200'000U);
}

TEST(Transactions, ALoneEditThatTheDiskRefusesChangesNothing) {
    const std::string text = long_text(0) + long_text(1);
    const std::function<void(const tenure::guard<Node>&)> edits[] = {
        [](const auto& root) { root.number().set(5); },
        [](const auto& root) { root.text().replace(3, 9, "ab"); },
        [](const auto& root) { root.text().replace(70, 2, long_text(2)); },
    };
    for (const auto& edit : edits) {
        simulator::disk disk(1);
        auto file = tenure::open<Node>("tree", disk.options(tenure::durability::power));
        file.edit().text().set(text);
        const tenure::census counted = file.census();
        disk.failing = {.kind = simulator::operation::sync, .for_good = true};
        EXPECT_EQ(failure_of([&] { edit(file.edit()); }), errc::io);
        EXPECT_TRUE(file->number == 0 && file->text.c_str() == text && file.census() == counted);
    }
}

TEST(History, UndoingATransferWritesOnlyItsSlots) {
    auto file = tenure::open_in_memory<Node>();
    const auto root = file.edit();
    root.children().append({Node{}, Node{.children = tenure::vector<Node>(500, {.text = long_text(0)})}});
    root.named()["kept"];
    file.keep_history(1);
    file.transact([&] { root.named().insert_or_assign("moved", root.children().pop()); });
    const std::uint64_t before = file.stats().journal_bytes;
    EXPECT_TRUE(file.undo() && file.redo() && file.undo());
    EXPECT_LT(file.stats().journal_bytes - before, 3000U);
    EXPECT_EQ(file->children[1].children.size(), 500U);
}

TEST(History, MovesAHeldValueBetweenItsHandleAndTheFile) {
    auto file = tenure::open_in_memory<Node>();
    const auto children = file.edit().children();
    children.push_back({.text = long_text(1)});
    file.keep_history(5);
    tenure::detached<Node> taken = children.pop();
    file.undo();
    EXPECT_EQ(failure_of([&] { *taken; }), errc::stale_guard);
    EXPECT_EQ(file->children.at(0).text, long_text(1));
    file.redo();
    EXPECT_TRUE(file->children.empty() && taken->text == long_text(1));
}

TEST(History, IsOffAtFirstAndRefusedInsideATransaction) {
    auto file = tenure::open_in_memory<int>();
    file.edit().set(1);
    EXPECT_FALSE(file.can_undo() || file.undo() || file.redo());
    file.keep_history(5);
    file.transact([] {});
    EXPECT_FALSE(file.can_undo());
    file.edit().set(2);
    file.transact([&] {
        EXPECT_EQ(failure_of([&] { file.undo(); }), errc::in_transaction);
        EXPECT_EQ(failure_of([&] { file.clear_history(); }), errc::in_transaction);
    });
    file.undo();
    file.clear_history();
    EXPECT_TRUE(*file == 1 && !file.can_redo() && !file.can_undo());
}

}  // namespace
