// What a document does to its model.
#include <gtest/gtest.h>

#include <atomic>
#include <cmath>
#include <mutex>
#include <random>

#include "document/scene.hpp"
#include "support/scratch.hpp"
#include "support/small_stack.hpp"

namespace models {

/// It has no default value.
class Title {
public:
    explicit Title(std::string text) : text_(std::move(text)) {}
    [[nodiscard]] const std::string& text() const { return text_; }
    friend auto operator<=>(const Title&, const Title&) = default;

private:
    std::string text_;
};

/// It cannot be stored while it is negative.
struct Age {
    int years = 0;
};

}  // namespace models

template <>
struct tenure::stored_as<models::Age> {
    using type = std::string;
    static type to(const models::Age& age) {
        if (age.years < 0) throw std::domain_error("negative");
        return std::to_string(age.years);
    }
    static models::Age from(const type& text) { return {std::stoi(text)}; }
};

template <>
struct tenure::stored_as<models::Title> {
    using type = std::string;
    static type to(const models::Title& title) { return title.text(); }
    static models::Title from(const type& text) { return models::Title(text); }
};

template <>
struct tenure::stored_as<std::atomic<int>> {
    using type = int;
    static type to(const std::atomic<int>& counter) { return counter; }
    static std::atomic<int> from(type count) { return count; }
};

namespace models {
namespace {

using namespace scene;
using support::failure_of;
using support::long_text;
using tenure::errc;

class Document : public testing::Test {
protected:
    Document() { doc.keep_history(10); }
    [[nodiscard]] tenure::document<Scene> saved() const {
        return tenure::open_document<Scene>(folder / "f", {.read_only = true});
    }

