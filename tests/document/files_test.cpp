// What a document does to its files.
#include <gtest/gtest.h>

#include "document/scene.hpp"
#include "simulator/disk.hpp"
#include "simulator/memory.hpp"
#include "support/scratch.hpp"

namespace files {
namespace {

using namespace scene;
using support::failure_of;
using support::long_text;
using support::read_file;
using tenure::errc;

class DocumentFiles : public testing::Test {
protected:
    static std::string title_in(const std::filesystem::path& path) {
        return tenure::open_document<Scene>(path, {.read_only = true})->title;
    }

    support::scratch folder;
    std::filesystem::path first = folder / "first", second = folder / "second";
};

TEST_F(DocumentFiles, SaveAsGoesOnInTheNewFileWithItsHistory) {
    auto doc = tenure::open_document<Scene>(first);
    doc.keep_history(5);
    doc->title = long_text(1);
    doc.save();
    doc->title = long_text(2);
    support::write_file(second, "replaced");
    doc.save_as(second);
    EXPECT_FALSE(doc.modified());
    EXPECT_EQ(tenure::open_document<Scene>(first)->title, long_text(1));
    EXPECT_EQ(failure_of([&] { (void)tenure::open_document<Scene>(second); }), errc::locked);
    EXPECT_TRUE(doc.undo() && doc.undo() && title_in(second).empty() && title_in(first) == long_text(1));

    doc->title = long_text(3);
    doc.save_as(folder / "." / "second");
    EXPECT_EQ(title_in(second), long_text(3));
    EXPECT_TRUE(tenure::check(first).clean() && tenure::check(second).clean());
}

TEST_F(DocumentFiles, SaveAsGivesAFileToANewOrReadOnlyDocument) {
    auto fresh = tenure::open_document_in_memory<Scene>();
    for (int key = 0; key < 100; ++key) fresh->named[std::to_string(key)];
    fresh.save();
    std::erase_if(fresh->named, [](const auto& item) { return item.first != "99"; });
    fresh.save();
    fresh.compact();
    fresh.save_as(first);
    fresh->named["99"].count = 1;
    fresh.save();

    auto reading = tenure::open_document<Scene>(first, {.read_only = true});
    reading->title = "copy";
    EXPECT_EQ(failure_of([&] { reading.save(); }), errc::read_only);
    EXPECT_EQ(failure_of([&] { reading.save_as(first); }), errc::read_only);
    reading.save_as(second);
    reading->title += '!';
    EXPECT_TRUE(reading.save() && title_in(second) == "copy!" && reading->named.at("99").count == 1);
}

TEST_F(DocumentFiles, ASaveAsThatFailsLeavesTheDocumentWithItsOldFile) {
    auto doc = tenure::open_document<Scene>(first);
    const auto other = tenure::open_document<Scene>(second);
    doc->title = "kept";
    EXPECT_EQ(failure_of([&] { doc.save_as(second); }), errc::locked);
    EXPECT_EQ(failure_of([&] { doc.save_as(folder / "no" / "folder"); }), errc::io);
    EXPECT_TRUE(doc.modified() && title_in(first).empty() && title_in(second).empty());
    EXPECT_TRUE(doc.save() && title_in(first) == "kept");
}

namespace as_file {
struct Mesh {
    tenure::string source;
    std::array<std::array<float, 2>, 2> corners{};
};
struct Empty {};
struct Root {
    tenure::vector<tenure::box<std::variant<Mesh, Empty>>> nodes;
    tenure::sorted_map<tenure::string, tenure::shared<tenure::vector<bool>>> masks;
    tenure::map<int, std::monostate> marked;
};
TENURE_RECORD(Mesh, source, corners)
TENURE_RECORD(Empty)
TENURE_RECORD(Root, nodes, masks, marked)
}  // namespace as_file

namespace as_document {
struct Base {
    virtual ~Base() = default;
};
struct Mesh : Base {
    std::filesystem::path source;
    float corners[2][2]{};
};
struct Empty : Base {};
struct Root {
    std::list<std::unique_ptr<Base>> nodes;
    std::map<std::string, std::shared_ptr<std::vector<bool>>> masks;
    std::unordered_set<int> marked;
};
TENURE_RECORD(Mesh, source, corners)
TENURE_RECORD(Empty)
TENURE_SUBCLASSES(Base, Mesh, Empty)
TENURE_RECORD(Root, nodes, masks, marked)
}  // namespace as_document

TEST_F(DocumentFiles, HaveTheDescriptorsOfTheirCounterpartsInAFile) {
    {
        auto doc = tenure::open_document<as_document::Root>(first);
        auto mesh = std::make_unique<as_document::Mesh>();
        mesh->source = std::filesystem::path("models") / u8"théière.obj";
        mesh->corners[1][0] = 2;
        doc->nodes.push_back(std::move(mesh));
        doc->masks["a"] = doc->masks["b"] = std::make_shared<std::vector<bool>>(3, true);
        doc->marked = {4};
        doc.save();
    }
    const auto file = tenure::open<as_file::Root>(first, {.read_only = true});
    const auto& mesh = std::get<as_file::Mesh>(*file->nodes[0]);
    EXPECT_TRUE(mesh.source == "models/théière.obj" && mesh.corners[1][0] == 2 && file->marked.contains(4));
    EXPECT_TRUE(file->masks.at("a") == file->masks.at("b") && file->masks.at("a")->back());
    tenure::open<as_file::Root>(second).close();
    EXPECT_EQ(tenure::dynamic_file::open(first).schema(), tenure::dynamic_file::open(second).schema());
}

namespace v1 {
struct Notes {
    std::vector<std::string> lines;
};
TENURE_RECORD(Notes, lines)
}  // namespace v1
namespace v2 {
struct Notes {
    std::vector<std::string> lines;
    std::vector<std::string> tags{long_text(0)};
    std::unique_ptr<Node> cover;
};
TENURE_RECORD(Notes, lines, tags, cover)
}  // namespace v2
namespace v3 {
struct Notes {
    std::string text;
    std::vector<std::shared_ptr<std::string>> twice;
};
TENURE_RECORD(Notes, text, twice)
}  // namespace v3

void write_version_1(const std::filesystem::path& path, const tenure::options& settings = {}) {
    auto old = tenure::open_document<v1::Notes>(path, settings);
    old->lines = {long_text(1), "two"};
    old.save();
}

TEST_F(DocumentFiles, AnUpgradeIsWrittenOnlyWithTheFirstSave) {
    write_version_1(first);
    const std::string before = read_file(first);
    {
        auto doc = tenure::open_document<v2::Notes>(first);
        EXPECT_TRUE(!doc.modified() && doc->tags.at(0) == long_text(0) && doc->lines.size() == 2);
        doc.keep_history(1);
        EXPECT_FALSE(doc.undo());
        doc.sync();
        doc.compact();
        doc.backup(second);
        doc->cover = std::make_unique<Unlisted>();
        EXPECT_EQ(failure_of([&] { doc.save(); }), errc::schema_mismatch);
    }
    EXPECT_EQ(read_file(first), before);
    EXPECT_EQ(tenure::dynamic_file::open(second)->size(), 3U);
    tenure::open_document<v2::Notes>(first).save_as(second);
    EXPECT_EQ(read_file(first), before);

    auto doc = tenure::open_document<v2::Notes>(first);
    doc.keep_history(1);
    doc->lines.erase(doc->lines.begin());
    EXPECT_TRUE(doc.save() && doc.undo());
    EXPECT_EQ(tenure::dynamic_file::open(first, {.read_only = true})->size(), 3U);
    EXPECT_EQ(tenure::open_document<v2::Notes>(first, {.read_only = true})->lines.at(0), long_text(1));
    EXPECT_TRUE(tenure::check(first).clean());
}

TEST_F(DocumentFiles, MigrateBetweenStandardTypes) {
    write_version_1(first);
    const tenure::migration join([](v2::Notes old) {
        const auto tag = std::make_shared<std::string>(std::move(old.tags.at(0)));
        return v3::Notes{old.lines.at(0) + old.lines.at(1), {tag, tag}};
    });
    auto doc = tenure::open_document<v3::Notes>(first, join);
    EXPECT_TRUE(doc->text == long_text(1) + "two" && doc->twice.at(0) == doc->twice.at(1));
    EXPECT_FALSE(doc.save());
    doc.close();
    EXPECT_EQ(*tenure::open_document<v3::Notes>(first)->twice.at(1), long_text(0));
    EXPECT_TRUE(tenure::check(first).clean());
}

TEST(DocumentFailures, AFullDiskLeavesTheFileAndTheModelAsTheyWere) {
    for (const bool upgrades : {false, true}) {
        simulator::disk disk(1);
        upgrades ? write_version_1("f", disk.options()) : tenure::open_document<v2::Notes>("f", disk.options()).close();
        for (const bool retries : {false, true}) {
            auto doc = tenure::open_document<v2::Notes>("f", disk.options());
            EXPECT_EQ(doc->lines.size(), upgrades ? 2U : 0U);
            doc->lines.assign(1000, long_text(2));
            disk.capacity_bytes = disk.contents("f").size();
            EXPECT_EQ(failure_of([&] { doc.save(); }), errc::disk_full);
            EXPECT_TRUE(doc.modified() && doc->lines.size() == 1000);
            disk.capacity_bytes = UINT64_MAX;
            if (retries) doc.save();
        }
        EXPECT_EQ(tenure::open_document<v2::Notes>("f", disk.options())->lines.size(), 1000U);
    }
}

TEST(DocumentFailures, APowerCutDuringAnUpgradeOrSaveAsLeavesWholeFiles) {
    simulator::disk disk(1);
    write_version_1("f", disk.options());
    std::vector<std::unique_ptr<simulator::disk>> survivors;
    auto doc = tenure::open_document<v2::Notes>("f", disk.options());
    disk.before = [&](simulator::operation) { survivors.push_back(disk.after_power_cut()); };
    doc->lines.assign(30, long_text(2));
    doc.save();
    doc->lines.resize(40);
    doc.save_as("g");
    doc->lines.resize(50);
    doc.save();
    doc.close();
    disk.before = nullptr;
    survivors.push_back(disk.after_power_cut());
    std::set<std::pair<std::string, std::size_t>> found;
    for (const auto& survivor : survivors) {
        for (const char* name : {"f", "g"}) {
            if (survivor->exists(name))
                found.emplace(name, tenure::open_document<v2::Notes>(name, survivor->options())->lines.size());
        }
    }
    EXPECT_EQ(found, (decltype(found){{"f", 2}, {"f", 30}, {"g", 40}, {"g", 50}}));
}

TEST(DocumentFailures, ASaveOrRevertWithoutMemoryCanBeRepeated) {
    namespace memory = simulator::memory;
    for (const bool saves : {true, false}) {
        bool has_failed = true;
        for (long allocations = 0; has_failed; ++allocations) {
            auto doc = tenure::open_document_in_memory<Scene>();
            for (int at = 0; at < 4; ++at) add(add(doc->nodes, long_text(at))->children, "child");
            doc->named["a"].text = long_text(1);
            doc->ring = std::make_shared<Ring>();
            doc.save();
            std::swap(doc->nodes[0], doc->nodes[3]->children[0]);
            std::rotate(doc->nodes.begin(), doc->nodes.begin() + 1, doc->nodes.end());
            add<Light>(doc->nodes, "new");
            doc->named = {{"b", {long_text(2)}}};
            doc->ring = std::make_shared<Ring>(Ring{"outer", doc->ring});

            const auto act = [&] { saves ? void(doc.save()) : doc.revert(); };
            memory::failing = {.after = allocations};
            try {
                const memory::exposure exposed(true);
                act();
            } catch (const std::bad_alloc&) {
                act();
            }
            has_failed = std::exchange(memory::failing, {}).failures != 0;
            ASSERT_FALSE(doc.modified()) << allocations;
            ASSERT_EQ(doc->nodes[3]->name, saves ? "child" : long_text(3));
            ASSERT_EQ(doc->ring->next != nullptr, saves);
        }
    }
}

}  // namespace
}  // namespace files
