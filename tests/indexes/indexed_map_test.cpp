#include <gtest/gtest.h>

#include <tenure/document.hpp>

#include "indexes/packages.hpp"
#include "support/scratch.hpp"

namespace {

using packages::Indexed;
using packages::names;
using packages::Package;
using support::failure_of;
using tenure::errc;

Indexed three() {
    return {{"zsh", {"z.deb", 30, {"libc", "curses"}, 1, "shells"}},
            {"bash", {"b.deb", 20, {"libc", "libc"}, {}, "shells"}},
            {"libc", {"l.deb", 90, {}, 0, "libs"}}};
}

using BySize = decltype(three().by<&Package::size>());
static_assert(std::ranges::bidirectional_range<BySize> && std::ranges::view<BySize> &&
              std::ranges::borrowed_range<BySize> && std::ranges::sized_range<BySize>);
static_assert(sizeof(Indexed) == sizeof(void*) && std::is_nothrow_move_constructible_v<Indexed>);

TEST(IndexedMap, AnswersByEachKindOfIndex) {
    const Indexed all = three();
    EXPECT_EQ(names(all.by<&Package::size>() | std::views::reverse), "libc zsh bash ");
    EXPECT_EQ(names(all.by<&Package::size>().between(20, 90)), "bash zsh ");
    EXPECT_TRUE(all.by<&Package::size>().between(90, 20).empty());
    EXPECT_EQ(names(all.by<&Package::depends>()), "zsh bash zsh ");
    EXPECT_EQ(names(all.by<&Package::rank>()), "libc zsh ");
    EXPECT_EQ(all.by<&Package::path>().find(std::string("l.deb"))->first, "libc");
    EXPECT_FALSE(all.by<&Package::path>().contains("l.de"));
    const auto shelves = all.by<&packages::shelf>();
    EXPECT_EQ(names(shelves.equal_range("shells")), "zsh bash ");
    EXPECT_EQ(names(shelves.equal_range({"shells", -20})), "bash ");
    EXPECT_EQ(names(shelves.between(std::tuple("libs"), std::pair("shells", -25))), "libc zsh ");
}

TEST(IndexedMap, AViewOutlastsEditsAndAnEmptyMap) {
    auto file = tenure::open_in_memory<Indexed>();
    const auto sizes = file->by<&Package::size>();
    EXPECT_TRUE(sizes.empty() && sizes.begin() == sizes.end() && sizes.count(1) == 0 && !sizes.contains(1));
    EXPECT_TRUE(file.edit().insert_or_assign("one", {"1", 1}));
    EXPECT_FALSE(file.edit().insert_or_assign("one", {"1", 2}));
    EXPECT_EQ(names(sizes.equal_range(2)), "one ");
    EXPECT_TRUE(file->by<&Package::rank>().equal_range(0).empty());
    file.edit().clear();
    EXPECT_EQ(sizes.size(), 0U);
}

TEST(IndexedMap, ARefusalNamesBothEntriesAndSparesTheTransaction) {
    const support::scratch folder;
    auto file = tenure::open<Indexed>(folder / "packages");
    file.edit().set(three());
    file.transact([&] {
        file.edit().erase("libc");
        try {
            file.edit().modify("zsh", [](Package& package) { package = {"b.deb", 1}; });
            ADD_FAILURE();
        } catch (const tenure::error& failure) {
            EXPECT_EQ(failure.what(), (folder / "packages").string() +
                                          R"(: the entries "bash" and "zsh" both have "b.deb" in a unique index)");
        }
    });
    EXPECT_EQ(names(file->by<&Package::size>()), "bash zsh ");
    EXPECT_EQ(failure_of([] { Indexed{{"a", {"same"}}, {"b", {"same"}}}; }), errc::constraint);
    EXPECT_THROW(file.edit().modify("libc", [](Package&) {}), std::out_of_range);
}

TEST(IndexedMap, ARefusedTransferLeavesTheDetachedValue) {
    auto file = tenure::open_in_memory<std::pair<Indexed, tenure::vector<Package>>>();
    auto other = tenure::open_in_memory<Package>();
    const auto items = file.edit().get<0>();
    items.set(three());
    file.edit().get<1>().push_back({"b.deb"});
    other.edit().path().set("z.deb");
    auto own = file.edit().get<1>().remove(0), foreign = other.edit().exchange({});
    EXPECT_EQ(failure_of([&] { items.insert_or_assign("dash", std::move(own)); }), errc::constraint);
    EXPECT_EQ(failure_of([&] { items.insert_or_assign("dash", std::move(foreign)); }), errc::constraint);
    // NOLINTNEXTLINE(bugprone-use-after-move)
    EXPECT_TRUE(own->path == "b.deb" && foreign->path == "z.deb" && items->size() == 3);
}

TEST(IndexedMap, FollowsAGuardThatCameAlongWithATransfer) {
    const support::scratch folder;
    auto file = tenure::open<std::pair<Indexed, Package>>(folder / "packages");
    const auto needed = file.edit().get<1>().depends().push_back(support::long_text(1));
    file.edit().get<0>().insert_or_assign("moved", file.edit().get<1>().exchange({}));
    needed.replace(needed->size() - 1, 1, "2");
    EXPECT_EQ(names(file->first.by<&Package::depends>().equal_range(support::long_text(2))), "moved ");
}

TEST(IndexedMap, IsStoredAsAPlainMapAndTellsItsChangedKeys) {
    const support::scratch folder;
    auto file = tenure::open<Indexed>(folder / "packages");
    file.edit().set(three());
    std::vector<tenure::string> changed;
    const auto listening = file.on_change([&](const tenure::changes& changes) {
        changed = changes.keys(file.edit());
        EXPECT_EQ(file->by<&Package::size>().begin()->first, "libc");
    });
    EXPECT_EQ(file.edit().modify("libc", [](Package& package) { return package.size = 1; }), 1);
    EXPECT_EQ(changed, std::vector<tenure::string>{"libc"});
    file.close();
    auto plain = tenure::open<packages::Plain>(folder / "packages", {.upgrade = tenure::upgrade::refuse});
    plain.edit().at("zsh").path().set("l.deb");
    plain.close();
    const std::string before = support::read_file(folder / "packages");
    EXPECT_EQ(failure_of([&] { (void)tenure::open<Indexed>(folder / "packages"); }), errc::constraint);
    EXPECT_EQ(support::read_file(folder / "packages"), before);
}

/// A key that counts how often it is read.
struct Counted {
    static inline int reads = 0;
    int number = 0;
};

}  // namespace

