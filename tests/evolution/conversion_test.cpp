// The edges of the rules, on types that are built at run time.
#include <gtest/gtest.h>

#include <cmath>
#include <tenure/check.hpp>
#include <tenure/dynamic_file.hpp>
#include <tenure/schema_difference.hpp>

#include "dynamic/samples.hpp"
#include "support/scratch.hpp"

namespace {

using namespace tenure;
using samples::render;

class Conversion : public testing::Test {
protected:
    /// What a value of the type `from` becomes as a `to`, or "refused".
    template <class Fill>
    std::string converted(type_id from, type_id to, Fill fill) {
        std::filesystem::remove(path);
        auto file = dynamic_file::open(path, types.finish(from));
        fill(file.edit());
        file.close();
        const std::string before = support::read_file(path);
        if (const auto failure = support::failure_of([&] { file = dynamic_file::open(path, types.finish(to)); })) {
            EXPECT_EQ(failure, errc::schema_mismatch);
            EXPECT_TRUE(support::read_file(path) == before);
            return "refused";
        }
        EXPECT_TRUE(check(path).clean());
        EXPECT_EQ(file.recovery().reclaimed_allocations, 0U);
        return render(*file);
    }

    std::string from_double(type_id to, double number) {
        return converted(f64, to, [&](const cursor& root) { root.set_double(number); });
    }
    std::string from_int64(type_id to, std::int64_t number) {
        return converted(i64, to, [&](const cursor& root) { root.set_int64(number); });
    }

