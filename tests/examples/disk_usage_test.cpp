#include <gtest/gtest.h>
#include <unistd.h>

#include <csignal>
#include <string>
#include <vector>

#include "disk_usage/report.hpp"
#include "disk_usage/scan.hpp"
#include "support/scratch.hpp"

namespace disk_usage {
namespace {

namespace fs = std::filesystem;
using Names = std::vector<std::string>;

class DiskUsage : public testing::Test {
protected:
    DiskUsage() {
        add_file("top", 5);
        add_file("a/one", 100);
        add_file("a/deep/" + support::long_text(0), 200);
        // "a-b" comes after "a/deep" in a scan, but before it as a string.
        add_file("a-b/two", 1000);
        add_file("c/three", 10);
    }

    void add_file(const std::string& name, std::size_t bytes) const {
        create_directories((tree / name).parent_path());
        support::write_file(tree / name, std::string(bytes, 'x'));
    }

    /// The folders that were read.
    Names rescan(tenure::file<Index>& file) const {
        Names read;
        scan(file, tree, [&](const fs::path& path) { read.push_back(path.lexically_relative(tree)); });
        return read;
    }

    void scan_until_killed_in(const std::string& name) const {
        auto file = tenure::open<Index>(index);
        scan(file, tree, [&](const fs::path& path) {
            if (path == tree / name) std::raise(SIGKILL);
        });
    }

    support::scratch scratch;
    fs::path tree = scratch / "tree";
    fs::path index = scratch / "index.tenure";
};

TEST_F(DiskUsage, ListsTheLargestEntriesFirst) {
    auto file = tenure::open<Index>(index);
    EXPECT_EQ(rescan(file), (Names{".", "a", "a/deep", "a-b", "c"}));
    EXPECT_EQ(largest(file->root, 3), (std::vector<Entry>{{"a-b/", 1000}, {"a/", 300}, {"c/", 10}}));
    const Totals all = totals(file->root);
    EXPECT_EQ(std::tuple(all.bytes, all.files, all.folders, all.unreadable), std::tuple(1315U, 5U, 5U, 0U));
}

TEST_F(DiskUsage, AKilledScanResumesWhereItStopped) {
    EXPECT_EXIT(scan_until_killed_in("a/deep"), testing::KilledBySignal(SIGKILL), "");
    auto file = tenure::open<Index>(index);
    EXPECT_EQ(rescan(file), (Names{"a-b", "c"}));
    EXPECT_EQ(totals(file->root).bytes, 1315U);
    EXPECT_EQ(rescan(file).size(), 5U);
}

TEST_F(DiskUsage, ASecondScanWritesOnlyWhatChanged) {
    for (int i = 0; i < 200; ++i) add_file("c/" + support::long_text(i), 1);
    auto file = tenure::open<Index>(index);
    const auto bytes_written_by_a_scan = [&] {
        const auto before = file.stats().journal_bytes;
        rescan(file);
        return file.stats().journal_bytes - before;
    };
    const auto first = bytes_written_by_a_scan();
    EXPECT_LT(bytes_written_by_a_scan(), first / 20);
    add_file("c/three", 11);
    EXPECT_LT(bytes_written_by_a_scan(), first / 20);
    EXPECT_EQ(totals(file->root).bytes, 1516U);
}

TEST_F(DiskUsage, WhatIsDeletedFromTheFolderIsFreedFromTheFile) {
    auto file = tenure::open<Index>(index);
    rescan(file);
    const auto before = file.census().allocations;
    for (int i = 0; i < 20; ++i) add_file("c/new/" + support::long_text(i) + "/file", 1);
    rescan(file);
    EXPECT_GT(file.census().allocations, before + 40);
    remove_all(tree / "c/new");
    rescan(file);
    EXPECT_EQ(file.census().allocations, before);
    EXPECT_TRUE(tenure::check(index).clean());
}

TEST_F(DiskUsage, AFolderThatBecameAFileIsCountedOnce) {
    auto file = tenure::open<Index>(index);
    rescan(file);
    remove_all(tree / "a");
    add_file("a", 7);
    rescan(file);
    EXPECT_EQ(totals(file->root).bytes, 1022U);
}

TEST_F(DiskUsage, AnIndexOfAnotherFolderIsReplaced) {
    EXPECT_EXIT(scan_until_killed_in("c"), testing::KilledBySignal(SIGKILL), "");
    auto file = tenure::open<Index>(index);
    tree /= "a";
    EXPECT_EQ(rescan(file), (Names{".", "deep"}));
    EXPECT_EQ(totals(file->root).bytes, 300U);
}

TEST_F(DiskUsage, SymbolicLinksAreNotFollowed) {
    create_directory_symlink(tree, tree / "a/up");
    create_symlink(tree / "itself", tree / "itself");
    auto file = tenure::open<Index>(index);
    EXPECT_EQ(rescan(file).size(), 5U);
    const Totals all = totals(file->root);
    EXPECT_EQ(std::tuple(all.bytes, all.files, all.unreadable), std::tuple(1315U, 7U, 0U));
}

TEST_F(DiskUsage, UnreadableFoldersAreMarkedAndTheScanGoesOn) {
    auto file = tenure::open<Index>(index);
    permissions(scratch.folder(), fs::perms::all);
    permissions(tree / "a", fs::perms::none);
    permissions(tree / "c", fs::perms::owner_read | fs::perms::group_read | fs::perms::others_read);
    // Root may read anything, so it scans as nobody.
    const uid_t user = geteuid();
    ASSERT_EQ(seteuid(user == 0 ? 65534 : user), 0);
    rescan(file);
    ASSERT_EQ(seteuid(user), 0);
    EXPECT_EQ(totals(file->root).unreadable, 2U);
    EXPECT_EQ(totals(file->root).bytes, 1005U);

    for (const char* name : {"a", "c"}) permissions(tree / name, fs::perms::owner_all);
    rescan(file);
    EXPECT_EQ(totals(file->root).unreadable, 0U);
    EXPECT_EQ(totals(file->root).bytes, 1315U);
}

TEST_F(DiskUsage, NamesThatAreNotTextAreKeptExactlyAndPrintedEscaped) {
    add_file("caf\xe9\x1b[2J/file", 5000);
    auto file = tenure::open<Index>(index);
    rescan(file);
    const Entry entry = largest(file->root, 1).at(0);
    EXPECT_EQ(entry.name, "caf\xe9\x1b[2J/");
    for (const unsigned char byte : printable(entry.name)) EXPECT_TRUE(byte >= ' ' && byte <= '~') << int{byte};
    EXPECT_EQ(printable("café 日本"), "café 日本");
}

TEST(DiskUsageSizes, AreShownInBinaryUnits) {
    EXPECT_EQ(readable_size(1023), "1023 B");
    EXPECT_EQ(readable_size(1536), "1.5 KiB");
    EXPECT_EQ(readable_size(UINT64_MAX), "16.0 EiB");
}

}  // namespace
}  // namespace disk_usage
