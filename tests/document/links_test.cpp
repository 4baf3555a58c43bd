// Weak pointers, sets, labelled saves and conversions in documents.
#include <gtest/gtest.h>

#include <random>
#include <tenure/document.hpp>

#include "support/scratch.hpp"

namespace links {
namespace {

struct Node {
    int number = 0;
    std::weak_ptr<const Node> link;
    std::vector<std::shared_ptr<Node>> children;
};
TENURE_RECORD(Node, number, link, children)

struct Scene {
    std::vector<std::weak_ptr<Node>> selection;
    std::vector<std::shared_ptr<Node>> nodes;
};
TENURE_RECORD(Scene, selection, nodes)

using Nodes = std::vector<std::shared_ptr<Node>>;

void gather(const Nodes& nodes, Nodes& all) {
    for (const auto& one : nodes) {
        all.push_back(one);
        gather(one->children, all);
    }
}

/// Each link as the position of its object in the scene, or as the number of objects.
std::string print(const Scene& scene) {
    Nodes all;
    gather(scene.nodes, all);
    const auto position = [&](const auto& link) {
        return std::to_string(std::find(all.begin(), all.end(), link.lock()) - all.begin());
    };
    std::string text;
    for (const auto& one : all) {
        text +=
            std::to_string(one->number) + '>' + position(one->link) + '/' + std::to_string(one->children.size()) + ' ';
    }
    for (const auto& link : scene.selection) text += position(link) + ',';
    return text;
}

/// `outside` has objects that the program keeps beside the model.
void mutate(Scene& scene, Nodes& outside, std::mt19937& random) {
    Nodes all;
    gather(scene.nodes, all);
    Nodes& list = all.empty() || random() % 3 == 0 ? scene.nodes : all[random() % all.size()]->children;
    const std::size_t in_scene = all.size();
    gather(outside, all);
    const auto any = [&] { return all.empty() ? nullptr : all[random() % all.size()]; };
    const auto move_last = [](Nodes& from, Nodes& to) {
        if (from.empty()) return;
        to.push_back(from.back());
        from.pop_back();
    };
    switch (random() % 9) {
        case 0:
        case 1:
            (random() % 3 == 0 ? outside : list)
                .push_back(std::make_shared<Node>(Node{static_cast<int>(random() % 1000), any()}));
            break;
        case 2: move_last(list, outside); break;
        case 3: move_last(outside, list); break;
        case 4: (random() % 2 == 0 ? outside : list).resize(0); break;
        case 5: scene.selection.insert(scene.selection.begin(), any()); break;
        case 6: scene.selection.resize(scene.selection.size() / 2); break;
        default:
            if (in_scene != 0) all[random() % in_scene]->link = any();
    }
}

TEST(WeakPointers, SurviveSavingUndoAndReopening) {
    for (unsigned seed = 0; seed < 40; ++seed) {
        std::mt19937 random(seed);
        const support::scratch folder;
        auto document = tenure::open_document<Scene>(folder / "scene");
        document.keep_history(1000);
        auto follower = tenure::follow_document<Scene>(folder / "scene");
        Nodes outside;
        std::vector<std::string> saved{print(*document)};
        for (int action = 0; action < 120; ++action) {
            SCOPED_TRACE("seed " + std::to_string(seed) + ", action " + std::to_string(action));
            for (unsigned left = random() % 5; left != 0; --left) mutate(*document, outside, random);
            const bool is_modified = document.modified();
            ASSERT_TRUE(is_modified || print(*document) == saved.back());
            if (random() % 6 == 0) {
                // An object that comes back into the model must not be outside it too.
                outside.clear();
                document.revert();
            } else {
                const std::string before = print(*document);
                ASSERT_EQ(document.save(), is_modified);
                if (is_modified) saved.push_back(before);
            }
            if (random() % 5 == 0 && saved.size() > 1) {
                outside.clear();
                ASSERT_TRUE(document.undo());
                ASSERT_EQ(print(*document), saved[saved.size() - 2]);
                random() % 2 == 0 ? saved.pop_back() : static_cast<void>(document.redo());
            }
            ASSERT_EQ(print(*document), saved.back());
            ASSERT_FALSE(document.modified());
            ASSERT_EQ(print(*tenure::open_document<Scene>(folder / "scene", {.read_only = true})), saved.back());
            if (action % (1 + seed % 3) != 0) continue;
            follower.refresh();
            ASSERT_EQ(print(*follower), saved.back());
        }
        EXPECT_TRUE(tenure::check(folder / "scene").clean());
    }
}

struct Mixed {
    tenure::weak<int> link;
    tenure::shared<int> owner;
    tenure::sorted_set<tenure::string> tags;
};
TENURE_RECORD(Mixed, link, owner, tags)

TEST(Documents, TakeLabelledStepsAndTheLibrarysOwnTypes) {
    const support::scratch folder;
    auto document = tenure::open_document<Mixed>(folder / "mixed");
    document.keep_history({.bytes = 1 << 20});
    const std::uint64_t empty = document.revision();
    document->link = document->owner = tenure::make_shared<int>(4);
    document.save({.label = "Tag", .merge = 1});
    document->tags = {"b", "a"};
    EXPECT_EQ(document.undo_label(), "");
    document.save({.merge = 1});
    EXPECT_EQ(document.undo_label(), "Tag");
    EXPECT_TRUE(document.undo() && document.revision() == empty && document->link.expired() && document->tags.empty());
    EXPECT_TRUE(document.redo_label() == "Tag" && document.redo() && *document->link.lock() == 4);
    document.close();
    const auto file = tenure::open<Mixed>(folder / "mixed", {.upgrade = tenure::upgrade::refuse});
    EXPECT_TRUE(file->link.lock() == file->owner && *file->tags.begin() == "a");
}

struct Code {
    char letters[2]{};
};
TENURE_RECORD(Code, letters)

TEST(Documents, TellApartTheKeysOfOwnMapsThatNoFileCouldHold) {
    using Key = std::tuple<std::string, std::filesystem::path, Code>;
    const std::vector<Key> keys{{"a", "a", {}}, {"a", "a", {{'\0', 'b'}}}, {"a", "b", {}}, {"b", "a", {}}};
    const support::scratch folder;
    auto document = tenure::open_document<tenure::sorted_set<Key>>(folder / "keys");
    document->insert(keys.rbegin(), keys.rend());
    document.save();
    document->clear();
    document.revert();
    EXPECT_EQ(std::get<0>(*document->rbegin()), "b");
    EXPECT_EQ(std::pair(document->size(), tenure::set<Key>(keys.begin(), keys.end()).size()),
              std::pair(keys.size(), keys.size()));
}

TEST(Documents, ConvertStandardTypesAndBackUpBeforeTheirFirstSave) {
    const support::scratch folder;
    auto old = tenure::open_document<std::vector<std::string>>(folder / "list");
    *old = {"12", "5"};
    old.save();
    old.close();
    const tenure::conversion parse([](const std::string& text) { return std::make_unique<int>(std::stoi(text)); });
    auto document = tenure::open_document<std::vector<std::unique_ptr<int>>>(
        folder / "list", {.upgrade = tenure::upgrade::keep_backup}, parse);
    EXPECT_TRUE(*document->at(0) == 12 && *document->at(1) == 5);
    EXPECT_FALSE(std::filesystem::exists(folder / "list.before-upgrade"));
    document.save();
    EXPECT_EQ(*tenure::open_document<std::vector<std::string>>(folder / "list.before-upgrade"), *old);
    const tenure::conversion unshare([](const std::shared_ptr<int>& number) { return *number; });
    EXPECT_THROW(static_cast<void>(tenure::open_document<int>(folder / "list.before-upgrade", unshare)),
                 std::invalid_argument);
}

}  // namespace
}  // namespace links