    support::scratch folder;
    std::filesystem::path path = folder / "converted";
    schema_builder types;
    const type_id i8 = types.add_number(kind::signed_integer, 1), i64 = types.add_number(kind::signed_integer, 8);
    const type_id u64 = types.add_number(kind::unsigned_integer, 8), text = types.add(kind::string);
    const type_id f32 = types.add_number(kind::floating, 4), f64 = types.add_number(kind::floating, 8);
};

TEST_F(Conversion, WholeNumbersAtTheEdges) {
    EXPECT_EQ(from_int64(i8, -128), "-128");
    EXPECT_EQ(from_int64(i8, 128), "refused");
    EXPECT_EQ(from_int64(u64, -1), "refused");
    EXPECT_EQ(from_int64(f64, INT64_MIN), "-9223372036854775808.000000");
    EXPECT_EQ(from_int64(f64, INT64_MAX), "refused");
    EXPECT_EQ(from_int64(f32, (1 << 24) + 1), "refused");
    EXPECT_EQ(from_int64(types.add(kind::boolean), 1), "refused");
}

TEST_F(Conversion, FloatingNumbersAtTheEdges) {
    EXPECT_EQ(from_double(i64, -0x1p63), "-9223372036854775808");
    EXPECT_EQ(from_double(i64, 0x1p63), "refused");
    EXPECT_EQ(from_double(types.add(kind::integer), 0x1p63), "9223372036854775808");
    EXPECT_EQ(from_double(i64, 0.5), "refused");
    EXPECT_EQ(from_double(i64, std::nan("")), "refused");
    EXPECT_EQ(from_double(f32, -HUGE_VAL), "-inf");
    EXPECT_EQ(from_double(f32, 0.1), "refused");
    EXPECT_EQ(from_double(f32, 0x1p128), "refused");
    EXPECT_EQ(from_double(f32, 0x1p-149), "0.000000");
    EXPECT_EQ(from_double(f32, 0x1p-150), "refused");
}

TEST_F(Conversion, APeriodChangesOnlyWithoutOverflow) {
    const type_id seconds = types.add({.kind = kind::time_point, .members = {{"", i64}}});
    const type_id nanoseconds =
        types.add({.kind = kind::time_point, .members = {{"", i64}}, .period_denominator = 1'000'000'000});
    const auto after = [&](std::int64_t ticks) {
        return converted(seconds, nanoseconds, [&](const cursor& root) { root.value().set_int64(ticks); });
    };
    EXPECT_EQ(after(9'223'372'036), "9223372036000000000");
    EXPECT_EQ(after(9'223'372'037), "refused");
}

TEST_F(Conversion, ANumberWithoutANameIsKeptOnlyIfNoNameMoved) {
    const auto colours = [&](std::int64_t red, std::int64_t blue) {
        return types.add(
            {.kind = kind::enumeration, .members = {{"", i8}}, .enumerators = {{"red", red}, {"blue", blue}}});
    };
    const type_id red = types.add({.kind = kind::enumeration, .members = {{"", i64}}, .enumerators = {{"red", 1}}});
    const auto fill = [](const cursor& root) { root.value().set_int64(3); };
    EXPECT_EQ(converted(red, colours(1, 2), fill), "3");
    EXPECT_EQ(converted(red, colours(3, 1), fill), "refused");
}

TEST_F(Conversion, AnAlternativeNeverBecomesAnotherThatTookItsPlace) {
    const auto boxed = [&](const char* name) { return types.add(kind::box, {types.add_record(name, {{"x", i8}})}); };
    const type_id add = boxed("Add"), multiply = boxed("Multiply"), plain = types.add_record("Plain", {});
    const auto first_becomes = [&](const std::vector<type_id>& from, const std::vector<type_id>& to) {
        return converted(types.add(kind::variant, from), types.add(kind::variant, to), [](const cursor&) {});
    };
    EXPECT_EQ(first_becomes({add, multiply}, {multiply, add}), "1:null");
    EXPECT_EQ(first_becomes({add, multiply}, {boxed("Subtract"), add, multiply}), "1:null");
    EXPECT_EQ(first_becomes({add, i8}, {multiply, i64, add}), "refused");
    EXPECT_EQ(first_becomes({i8, plain}, {f64, i8, plain}), "1:0");
    EXPECT_EQ(first_becomes({i8, text}, {i64, text}), "0:0");
    EXPECT_EQ(first_becomes({plain, i8}, {types.add_record("Renamed", {}), i8}), "refused");
}

TEST_F(Conversion, ARenameMayFreeANameForANewField) {
    const type_id before = types.add_record("R", {{"name", text}});
    const type_id after = types.add_record("R", {{"name", text}, {"login", text, 0, {"name"}}});
    EXPECT_EQ(converted(before, after, [](const cursor& root) { root[0].set_string("x"); }), R"(["" "x"])");
}

TEST_F(Conversion, DroppingAFieldMayNotMakeTwoKeysEqual) {
    const type_id before = types.add(kind::map, {types.add_record("K", {{"a", i8}, {"b", i8}}), i8});
    const type_id after = types.add(
        kind::map,
        {types.add({.kind = kind::record, .name = "K", .members = {{"a", i8}}, .dropped_fields = {"b"}}), i8});
    const auto keys_differing_in = [](std::size_t field) {
        return [=](const cursor& map) {
            auto key = dynamic_file::open_in_memory(map->schema().rooted_at(map->descriptor().members[0].type));
            map.insert_key(*key);
            key.edit()[field].set_int64(1);
            map.insert_key(*key);
        };
    };
    EXPECT_EQ(converted(before, after, keys_differing_in(0)), "{[0]=0 [1]=0}");
    EXPECT_EQ(converted(before, after, keys_differing_in(1)), "refused");
}

TEST_F(Conversion, OneSharedTargetCannotBecomeTwoTypes) {
    const type_id narrow = types.add(kind::shared, {i8});
    const type_id before = types.add(kind::tuple, {narrow, narrow});
    const type_id after = types.add(kind::tuple, {narrow, types.add(kind::shared, {i64})});
    EXPECT_EQ(converted(before, after, [](const cursor& root) { root[0].emplace(), root[1].emplace(); }), "[&0 &0]");
    EXPECT_EQ(converted(before, after, [](const cursor& root) { root[0].emplace(), root[1].set(*root[0]); }),
              "refused");
}

TEST_F(Conversion, ADroppedFieldKeepsASharedTargetThatOthersOwn) {
    const type_id style = types.add(kind::shared, {text});
    const type_id after =
        types.add({.kind = kind::record, .name = "R", .members = {{"kept", style}}, .dropped_fields = {"gone"}});
    const auto fill = [](const cursor& root) { root[0].emplace().set_string("x"), root[1].set(*root[0]); };
    EXPECT_EQ(converted(types.add_record("R", {{"gone", style}, {"kept", style}}), after, fill), R"([&"x"])");
    EXPECT_EQ((*dynamic_file::open(path))[0].use_count(), 1U);
}

TEST_F(Conversion, DifferencesAreListedOnceByPath) {
    const schema before = types.finish(types.add(kind::vector, {types.add_record("R", {{"a", i8}, {"b", text}})}));
    const schema after = types.finish(types.add(kind::vector, {types.add_record("R", {{"a", i64}, {"b", f32}})}));
    const std::vector<schema_difference> found = differences(before, after);
    ASSERT_EQ(found.size(), 2U);
    EXPECT_EQ(to_string(found[0]),
              "/*/a: stored int8, expected int64; converted if every stored value is kept exactly");
    EXPECT_EQ(to_string(found[1]),
              "/*/b: stored string, expected float; give open a tenure::conversion or a migration function");
    EXPECT_TRUE(found[0].automatic && !found[1].automatic);
    EXPECT_TRUE(differences(after, after).empty());
}

}  // namespace
