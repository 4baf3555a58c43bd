// A weak reference gives its own target or nothing.
#include <gtest/gtest.h>

#include <set>
#include <tenure/tenure.hpp>

#include "journal/image_contents.hpp"
#include "journal/journal.hpp"
#include "schema/encoding.hpp"
#include "schema/slots.hpp"
#include "support/child.hpp"
#include "support/scratch.hpp"
#include "values/description.hpp"

namespace weak_references {
namespace {

using support::failure_of;
using tenure::errc;
using tenure::shared;
using tenure::weak;

struct Node {
    int number = 0;
    weak<Node> parent{};
    tenure::vector<shared<Node>> children{};
};
TENURE_RECORD(Node, number, parent, children)

/// The weak slots come first, so that loading meets them before their targets.
struct Graph {
    weak<Node> selected{};
    tenure::vector<weak<Node>> recent{};
    tenure::vector<shared<Node>> nodes{};
};
TENURE_RECORD(Graph, selected, recent, nodes)

class Weak : public testing::Test {
protected:
    static shared<Node> node(int number) { return tenure::make_shared<Node>({.number = number}); }

    /// Enough new targets to take every id that is free.
    static void reuse_ids(tenure::file<Graph>& file) {
        for (int number = 100; number < 120; ++number) file.edit().nodes().push_back(node(number));
    }

    void expect_expired_for_good() const {
        EXPECT_TRUE(tenure::open<Graph>(path, {.read_only = true})->selected.expired());
        for (int run = 0; run < 2; ++run) {
            auto file = tenure::open<Graph>(path);
            reuse_ids(file);
            EXPECT_FALSE(file->selected.lock());
            EXPECT_FALSE(tenure::open<Graph>(path, {.read_only = true})->selected.lock());
            EXPECT_TRUE(tenure::check(path).clean());
        }
    }

