#include <gtest/gtest.h>

#include <tenure/json.hpp>

#include "dynamic/samples.hpp"
#include "simulator/archive.hpp"
#include "simulator/disk.hpp"
#include "simulator/park.hpp"

namespace {

namespace json = tenure::json;

/// A plain document, to apply patches to.
tenure::dynamic_file plain_copy(const tenure::value& content) {
    return json::to_file(samples::schema_of([](auto& types) { return types.add(tenure::kind::value); }), content);
}

tenure::value part_or_null(const tenure::dynamic_file& file, const std::string& pointer) {
    try {
        return json::parse(json::dump(json::at(*file, pointer)), {.exact = true});
    } catch (const tenure::error&) {
        return nullptr;
    }
}

/// Patches must keep a copy of each part equal to its dump.
void expect_patches_to_keep_up(simulator::disk& disk, const std::vector<std::string>& pointers,
                               const std::function<void(std::uint64_t)>& change) {
    auto view = tenure::dynamic_file::follow("f", disk.options());
    std::vector<json::watcher> watchers;
    std::vector<tenure::dynamic_file> copies;
    copies.reserve(pointers.size());
    for (const std::string& pointer : pointers)
        copies.push_back(plain_copy(watchers.emplace_back(view, pointer).shown()));
    auto listening = view.on_change([&](const tenure::changes& commit) {
        for (std::size_t at = 0; at < pointers.size(); ++at) json::patch(copies[at], watchers[at].patch_for(commit));
    });
    for (std::uint64_t turn = 0; turn < 400; ++turn) {
        change(turn);
        if (turn % 7 < 3) continue;
        view.refresh();
        if (const auto failure = listening.take_exception()) std::rethrow_exception(failure);
        for (std::size_t at = 0; at < pointers.size(); ++at) {
            ASSERT_EQ(part_or_null(copies[at], ""), part_or_null(view, pointers[at]))
                << pointers[at] << ", turn " << turn;
        }
    }
}

TEST(watcher, follows_a_file_with_shared_values) {
    simulator::disk disk(1);
    auto file = tenure::open<park::root>("f", disk.options());
    file.edit().nodes().resize(2);
    expect_patches_to_keep_up(disk, {"", "/nodes/1"},
                              [&](std::uint64_t turn) { file.write([&](const auto& top) { park::edit(top, turn); }); });
}

TEST(watcher, follows_values_on_disk) {
    simulator::disk disk(3);
    auto file = tenure::open<archive::root>("f", disk.options());
    archive::model expected;
    file.edit().letters().insert_or_assign(7, {});
    expected.letters[7];
    expect_patches_to_keep_up(disk, {"", "/letters", "/letters/7/body", "/parcels"},
                              [&](std::uint64_t turn) { archive::edit(file.edit(), expected, turn); });
}

TEST(watcher, follows_a_file_without_them_by_the_places_that_changed) {
    simulator::disk disk(2);
    auto file = tenure::dynamic_file::open("f", json::to_schema(json::parse(R"({"root": {"kind": "map", "key": "int8",
        "of": {"kind": "vector", "of": {"kind": "optional", "of": {"kind": "tuple", "members": ["value", "int8"]}}}}})")),
                                           disk.options());
    json::set(file, "", json::parse(R"({"0": [[{}, 0]], "1": []})"));
    world::source random(2);
    expect_patches_to_keep_up(disk, {"", "/0", "/0/0", "/ 1"}, [&](std::uint64_t turn) {
        const std::string key = '/' + std::to_string(random.below(3)),
                          element = key + '/' + std::to_string(random.below(3));
        const tenure::value item = tenure::value::array{random.value(), random.number()};
        const std::array<tenure::value::object, 8> edits{{
            {{"op", "add"}, {"path", key + (random.below(9) == 0 ? "" : "/-")}, {"value", item}},
            {{"op", "add"}, {"path", key}, {"value", tenure::value::array{item, nullptr, item}}},
            {{"op", "add"}, {"path", element}, {"value", item}},
            {{"op", "remove"}, {"path", random.below(4) == 0 ? key : element}},
            {{"op", "replace"}, {"path", element + "/1"}, {"value", random.number()}},
            {{"op", "add"}, {"path", element + "/0/3/a~1b"}, {"value", random.text()}},
            {{"op", "add"}, {"path", element + "/0/1"}, {"value", random.value()}},
            {{"op", "move"}, {"from", element}, {"path", "/0/0"}},
        }};
        try {
            json::patch(file, tenure::value::array{edits.at(random.below(edits.size()))});
        } catch (const tenure::error&) {
            if (turn % 5 == 0) file.compact();
        }
    });
}

TEST(watcher, says_just_what_a_long_queue_lost_and_gained) {
    simulator::disk disk(3);
    auto file = tenure::open<tenure::vector<std::uint16_t>>("f", disk.options());
    for (std::uint16_t number = 0; number < 500; ++number) file.edit().push_back(number);
    auto view = tenure::dynamic_file::follow("f", disk.options());
    json::watcher queue(view, "");
    std::string printed;
    const auto listening = view.on_change([&](const auto& commit) { printed = json::dump(queue.patch_for(commit)); });
    file.edit().erase(0);
    file.edit().push_back(7);
    view.refresh();
    EXPECT_EQ(printed, R"([{"op":"remove","path":"/0"},{"op":"add","path":"/499","value":7}])");
}

TEST(diff, tells_the_zeros_apart_and_ignores_the_order_of_keys) {
    EXPECT_EQ(
        json::dump(json::diff(json::parse(R"({"a": [0.0, 1, 2], "~": 1, "b": 2})"),
                              json::parse(R"({"b": 2, "a": [-0.0, 5, 1, 2]})"))),
        R"([{"op":"remove","path":"/~0"},{"op":"add","path":"/a/1","value":5},{"op":"replace","path":"/a/0","value":-0.0}])");
}

}  // namespace