    support::scratch folder;
    tenure::document<Scene> doc = tenure::open_document<Scene>(folder / "f");
};

TEST_F(Document, KeepsAnObjectThatMovedToAnotherParent) {
    Node* const lamp = add<Light>(doc->nodes, "lamp");
    lamp->handle = 5;
    doc.save();
    auto taken = std::move(doc->nodes[0]);
    doc->nodes.clear();
    add(doc->nodes, "group")->children.push_back(std::move(taken));
    EXPECT_TRUE(doc.undo());
    EXPECT_TRUE(doc->nodes.size() == 1 && doc->nodes[0].get() == lamp);
    EXPECT_TRUE(doc.redo());
    EXPECT_TRUE(doc->nodes[0]->children.at(0).get() == lamp && lamp->handle == 5);
}

TEST_F(Document, DoesNotPassOneObjectsUnlistedMembersToAnother) {
    add(doc->nodes, "old")->handle = 1;
    doc.save();
    const auto old = std::exchange(doc->nodes[0], std::make_unique<Node>());
    doc->nodes[0]->handle = 2;
    doc.undo();
    EXPECT_TRUE(doc->nodes[0]->name == "old" && doc->nodes[0]->handle == 0);
}

TEST_F(Document, TakesAnEqualObjectForTheOneThatItReplaces) {
    add(doc->nodes, "same");
    add(doc->nodes, "same");
    doc.save();
    std::swap(doc->nodes[0], doc->nodes[1]);
    const auto old = std::move(doc->nodes[1]);
    doc->nodes.pop_back();
    Node* const equal = add(doc->nodes, "same");
    EXPECT_FALSE(doc.modified());
    EXPECT_FALSE(doc.save());
    equal->name = "other";
    doc.revert();
    EXPECT_TRUE(doc->nodes[1].get() == equal && equal->name == "same");
}

TEST_F(Document, KeepsTheNodesOfListsAndMaps) {
    doc->log = {{"a", 1, 1}, {"b", 2, 2}, {"c", 3, 3}, {"d", 4, 4}, {"e", 5, 5}};
    doc->named = {{"x", {"x", 1, 9}}, {"y", {}}};
    doc.save();
    const Entry *const last = &doc->log.back(), *const named = &doc->named["x"];
    doc->log.erase(std::next(doc->log.begin()));
    std::next(doc->log.begin())->count = 30;
    doc->log.splice(doc->log.begin(), doc->log, std::prev(doc->log.end()));
    doc->named["x"].text = "changed";
    doc->named.erase("y");
    doc.revert();
    std::string shown;
    for (const Entry& entry : doc->log)
        shown += entry.text + std::to_string(entry.count) + std::to_string(entry.handle);
    EXPECT_EQ(shown, "a11b20c33d44e55");
    EXPECT_TRUE(&doc->log.back() == last && &doc->named["x"] == named && named->text == "x" && named->handle == 9);
}

TEST_F(Document, KeepsSharingAndCyclesAndFreesADeadOne) {
    const tenure::census empty = doc.census();
    const auto first = doc->ring = std::make_shared<Ring>(Ring{long_text(1), nullptr});
    doc->same_ring = first->next = std::make_shared<Ring>(Ring{long_text(2), first});
    doc.save();
    {
        auto again = saved();
        EXPECT_TRUE(again->ring->next == again->same_ring && again->same_ring->next == again->ring);
        again->ring->next.reset();
    }
    doc->ring.reset();
    doc->same_ring.reset();
    doc.revert();
    EXPECT_EQ(doc->ring, first);
    first->next.reset();
    doc.revert();

    doc->ring.reset();
    doc->same_ring.reset();
    doc.save();
    first->next.reset();
    EXPECT_EQ(doc.census(), empty);
    doc.undo();
    const auto revived = doc->ring;
    EXPECT_EQ(revived->next->next, revived);
    doc.redo();
    revived->next.reset();
    EXPECT_EQ(doc.census(), empty);
    EXPECT_TRUE(tenure::check(folder / "f").clean());
}

TEST_F(Document, ASaveThatIsRefusedChangesNothing) {
    add(doc->nodes, "kept");
    doc.save();
    const auto expect_refusal = [&](auto&& make_wrong, std::string_view cause) {
        doc->title = long_text(1);
        const auto ring = doc->ring = std::make_shared<Ring>();
        ring->next = ring;
        make_wrong();
        const tenure::census before = doc.census();
        try {
            doc.save();
            ADD_FAILURE() << cause;
        } catch (const std::exception& failure) {
            EXPECT_NE(std::string_view(failure.what()).find(cause), std::string_view::npos) << failure.what();
        }
        EXPECT_TRUE(doc.modified() && doc->title == long_text(1) && doc.census() == before && saved()->title.empty());
        ring->next.reset();
        doc.revert();
        EXPECT_FALSE(doc.modified());
    };
    expect_refusal([&] { add<Unlisted>(doc->nodes[0]->children, "x"); },
                   "list it in TENURE_SUBCLASSES(scene::Node, ...)");
    expect_refusal([&] { doc->as_node = doc->as_light = std::make_shared<Light>(); }, "one object is shared as");
    expect_refusal([&] { doc->as_light = std::make_shared<Unlisted>(); }, "leads to a scene::Unlisted");

    doc->as_light = std::make_shared<Light>();
    doc.save();
    expect_refusal([&] { doc->as_node = doc->as_light; }, "one object is shared as");
    doc->as_node = std::move(doc->as_light);
    EXPECT_TRUE(doc.save());
}

struct Fragile {
    Fragile() = default;
    explicit Fragile(int /*unused*/) { throw std::runtime_error("no"); }
    std::string text;
};
TENURE_RECORD(Fragile, text)

TEST(DocumentValues, AVariantWithoutAValueIsRefusedAndReverted) {
    auto doc = tenure::open_document_in_memory<std::vector<std::variant<int, Fragile>>>();
    doc->assign(2, 7);
    doc.save();
    (*doc)[0] = 8;
    EXPECT_THROW((*doc)[1].emplace<Fragile>(1), std::runtime_error);
    ASSERT_TRUE((*doc)[1].valueless_by_exception());
    EXPECT_THROW(doc.save(), std::bad_variant_access);
    doc.revert();
    EXPECT_TRUE(std::get<int>((*doc)[0]) == 7 && std::get<int>((*doc)[1]) == 7);
}

TEST(DocumentValues, AConversionThatThrowsFailsTheWholeSave) {
    auto doc = tenure::open_document_in_memory<std::vector<Age>>();
    *doc = {{1}, {2}};
    doc.save();
    for (const std::vector<Age>& refused : {std::vector<Age>{{5}, {-1}}, std::vector<Age>{{5}, {2}, {-1}}}) {
        *doc = refused;
        EXPECT_THROW(doc.save(), std::domain_error);
        EXPECT_EQ(doc->back().years, -1);
        doc->back().years = 9;
        doc.revert();
        ASSERT_EQ(doc->size(), 2U);
        EXPECT_TRUE(doc->front().years == 1 && doc->back().years == 2);
    }
    doc->back().years = 3;
    EXPECT_TRUE(doc.save());
}

TEST_F(Document, UndoSavesFirstAndRedoWaits) {
    doc->title = "one";
    EXPECT_TRUE(doc.can_undo() && doc.undo() && doc->title.empty());
    doc->title = "two";
    EXPECT_FALSE(doc.can_redo() || doc.redo());
    doc.revert();
    EXPECT_TRUE(doc.redo() && doc->title == "one");
    doc.keep_history(0);
    doc->title = "three";
    EXPECT_FALSE(doc.can_undo() || doc.undo());
    EXPECT_TRUE(doc->title == "three" && saved()->title == "one");
}

TEST_F(Document, ACallbackSeesTheModelAsTheStepLeftIt) {
    add(doc->nodes, "a");
    doc.save();
    std::vector<std::string> heard;
    const auto listening = doc.on_change([&](const tenure::changes& changes) {
        heard.push_back(changes.paths().at(0) + " " + doc->nodes[0]->name + (doc.modified() ? " modified" : ""));
        EXPECT_EQ(failure_of([&] { doc.save(); }), errc::in_transaction);
    });
    const Node* const node = doc->nodes[0].get();
    doc->nodes[0]->name = "b";
    doc.save();
    doc.undo();
    EXPECT_EQ(heard, (std::vector<std::string>{"/nodes/0/Node/name b", "/nodes/0/Node/name a"}));
    EXPECT_EQ(doc->nodes[0].get(), node);
}

TEST_F(Document, ItsModelOutlastsMovingAndClosing) {
    Scene* const model = &*doc;
    auto moved = std::move(doc);
    EXPECT_EQ(failure_of([&] { doc->title = "x"; }), errc::closed);  // NOLINT(bugprone-use-after-move)
    moved->title = "unsaved";
    moved.close();
    EXPECT_TRUE(&*moved == model && moved->title == "unsaved" && saved()->title.empty());
    EXPECT_EQ(failure_of([&] { moved.save(); }), errc::closed);
    EXPECT_EQ(failure_of([&] { moved.revert(); }), errc::closed);
}

struct Pinned {
    std::mutex lock;
    mutable int uses = 0;
    std::unique_ptr<Entry> made = std::make_unique<Entry>(Entry{.handle = 4});
    Pinned() = default;
};
TENURE_PARTIAL_RECORD(Pinned, uses, made)

TEST(DocumentValues, NeedNeitherCopiesNorMovesNorADefaultForAProxy) {
    using Model = std::tuple<std::deque<Pinned>, std::map<Title, Title>, std::vector<std::optional<Title>>>;
    const support::scratch folder;
    {
        auto doc = tenure::open_document<Model>(folder / "f");
        doc.keep_history(1);
        auto& [pinned, titles, listed] = *doc;
        pinned.emplace_back().uses = 1;
        pinned.emplace_back().made->count = 2;
        titles.emplace(Title("key"), Title(long_text(1)));
        listed = {Title("a"), std::nullopt};
        doc.save();
        pinned.pop_front();
        titles.clear();
        listed.erase(listed.begin());
        doc.undo();
        EXPECT_TRUE(pinned.size() == 2 && pinned[0].uses == 1 && listed[0] == Title("a"));
    }
    const auto doc = tenure::open_document<Model>(folder / "f");
    EXPECT_TRUE(std::get<0>(*doc)[1].made->count == 2 && std::get<0>(*doc)[1].made->handle == 4);
    EXPECT_EQ(std::get<1>(*doc).at(Title("key")), Title(long_text(1)));
}

struct Level {
    explicit Level(int given = 3) : value(given) {}
    int value;
};
TENURE_RECORD(Level, value)

struct Mixer {
    Mixer() = default;
    std::atomic<int> playing = 0;
    Level levels[2];
};
TENURE_RECORD(Mixer, playing, levels)

TEST(DocumentValues, NeedNoAssignmentForAProxyAndMayHaveAnExplicitConstructor) {
    auto doc = tenure::open_document_in_memory<Mixer>();
    doc->playing = 4;
    doc.save();
    ++doc->playing;
    doc->levels[1].value = 0;
    doc.revert();
    EXPECT_TRUE(doc->playing == 4 && doc->levels[1].value == 3);
}

/// Works at both ends of a deque of different numbers. What is there before and after must stay where it is.
template <class Element, class Number>
void expect_a_deque_to_keep_its_elements(Number number_of) {
    std::mt19937 random(1);
    auto doc = tenure::open_document_in_memory<std::deque<Element>>();
    int next = 0;
    const auto places = [&] {
        std::map<int, const Element*> found;
        for (Element& one : *doc) found[number_of(one)] = &one;
        return found;
    };
    const auto work = [&] {
        for (auto count = random() % 3; count != 0 && !doc->empty(); --count) doc->pop_front();
        for (auto count = random() % 3; count != 0 && !doc->empty(); --count) doc->pop_back();
        for (auto count = random() % 3; count != 0; --count) number_of(doc->emplace_front()) = ++next;
        for (auto count = random() % 3; count != 0; --count) number_of(doc->emplace_back()) = ++next;
    };
    for (int round = 0; round < 300; ++round) {
        work();
        doc.save();
        std::vector<int> saved, reverted;
        for (Element& one : *doc) saved.push_back(number_of(one));
        work();
        const auto before = places();
        doc.revert();
        for (Element& one : *doc) reverted.push_back(number_of(one));
        ASSERT_EQ(reverted, saved);
        for (const auto& [number, place] : places())
            ASSERT_TRUE(!before.contains(number) || before.at(number) == place);
    }
}

TEST(DocumentValues, InADequeStayWhereTheyAreWhileItsEndsChange) {
    expect_a_deque_to_keep_its_elements<int>(std::identity());
    expect_a_deque_to_keep_its_elements<Entry>([](Entry& one) -> auto& { return one.count; });
    expect_a_deque_to_keep_its_elements<Pinned>([](Pinned& one) -> auto& { return one.uses; });
}

TEST(DocumentValues, ThatCannotMoveAreMadeAnewAroundTheLongestRunThatStays) {
    auto doc = tenure::open_document_in_memory<std::deque<Pinned>>();
    for (const int uses : {1, 2, 3, 4}) doc->emplace_back().uses = uses;
    doc.save();
    doc->pop_front();
    doc->front().uses = 1;
    const Pinned* const last = &doc->back();
    doc.revert();
    EXPECT_TRUE(doc->size() == 4 && (*doc)[0].uses == 1 && (*doc)[1].uses == 2 && &doc->back() == last);
}

struct ByFirstLetter {
    bool operator()(const std::string& one, const std::string& other) const { return one[0] < other[0]; }
};

TEST(DocumentValues, KeysThatOnlyOneSideTellsApartAreRefused) {
    const support::scratch folder;
    tenure::open<tenure::sorted_map<tenure::string, int>>(folder / "f").edit().set({{"aa", 1}, {"ab", 2}});
    using Coarse = std::map<std::string, int, ByFirstLetter>;
    const auto expect_refusal = [](const auto& action, std::string_view cause) {
        try {
            action();
            ADD_FAILURE() << cause;
        } catch (const tenure::error& failure) {
            EXPECT_EQ(failure.code(), errc::schema_mismatch);
            EXPECT_NE(std::string_view(failure.what()).find(cause), std::string_view::npos) << failure.what();
        }
    };
    expect_refusal([&] { (void)tenure::open_document<Coarse>(folder / "f"); },
                   R"(in a sorted_map<string, int32>, "ab" and another key)");

    auto doc = tenure::open_document_in_memory<std::unordered_map<double, int>>();
    doc->emplace(std::nan(""), 1);
    doc->emplace(std::nan(""), 2);
    expect_refusal([&] { doc.save(); }, "in a map<double, int32>, two keys");
}

/// Each level holds the next in one of four ways. Its destructor does not recurse.
struct Deep {
    Deep() = default;
    Deep(Deep&&) noexcept = default;
    ~Deep() {
        for (std::unique_ptr<Deep> rest = take_next(); rest;) rest = rest->take_next();
    }
    Deep* next() {
        return owned             ? owned.get()
               : shared          ? shared.get()
               : !listed.empty() ? &listed.back()
               : !named.empty()  ? &named[0]
                                 : nullptr;
    }
    std::unique_ptr<Deep> take_next() {
        if (next() == nullptr) return nullptr;
        auto taken = std::make_unique<Deep>(std::move(*next()));
        owned.reset();
        shared.reset();
        listed.clear();
        named.clear();
        return taken;
    }