template <>
struct tenure::stored_as<Counted> {
    using type = int;
    static int to(const Counted& key) { return ++Counted::reads, key.number; }
    static Counted from(int number) { return {number}; }
};

namespace {

struct Row {
    Counted key;
    tenure::vector<Counted> keys{};
    int other = 0;
};
TENURE_RECORD(Row, key, keys, other)

// An index that fails to follow is built anew, and so would still give the right answers.
TEST(IndexedMap, NoEditUndoRollbackOrRefreshBuildsAnIndexAnew) {
    using Rows = tenure::indexed_map<int, Row, tenure::unique_index<&Row::key>, tenure::index_each<&Row::keys>>;
    const support::scratch folder;
    auto file = tenure::open<Rows>(folder / "rows");
    constexpr int count = 5000;
    file.transact([&] {
        for (int number = 0; number < count; ++number) file.edit().insert_or_assign(number, {{number}, {{1}, {2}}});
    });
    auto follower = tenure::follow<Rows>(folder / "rows");
    file.keep_history(10);
    Counted::reads = 0;
    file.edit().modify(7, [](Row& row) { row.key.number = -1, row.keys[1].number = 3; });
    follower.refresh();
    EXPECT_EQ(follower->by<&Row::keys>().find(Counted{3})->first, 7);
    EXPECT_EQ(failure_of([&] { file.edit().modify(8, [](Row& row) { row.key.number = 9; }); }), errc::constraint);
    {
        const tenure::transaction abandoned = file.begin();
        file.edit().erase(9);
        file.edit().modify(10, [](Row& row) { row.keys.push_back({3}); });
        EXPECT_EQ(file->by<&Row::keys>().count(Counted{3}), 2U);
    }
    file.undo();
    follower.refresh();
    EXPECT_TRUE(file->by<&Row::key>().size() == count && !file->by<&Row::keys>().contains(Counted{3}));
    std::cout << "measured: " << Counted::reads << " keys read\n";
    EXPECT_LT(Counted::reads, count / 2);
}

struct Book {
    tenure::shared<tenure::string> author;
    tenure::weak<tenure::string> reader{};
};
TENURE_RECORD(Book, author, reader)
constexpr auto author = [](const Book& book) { return book.author->view(); };
constexpr auto is_lent = [](const Book& book) { return !book.reader.expired(); };

TEST(IndexedMap, AFunctionsKeysFollowASharedTargetAndAnExpiredWeak) {
    using Books = tenure::indexed_map<tenure::string, Book, tenure::index_by<author>, tenure::index_by<is_lent>>;
    const support::scratch folder;
    auto file = tenure::open<std::pair<Books, tenure::vector<tenure::shared<tenure::string>>>>(folder / "books");
    const auto people = file.edit().get<1>();
    for (const char* name : {"Austen", "Eliot", "a reader"})
        people.push_back(tenure::make_shared<tenure::string>(name));
    file.edit().get<0>().set({{"Emma", {(*people)[0], (*people)[2]}}, {"Romola", {(*people)[1]}}});
    people[1].value().set("Anne Evans");
    EXPECT_EQ(names(file->first.by<author>()), "Romola Emma ");
    EXPECT_EQ(file->first.by<is_lent>().count(true), 1U);
    people.erase(2);
    EXPECT_EQ(file->first.by<is_lent>().count(true), 0U);
}

int magnitude(const int& number) { return number == 13 ? throw std::domain_error("unlucky") : std::abs(number); }

TEST(IndexedMap, AFunctionThatThrowsRefusesTheEdit) {
    auto file = tenure::open_in_memory<tenure::indexed_map<int, int, tenure::index_by<magnitude>>>();
    file.edit().set({{1, -5}, {2, 4}});
    EXPECT_THROW(file.edit().insert_or_assign(1, 13), std::domain_error);
    EXPECT_EQ(file->by<&magnitude>().rbegin()->second, -5);
}

TEST(IndexedMap, APlainOneMayBeReadWhileItIsModified) {
    tenure::indexed_map<tenure::string, Package, tenure::index_each<&Package::depends>> items{
        {"a", {"", 0, {"x", "y"}}}};
    items.modify("a", [&](Package& package) {
        EXPECT_EQ(items.by<&Package::depends>().size(), 2U);
        package.depends.pop_back();
    });
    EXPECT_EQ(items.by<&Package::depends>().size(), 1U);
}

struct Folder {
    int size = 0;
    tenure::indexed_map<tenure::string, Folder, tenure::index_by<&Folder::size>> children{};
};
TENURE_RECORD(Folder, size, children)

TEST(IndexedMap, NestsInItsOwnValues) {
    const support::scratch folder;
    auto file = tenure::open<Folder>(folder / "tree");
    file.keep_history(10);
    file.edit().children().insert_or_assign("top", {1, {{"a", {1}}, {"b", {2}}}});
    file.edit().children().modify("top", [](Folder& top) { top.children.modify("a", [](Folder& a) { a.size = 3; }); });
    const auto inner = [](const auto& tree) {
        return names(tree->children.at("top").children.template by<&Folder::size>());
    };
    EXPECT_EQ(inner(file), "b a ");
    EXPECT_EQ(inner(tenure::open<Folder>(folder / "tree", {.read_only = true})), "b a ");
    file.edit().children().clear();
    EXPECT_EQ(file.census(), tenure::open_in_memory<Folder>().census());
    EXPECT_TRUE(file.undo() && file.undo());
    EXPECT_EQ(inner(file), "a b ");
}

struct Person {
    std::string mail;
    std::vector<std::string> teams{};
};
TENURE_RECORD(Person, mail, teams)

TEST(IndexedMap, WorksInADocument) {
    using People = tenure::indexed_map<std::string, Person, tenure::unique_index<&Person::mail>,
                                       tenure::index_each<&Person::teams>>;
    const support::scratch folder;
    auto document = tenure::open_document<People>(folder / "people");
    document.keep_history(10);
    *document = {{"one", {"1@", {"red"}}}, {"two", {"2@", {"red", "blue"}}}};
    document.save();
    document->modify("one", [](Person& person) { person.teams = {"blue"}; });
    EXPECT_EQ(names(document->by<&Person::teams>().equal_range("blue")), "one two ");
    document.undo();
    EXPECT_EQ(names(document->by<&Person::teams>().equal_range("blue")), "two ");
    document.close();
    auto plain = tenure::open_document<std::unordered_map<std::string, Person>>(folder / "people");
    plain->at("one").mail = "2@";
    plain.save();
    EXPECT_EQ(failure_of([&] { (void)tenure::open_document<People>(folder / "people", {.read_only = true}); }),
              errc::constraint);
}

}  // namespace
