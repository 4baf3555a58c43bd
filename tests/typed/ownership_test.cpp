// Where ownership ends: detached values, sharing, cycles and debug_heap.
#include <gtest/gtest.h>

#include <tenure/tenure.hpp>

#include "support/scratch.hpp"
#include "support/tracer.hpp"

namespace {

using support::failure_of;
using support::long_text;
using support::tracer;
using tenure::errc;

struct Node {
    tenure::string name;
    tenure::vector<Node> children;
    tenure::shared<Node> link;
    tracer traced;
};
TENURE_PARTIAL_RECORD(Node, name, children, link)

Node family(int n) { return {long_text(n), {{long_text(n + 1), {{long_text(n + 2)}}}}}; }

class Ownership : public testing::Test {
protected:
    void TearDown() override {
        file.close();
        EXPECT_EQ(tracer::alive, 0);
    }
    std::uint64_t extra() const { return file.census().allocations - 1; }

    support::scratch scratch;
    std::filesystem::path path = scratch / "f";
    tenure::file<Node> file = tenure::open<Node>(path, {.debug_heap = true});
    tenure::guard<Node> root = file.edit();
};

TEST_F(Ownership, AValueCanBeOverwrittenByItsOwnPart) {
    root.set(family(0));
    root.children().set(root->children.at(0).children);
    EXPECT_EQ(file->children.at(0).name, long_text(2));
    EXPECT_EQ(extra(), 3U);
    const tenure::census counted = file.census();
    EXPECT_EQ(counted.by_type.at("string").allocations, 2U);
    EXPECT_EQ(counted.by_type.at("vector<Node>").bytes, 24U);
    EXPECT_EQ(counted.by_type.at("Node").allocations, 1U);
}

TEST_F(Ownership, ADetachedValueStoredInsideItselfIsRefusedAndIntact) {
    const auto inner = root.children().push_back(family(0)).children()[0];
    auto taken = root.children().pop();
    EXPECT_EQ(failure_of([&] { inner.children()[0].children().push_back(std::move(taken)); }), errc::cycle);
    EXPECT_EQ(failure_of([&] { inner.set(std::move(taken)); }), errc::cycle);
    inner.name().set("edited while detached");  // NOLINTBEGIN(bugprone-use-after-move): a refused store keeps it
    root.set(std::move(taken));
    EXPECT_FALSE(taken);  // NOLINTEND(bugprone-use-after-move)
    EXPECT_EQ(tenure::open<Node>(path, {.read_only = true})->children.at(0).name, "edited while detached");
}

TEST_F(Ownership, AnEmptyBoxOrOptionalTakesADetachedValue) {
    auto holders = tenure::open_in_memory<std::tuple<tenure::vector<Node>, tenure::box<Node>, std::optional<Node>>>();
    const auto nodes = holders.edit().get<0>();
    nodes.append({family(0), family(3)});
    const char* text = nodes->back().name.data();
    holders.edit().get<1>().set(nodes.pop());
    holders.edit().get<2>().set(nodes.pop());
    EXPECT_TRUE(std::get<1>(*holders)->name.data() == text && std::get<2>(*holders)->name == long_text(0));
    EXPECT_EQ(holders.census().allocations, 12U);
}

TEST_F(Ownership, RollbackEmptiesOrRefillsADetachedValue) {
    root.children().push_back(family(0));
    auto removal = file.begin();
    auto taken = root.children().pop();
    removal.rollback();
    EXPECT_EQ(failure_of([&] { *taken; }), errc::stale_guard);

    taken = root.children().pop();
    auto store = file.begin();
    root.children().push_back(std::move(taken));
    store.rollback();
    EXPECT_EQ(taken->name, long_text(0));  // NOLINT(bugprone-use-after-move): it was refilled
    EXPECT_EQ(extra(), 5U);

    store = file.begin();
    root.children().push_back(tenure::detached<Node>(std::move(taken)));
    store.rollback();
    EXPECT_EQ(extra(), 0U);
    EXPECT_TRUE(tenure::check(path).clean());
}

TEST_F(Ownership, ReleaseGivesAPlainValueAndFreesTheStoredOne) {
    root.children().append({family(0), family(3)});
    const char* text = file->children[1].name.data();
    const Node moved = root.children().pop().release();
    EXPECT_EQ(moved.name.data(), text);
    auto abandoned = file.begin();
    const Node copied = root.children().pop().release();
    EXPECT_EQ(extra(), 0U);
    abandoned.rollback();
    EXPECT_TRUE(copied.name == long_text(0) && file->children.at(0).name == long_text(0));
    root.set(moved);
    EXPECT_EQ(extra(), 5U);
}

TEST_F(Ownership, ADetachedValueIsALeakOnlyUntilTheFileCloses) {
    root.children().push_back(family(0)).link().set(tenure::make_shared<Node>());
    auto taken = root.children().pop();
    file.collect();
    EXPECT_EQ(tenure::check(path).leaks.size(), 6U);
    file.backup(scratch / "as after a crash");
    EXPECT_EQ(tenure::open<Node>(scratch / "as after a crash").recovery().reclaimed_allocations, 6U);
    file.close();
    EXPECT_TRUE(tenure::check(path).clean());
    EXPECT_EQ(taken->children.at(0).children.at(0).name, long_text(2));
    EXPECT_TRUE(std::move(taken).release().link);
}

TEST_F(Ownership, ADetachedValueIsCopiedIntoAnotherFile) {
    root.link().set(tenure::make_shared(family(0)));
    root.children().push_back({.link = file->link});
    auto other = tenure::open_in_memory<Node>();
    EXPECT_EQ(failure_of([&] { other.edit().set(*file); }), errc::foreign_value);
    EXPECT_EQ(other.census().allocations, 1U);
    other.edit().set(root.children().pop());
    EXPECT_TRUE(other->link != file->link && other->link->name == long_text(0));
    EXPECT_EQ(extra(), 6U);
}

TEST_F(Ownership, TheProgramsCopiesKeepOnlyTheMemory) {
    const auto style = tenure::make_shared(family(0));
    root.link().set(style);
    root.children().push_back({.link = style});
    root.link().value().name().set("renamed");
    root.link().reset();
    EXPECT_EQ(extra(), 6U);
    root.children().clear();
    EXPECT_TRUE(extra() == 0 && style->name == "renamed");
    tenure::open_in_memory<Node>().edit().link().set(style);
    root.link().set(style);
    EXPECT_EQ(tenure::open<Node>(path, {.read_only = true})->link->children.at(0).name, long_text(1));
}

TEST_F(Ownership, ACloneSharesOnlyWithinItself) {
    root.link().set(tenure::make_shared<Node>());
    root.link().value().children().push_back({.link = file->link});
    auto other = tenure::open_in_memory<Node>();
    other.edit().set(tenure::clone(*file));
    EXPECT_TRUE(other->link != file->link && other->link->children.at(0).link == other->link);
}

TEST_F(Ownership, ACycleIsFreedByCollectAndItsMemoryOnceNoCopyIsLeft) {
    root.link().set(tenure::make_shared(family(0)));
    root.link().value().link().set(file->link);
    tenure::shared<Node> kept = file->link;
    root.link().reset();
    EXPECT_EQ(extra(), 6U);
    file.collect();
    EXPECT_TRUE(extra() == 0 && tenure::check(path).clean());
    EXPECT_EQ(kept->link->link->name, long_text(0));
    kept.reset();
}

TEST_F(Ownership, UndoingTheStoreOfACycleFreesIt) {
    auto other = tenure::open_in_memory<Node>();
    other.edit().link().set(tenure::make_shared(family(0)));
    other.edit().link().value().link().set(other->link);
    file.keep_history(1);
    root.link().set(tenure::clone(other->link));
    file.undo();
    EXPECT_TRUE(extra() == 0 && tenure::check(path).clean());
    file.redo();
    EXPECT_TRUE(extra() == 6 && file->link->link == file->link);
}

TEST_F(Ownership, DebugHeapNamesTheTypeOfAUseAfterFree) {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    const auto copy_a_freed_vector = [] {
        auto lists = tenure::open_in_memory<tenure::vector<tenure::vector<int>>>({.debug_heap = true});
        lists.edit().push_back({1, 2, 3});
        const tenure::vector<int>& dangling = lists->at(0);
        lists.edit().clear();
        lists.edit().push_back(dangling);
    };
#ifdef _WIN32  // GoogleTest has only simple patterns there.
    EXPECT_DEATH(copy_a_freed_vector(), "use after free of vector<vector<int32>>");
#else
    EXPECT_DEATH(copy_a_freed_vector(), "use after free of vector<vector<int32>>|use-after-poison");
#endif
    const auto free_twice = [] {
        auto lists = tenure::open_in_memory<std::array<tenure::vector<int>, 2>>({.debug_heap = true});
        lists.edit()[0].push_back(1);
        auto& plain = const_cast<std::array<tenure::vector<int>, 2>&>(*lists);
        tenure::detail::access::block_of(plain[1]) = tenure::detail::access::block_of(plain[0]);
        lists.edit()[0].set({});
        lists.edit()[1].set({});
    };
    EXPECT_DEATH(free_twice(), "double free of vector<int32>");
}

}  // namespace
