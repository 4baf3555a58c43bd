#include <gtest/gtest.h>

#include <tenure/dynamic_file.hpp>
#include <thread>

namespace {

using namespace tenure;

TEST(DynamicThreads, ReadersMayMeetMapsThatHaveNoIndexYet) {
    constexpr int keys = 50;
    constexpr std::size_t maps = 100;
    schema_builder types;
    const type_id table = types.add(kind::map, {types.add(kind::string), types.add_number(kind::signed_integer, 4)});
    auto file = dynamic_file::open_in_memory(types.finish(types.add_array(table, maps)));
    for (int key = 0; key < keys; ++key) file.edit()[0].insert_key(std::to_string(key)).set_int64(key);
    for (std::size_t copy = 1; copy < maps; ++copy) file.edit()[copy].set((*file)[0]);

    std::vector<std::jthread> readers(4);
    for (std::jthread& reader : readers) {
        reader = std::jthread([&file] {
            for (std::size_t map = 0; map < maps; ++map) {
                EXPECT_EQ((*file)[map].size(), std::size_t{keys});
                EXPECT_EQ((*file)[map]["42"].as_int64(), 42);
            }
        });
    }
}

}  // namespace
