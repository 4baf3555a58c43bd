// What opening converts without a migration function, and what it refuses.
#include <chrono>

#include "evolution/versions.hpp"

using support::long_text;

namespace v1 {

struct Note {
    tenure::string title;
    std::int32_t stars = 0, views = 0;
    tenure::vector<tenure::string> tags{};
};
TENURE_RECORD(Note, title, stars, views, tags)

struct Tree {
    std::int16_t weight = 0;
    tenure::vector<Tree> children{};
    tenure::shared<Tree> link{};
};
TENURE_RECORD(Tree, weight, children, link)

enum class Colour : std::uint8_t { red, green };
TENURE_ENUM(Colour, red, green)

struct Circle {
    float radius = 0;
};
TENURE_RECORD(Circle, radius)
struct Label {
    tenure::string text;
};
TENURE_RECORD(Label, text)

}  // namespace v1

namespace v2 {

/// `Note` renamed, with its fields reordered and two added.
struct Memo {
    std::int32_t views = 0, stars = 0;
    tenure::string owner = long_text(7);
    tenure::vector<tenure::string> tags{};
    tenure::string title;
    double weight = 1.5;
};
TENURE_RECORD(Memo, views, stars, owner, tags, title, weight)

struct Tree {
    tenure::shared<Tree> link{};
    std::optional<std::int64_t> weight{};
    bool open = true;
    tenure::vector<Tree> children{};
};
TENURE_RECORD(Tree, link, weight, open, children)

enum class Colour : std::int32_t { blue, green, red };
TENURE_ENUM(Colour, blue, green, red)

struct Circle {
    double radius = 0;
};
TENURE_RECORD(Circle, radius)
struct Square {
    double side = 0;
};
TENURE_RECORD(Square, side)

}  // namespace v2

namespace declared {

struct Note {
    tenure::string heading;
    std::int32_t stars = 0, views = 0;
};
TENURE_RECORD(Note, heading, stars, views)
TENURE_RENAMED(Note, title, heading)
TENURE_DROPPED(Note, tags)

}  // namespace declared

namespace undeclared {

struct Note {
    tenure::string heading;
    tenure::string stars;
    std::int32_t views = 0;
};
TENURE_RECORD(Note, heading, stars, views)

}  // namespace undeclared

