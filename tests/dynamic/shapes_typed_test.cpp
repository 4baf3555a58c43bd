// A covering part of the shape matrix through C++ types, held against cursors and against `check`.
#include <gtest/gtest.h>

#include <iostream>
#include <tenure/check.hpp>
#include <tenure/dynamic_file.hpp>
#include <tenure/indexed_map.hpp>

#include "dynamic/samples.hpp"
#include "journal/journal.hpp"
#include "support/scratch.hpp"
#include "survey/survey.hpp"

namespace {

using tenure::box;
using tenure::integer;
using tenure::shared;
using tenure::string;
using tenure::value;
using tenure::vector;
template <class T>
using table = tenure::map<string, T>;

// A record for each kind, with the four positions spread over them.
struct LoneValue {
    value it;
};
TENURE_RECORD(LoneValue, it)
struct LoneInteger {
    integer it;
};
TENURE_RECORD(LoneInteger, it)
struct IntegerArray {
    std::array<integer, 2> it;
};
TENURE_RECORD(IntegerArray, it)
struct StringArray {
    std::array<string, 2> it;
};
TENURE_RECORD(StringArray, it)
struct SharedBesideString {
    string other;
    std::uint8_t odd = 0;
    shared<std::int32_t> it;
};
TENURE_RECORD(SharedBesideString, other, odd, it)
struct VectorBesideBox {
    box<std::int32_t> other;
    vector<std::int32_t> it;
};
TENURE_RECORD(VectorBesideBox, other, it)
struct LoneMap {
    tenure::sorted_map<integer, string> it;
};
TENURE_RECORD(LoneMap, it)
struct Nested {
    std::uint8_t odd = 0;
    LoneMap map;
    LoneValue it;
};
TENURE_RECORD(Nested, odd, map, it)

/// The subject, a spare place, the bystander, then a place for each ending that needs a container.
template <class Shape>
using stage = std::tuple<Shape, Shape, Shape, vector<Shape>, table<Shape>, std::variant<bool, Shape>>;

/// An ending as a C++ program writes it, and as a user of descriptors does.
template <class Shape>
struct ending {
    const char* name;
    void (*typed)(tenure::guard<stage<Shape>>);
    void (*dynamic)(const tenure::cursor&);
};

template <class Shape>
const ending<Shape> endings[] = {
    {"overwrite", [](auto all) { all.template get<0>().set(*all.template get<1>()); },
     [](auto& all) { all[0].set(*all[1]); }},
    {"erase", [](auto all) { all.template get<3>().erase(1), all.template get<4>().erase(support::long_text(10)); },
     [](auto& all) { all[3].erase(1), all[4].erase_key(support::long_text(10)); }},
    {"clear", [](auto all) { all.template get<3>().clear(), all.template get<4>().clear(); },
     [](auto& all) { all[3].clear(), all[4].clear(); }},
    {"shrink", [](auto all) { all.template get<3>().resize(1); }, [](auto& all) { all[3].resize(1); }},
    {"change of alternative", [](auto all) { all.template get<5>().set(false); }, [](auto& all) { all[5].emplace(0); }},
    {"dropped detached", [](auto all) { (void)all.template get<0>().exchange(Shape()); },
     [](auto& all) { (void)all[0].take(); }},
    {"transfer", [](auto all) { all.template get<0>().set(all.template get<3>().remove(0)); },
     [](auto& all) { all[0].set(all[3][0].take()), all[3].erase(0); }},
};

std::vector<tenure::detail::allocation_id> allocations_in(const std::filesystem::path& path) {
    tenure::detail::image state;
    tenure::detail::journal::open(path, {.read_only = true}, state);
    std::vector<tenure::detail::allocation_id> ids;
    tenure::detail::for_each_allocation(state, [&](auto id, auto) { ids.push_back(id); });
    return ids;
}

std::string contents_of(const std::filesystem::path& path) {
    return samples::render(*tenure::dynamic_file::open(path, {.read_only = true}));
}

template <class Shape>
class TypedShapes : public testing::Test {
protected:
    /// C++ creates the file, and descriptors fill all of it but the spare place.
    void make_file(samples::tier size) {
        std::filesystem::remove(path);
        tenure::open<stage<Shape>>(path).close();
        auto file = tenure::dynamic_file::open(path);
        samples::fill(file, file.edit(), size, 0);
        file.edit()[1].clear();
    }

    support::scratch folder;
    std::filesystem::path path = folder / "shape";
};

using shapes = testing::Types<SharedBesideString, box<StringArray>, shared<VectorBesideBox>, std::array<Nested, 2>,
                              vector<LoneValue>, table<IntegerArray>, std::optional<LoneInteger>,
                              std::variant<std::int32_t, SharedBesideString>,
                              tenure::indexed_map<string, StringArray, tenure::index_each<&StringArray::it>>>;
TYPED_TEST_SUITE(TypedShapes, shapes, );

TYPED_TEST(TypedShapes, BothWalksFreeTheSameAllocations) {
    this->make_file(samples::tier::owning);
    const std::string filled = support::read_file(this->path);
    const auto before = allocations_in(this->path);
    const auto twin = this->folder / "twin";
    std::size_t freed_in_all = 0, unreached = 0;
    for (const auto& each : endings<TypeParam>) {
        SCOPED_TRACE(each.name);
        support::write_file(this->path, filled);
        support::write_file(twin, filled);
        auto typed = tenure::open<stage<TypeParam>>(this->path);
        auto dynamic = tenure::dynamic_file::open(twin);
        each.typed(typed.edit());
        each.dynamic(dynamic.edit());

        const auto freed = [&](const auto& file) { return before.size() - allocations_in(file).size(); };
        freed_in_all += freed(this->path);
        unreached += freed(this->path) + tenure::check(this->path).leaks.size();
        EXPECT_LT(allocations_in(this->path).size(), before.size());
        EXPECT_EQ(allocations_in(this->path), allocations_in(twin));
        EXPECT_TRUE(typed.census() == dynamic.census());
        EXPECT_EQ(contents_of(this->path), contents_of(twin));
        EXPECT_TRUE(tenure::check(this->path).clean());
    }
    std::cout << "measured: " << freed_in_all << " of " << unreached << " allocations freed\n";
}

TYPED_TEST(TypedShapes, EveryEndingLeavesTheCensusAndTheSurvivorsAsTheyWere) {
    for (const samples::tier size : {samples::tier::in_slot, samples::tier::owning}) {
        this->make_file(size);
        const std::string contents = contents_of(this->path);
        auto file = tenure::open<stage<TypeParam>>(this->path, {.debug_heap = size == samples::tier::owning});
        const auto all = file.edit();
        const tenure::census start = file.census();
        const stage<TypeParam> original = tenure::clone(*file);

        for (int trip = 0; trip < samples::trips(); ++trip) {
            const auto& each = endings<TypeParam>[trip % std::size(endings<TypeParam>)];
            tenure::transaction undone = file.begin();
            each.typed(all);
            undone.rollback();
            for (const auto& every : endings<TypeParam>) {
                every.typed(all);
                all.set(tenure::clone(original));
            }
            // A copy, and then the end of its original.
            all.template get<1>().set(*all.template get<0>());
            all.template get<0>().set(all.template get<1>().exchange(TypeParam{}));
        }
        EXPECT_EQ(file.census().allocations, start.allocations);
        EXPECT_TRUE(file.census() == start);
        ASSERT_TRUE(tenure::check(this->path).clean());
        EXPECT_EQ(tenure::check(this->path).allocations, start.allocations);
        EXPECT_EQ(contents_of(this->path), contents);
    }
}

}  // namespace
