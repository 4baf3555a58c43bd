// Each kind of key, in an order that is written out here.
#include <gtest/gtest.h>

#include <tenure/indexed_map.hpp>

namespace {

constexpr auto itself = [](const auto& value) { return std::tie(value); };

/// The values ascend. They go in under descending keys, so that equal ones would show.
template <class T>
void expect_order(const std::vector<T>& ascending) {
    tenure::indexed_map<int, T, tenure::unique_index<itself>> items;
    int key = 0;
    for (const T& value : ascending) items.insert_or_assign(key--, value);
    key = 0;
    for (const auto& item : items.template by<itself>()) EXPECT_EQ(item.first, key--) << typeid(T).name();
    key = 0;
    for (const T& value : ascending) EXPECT_EQ(items.template by<itself>().find({value})->first, key--);
}

enum class Level : std::int8_t { low = -1, high = 1 };
struct Version {
    int major = 0;
    tenure::string label{};
};
TENURE_RECORD(Version, major, label)

TEST(IndexKeys, OrderByValue) {
    using namespace std::literals;
    constexpr double infinity = std::numeric_limits<double>::infinity();
    const tenure::integer huge("100000000000000000000");
    expect_order<std::int64_t>({INT64_MIN, -256, -1, 0, 255, 256, INT64_MAX});
    expect_order<std::uint64_t>({0, 255, 256, UINT64_MAX});
    expect_order<bool>({false, true});
    expect_order<Level>({Level::low, Level::high});
    expect_order<double>({-infinity, -1.5, -1e-310, 0, 1e-310, 2, infinity, std::nan("")});
    expect_order<std::chrono::seconds>({-1s, 0s, 300s});
    expect_order<std::string>(
        {"", "\0"s, "\0\0"s, "\0\1"s, "\1", "\2", "a", "a\0"s, "ab", "\xC3\xA9", "\xFF", "\xFF\xFF"});
    expect_order<tenure::integer>(
        {-huge * huge, -huge - 1, -huge, INT64_MIN, 0, INT64_MAX, huge, huge + 1, huge * huge});
    expect_order<std::optional<int>>({std::nullopt, -1, 0});
    expect_order<std::variant<int, std::string>>({1, 2, ""});
    expect_order<std::vector<int>>({{}, {-1}, {-1, -1}, {0}});
    expect_order<std::pair<std::string, int>>({{"a", 9}, {"ab", -1}, {"ab", 0}});
    expect_order<Version>({{1, "z"}, {2, ""}, {2, "a"}});
}

struct Sample {
    int number = 0;
    std::uint8_t small = 0;
    std::optional<std::chrono::sys_seconds> at{};
};
constexpr auto both = [](const Sample& one) { return std::pair(one.small, one.number); };

TEST(IndexKeys, AreComparedWithAnyNumberOrTimeByValue) {
    using namespace std::chrono_literals;
    using std::ranges::distance;
    const std::chrono::sys_seconds start{};
    tenure::indexed_map<int, Sample, tenure::index_by<&Sample::number>, tenure::index_by<&Sample::at>,
                        tenure::index_by<both>>
        items;
    items.try_emplace(1, Sample{2, 44, start + 1s});
    items.insert({2, {10, 255, start + 2s}});
    EXPECT_FALSE(items.emplace(2, {}).second);
    const auto numbers = items.by<&Sample::number>();
    EXPECT_EQ(distance(numbers.between(0, SIZE_MAX)), 2);
    EXPECT_EQ(distance(numbers.between(-INFINITY, std::nan(""))), 2);
    EXPECT_TRUE(!numbers.contains(2.5) && !numbers.contains(4'294'967'298) && numbers.contains(2.0));
    EXPECT_TRUE(numbers.between(2.5, 10.5).front().first == 2 && numbers.between(10.5, 2.5).empty());
    EXPECT_TRUE(numbers.upper_bound(1.5) == numbers.begin() && numbers.back().first == 2);
    const auto pairs = items.by<both>();
    EXPECT_TRUE(pairs.count(300) == 0 && pairs.count({44, 2L}) == 1 && distance(pairs.between(-1, {255, 1e10})) == 2);
    const auto times = items.by<&Sample::at>();
    EXPECT_TRUE(times.lower_bound(start + 1500ms)->first == 2 && times.contains(start + 1000ms));
    EXPECT_TRUE(times.contains(items.at(1).at) && times.equal_range(Sample().at).empty());
}

TEST(IndexKeys, TheTwoZerosAreOneKeyAndAMessagePrintsAnyKey) {
    tenure::indexed_map<std::pair<int, tenure::string>, double, tenure::unique_index<itself>> items{{{-1, "a\n"}, 0.0}};
    try {
        items.insert_or_assign({2, ""}, -0.0);
        ADD_FAILURE();
    } catch (const tenure::error& failure) {
        EXPECT_STREQ(failure.what(), R"(the entries (-1, "a\n") and (2, "") both have 0 in a unique index)");
    }
}

}  // namespace