namespace {

using tenure::vector;

v1::Note note() { return {long_text(1), 5, 100, {long_text(2), long_text(3)}}; }

TEST_F(Evolution, FieldsMatchByNameAndNewOnesTakeTheirDefaults) {
    const auto memos = convert<vector<v2::Memo>>(vector<v1::Note>{note(), note()});
    ASSERT_EQ(memos.size(), 2U);
    for (const v2::Memo& memo : memos) {
        EXPECT_EQ(memo.title, long_text(1));
        EXPECT_EQ(memo.tags, note().tags);
        EXPECT_EQ(memo.stars, 5);
        EXPECT_EQ(memo.views, 100);
        EXPECT_EQ(memo.owner, long_text(7));
        EXPECT_EQ(memo.weight, 1.5);
    }
}

TEST_F(Evolution, AnOldProgramRefusesANewerFile) {
    store(vector<v2::Memo>{});
    const std::string message = refusal<vector<v1::Note>>();
    EXPECT_SAYS(message, "/*/owner: stored string, expected nothing; use the newer program");
    EXPECT_SAYS(message, "/*/weight: stored double, expected nothing");
}

TEST_F(Evolution, ADeclaredRenameKeepsTheValueAndADeclaredDropFreesIt) {
    store(vector<v1::Note>{note()});
    EXPECT_EQ(tenure::check(path).allocations, 6U);
    const auto notes = upgrade<vector<declared::Note>>();
    EXPECT_EQ(notes.at(0).heading, long_text(1));
    EXPECT_EQ(tenure::check(path).allocations, 3U);
}

TEST_F(Evolution, ARefusalListsEachDifferenceWithItsRemedy) {
    store(vector<v1::Note>{note()});
    const std::string message = refusal<vector<undeclared::Note>>();
    EXPECT_SAYS(message, path.string());
    EXPECT_SAYS(message, "/*/title: stored string, expected nothing");
    EXPECT_SAYS(message, "TENURE_RENAMED(Note, title, new_name) or TENURE_DROPPED(Note, title)");
    EXPECT_SAYS(message,
                "/*/stars: stored int32, expected string; give open a tenure::conversion or a migration function");
    EXPECT_SAYS(message, "/*/tags: stored vector<string>, expected nothing");
}

TEST_F(Evolution, NumbersConvertOnlyIfEveryStoredValueIsKept) {
    store(vector<std::uint64_t>{1, std::uint64_t{1} << 32});
    EXPECT_SAYS(refusal<vector<std::uint32_t>>(), "the stored value 4294967296 would not be kept");
    EXPECT_EQ(convert<vector<std::uint32_t>>(vector<std::uint64_t>{1, UINT32_MAX}),
              (vector<std::uint32_t>{1, UINT32_MAX}));
    EXPECT_EQ(upgrade<vector<std::uint64_t>>(), (vector<std::uint64_t>{1, UINT32_MAX}));
}

TEST_F(Evolution, AnIntegerBecomesAnIntegerOfAnySize) {
    EXPECT_EQ(convert<vector<tenure::integer>>(vector<std::uint64_t>{7, UINT64_MAX}),
              (vector<tenure::integer>{tenure::integer(7), tenure::integer("18446744073709551615")}));
    EXPECT_EQ(upgrade<vector<std::uint64_t>>(), (vector<std::uint64_t>{7, UINT64_MAX}));
}

TEST_F(Evolution, DurationsConvertOnlyIfEveryStoredValueIsKept) {
    using namespace std::chrono;
    EXPECT_EQ(convert<milliseconds>(seconds(-3)), milliseconds(-3000));
    EXPECT_EQ(upgrade<seconds>(), seconds(-3));
    store(milliseconds(1500));
    EXPECT_SAYS(refusal<seconds>(), "the stored value 1500 would not be kept");
}

TEST_F(Evolution, AValueBecomesAnOptional) {
    using maybe = std::optional<tenure::string>;
    EXPECT_EQ(convert<vector<maybe>>(vector<tenure::string>{"", long_text(1)}), (vector<maybe>{"", long_text(1)}));
    EXPECT_SAYS(refusal<vector<tenure::string>>(), "/*: stored optional<string>, expected string");
}

TEST_F(Evolution, AMapBecomesASortedMapAndBack) {
    using hashed = tenure::map<tenure::string, std::int32_t>;
    using sorted = tenure::sorted_map<tenure::string, std::int64_t>;
    const hashed original{{"z", 1}, {long_text(1), 2}, {"m", 3}};
    const auto in_order = convert<sorted>(original);
    EXPECT_EQ(in_order, (sorted{{long_text(1), 2}, {"m", 3}, {"z", 1}}));
    EXPECT_EQ(in_order.begin()->second, 2);
    EXPECT_EQ(upgrade<hashed>(), original);
}

TEST_F(Evolution, EnumeratorsMatchByName) {
    EXPECT_EQ(convert<vector<v2::Colour>>(vector<v1::Colour>{v1::Colour::red, v1::Colour::green}),
              (vector<v2::Colour>{v2::Colour::red, v2::Colour::green}));
    tenure::open<vector<v2::Colour>>(path).edit().push_back(v2::Colour::blue);
    EXPECT_SAYS(refusal<vector<v1::Colour>>(), "stored Colour::blue, expected nothing");
}

TEST_F(Evolution, AlternativesThatAreRecordsMatchByName) {
    using before = std::variant<v1::Circle, v1::Label>;
    using after = std::variant<v2::Square, v1::Label, v2::Circle>;
    const auto shapes = convert<vector<after>>(vector<before>{v1::Circle{2.5F}, v1::Label{long_text(1)}});
    EXPECT_EQ(std::get<v2::Circle>(shapes.at(0)).radius, 2.5);
    EXPECT_EQ(std::get<v1::Label>(shapes.at(1)).text, long_text(1));
    tenure::open<vector<after>>(path).edit().push_back(v2::Square{});
    EXPECT_SAYS(refusal<vector<before>>(), "/*/Square: stored Square, expected nothing");
}

TEST_F(Evolution, RulesApplyInRecursiveTypesAndSharingIsKept) {
    const auto common = tenure::make_shared<v1::Tree>(v1::Tree{9, {v1::Tree{10}}});
    const auto tree = convert<v2::Tree>(v1::Tree{1, {v1::Tree{2, {v1::Tree{3, {}, common}}}}, common});
    const v2::Tree& grandchild = tree.children.at(0).children.at(0);
    EXPECT_EQ(grandchild.weight, 3);
    EXPECT_TRUE(grandchild.open);
    EXPECT_TRUE(grandchild.link == tree.link);
    EXPECT_EQ(tree.link->children.at(0).weight, 10);
}

TEST_F(Evolution, AReadOnlyOpenConvertsInMemory) {
    store(vector<v1::Note>{note()});
    const std::string before = support::read_file(path);
    EXPECT_EQ(tenure::open<vector<v2::Memo>>(path, {.read_only = true})->at(0).owner, long_text(7));
    EXPECT_TRUE(support::read_file(path) == before);
}

}  // namespace