    support::scratch folder;
    const std::filesystem::path path = folder / "graph";
};

TEST_F(Weak, OneNamesItsTargetForAnEditAndKeepsItsPlaceInASet) {
    auto file = tenure::open<Graph>(path);
    file.edit().nodes().set({node(1), node(2)});
    const weak<Node> first = file->nodes[0], second = file->nodes[1];
    const std::set<weak<Node>> seen{first, second, first};
    file.edit(second).number().set(7);
    file.edit().nodes().erase(0);
    EXPECT_TRUE(file->nodes[0]->number == 7 && seen.size() == 2 && seen.contains(first));
    EXPECT_EQ(failure_of([&] { static_cast<void>(file.edit(first)); }), errc::not_found);
}

TEST_F(Weak, OutsideAFileItIsAsTheStandardOne) {
    weak<Node> watcher;
    {
        const shared<Node> owner = node(1);
        watcher = owner;
        EXPECT_EQ(weak<Node>(watcher).lock(), owner);
    }
    EXPECT_TRUE(watcher.expired() && !watcher.lock());
}

TEST_F(Weak, ItGivesATargetOnlyWhileThatHasAnOwnerInTheFile) {
    auto file = tenure::open<Graph>(path);
    const shared<Node> held = node(1);
    file.edit().selected().set(held);
    EXPECT_TRUE(file->selected.expired());
    EXPECT_EQ(failure_of([&] { static_cast<void>(file.edit(held)); }), errc::not_found);
    EXPECT_THROW(static_cast<void>(file.edit().selected().value()), std::bad_optional_access);
    file.edit().nodes().push_back(held);
    file.edit(held).number() += 1;
    file.edit().selected().value().number() += 1;
    EXPECT_EQ(tenure::open<Graph>(path, {.read_only = true})->selected.lock()->number, 3);
    {
        const tenure::transaction undone = file.begin();
        file.edit().nodes().clear();
        EXPECT_TRUE(file->selected.expired());
    }
    EXPECT_EQ(file->selected.lock(), held);
    file.edit().nodes().clear();
    EXPECT_TRUE(file->selected.expired());
    EXPECT_EQ(file.census().allocations, 1U);
    EXPECT_EQ(failure_of([&] { static_cast<void>(file.edit(shared<Node>())); }), errc::not_found);
}

TEST_F(Weak, ATargetKeepsItsIdWhileASlotHoldsIt) {
    {
        auto file = tenure::open<Graph>(path);
        file.edit().selected().set(*file.edit().nodes().push_back(node(1)));
        file.edit().nodes().clear();
        reuse_ids(file);
        EXPECT_TRUE(file->selected.expired());
    }
    expect_expired_for_good();
}

TEST_F(Weak, ATargetWithoutAnyPointerInTheFileIsFreeToGo) {
    auto file = tenure::open<Graph>(path);
    const shared<Node> held = node(1);
    auto other = tenure::open_in_memory<Graph>();
    file.edit().selected().set(held);
    EXPECT_EQ(failure_of([&] { other.edit().nodes().push_back(held); }), errc::foreign_value);
    file.edit().selected().reset();
    other.edit().nodes().push_back(held);
    EXPECT_EQ(weak<Node>(held).lock(), other->nodes[0]);
}

TEST_F(Weak, ATargetThatACrashLeakedIsExpired) {
    const auto die_holding_it = [](const std::filesystem::path& name, int) {
        auto file = tenure::open<Graph>(name);
        file.edit().selected().set(*file.edit().nodes().push_back(node(1)));
        const auto leak = file.edit().nodes().remove(0);
        if (!file->selected.expired()) support::kill_this_process();
    };
    EXPECT_FALSE(support::child(die_holding_it, path).succeeds());
    expect_expired_for_good();
}

TEST_F(Weak, ATargetInACollectedCycleIsExpired) {
    {
        auto file = tenure::open<Graph>(path);
        const auto first = file.edit().nodes().push_back(node(1));
        first.value().children().push_back(*first);
        file.edit().selected().set(*first);
        file.edit().nodes().clear();
    }
    tenure::dynamic_file::open(path).collect();
    expect_expired_for_good();
}

struct Counted {
    static inline int alive = 0;
    struct tally {
        tally() noexcept { ++alive; }
        tally(const tally& /*other*/) noexcept { ++alive; }
        ~tally() { --alive; }
    } one;
    weak<Counted> self{};
};
TENURE_PARTIAL_RECORD(Counted, self)

TEST_F(Weak, ItKeepsNoValueInMemory) {
    auto file = tenure::open_in_memory<std::pair<shared<Counted>, weak<Counted>>>();
    file.edit().get<0>().set(tenure::make_shared<Counted>());
    file.edit().get<1>().set(file->first);
    file.edit(file->first).self().set(file->first);
    EXPECT_EQ(Counted::alive, 1);
    file.edit().get<0>().reset();
    EXPECT_EQ(Counted::alive, 0);
}

TEST_F(Weak, ItFollowsItsTargetIntoACloneAndIsNullInAnotherFile) {
    auto file = tenure::open<Graph>(path);
    const shared<Node> outsider = *file.edit().nodes().push_back(node(1));
    const auto group = file.edit().nodes().push_back(tenure::make_shared<Node>({2, outsider}));
    group.value().children().push_back(tenure::make_shared<Node>({3, *group}));
    const shared<Node> copy = tenure::clone(*group);
    EXPECT_TRUE(copy->children[0]->parent.lock() == copy && copy->parent.lock() == outsider);

    auto other = tenure::open_in_memory<Graph>();
    other.edit().nodes().push_back(copy);
    EXPECT_TRUE(copy->children[0]->parent.lock() == copy && copy->parent.expired());

    auto source = tenure::dynamic_file::open(path, {.read_only = true});
    auto scratch = tenure::dynamic_file::scratch(source.schema());
    scratch.edit()["nodes"].push_back().set((*source)["nodes"][1]);
    const tenure::view top = (*scratch)["nodes"][0];
    EXPECT_EQ(top.value()["children"][0].value()["parent"].identity(), top.identity());
    EXPECT_FALSE(top.value()["parent"].has_value());
}

TEST_F(Weak, AnIdOfSomethingElseIsDamage) {
    // The same bytes as two types: the number is the id that the text gets.
    using Numbered = std::pair<std::uint32_t, tenure::string>;
    using Pointing = std::pair<weak<int>, tenure::string>;
    using namespace tenure::detail;
    tenure::open<Numbered>(path).edit().set({3, support::long_text(0)});
    image state;
    const auto log = journal::open(path, {.read_only = true}, state);
    state[allocation_id::schema] = copy_of(encode_schema(describe(&stored<Pointing>::describe).types));
    const image_contents forged(state);
    log->backup(folder / "forged", forged.ids(), forged);
    EXPECT_EQ(tenure::check(folder / "forged").errors.at(0).path, "/0");
    EXPECT_EQ(failure_of([&] { static_cast<void>(tenure::open<Pointing>(folder / "forged")); }), errc::corrupt);
}

TEST_F(Weak, SalvageNeverGivesAnotherObject) {
    // Each target is numbered as the slot that points at it, and each round frees ids for the next.
    {
        auto file = tenure::open<Graph>(path);
        const auto graph = file.edit();
        graph.recent().resize(8);
        graph.nodes().resize(8);
        for (int round = 0; round < 60; ++round) {
            const int slot = round * 3 % 8;
            file.transact([&] {
                graph.recent()[slot].reset();
                graph.nodes()[slot].reset();
            });
            const int other = (slot + 3) % 8;
            graph.nodes()[other].set(node(other));
            graph.recent()[other].set(file->nodes[other]);
        }
        file.sync();
        std::filesystem::copy_file(path, folder / "open");
    }
    const std::string intact = support::read_file(folder / "open");
    int kept = 0, reset = 0;
    for (std::size_t at = 8192; at < intact.find_last_not_of('\0'); at += 17) {
        std::string bytes = intact;
        bytes[at] ^= 1;
        support::write_file(folder / "damaged", bytes);
        tenure::salvage_report report;
        if (failure_of([&] { report = tenure::salvage(folder / "damaged", folder / "saved"); })) continue;
        const auto saved = tenure::open<Graph>(folder / "saved", {.read_only = true});
        for (std::size_t slot = 0; slot != saved->recent.size(); ++slot) {
            const shared<Node> target = saved->recent[slot].lock();
            ASSERT_TRUE(!target || target->number == static_cast<int>(slot)) << "byte " << at;
            kept += target ? 1 : 0;
        }
        reset += static_cast<int>(report.reset.size());
    }
    EXPECT_GT(kept, 0);
    EXPECT_GT(reset, 0);
}

}  // namespace
}  // namespace weak_references
