// The value types outside a file.
#include <fmt/format.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <map>
#include <ranges>
#include <tenure/tenure.hpp>
#include <unordered_map>
#include <unordered_set>

#include "support/scratch.hpp"

namespace {

using support::long_text;
using tenure::value;

static_assert(std::ranges::contiguous_range<tenure::vector<int>> && std::ranges::contiguous_range<tenure::string>);
static_assert(std::ranges::bidirectional_range<const tenure::sorted_map<int, int>>);
static_assert(std::ranges::input_range<tenure::guard<tenure::vector<int>>>);
static_assert(std::is_same_v<decltype(*std::declval<const tenure::box<int>&>()), const int&>);
static_assert(std::is_same_v<decltype(*std::declval<tenure::shared<int>&>()), const int&>);

template <class Vector>
constexpr bool takes_indexes =
    requires(Vector plain) { plain.erase(0); } || requires(Vector plain) { plain.insert(0, 1); };
static_assert(!takes_indexes<tenure::vector<int>>);

std::vector<std::array<unsigned, 3>> any_commands() {
    const auto number = rc::gen::resize(100, rc::gen::inRange(0U, 100'000U));
    return *rc::gen::scale(3, rc::gen::container<std::vector<std::array<unsigned, 3>>>(
                                  rc::gen::container<std::array<unsigned, 3>>(number)));
}

TEST(String, AgreesWithTheStandardOne) {
    EXPECT_TRUE(rc::check([] {
        tenure::string text;
        std::string model;
        for (const auto& command : any_commands()) {
            const auto edit = [&](auto& edited) {
                const auto [what, one, other] = command;
                const std::size_t at = one % (edited.size() + 1);
                if (what % 6 == 0) edited.insert(at, other % 20, char(one));
                if (what % 6 == 1) edited.erase(at, other % 30);
                if (what % 6 == 2) edited.replace(at, other % 5, std::string_view(edited).substr(at / 2, other % 25));
                if (what % 6 == 3) edited.resize(other % 40, 'r');
                if (what % 6 == 4) edited.push_back(char(other));
                if (what % 6 == 5) edited.reserve(other % 100);
            };
            edit(text);
            edit(model);
            RC_ASSERT(std::string(text) == model);
            RC_ASSERT(text.c_str()[text.size()] == '\0');
        }
    }));
}

TEST(String, ComparesConvertsAndHashesAsTheStandardOne) {
    const tenure::string text = "abc";
    const std::string standard = text;
    EXPECT_TRUE(text == standard && standard == text && text == "abc" && "abd" > text &&
                text < std::string_view("\xff"));
    EXPECT_EQ(text + "d" + 'e' + standard + text, "abcdeabcabc");
    EXPECT_EQ("z" + text, "zabc");
    EXPECT_EQ(std::hash<tenure::string>{}(text), std::hash<std::string>{}(standard));
    EXPECT_TRUE(text.find('c') == 2 && text.starts_with("ab") && text.substr(1) == "bc");
    EXPECT_THROW((void)text.at(3), std::out_of_range);
}

TEST(Vector, AgreesWithTheStandardOne) {
    EXPECT_TRUE(rc::check([] {
        tenure::vector<std::string> lines;
        std::vector<std::string> model;
        for (const auto& command : any_commands()) {
            const auto edit = [&](auto& edited) {
                const auto [what, one, other] = command;
                const auto at = edited.begin() + (one % 3 == 0 ? 0 : std::ptrdiff_t(one % (edited.size() + 1)));
                if (what % 7 == 0) edited.insert(at, long_text(int(other)));
                if (what % 7 == 1) edited.insert(at, other % 4, long_text(int(other)));
                if (what % 7 == 2) edited.erase(at, at + std::min<std::ptrdiff_t>(edited.end() - at, other % 4));
                if (what % 7 == 3) edited.push_back(edited.empty() ? "first" : edited.front());
                if (what % 7 == 4 && !edited.empty()) edited.pop_back();
                if (what % 7 == 5 && other % 5 == 0) edited.resize(one % 30);
                if (what % 7 == 6) edited.shrink_to_fit();
            };
            edit(lines);
            edit(model);
            RC_ASSERT(std::vector<std::string>(tenure::vector<std::string>(lines)) == model);
        }
    }));
}

struct mover {
    static inline std::size_t moves = 0;
    mover() = default;
    mover(mover&&) noexcept { ++moves; }
};

TEST(Vector, EitherEndTakesAmortisedConstantMoves) {
    tenure::vector<mover> queue(1000);
    for (int turn = 0; turn < 10'000; ++turn) {
        queue.erase(queue.begin());
        queue.emplace_back();
    }
    for (int turn = 0; turn < 10'000; ++turn) {
        queue.pop_back();
        queue.emplace(queue.begin());
    }
    EXPECT_LT(mover::moves, 20'000U * 8);
    EXPECT_LE(queue.capacity(), 4000U);
}

TEST(Vector, ErasingAtTheFrontAndInsertingNearTheEndTakeAmortisedConstantMoves) {
    tenure::vector<mover> window(1000);
    const auto before = mover::moves;
    for (int turn = 0; turn < 10'000; ++turn) {
        window.erase(window.begin());
        window.emplace(window.end() - 2);
    }
    EXPECT_LT(mover::moves - before, 10'000U * 10);
}

template <class Map>
void agree_with_a_standard_map() {
    Map items;
    std::map<int, std::string> model;
    for (const auto [what, one, other] : any_commands()) {
        const int key = int(one % 60) - 30;
        if (what % 5 < 2)
            RC_ASSERT(items.insert_or_assign(key, long_text(int(other))).second ==
                      model.insert_or_assign(key, long_text(int(other))).second);
        if (what % 5 == 2) RC_ASSERT(items.erase(key) == model.erase(key));
        if (what % 5 == 3 && !items.empty()) {
            model.erase(items.begin()->first);
            items.erase(items.begin());
        }
        if (what % 5 == 4) items = Map(items);
        RC_ASSERT(items.size() == model.size());
        RC_ASSERT(items.contains(key) == model.contains(key));
        RC_ASSERT((std::map<int, std::string>(items.rbegin(), items.rend()) == model));
        RC_ASSERT(items == Map(model));
        if constexpr (std::is_same_v<Map, tenure::sorted_map<int, std::string>>) {
            RC_ASSERT(std::ranges::equal(items, model));
            RC_ASSERT(std::distance(items.begin(), items.lower_bound(key)) ==
                      std::distance(model.begin(), model.lower_bound(key)));
            RC_ASSERT(std::distance(items.begin(), items.upper_bound(key)) ==
                      std::distance(model.begin(), model.upper_bound(key)));
        }
    }
}

TEST(Map, AgreesWithTheStandardOne) {
    EXPECT_TRUE(rc::check(agree_with_a_standard_map<tenure::map<int, std::string>>));
    EXPECT_TRUE(rc::check(agree_with_a_standard_map<tenure::sorted_map<int, std::string>>));
}

TEST(Map, FindsItsFewKeysAmongManyErasedOnes) {
    tenure::map<int, int> sparse;
    for (int key = 0; key < 10'000; ++key) sparse[key];
    erase_if(sparse, [](const auto& item) { return item.first % 4500 != 999; });
    sparse[-1];
    EXPECT_TRUE(std::ranges::equal(sparse | std::views::keys, std::array{-1, 999, 5499, 9999}));
}

struct Cell {
    int row = 0;
    tenure::string column;
};
TENURE_RECORD(Cell, row, column)

TEST(Map, KeysNeedNoOperatorsAndEveryDoubleIsOne) {
    const tenure::sorted_map<std::pair<Cell, tenure::integer>, int> cells{
        {{{2, "a"}, 1}, 3}, {{{1, "b"}, UINT64_MAX}, 2}, {{{1, "b"}, -1}, 1}};
    EXPECT_TRUE(std::ranges::equal(cells | std::views::values, std::array{1, 2, 3}));
    tenure::map<double, int> counts;
    for (int filler = 1; filler < 20; ++filler) counts[filler];
    for (const double key : {0.0, -0.0, std::nan("1"), -std::nan("2")}) ++counts[key];
    EXPECT_TRUE(counts.at(0.0) == 2 && counts.at(std::nan("")) == 2);
    const std::unordered_map<std::string, int> standard = tenure::map<tenure::string, int>{{"a", 1}};
    EXPECT_EQ((tenure::map<tenure::string, int>(standard).at(std::string_view("a"))), 1);
}

struct List {
    int number = 0;
    tenure::box<List> next;
    tenure::vector<List> others;

    bool operator==(const List&) const = default;
};

TEST(Box, CopiesAndComparesDeeply) {
    List list{1, tenure::make_box<List>({2, tenure::make_box<List>(3)})};
    const List copy = list;
    EXPECT_TRUE(copy == list && copy.next.get() != list.next.get());
    list.next = list.next->next;
    EXPECT_TRUE(list.next->number == 3 && copy != list);
    EXPECT_TRUE(tenure::box<int>() < tenure::make_box(0) && tenure::make_box(0) < tenure::make_box(1));
}

TEST(Shared, ComparesByIdentity) {
    const auto one = tenure::make_shared<int>(1), other = tenure::make_shared<int>(1);
    EXPECT_EQ((std::unordered_set<tenure::shared<int>>{one, one, other, nullptr}.size()), 3U);
    EXPECT_TRUE(one != other && one != nullptr);
}

TEST(Value, HoldsEachKindAndRefusesTheOthers) {
    value document;
    document["list"] = value::array{nullptr, true, 1, 1.0, "", std::string(15, 'x'), long_text(0), UINT64_MAX};
    const value& list = document["list"];
    EXPECT_TRUE(list[0].is_null() && list[1].as_bool() && list[2].as_integer() == 1 && list[3].as_double() == 1);
    EXPECT_TRUE(list[4].is_string() && list[5].is_string() && list[6] == long_text(0) && list[7] == UINT64_MAX);
    EXPECT_TRUE(list[2] != list[3] && value{list} == list);
    EXPECT_THROW((void)list[2].as_double(), std::bad_variant_access);
    EXPECT_THROW(list[8], std::out_of_range);
    EXPECT_THROW(std::as_const(document)["missing"], std::out_of_range);
    document = document["list"][6];
    EXPECT_EQ(document, long_text(0));
    EXPECT_EQ(value(value::object{{"a", 1}, {"b", 2}}), value(value::object{{"b", 2}, {"a", 1}}));
}

TEST(Printing, WorksWithStreamsAndFmt) {
    const value shown = value::object{{"é", value::array{1, 2.0, nullptr, "\x1b\n", value::array{}}}};
    const std::string expected = R"(   ab 18446744073709551615 {"é":[1,2.0,null,"\x1b\n",[]]})";
    EXPECT_EQ(fmt::format("{:>5} {} {}", tenure::string("ab"), tenure::integer(UINT64_MAX), shown), expected);
    std::ostringstream out;
    out << std::setw(5) << tenure::string("ab") << ' ' << tenure::integer(UINT64_MAX) << ' ' << shown;
    EXPECT_EQ(out.str(), expected);
}

}  // namespace
