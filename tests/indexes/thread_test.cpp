#include <gtest/gtest.h>

#include <thread>

#include "indexes/packages.hpp"

namespace {

using packages::Package;

TEST(IndexThreads, SeveralMayBeTheFirstToReadAPlainMap) {
    packages::Indexed items;
    for (int round = 1; round <= 20; ++round) {
        for (int number = 0; number < 50; ++number)
            items.insert_or_assign(std::to_string(number), {std::to_string(number), number % 2 == 0 ? round : 0});
        std::vector<std::jthread> readers(4);
        for (std::jthread& reader : readers)
            reader = std::jthread([&] { EXPECT_EQ(std::as_const(items).by<&Package::size>().count(round), 25U); });
    }
}

}  // namespace