    int level = 0;
    std::unique_ptr<Deep> owned;
    std::shared_ptr<Deep> shared;
    std::vector<Deep> listed;
    std::map<int, Deep> named;
};
TENURE_RECORD(Deep, level, owned, shared, listed, named)

Deep& bottom_of(Deep& top) {
    Deep* at = &top;
    while (at->next() != nullptr) at = at->next();
    return *at;
}

TEST(DocumentValues, MayNestToAnyDepth) {
    static constexpr int levels = 10'000;
    for (int way = 0; way < 5; ++way) {
        support::on_small_stack([way] {
            const support::scratch folder;
            auto doc = tenure::open_document<Deep>(folder / "f");
            doc.keep_history(5);
            Deep* at = &*doc;
            for (int level = 1; level <= levels; ++level) {
                switch (way < 4 ? way : level % 4) {
                    case 0: at->owned = std::make_unique<Deep>(); break;
                    case 1: at->shared = std::make_shared<Deep>(); break;
                    case 2: at->listed.resize(2); break;
                    default: at->named[0];
                }
                (at = at->next())->level = level;
            }
            doc.save();
            at->level = -1;
            const std::uint64_t before = doc.stats().journal_bytes;
            EXPECT_TRUE(doc.modified() && doc.save() && doc.stats().journal_bytes - before < 100);
            EXPECT_TRUE(doc.undo() && at->level == levels);
            EXPECT_TRUE(doc.undo() && doc->next() == nullptr);
            EXPECT_TRUE(doc.redo() && bottom_of(*doc).level == levels);
            EXPECT_EQ(bottom_of(*tenure::open_document<Deep>(folder / "f", {.read_only = true})).level, levels);
        });
    }
}

}  // namespace
}  // namespace models
