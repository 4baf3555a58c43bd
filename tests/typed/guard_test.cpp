// What each kind of guard offers, and when it goes stale.
#include <gtest/gtest.h>

#include <list>
#include <ranges>
#include <tenure/tenure.hpp>

#include "support/scratch.hpp"

namespace elsewhere {

class Colour {
public:
    explicit Colour(std::uint32_t rgb) : rgb_(rgb) {}
    std::uint32_t rgb() const { return rgb_; }

private:
    std::uint32_t rgb_;
};

struct Size {
    int width = 0, height = 0;
};

}  // namespace elsewhere

template <>
struct tenure::stored_as<elsewhere::Colour> {
    using type = std::uint16_t;
    static type to(const elsewhere::Colour& colour) { return static_cast<type>(colour.rgb()); }
    static elsewhere::Colour from(type low) { return elsewhere::Colour(low); }
};
TENURE_RECORD(elsewhere::Size, height, width)

namespace {

using namespace std::chrono_literals;
using elsewhere::Colour;
using support::failure_of;
using support::long_text;
using tenure::errc;

enum class Mood : char { calm = 'c', cross = 'x' };
TENURE_ENUM(Mood, calm, cross)

struct Empty {};
TENURE_RECORD(Empty)

struct Cached {
    tenure::string source;
    std::string rendered = "not yet";
};
TENURE_PARTIAL_RECORD(Cached, source)

struct alignas(64) Aligned {
    int number = 0;
};
TENURE_RECORD(Aligned, number)

struct Names {
    int guard = 1, value = 2, place = 3, size = 4;
};
TENURE_RECORD(Names, guard, value, place, size)

struct Everything {
    bool flag = true;
    char letter = 'a';
    std::uint8_t tiny = 0;
    float ratio = 0;
    Mood mood = Mood::calm;
    std::chrono::milliseconds delay{};
    std::chrono::sys_seconds when{};
    std::monostate nothing;
    Empty empty;
    std::tuple<int, tenure::string, std::array<short, 0>> tuple;
    std::optional<Colour> colour;
    tenure::map<Colour, Colour> mixes;
    elsewhere::Size size;
    tenure::vector<Cached> cached;
    tenure::vector<Aligned> aligned;
    tenure::vector<bool> bits;
    Names names;
};
TENURE_RECORD(Everything, flag, letter, tiny, ratio, mood, delay, when, nothing, empty, tuple, colour, mixes, size,
              cached, aligned, bits, names)

TEST(Guards, EveryKindOfFieldSurvivesReopening) {
    const support::scratch scratch;
    const auto expect_edits = [](const Everything& all) {
        EXPECT_TRUE(!all.flag && all.letter == '\xe9' && all.tiny == 255 && all.ratio == -1.5F);
        EXPECT_TRUE(all.mood == Mood::cross && all.delay == 2s && all.when.time_since_epoch() == -1h);
        EXPECT_EQ(std::get<1>(all.tuple), long_text(1));
        EXPECT_EQ(all.colour->rgb(), 0x3456U);
        EXPECT_EQ(all.mixes.at(Colour(1)).rgb(), 3U);
        EXPECT_TRUE(all.size.width == 3 && all.size.height == 0 && all.names.guard == 5);
        EXPECT_TRUE(all.cached.at(0).source == long_text(2) && all.cached.at(0).rendered == "not yet");
        EXPECT_EQ(reinterpret_cast<std::uintptr_t>(&all.aligned.at(1)) % 64, 0U);
        EXPECT_EQ(all.bits, tenure::vector<bool>({true, false}));
    };
    auto file = tenure::open<Everything>(scratch / "f");
    const auto all = file.edit();
    all.flag().set(false);
    all.letter().set('\xe9');
    all.tiny() -= 1;
    all.field<&Everything::ratio>() += -1.5F;
    all.mood().set(Mood::cross);
    all.delay() += 2s;
    all.when() -= 1h;
    all.tuple().get<1>().set(long_text(1));
    all.colour().set(Colour(0x123456));
    all.mixes().insert_or_assign(Colour(2), Colour(3));
    all.mixes().insert_or_assign(Colour(1), all.mixes().remove(Colour(2)));
    all.size().width().set(3);
    all.cached().push_back({long_text(2), "stale"});
    all.aligned().resize(2);
    all.bits().append({true, false});
    all.names().guard() += *all.names().size();
    expect_edits(*file);
    file.close();
    expect_edits(*tenure::open<Everything>(scratch / "f"));
    const auto types = tenure::dynamic_file::open(scratch / "f");
    EXPECT_EQ(types.schema().name_of((*types)["size"].type()), "Size");
}

TEST(Guards, MisuseThrowsWhatTheStandardTypeWould) {
    using Root = std::tuple<tenure::vector<int>, tenure::map<int, int>, std::optional<int>, std::variant<int, char>,
                            tenure::box<int>, tenure::string, std::array<int, 2>, tenure::value>;
    auto file = tenure::open_in_memory<Root>();
    const auto root = file.edit();
    EXPECT_THROW(root.get<0>()[0], std::out_of_range);
    EXPECT_THROW(root.get<0>().pop(), std::out_of_range);
    EXPECT_THROW(root.get<0>().insert(1, 1), std::out_of_range);
    EXPECT_THROW(root.get<0>().erase(0), std::out_of_range);
    EXPECT_THROW(root.get<0>().swap(0, 0), std::out_of_range);
    EXPECT_EQ(failure_of([&] { root.get<0>().resize(std::size_t{1} << 31); }), errc::limit);
    EXPECT_THROW((void)root.get<1>().at(1), std::out_of_range);
    EXPECT_THROW(root.get<1>().remove(1), std::out_of_range);
    EXPECT_FALSE(root.get<1>().find(1));
    EXPECT_THROW((void)root.get<2>().value(), std::bad_optional_access);
    EXPECT_THROW((void)root.get<3>().as<char>(), std::bad_variant_access);
    EXPECT_THROW((void)root.get<4>().value(), std::bad_optional_access);
    EXPECT_THROW(root.get<5>().insert(1, "x"), std::out_of_range);
    EXPECT_THROW(root.get<6>()[2], std::out_of_range);
    EXPECT_THROW(root.get<7>()[0], std::bad_variant_access);
    EXPECT_EQ(*file, Root{});
}

TEST(Guards, StringEditsTakeTheStandardArgumentsAndWriteOnlyTheChange) {
    auto file = tenure::open_in_memory<tenure::string>();
    const auto text = file.edit();
    text.append(3, 'a');
    text.append("bcd", 2);
    text.insert(0, std::string("xyz"), 1, 1);
    EXPECT_EQ(*file, "yaaabc");
    text.append(std::string(100'000, '.'));
    const std::uint64_t before = file.stats().journal_bytes;
    text.insert(50'000, file->view().substr(0, 20));
    text.erase(1, 3);
    EXPECT_LT(file.stats().journal_bytes - before, 200U);
    EXPECT_EQ(file->substr(49'997, 7), "yaaabc.");
    text.erase(3);
    EXPECT_TRUE(*file == "ybc" && file.census().allocations == 1);
}

TEST(Guards, AVectorTakesAnyRangeAndItsOwnElements) {
    auto file = tenure::open_in_memory<tenure::vector<tenure::string>>();
    const auto lines = file.edit();
    lines.append(std::list<std::string>{"b", long_text(1)});
    lines.append(*file);
    lines.append(std::views::iota(0, 2) | std::views::transform([](int n) { return std::to_string(n); }));
    lines.push_back(file->front()).append("!");
    lines.sort(std::greater<>());
    EXPECT_EQ(*file, tenure::vector<tenure::string>({"b!", "b", "b", long_text(1), long_text(1), "1", "0"}));
    const tenure::string* kept = &file->at(0);
    lines.erase(1);
    EXPECT_EQ(kept, &file->at(0));
}

template <class Map>
void erase_while_looping() {
    auto file = tenure::open_in_memory<Map>();
    for (int key = 0; key < 50; ++key) file.edit()[key].set(key);
    int visits = 0;
    for (const auto [key, number] : file.edit()) {
        ++visits;
        number += 100;
        if (key % 5 != 0) file.edit().erase(key);
    }
    EXPECT_TRUE(visits == 50 && file->size() == 10 && file->at(45) == 145);
}

TEST(Guards, ALoopOverAMapMayEraseItsKey) {
    erase_while_looping<tenure::map<int, int>>();
    erase_while_looping<tenure::sorted_map<int, int>>();
}

TEST(Guards, ALoopOverASortedMapMayReplaceItsKey) {
    auto file = tenure::open_in_memory<tenure::sorted_map<int, int>>();
    const auto numbers = file.edit();
    numbers.set({{1, 1}, {2, 2}, {3, 3}});
    for (const auto [key, number] : numbers) {
        if (const int old = key; old < 100) numbers.insert_or_assign(old + 100, numbers.remove(old));
    }
    EXPECT_EQ(*file, (tenure::sorted_map<int, int>{{101, 1}, {102, 2}, {103, 3}}));
}

TEST(Guards, ZeroInBracesIsAValue) {
    auto file = tenure::open_in_memory<tenure::vector<tenure::vector<int>>>();
    file.edit().push_back({0}).set({0});
    EXPECT_EQ(file->at(0), tenure::vector<int>(1, 0));
}

TEST(Guards, ClosingMovesNothingThatACopyOfASharedShows) {
    auto file = tenure::open_in_memory<tenure::shared<tenure::map<int, int>>>();
    file.edit().set(tenure::make_shared<tenure::map<int, int>>({{1, 1}, {2, 2}, {3, 3}}));
    file.edit().value().erase_if([](int key, int) { return key < 3; });
    const auto kept = *file;
    const int* address = &kept->at(3);
    file.close();
    EXPECT_EQ(&kept->at(3), address);
}

TEST(Guards, AMostlyDeadMapIsPackedWhenItCloses) {
    const support::scratch scratch;
    auto file = tenure::open<tenure::map<int, int>>(scratch / "f");
    for (int key = 100; key > 0; --key) file.edit()[key];
    file.edit().erase_if([](const auto& item) { return item.first % 50 != 1; });
    file.close();
    file = tenure::open<tenure::map<int, int>>(scratch / "f", {.read_only = true});
    EXPECT_TRUE(file->begin()->first == 51 && file->size() == 2);
    EXPECT_EQ(file.census().bytes, 4U + 2 * 9);
}

struct Item {
    int number = 0;
    std::optional<std::variant<int, char>> nested;
    tenure::vector<int> parts;
};
TENURE_RECORD(Item, number, nested, parts)

struct Shelf {
    tenure::vector<Item> items, others;
    tenure::map<int, int> counts;
};
TENURE_RECORD(Shelf, items, others, counts)

TEST(Staleness, AGuardSurvivesWhatDoesNotMoveItsTarget) {
    const support::scratch scratch;
    auto file = tenure::open<Shelf>(scratch / "f");
    const auto shelf = file.edit();
    const auto item = shelf.items().push_back({.nested = 1, .parts = {1, 2}});
    const auto part = item.parts()[1];
    const auto held = item.nested().value().as<int>();
    const auto count = shelf.counts()[1];
    shelf.items().resize(1000);
    shelf.items().erase(1, 10);
    for (int key = 2; key < 100; ++key) shelf.counts()[key];
    shelf.counts().erase(2);
    item.nested().set(7);
    file.compact();
    file.begin().rollback();
    {
        const auto abandoned = file.begin();
        shelf.set({});
        EXPECT_FALSE(tenure::valid(part));
    }
    auto moved = std::move(file);
    held += 1;
    count += 1;
    shelf.others().push_back(shelf.items().remove(0));
    part += 1;
    EXPECT_TRUE(moved->others[0].parts[1] == 3 && std::get<int>(*moved->others[0].nested) == 8 &&
                moved->counts.at(1) == 1);
    EXPECT_EQ(failure_of([&] { item.number().set(1); }), errc::stale_guard);
}

TEST(Staleness, AGuardStaysStaleWhenSomethingNewTakesItsPlace) {
    auto file = tenure::open_in_memory<Shelf>();
    const auto shelf = file.edit();
    const auto item = shelf.items().push_back({.nested = 1, .parts = {1}});
    const auto part = item.parts()[0];
    const auto outer = item.nested().value();
    const auto held = outer.as<int>();
    shelf.counts()[0];
    const auto count = shelf.counts()[1];
    shelf.counts()[2];

    item.parts().clear();
    item.parts().push_back(1);
    outer.set('c');
    outer.set(1);
    shelf.counts().erase(1);
    shelf.counts()[1];
    for (const auto& stale : {part, held, count}) EXPECT_EQ(failure_of([&] { stale.set(9); }), errc::stale_guard);

    const auto again = outer.as<int>();
    item.set({});
    item.set({.nested = 1});
    EXPECT_FALSE(tenure::valid(outer) || tenure::valid(again));
}

TEST(Staleness, AGuardToRolledBackWorkIsStale) {
    auto file = tenure::open_in_memory<Shelf>();
    const auto shelf = file.edit();
    const auto item = shelf.items().push_back({});
    shelf.counts()[0];
    const auto make = [&] {
        item.nested().set(1);
        return std::array{shelf.items().push_back({}).number(), shelf.others().push_back({}).number(),
                          shelf.counts()[1], item.nested().value().as<int>()};
    };
    auto abandoned = file.begin();
    const auto guards = make();
    abandoned.rollback();
    make();
    for (const auto& stale : guards) EXPECT_FALSE(tenure::valid(stale));
}

TEST(Staleness, GuardsAndTransactionsOutliveTheirFile) {
    std::optional<tenure::file<int>> file = tenure::open_in_memory<int>();
    const auto number = file->edit();
    auto open = file->begin();
    file->close();
    EXPECT_EQ(failure_of([&] { **file; }), errc::closed);
    EXPECT_EQ(failure_of([&] { (void)file->census(); }), errc::closed);
    EXPECT_EQ(failure_of([&] { file->collect(); }), errc::closed);
    file = tenure::open_in_memory<int>();
    EXPECT_EQ(failure_of([&] { number.set(1); }), errc::closed);
    EXPECT_EQ(failure_of([&] { open.commit(); }), errc::closed);
    EXPECT_TRUE(**file == 0 && !tenure::valid(number));
}

TEST(Transactions, NestAsSavepointsAndReturnWhatTheirFunctionDoes) {
    const support::scratch scratch;
    auto file = tenure::open<tenure::vector<int>>(scratch / "f");
    const auto numbers = file.edit();
    const auto committed = [&] { return *tenure::open<tenure::vector<int>>(scratch / "f", {.read_only = true}); };
    const auto taken = file.transact([&] {
        numbers.append({1, 2});
        EXPECT_THROW(file.transact([&] {
            numbers.push_back(3);
            numbers.erase(9);
        }),
                     std::out_of_range);
        numbers.push_back(4);
        EXPECT_TRUE(committed().empty());
        EXPECT_EQ(failure_of([&] { file.compact(); }), errc::in_transaction);
        return numbers.remove(0);
    });
    EXPECT_TRUE(*taken == 1 && committed() == tenure::vector<int>({2, 4}));

    auto outer = file.begin();
    auto inner = file.begin();
    numbers.clear();
    EXPECT_EQ(failure_of([&] { outer.commit(); }), errc::in_transaction);
    outer.rollback();
    EXPECT_EQ(failure_of([&] { inner.commit(); }), errc::stale_guard);
    EXPECT_EQ(file->size(), 2U);
}

TEST(Transactions, ARollbackFindsRoomAfterAContainerShrankAndMoved) {
    auto file = tenure::open_in_memory<std::pair<tenure::vector<int>, tenure::string>>();
    const auto numbers = file.edit().get<0>();
    const auto text = file.edit().get<1>();
    for (std::size_t regrown = 900; regrown < 1200; regrown += 25) {
        file.edit().set({tenure::vector<int>(1120, 7), tenure::string(1120, 'x')});
        const auto before = *file;
        auto abandoned = file.begin();
        numbers.erase(0, 1020);
        numbers.resize(regrown, 8);
        text.erase(0, 1020);
        text.append(regrown, 'y');
        abandoned.rollback();
        EXPECT_EQ(*file, before);
    }
}

TEST(Files, AReadOnlyFileRefusesEveryEdit) {
    const support::scratch scratch;
    tenure::open<Shelf>(scratch / "f").edit().items().push_back({});
    auto file = tenure::open<Shelf>(scratch / "f", {.read_only = true});
    const auto shelf = file.edit();
    EXPECT_EQ(failure_of([&] { shelf.items()[0].number().set(1); }), errc::read_only);
    EXPECT_EQ(failure_of([&] { shelf.items().pop(); }), errc::read_only);
    EXPECT_EQ(failure_of([&] { (void)file.begin(); }), errc::read_only);
    file.backup(scratch / "copy");
    EXPECT_EQ(tenure::open<Shelf>(scratch / "copy")->items.size(), 1U);
}

}  // namespace
