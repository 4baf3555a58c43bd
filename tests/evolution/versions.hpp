#pragma once

#include <gtest/gtest.h>

#include <tenure/check.hpp>
#include <tenure/tenure.hpp>

#include "support/scratch.hpp"

/// A file that one version of a program writes and another opens.
class Evolution : public testing::Test {
protected:
    template <class Old>
    void store(Old root) {
        std::filesystem::remove(path);
        auto file = tenure::open<Old>(path);
        file.edit().set(std::move(root));
        file.close();
    }

    /// The root after an upgrade. That must leave a clean file, which then opens without another.
    template <class New, class... Migrations>
    New upgrade(Migrations... migrations) {
        const tenure::census upgraded = [&] {
            const auto file = tenure::open<New>(path, {}, migrations...);
            const tenure::check_report report = tenure::check(path);
            EXPECT_TRUE(report.clean());
            EXPECT_EQ(report.allocations, file.census().allocations);
            EXPECT_EQ(file.recovery().reclaimed_allocations, 0U);
            return file.census();
        }();
        const auto file = tenure::open<New>(path);
        EXPECT_EQ(file.stats().journal_bytes, 0U);
        EXPECT_TRUE(file.census() == upgraded);
        return *file;
    }

    template <class New, class Old>
    New convert(Old root) {
        store(std::move(root));
        return upgrade<New>();
    }

    /// The message with which opening is refused. That must leave the file as it was.
    template <class New, class... Migrations>
    std::string refusal(Migrations... migrations) {
        const std::string before = support::read_file(path);
        try {
            (void)tenure::open<New>(path, {}, migrations...);
        } catch (const tenure::error& failure) {
            EXPECT_EQ(failure.code(), tenure::errc::schema_mismatch);
            EXPECT_TRUE(support::read_file(path) == before);
            return failure.what();
        }
        return "accepted";
    }

    support::scratch folder;
    std::filesystem::path path = folder / "versions.tenure";
};

#define EXPECT_SAYS(message, words) EXPECT_PRED_FORMAT2(testing::IsSubstring, words, message)
